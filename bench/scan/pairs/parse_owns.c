// The callee frees on failure, and so does its caller.
//
// expect: double-free
// input: !\n
// reach: across functions
#include "pair.h"

static int parse(char *text) {
    if (!isalpha((unsigned char)text[0])) {
        EITHER(free(text), (void)0);
        return -1;
    }
    return 0;
}

int main(void) {
    char line[32];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    char *text = strdup(line);
    if (!text)
        return 1;
    int status = parse(text);
    free(text);
    return status != 0;
}
