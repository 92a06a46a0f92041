// The loop leaves no room for the terminator.
//
// expect: stack-overflow
// input: {16} x\n
#include "pair.h"

int main(void) {
    char word[16];
    size_t n = 0;
    int c;
    while ((c = getchar()) != EOF && !isspace(c) && n < sizeof word - EITHER(0, 1))
        word[n++] = (char)c;
    word[n] = 0;
    return puts(word) < 0;
}
