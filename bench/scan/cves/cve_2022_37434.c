// zlib 1.2.12, inflate: the room left for a header's extra field wraps round once it is full.
// https://www.cve.org/CVERecord?id=CVE-2022-37434
//
// expect: heap-overflow
// input: \x30\x20{32}
#include "pair.h"

static void keep_extra(uint8_t *extra, unsigned most, unsigned done, const uint8_t *next,
                       unsigned count) {
    FIX(if (done >= most) return;)
    memcpy(extra + done, next, done + count > most ? most - done : count);
}

int main(void) {
    uint8_t in[258] = {0}, *extra = malloc(16);
    if (extra && fread(in, 1, sizeof in, stdin) > 2)
        keep_extra(extra, 16, in[0], in + 2, in[1]);
    free(extra);
    return 0;
}
