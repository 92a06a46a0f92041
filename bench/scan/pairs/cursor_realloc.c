// A cursor is kept across realloc.
//
// expect: use-after-free
// input: abc
#include "pair.h"

int main(void) {
    char *text = malloc(8);
    if (!text)
        return 1;
    size_t used = fread(text, 1, 8, stdin);
    char *cursor = text + used, *larger = realloc(text, 4096);
    if (!larger) {
        free(text);
        return 1;
    }
    FIX(cursor = larger + used;)
    *cursor = 0;
    puts(larger);
    free(larger);
    return 0;
}
