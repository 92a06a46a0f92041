// A buffer doubles once, however much is added.
//
// expect: heap-overflow
// input: {100}
// reach: across functions
#include "pair.h"

struct buffer {
    char *data;
    size_t used, capacity;
};

static void append(struct buffer *b, const char *bytes, size_t count) {
    if (b->used + count > b->capacity) {
        b->capacity = EITHER(2 * b->capacity, b->used + count);
        char *data = realloc(b->data, b->capacity);
        if (!data)
            exit(1);
        b->data = data;
    }
    memcpy(b->data + b->used, bytes, count);
    b->used += count;
}

int main(void) {
    char block[256];
    struct buffer b = {malloc(16), 0, 16};
    if (!b.data)
        return 1;
    append(&b, block, fread(block, 1, sizeof block, stdin));
    fwrite(b.data, 1, b.used, stdout);
    free(b.data);
    return 0;
}
