// A tag is the last byte, and its length lies beyond.
//
// expect: buffer-overread
// input: \x01\x1d{29}\x01
// reach: across functions
#include "pair.h"

static int count_options(const uint8_t *data, size_t size) {
    int count = 0;
    for (size_t at = 0; EITHER(at < size, at + 1 < size); count++)
        at += 2 + data[at + 1];
    return count;
}

int main(void) {
    uint8_t options[32];
    if (fread(options, 1, sizeof options, stdin) != sizeof options)
        return 1;
    printf("%d\n", count_options(options, sizeof options));
    return 0;
}
