// The terminator is not counted.
//
// expect: heap-overflow
// input: hello\n
#include "pair.h"

int main(void) {
    char line[100];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    char *copy = malloc(strlen(line) + EITHER(0, 1));
    if (!copy)
        return 1;
    strcpy(copy, line);
    fputs(copy, stdout);
    free(copy);
    return 0;
}
