// An element's address is kept while the vector grows.
//
// expect: use-after-free
// reach: across functions
#include "pair.h"

struct vector {
    int *items;
    size_t count, capacity;
};

static void push(struct vector *v, int item) {
    if (v->count == v->capacity) {
        v->capacity = v->capacity ? 2 * v->capacity : 1;
        int *items = realloc(v->items, v->capacity * sizeof *items);
        if (!items)
            exit(1);
        v->items = items;
    }
    v->items[v->count++] = item;
}

int main(void) {
    struct vector v = {0};
    push(&v, 1);
    int *first = &v.items[0];
    push(&v, 2);
    FIX(first = &v.items[0];) printf("%d\n", *first);
    free(v.items);
    return 0;
}
