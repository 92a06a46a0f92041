// A helper is told the size of another buffer.
//
// expect: stack-overflow
// input: {70}\n
// reach: across functions
#include "pair.h"

static int ask(const char *question, char *answer, int capacity) {
    fputs(question, stdout);
    return fgets(answer, capacity, stdin) != NULL;
}

int main(void) {
    char street[80], code[12];
    if (!ask("code: ", code, EITHER(sizeof street, sizeof code)) ||
        !ask("street: ", street, sizeof street))
        return 1;
    printf("%s%s", street, code);
    return 0;
}
