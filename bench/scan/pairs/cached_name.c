// A global still points to what was freed.
//
// expect: use-after-free
// reach: across functions
#include "pair.h"

static char *current;

static void forget(void) {
    free(current);
    FIX(current = NULL;)
}

static void show(void) {
    puts(current ? current : "none");
}

int main(void) {
    current = strdup("draft");
    show();
    forget();
    show();
    return 0;
}
