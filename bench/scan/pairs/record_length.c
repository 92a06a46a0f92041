// A record's length is read from the file and trusted.
//
// expect: stack-overflow
// input: \x60\x00{96}
#include "pair.h"

int main(void) {
    uint16_t length;
    char body[64];
    if (fread(&length, sizeof length, 1, stdin) != 1)
        return 1;
    FIX(if (length > sizeof body) return 1;)
    size_t got = fread(body, 1, length, stdin);
    return fwrite(body, 1, got, stdout) != got;
}
