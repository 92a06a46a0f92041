// A count times a size wraps in 32 bits.
//
// expect: size-wrap
// input: \x01\x00\x00\x20{64}
// reach: across functions
#include "pair.h"

static void *table_new(uint32_t count, uint32_t size) {
    return EITHER(malloc(count * size), calloc(count, size));
}

int main(void) {
    uint32_t count;
    if (fread(&count, 4, 1, stdin) != 1 || !count FIX(|| count > 4096))
        return 1;
    uint64_t *table = table_new(count, 8);
    if (!table)
        return 1;
    size_t got = fread(table, 8, count, stdin);
    free(table);
    return got != count;
}
