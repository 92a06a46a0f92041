// The default is a literal.
//
// expect: bad-free
// reach: across functions
#include "pair.h"

static char *name_or_default(void) {
    char line[32];
    return fgets(line, sizeof line, stdin) ? strdup(line) : EITHER("guest", strdup("guest"));
}

int main(void) {
    char *name = name_or_default();
    if (name)
        puts(name);
    free(name);
    return 0;
}
