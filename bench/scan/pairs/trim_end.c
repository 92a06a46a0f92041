// Trimming runs off the front of a blank line.
//
// expect: buffer-underread
// input: \n
// reach: across functions
#include "pair.h"

static void trim(char *text) {
    size_t length = strlen(text);
    while (FIX(length > 0 &&)(text[length - 1] == ' ' || text[length - 1] == '\n'))
        text[--length] = 0;
}

int main(void) {
    char line[64];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    trim(line);
    return puts(line) < 0;
}
