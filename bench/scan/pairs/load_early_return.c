// An error path forgets the block.
//
// expect: memory-leak
// input: ab
// reach: across functions
#include "pair.h"

static int load(FILE *in) {
    unsigned char *block = malloc(512);
    if (!block)
        return -1;
    if (fread(block, 1, 512, in) != 512) {
        FIX(free(block);) return -1;
    }
    int kind = block[0];
    free(block);
    return kind;
}

int main(void) {
    return load(stdin) < 0;
}
