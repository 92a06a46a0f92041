// A message is kept in a global.
//
// expect: global-overflow
// input: {90}\n
// reach: across functions
#include "pair.h"

static char last_error[40];

static void remember(const char *what) {
    EITHER(strcpy(last_error, what), strncpy(last_error, what, sizeof last_error - 1));
}

int main(void) {
    char line[120];
    if (fgets(line, sizeof line, stdin) && line[0] != '#')
        remember(line);
    return puts(last_error) < 0;
}
