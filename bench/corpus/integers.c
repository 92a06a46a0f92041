// Integer arithmetic, where compilers swap division for multiplication and branches for bit tricks.
#include <limits.h>
#include <stdint.h>

int sign(long value) {
    return (value > 0) - (value < 0);
}

int floor_seventh(int value) {
    return value / 7 - (value % 7 < 0);
}

uint64_t wide_remainder(uint64_t value) {
    return value % 281474976710597;
}

int saturated_sum(int a, int b) {
    long sum = (long)a + b;
    if (sum > INT_MAX)
        return INT_MAX;
    return sum < INT_MIN ? INT_MIN : sum;
}

int count_ones(uint64_t bits) {
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

uint32_t rotate(uint32_t bits, unsigned places) {
    return bits << (places & 31) | bits >> (-places & 31);
}

uint32_t swap_bytes(uint32_t word) {
    return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
}

uint8_t mirror(uint8_t bits) {
    uint8_t mirrored = 0;
    for (int i = 0; i < 8; i++)
        mirrored = mirrored << 1 | (bits >> i & 1);
    return mirrored;
}

short narrow_product(signed char a, unsigned short b) {
    return a * b + (a >> 2);
}

uint64_t high_product(uint64_t a, uint64_t b) {
    return (unsigned __int128)a * b >> 64;
}

unsigned power_modulo(unsigned base, unsigned exponent) {
    uint64_t result = 1, square = base;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            result = result * square % 1000003;
        square = square * square % 1000003;
    }
    return result;
}

unsigned square_root(unsigned value) {
    unsigned low = 0, high = 65536;
    while (high - low > 1) {
        unsigned middle = (low + high) / 2;
        if (middle * middle <= value)
            low = middle;
        else
            high = middle;
    }
    return low;
}

long many_arguments(int a, long b, short c, int d, long e, char f, int g, long h) {
    return a - 2 * b + 3 * c - 4 * d + 5 * e - 6 * f + 7 * g - 8 * h;
}
