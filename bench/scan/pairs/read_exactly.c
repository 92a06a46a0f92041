// A length from one helper goes to another.
//
// expect: stack-overflow
// input: \x00\x90{144}
// reach: across functions
#include "pair.h"

static unsigned read_length(FILE *in) {
    int high = getc(in), low = getc(in);
    return high < 0 || low < 0 ? 0 : (unsigned)(high << 8 | low);
}

static int read_exactly(FILE *in, void *into, size_t length) {
    return fread(into, 1, length, in) == length;
}

int main(void) {
    unsigned char segment[100];
    unsigned length = read_length(stdin);
    if (length == 0 || length > EITHER(1000, sizeof segment) ||
        !read_exactly(stdin, segment, length))
        return 1;
    return segment[0] == 0;
}
