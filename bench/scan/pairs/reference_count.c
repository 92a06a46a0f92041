// A second holder takes no reference.
//
// expect: use-after-free
// reach: across functions
#include "pair.h"

struct blob {
    int references, size;
};

static struct blob *hold(struct blob *b) {
    b->references++;
    return b;
}

static void release(struct blob *b) {
    if (--b->references == 0)
        free(b);
}

int main(void) {
    struct blob *first = calloc(1, sizeof *first);
    if (!first)
        return 1;
    hold(first);
    struct blob *second = EITHER(first, hold(first));
    release(first);
    printf("%d\n", second->size);
    release(second);
    return 0;
}
