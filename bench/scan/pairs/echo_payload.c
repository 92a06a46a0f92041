// The reply is as long as the request claims to be.
//
// expect: buffer-overread
// input: \x01\xf0hi
// reach: across functions
#include "pair.h"

static void reply(const uint8_t *message, size_t size) {
    size_t claimed = message[1];
    FIX(if (claimed > size - 2) return;)(void) size;
    fwrite(message + 2, 1, claimed, stdout);
}

int main(void) {
    uint8_t message[64];
    size_t size = fread(message, 1, sizeof message, stdin);
    if (size >= 2 && message[0] == 1)
        reply(message, size);
    return 0;
}
