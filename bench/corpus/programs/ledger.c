// Arithmetic on long long: products, quotients, shifts and conversions.
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    char kind;
    long long cents;
    short days;
} Entry;

long long interest(int rate, long long cents, short days) {
    return cents * rate / 10000 * days / 365;
}

unsigned long long mix(unsigned long long x, int by) {
    x ^= x >> by;
    x *= 0x9e3779b97f4a7c15;
    return x << (by & 7) | x >> 57;
}

unsigned long long power(unsigned long long base, unsigned exponent, unsigned long long modulus) {
    unsigned long long result = 1;
    for (; exponent; exponent /= 2, base = base * base % modulus)
        if (exponent & 1)
            result = result * base % modulus;
    return result;
}

Entry settle(Entry entry, int rate) {
    entry.cents += interest(rate, entry.cents, entry.days);
    entry.kind = entry.cents < 0 ? 'D' : 'C';
    return entry;
}

int main(int argc, char **argv) {
    (void)argv;
    long long total = strtoll("-98765432101", NULL, 10), lowest = 0;
    unsigned long long state = argc;
    for (int i = 0; i < 12; i++) {
        state = mix(state + i, 11 + 4 * i);
        Entry entry = settle((Entry){'?', (long long)state >> 24, (short)(30 * i)}, 425);
        total += entry.cents;
        lowest = total < lowest ? total : lowest;
        printf("%c %lld.%02d\n", entry.kind, entry.cents / 100, (int)llabs(entry.cents % 100));
    }
    printf("%lld %lld %.1f\n", total, lowest, (double)total / 1024);
    printf("%llu %lld\n", power(state % 1000003, 65537, 4294967291), (long long)(argc * 1.5e12));
    return 0;
}
