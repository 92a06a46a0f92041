// Faults that the compiler folds away, and a password in the text.
//
// mode: source
// must: rule=use-after-return function=local_text
// must: rule=division-by-zero function=per_item
// must: rule=stack-overflow function=last_item line=26
// must: rule=hardcoded-credential message=admin_password
// must-not: message=tr0ub4dor
// total: 4

const char *admin_password = "tr0ub4dor&3";
const char *password_prompt = "Password: ", *secret_variable = "APP_SECRET";

char *local_text(void) {
    char text[8] = "gone";
    return text;
}

int per_item(int total) {
    return total / 0;
}

int last_item(void) {
    int items[4] = {0};
    items[0] = 1;
    items[4] = 2;
    return items[0];
}
