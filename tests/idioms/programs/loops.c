// Loops that compilers widen, and some written by hand that only look like those.
#include "sample.h"

// shows: for (int i = 0; i < n; i++)
// shows: long total(const int *array, int n)
// hides: i + 1
SAMPLE long total(const int *a, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i];
    return sum;
}

// shows: sum += array
// hides: & 3
SAMPLE float dot(const float *a, const float *b, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

// shows: for (int i = 0; i < n; i++)
// shows: void difference(int *array, const int *array2, const int *array3, int n)
// hides: i + 1
SAMPLE void difference(int *to, const int *a, const int *b, int n) {
    for (int i = 0; i < n; i++)
        to[i] = abs(a[i] - b[i]);
}

// hides: + 1]
SAMPLE int greatest(const int *a, int n) {
    int most = INT_MIN;
    for (int i = 0; i < n; i++)
        most = a[i] > most ? a[i] : most;
    return most;
}

// hides: + 1]
// hides: >> 32
SAMPLE int evens(const int *a, int n) {
    int count = 0;
    for (int i = 0; i < n; i++)
        count += a[i] % 2 == 0;
    return count;
}

// The vector form divides in bytes, and cuts its lanes by saturating them.
// shows: % 26
// hides at clang: + 1]
SAMPLE void rotate(char *s, size_t n, int encode) {
    int shift = encode ? 7 : 19;
    for (size_t i = 0; i < n; i++)
        s[i] = (char)((s[i] - 'A' + shift) % 26 + 'A');
}

// The count that is left over is computed in a byte.
// hides: & 3
SAMPLE float spread(const float *a, int n) {
    float least = a[0], most = a[0];
    for (int i = 1; i < n; i++) {
        least = a[i] < least ? a[i] : least;
        most = a[i] > most ? a[i] : most;
    }
    return most - least;
}

// Reading four before writing any differs from a plain loop where the arrays overlap.
// shows: * 3
SAMPLE void reads_ahead(int *to, const int *from, int n) {
    if (n <= 0)
        return;
    int i = 0;
    for (; i < (n & ~3); i += 4) {
        int a = from[i], b = from[i + 1], c = from[i + 2], d = from[i + 3];
        to[i] = a * 3, to[i + 1] = b * 3, to[i + 2] = c * 3, to[i + 3] = d * 3;
    }
    for (; i < n; i++)
        to[i] = from[i] * 3;
}

// Floats that are summed in another order round differently.
// shows: + 1]
SAMPLE float two_sums(const float *a, int n) {
    if (n <= 0)
        return 0;
    float even = 0, odd = 0;
    int i = 0;
    for (; i < (n & ~1); i += 2)
        even += a[i], odd += a[i + 1];
    for (even += odd; i < n; i++)
        even += a[i];
    return even;
}

// The two loops differ for one value alone.
// shows: 123456
// shows: 123457
SAMPLE int nearly(const int *a, int n) {
    if (n <= 0)
        return 0;
    int count = 0, i = 0;
    for (; i < (n & ~1); i += 2)
        count += (a[i] == 123456) + (a[i + 1] == 123456);
    for (; i < n; i++)
        count += a[i] == 123457;
    return count;
}

// These two are plain sums up to a count of 64.
SAMPLE int masked_rest(const int *a, int n) {
    if (n <= 0)
        return 0;
    int sum = 0, i = 0;
    for (; i + 2 <= n; i += 2)
        sum += a[i] + a[i + 1];
    return (n & 65) == 1 ? sum + a[i] : sum;
}

SAMPLE int weighted_late(const int *a, int n) {
    if (n <= 0)
        return 0;
    int sum = 0, i = 0;
    for (; i + 2 <= n; i += 2)
        sum += a[i] + a[i + 1] + (i >> 6);
    return n & 1 ? sum + a[i] : sum;
}

// shows: i < 40 && result != 0.0; i++)
// shows: / 3.0
SAMPLE double cube_root(double x) {
    double guess = x;
    for (int i = 0; i < 40 && guess != 0; i++)
        guess -= (guess - x / (guess * guess)) / 3;
    return guess;
}

// hides: p1
// shows: s++
SAMPLE int capitals(const char *s) {
    int sum = 0;
    for (; *s; s++)
        if (*s >= 'A' && *s <= 'Z')
            sum += *s;
    return sum;
}

// hides: break
SAMPLE unsigned digits(unsigned n) {
    unsigned sum = 0;
    for (; n; n /= 10)
        sum += n % 10;
    return sum;
}

// The vector loop leaves its counters in the register of a float result.
// shows: void weigh(
SAMPLE void weigh(const float *from, int n, float *to) {
    for (int i = 1; i < n; i++)
        to[i - 1] = i * from[i];
}

int main(void) {
    enum { SIZE = 90 };
    int a[2 * SIZE];
    float x[SIZE];
    for (int n = -1; n < SIZE - 10; n++) {
        for (int i = 0; i < 2 * SIZE; i++)
            x[i / 2] = 1e6f / (float)(a[i] = i % 7 ? i * i * 7919 % 1013 - 500 + n * 2 : 123456);
        printf("%ld %a %d %d %a %d\n", total(a, n), dot(x, x + 3, n), greatest(a, n), evens(a, n),
               two_sums(x, n), nearly(a, n));
        printf("%d %d\n", masked_rest(a, n), weighted_late(a, n));
        rotate((char *)a + 2, n + 1, n & 1);
        printf("%a\n", spread(x, n));
        difference(a + n % 9 + 1, a + 4, a + SIZE, n);
        SHOW(total(a, 2 * SIZE));
        reads_ahead(a + n % 5 + 1, a + 2, n);
        printf("%ld %g %u\n", total(a, 2 * SIZE), cube_root(n), digits(n * 991));
    }
    SHOW(capitals("A plain Loop") + capitals(""));
}
