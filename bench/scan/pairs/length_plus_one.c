// Adding the terminator wraps the largest length round.
//
// expect: size-wrap
// input: \xff\xff\xff\xff{64}
#include "pair.h"

int main(void) {
    uint32_t length;
    if (fread(&length, 4, 1, stdin) != 1)
        return 1;
    FIX(if (length > 65535) return 1;)
    char *text = malloc(length + 1);
    if (!text)
        return 1;
    text[fread(text, 1, length, stdin)] = 0;
    puts(text);
    free(text);
    return 0;
}
