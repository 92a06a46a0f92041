// A struct keeps the address of a helper's local.
//
// expect: use-after-return
// reach: across functions
#include "pair.h"

struct options {
    const int *limit;
};

static void set_defaults(struct options *o) {
    FIX(static) int limit = 10;
    o->limit = &limit;
}

int main(void) {
    struct options o;
    set_defaults(&o);
    printf("%d\n", *o.limit);
    return 0;
}
