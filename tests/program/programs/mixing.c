// Rounds that mix 8-byte words as ciphers do. A 32-bit build has a great many halves that might
// pair.
#include <stdint.h>
#include <stdio.h>

#define ROTATE(x, n) ((x) >> (n) | (x) << (64 - (n)))
#define SPREAD(x, m, n) ((x) ^= ROTATE(x, m) ^ ROTATE(x, n))
#define ROUND(k)                                                                                   \
    a ^= e, e ^= d, c ^= b ^ (k), t = a, u = b, a ^= ~b & c, b ^= ~c & d, c ^= ~d & e,             \
                                  d ^= ~e & t, e ^= ~t & u, b ^= a, a ^= e, d ^= c, c = ~c,        \
                                  SPREAD(a, 19, 28), SPREAD(b, 61, 39), SPREAD(c, 1, 6),           \
                                  SPREAD(d, 10, 17), SPREAD(e, 7, 41)

__attribute__((noipa)) void mix(uint64_t *words) {
    uint64_t a = words[0], b = words[1], c = words[2], d = words[3], e = words[4], t, u;
    ROUND(0xf0), ROUND(0xe1), ROUND(0xd2), ROUND(0xc3), ROUND(0xb4), ROUND(0xa5);
    words[0] = a, words[1] = b, words[2] = c, words[3] = d, words[4] = e;
}

int main(void) {
    static uint64_t words[5] = {1, 2, 3, 4, 5};
    mix(words);
    printf("%llx\n", (unsigned long long)(words[0] ^ words[4]));
}
