// A plain char is used as an index.
//
// expect: buffer-underwrite
// input: \xfe
#include "pair.h"

int main(void) {
    char block[32];
    unsigned char seen[256] = {0};
    size_t got = fread(block, 1, sizeof block, stdin);
    for (size_t i = 0; i < got; i++)
        seen[EITHER((signed char)block[i], (unsigned char)block[i])] = 1;
    return seen['a'];
}
