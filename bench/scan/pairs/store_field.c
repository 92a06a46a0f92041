// A helper copies into a buffer whose size it is not told.
//
// expect: stack-overflow
// input: {60}\n
// reach: across functions
#include "pair.h"

static void store_field(char *field, const char *text) {
    while (*text && *text != '\n')
        *field++ = *text++;
    *field = 0;
}

int main(void) {
    char line[128], city[EITHER(32, 128)];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    store_field(city, line);
    return puts(city) < 0;
}
