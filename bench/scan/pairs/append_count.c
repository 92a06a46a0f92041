// strncat is given the buffer's size, and not the room that is left.
//
// expect: stack-overflow
// input: {40}\n
#include "pair.h"

int main(void) {
    char line[64], path[32] = "cache-";
    if (!fgets(line, sizeof line, stdin))
        return 1;
    strncat(path, line, EITHER(sizeof path, sizeof path - strlen(path) - 1));
    return puts(path) < 0;
}
