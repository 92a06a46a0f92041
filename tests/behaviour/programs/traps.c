// What decompilers are known to get wrong.
#include "sample.h"

#include <limits.h>
#include <math.h>
#include <string.h>

APART int bounds(int x, long y, unsigned z) {
    return (x < INT_MAX) + 2 * (x > INT_MIN) + 4 * (x >= INT_MAX - 1) + 8 * (x <= INT_MIN + 1) +
           16 * (y < LONG_MAX) + 32 * (y > LONG_MIN) + 64 * (z < UINT_MAX) + 128 * (z > INT_MAX);
}

APART int load_before_wider_store(char *bytes, long word) {
    short half;
    memcpy(&half, bytes + 2, sizeof half);
    char last = bytes[7];
    memcpy(bytes, &word, sizeof word);
    return half * 3 + last + bytes[3];
}

APART int relations(double a, double b) {
    return (a < b) + 2 * !(a >= b) + 4 * (a == b) + 8 * (a != b) + 16 * !(a > b) + 32 * (a != a) +
           64 * islessgreater(a, b) + 128 * isunordered(a, b);
}

APART float smaller(float a, float b) {
    if (!(a <= b))
        return b;
    return a;
}

APART int choose(int x) {
    switch (x) {
    case -2: return puts("minus two");
    case 0: putchar('0'); // fallthrough
    case 1: return puts("small");
    case 2: break;
    case 3:
    case 5: return printf("odd %d\n", x);
    case 6: return putchar('\n');
    case 1000: return puts("far");
    default: return puts("other") - 100;
    }
    return 7;
}

typedef struct {
    double x, y;
} Point;

APART Point turn(Point p, Point around) {
    return (Point){around.x - (p.y - around.y), around.y + (p.x - around.x)};
}

APART unsigned long remainder48(unsigned long x) {
    return x % 0xfedcba987655 + (long)x % 0x800000000003;
}

APART unsigned bits_and_value(float x) {
    unsigned bits;
    memcpy(&bits, &x, sizeof bits);
    bits += 1 << 23;
    float twice;
    memcpy(&twice, &bits, sizeof twice);
    return bits ^ (unsigned)(int)twice;
}

APART long wide(int x) {
    return x * 0x100000001;
}

APART long handed_on(int x) {
    return wide(x + 1);
}

static long (*volatile pointer)(int) = handed_on;

APART static int leaf(int x) {
    return x * 3 + 1;
}

// gcc knows which registers `leaf` leaves alone, and keeps values in them.
APART static long across(long a, long b, long c, double d) {
    return leaf(a) + b * c + leaf(b) + (long)(d * 2);
}

int main(void) {
    static const long edges[] = {LONG_MIN, INT_MIN,     INT_MIN + 1, -1,
                                 0,        INT_MAX - 1, INT_MAX,     LONG_MAX};
    static const double reals[] = {NAN, -INFINITY, -0.0, 0.0, 1.5};
    for (int i = 0; i < COUNT(edges); i++)
        printf("%d %lx\n", bounds(edges[i], edges[i], edges[i]), remainder48(edges[i] - 12345));
    char bytes[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    printf("%d\n", load_before_wider_store(bytes, HIDE(0x1122334455667788)));
    for (int i = 0; i < COUNT(reals); i++)
        for (int j = 0; j < COUNT(reals); j++)
            printf("%d %g\n", relations(reals[i], reals[j]), smaller(reals[i], reals[j]));
    for (int x = -3; x < 9; x++)
        printf("%d\n", choose(x == 8 ? 1000 : x));
    Point p = turn((Point){HIDE(1.5), 2}, (Point){-3, HIDE(0.25)});
    printf("%g %g %x\n", p.x, p.y, bits_and_value(HIDE(3.75F)));
    printf("%d %lx %lx\n", (short)wide(HIDE(70000)), handed_on(HIDE(5)), pointer(9));
    printf("%ld\n", across(HIDE(2), HIDE(3), HIDE(4), HIDE(2.5)));
}
