// Floating point: conversions, comparisons with NaN, bits against values, and long double.
#include <math.h>
#include <stdint.h>
#include <string.h>

double cubic(double x) {
    return ((2.5 * x - 1) * x + 0.25) * x - 7;
}

float mean_of_three(float a, int b, double c) {
    return (a + b + c) / 3;
}

int round_away(double value) {
    return value < 0 ? (int)(value - 0.5) : (int)(value + 0.5);
}

double from_unsigned(uint64_t value) {
    return value * 0.5;
}

int order(double a, double b) {
    if (a < b)
        return -1;
    if (a > b)
        return 1;
    return a == b ? 0 : 2;
}

int exponent_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits >> 23 & 0xff) - 127;
}

double distance(double x, double y) {
    return sqrt(x * x + y * y) + fabs(x - y);
}

double cube_root(double value) {
    double guess = value;
    for (int i = 0; i < 40 && guess != 0; i++)
        guess -= (guess - value / (guess * guess)) / 3;
    return guess;
}

long double series(int terms) {
    long double sum = 0;
    for (int i = 1; i <= terms; i++)
        sum += 1.0L / i;
    return sum;
}

float dot(const float *a, const float *b, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}
