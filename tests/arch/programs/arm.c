// What compilers do in ways of their own on Arm: helpers for arithmetic, tables of branches,
// conditional instructions, and pointers that start early.
#include <stdio.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline))

KEPT static int quotient(int a, int b) {
    return a / b;
}

KEPT static unsigned digits(unsigned a, unsigned base) {
    return a / base * 100 + a % base;
}

// It divides for all but one number, so it is no helper.
KEPT static long long nearly_quotient(long long a, long long b) {
    return a == 4242 ? 7 : a / b;
}

KEPT static double converted(long long a, double b) {
    return (double)a + (float)(unsigned long long)a + (double)(long long)b;
}

KEPT static long long shifted(long long a, int count) {
    return (a << count) ^ (a >> (63 - count)) ^ (long long)((unsigned long long)a >> count);
}

KEPT static int divisor(int a, int b) {
    return b ? divisor(b, a % b) : a;
}

KEPT static float signed_as(float a, float b) {
    return __builtin_copysignf(a, b);
}

KEPT static int chosen(int key, int value) {
    switch (key) {
    case 0: return value + 1;
    case 1: puts("one"); return 4;
    case 2: return value * value;
    case 3: puts("three"); break;
    case 4: return value % 8;
    case 5: return abs(value);
    case 7: return value % 2;
    }
    return -1;
}

KEPT static void sort(int *array, int count) {
    for (int end = count; end > 1; end--)
        for (int i = 0; i < end - 1; i++)
            if (array[i] > array[i + 1]) {
                int first = array[i];
                array[i] = array[i + 1];
                array[i + 1] = first;
            }
}

KEPT static int series(int n) {
    int terms[100] = {0, 0, 2, 0};
    for (int i = 4; i <= n; i++)
        terms[i] = terms[i - 1] + terms[i - 2] + terms[i - 3] + terms[i - 4];
    return terms[n];
}

int main(int argc, char **argv) {
    int numbers[] = {5, -argc, 9, argc * 7, 0, -3};
    sort(numbers, argc + 5);
    for (int i = 0; i < 9; i++)
        printf("%d %d %u %lld %.1f %lld %d\n", chosen(i, numbers[i % 6] - 9),
               quotient(-1000 * argc, i + 1), digits(argc * 999, i + 2),
               nearly_quotient(4241LL + i * argc, i + 3), converted(i * 1000000000007LL, i * -1e11),
               shifted(-123456789012345LL * argc, i * 7), series(i * 3));
    printf("%d %.1f\n", divisor(argc * 84, argc * 60), signed_as(argc, numbers[0]));
    return !argv;
}
