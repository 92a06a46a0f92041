// OpenSSL 3.0.6, ossl_punycode_decode: the test lets one element too many into the buffer.
// https://www.cve.org/CVERecord?id=CVE-2022-3602
//
// expect: stack-overflow
// input: {9}
#include "pair.h"

static int decode(FILE *in, unsigned *out, unsigned most) {
    unsigned written = 0;
    for (int c; (c = getc(in)) != EOF;) {
        if (EITHER(written > most, written >= most))
            return -1;
        out[written++] = (unsigned)c;
    }
    return (int)written;
}

int main(void) {
    unsigned points[8];
    return decode(stdin, points, 8) < 0;
}
