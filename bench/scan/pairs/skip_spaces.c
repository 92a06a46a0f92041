// The pointer that is freed has moved on.
//
// expect: bad-free
// input:   word\n
#include "pair.h"

int main(void) {
    char line[40];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    char *copy = strdup(line), *word = copy;
    if (!copy)
        return 1;
    while (*word == ' ')
        word++;
    fputs(word, stdout);
    free(EITHER(word, copy));
    return 0;
}
