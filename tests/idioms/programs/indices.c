// Loops that step pointers, for a 32-bit target, where a pointer is no wider than an int.
#include "sample.h"

// shows: [i]
// hides: p1
SAMPLE int checksum(const unsigned char *bytes, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum = sum * 31 + bytes[i];
    return sum;
}

// The count wraps with the size in bytes, and main depends on that.
// shows: & 0x3fffffff
// shows: array2[i]
SAMPLE int products(const int *a, const int *b, unsigned n) {
    int sum = 0;
    const int *end = (const int *)((unsigned long)a + n * sizeof *a);
    do
        sum += *a++ * *b++;
    while (a != end);
    return sum;
}

// One pointer is shorter than that.
// shows: p1
SAMPLE int total(const int *a, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i];
    return sum;
}

int main(void) {
    int numbers[] = {3, 1, 4, 1, 5, 9, 2, 6};
    for (int n = 1; n < 6; n++) {
        SHOW(checksum((unsigned char *)numbers, n * 3 - 4));
        SHOW(products(numbers, numbers + 2, n + (n % 2 << 30)));
        SHOW(total(numbers, n));
    }
}
