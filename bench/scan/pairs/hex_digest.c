// The last pair of digits brings a terminator too.
//
// expect: stack-overflow
// input: {16}
#include "pair.h"

int main(void) {
    unsigned char digest[16];
    char text[EITHER(32, 33)];
    if (fread(digest, 1, sizeof digest, stdin) != sizeof digest)
        return 1;
    for (int i = 0; i < 16; i++)
        sprintf(text + 2 * i, "%02x", digest[i]);
    return puts(text) < 0;
}
