// A header's block size may be 0.
//
// expect: division-by-zero
// input: \x10\x00\x00\x00\x00\x00\x00\x00
// reach: across functions
#include "pair.h"

struct header {
    uint32_t bytes, block;
};

static uint32_t frames(const struct header *h) {
    return h->bytes / h->block;
}

int main(void) {
    struct header h;
    if (fread(&h, sizeof h, 1, stdin) != 1 FIX(|| !h.block))
        return 1;
    printf("%u\n", frames(&h));
    return 0;
}
