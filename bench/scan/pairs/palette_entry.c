// An index is checked against the format's limit, and not this palette's.
//
// expect: heap-overflow
// input: \x02\x09\x07
// reach: across functions
#include "pair.h"

struct palette {
    unsigned count;
    uint8_t *shades;
};

static void palette_set(struct palette *p, unsigned index, uint8_t shade) {
    if (index < EITHER(256, p->count))
        p->shades[index] = shade;
}

int main(void) {
    uint8_t head[3];
    if (fread(head, 1, 3, stdin) != 3 || !head[0])
        return 1;
    struct palette p = {head[0], calloc(head[0], 1)};
    if (!p.shades)
        return 1;
    palette_set(&p, head[1], head[2]);
    free(p.shades);
    return 0;
}
