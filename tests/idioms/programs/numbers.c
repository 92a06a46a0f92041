// Tests, extremes, rotations and the names of variables.
#include "sample.h"

// shows: '0'
// shows: '9'
// hides: 48
SAMPLE int is_digit(const char *s) {
    char c = *s;
    if (c >= '0' && c <= '9')
        return puts("digit");
    return c;
}

// shows at -O2: >= -5
// shows at -O2: <= 300
SAMPLE int in_range(int x) {
    return x >= -5 && x <= 300;
}

// This range wraps round the ends of int.
// hides: &&
SAMPLE int wrapping(int x) {
    return ((unsigned)x - 0x7ffffff0U < 32) + x / 3;
}

// shows: = 9
// hides: >>
// hides: <<
SAMPLE int short_month(int month) {
    return month == 4 || month == 6 || month == 9 || month == 11 ? puts("short") : 31;
}

// shows: 'o'
// hides: >>
SAMPLE int vowels(const char *s) {
    int count = 0;
    for (; *s; s++)
        if (*s == 'a' || *s == 'e' || *s == 'i' || *s == 'o' || *s == 'u')
            count += puts("vowel");
    return count;
}

// shows: 'y'
// shows: 'Y'
SAMPLE int is_yes(const char *s) {
    return *s == 'y' || *s == 'Y';
}

// shows: 'a'
// shows: 'Z'
// shows: '_'
// hides: 0x20
SAMPLE int starts_name(int c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

// Nothing bounds the shift, so every 64th number is a member too.
// hides: ||
SAMPLE int unguarded(int x) {
    return 2640UL >> (x & 63) & 1;
}

// shows at -O2: MAX(
// shows at -O2: MIN(
SAMPLE int clamp(int x, int low, int high) {
    int above = x > low ? x : low;
    return above < high ? above : high;
}

// NaN shows the order of the operands.
// shows at -O2: MAX(
SAMPLE double larger(double a, double b) {
    return a > b ? a : b;
}

// shows at -O2: ABS(
SAMPLE int distance(int x) {
    return (x < 0 ? -x : x) >> 1;
}

// shows: rotate_right32(a1, 7)
// shows: rotate_left32(a2, 3)
SAMPLE unsigned rotations(unsigned x, unsigned y) {
    return (x >> 7 | x << 25) + (y << 3 | y >> 29);
}

// shows at -O2: rotate_right64(a1, a2)
SAMPLE unsigned long rotate_by(unsigned long x, int n) {
    return x >> (n & 63) | x << (-n & 63);
}

// shows at -O2: __builtin_bswap32(
SAMPLE unsigned swapped(unsigned x) {
    return x >> 24 | (x >> 8 & 0xff00) | (x << 8 & 0xff0000) | x << 24;
}

// shows at -O0: (const int *array, int n, int *out)
// shows at -O0: sum += array[i];
// shows at -O0: max = array[i];
// shows at -O0: count++;
// hides at -O0: int j
SAMPLE int named(const int *values, int length, int *result) {
    int total = 0, top = 0, positive = 0;
    for (int i = 0; i < length; i++)
        total += values[i];
    for (int i = 0; i < length; i++) {
        if (values[i] > top)
            top = values[i];
        if (values[i] > 0)
            positive++;
    }
    *result = top;
    return total * positive;
}

// shows: - '0'
// shows: + 'a'
SAMPLE void digit_to_letter(char *s) {
    s[1] = (s[0] - '0') * s[1] + 'a';
}

// shows at -O2: __builtin_mul_overflow(
// shows at -O2: __builtin_add_overflow(
// shows at -O2: __builtin_sub_overflow(
SAMPLE void overflows(long a, long b) {
    long r;
    unsigned long u;
    SHOW(__builtin_mul_overflow(a, b, &r));
    SHOW(__builtin_mul_overflow((unsigned long)a, (unsigned long)b, &u));
    SHOW(__builtin_add_overflow(a, b, &r));
    SHOW(__builtin_sub_overflow(a, b, &r));
}

// shows: return ato
SAMPLE int number(const char *s) {
    return atoi(s);
}

// This comparison is no carry of the sum.
// hides: __int128 v
SAMPLE unsigned long false_carry(const unsigned long *a) {
    unsigned long low = a[0] * a[1] + a[2];
    return (unsigned long)((unsigned __int128)a[0] * a[1] >> 64) + (low < a[3]) + (low >> 3);
}

// shows at -O2: __int128 v
// hides at -O2: <
SAMPLE unsigned long wide_sum(unsigned long *r, const unsigned long *a, unsigned long carry) {
    typedef unsigned __int128 Wide;
    Wide low = (Wide)a[0] * a[1] + (Wide)a[2] * a[3] + carry;
    Wide high = (Wide)a[1] * a[2] + (unsigned long)(low >> 51);
    r[0] = low & 0x7ffffffffffff;
    r[1] = high;
    return high >> 64;
}

int main(void) {
    static const int edges[] = {INT_MIN,      INT_MIN + 15, INT_MIN + 16,
                                INT_MAX - 16, INT_MAX - 15, INT_MAX};
    static const double reals[] = {0.0, -0.0, 1.5, __builtin_nan("")};
    for (int i = 0; i < 450; i++) {
        int x = i < 6 ? edges[i] : i - 140;
        char s[3] = {x, 3};
        SHOW(is_digit(s));
        SHOW(short_month(x));
        SHOW(vowels(s));
        SHOW(starts_name(x));
        digit_to_letter(s);
        printf("%d %d %d %d %d %d %d\n", in_range(x), wrapping(x), is_yes(s), unguarded(x),
               clamp(x, -3, 9), distance(x), s[1]);
        printf("%x %lx %x\n", rotations(x, x * 77), rotate_by(0x123456789abcdef, x), swapped(x));
    }
    for (int i = 0; i < 16; i++)
        printf("%g\n", larger(reals[i / 4], reals[i % 4]));
    static const long longs[] = {0, -1, 3, LONG_MIN, LONG_MAX, 0x123456789, -0x7654321987654321, 2};
    for (int i = 0; i < 64; i++) {
        long a = longs[i / 8], b = longs[i % 8];
        unsigned long r[2];
        overflows(a, b);
        SHOW(wide_sum(r, (const unsigned long[]){a, b, ~a, b + 5}, a));
        SHOW(r[0] ^ r[1]);
        SHOW(false_carry((const unsigned long[]){a, b, ~a, b + 5}));
    }
    SHOW(number("-41"));
    int top;
    SHOW(named((const int[]){3, -1, 8}, 3, &top));
    SHOW(top);
}
