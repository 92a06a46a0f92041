// Numbers of 8 bytes, and the x87's floats, in 32-bit code.
#include <stdio.h>

#include "sample.h"

typedef long long Long;
typedef unsigned long long Bits;

// shows: a2 - a3
// hides: 32
SAMPLE Long sum(Long a, Long b, Long c) {
    return a + b - c;
}

// shows: return -a1;
SAMPLE Long negative(Long a) {
    return -a;
}

// shows: * 0x5851f42d4c957f2d
// hides: << 32
SAMPLE void step(Bits *state) {
    *state = *state * 6364136223846793005ULL + 1;
}

// shows: >> 7
// hides: << 25
SAMPLE void scramble(Bits *state) {
    Bits x = *state + 1;
    x ^= x << 13;
    *state = x ^ x >> 7;
}

// shows: rotate_left64(a1, 7)
SAMPLE Bits rotate(Bits x) {
    return (x << 7 | x >> 57) + 1;
}

// shows: a1 << (a2 & 0x3f)
SAMPLE Bits shift_up(Bits x, int count) {
    return x << count;
}

// shows: a1 >> (a2 & 0x3f)
SAMPLE Long shift_down(Long x, int count) {
    return x >> count;
}

// shows: a1 < a2
SAMPLE int is_less(Long a, Long b) {
    return a < b;
}

// shows: a1 + 1 == a2
SAMPLE int is_next(Long a, Long b) {
    return a + 1 == b;
}

// Only its name tells what the function that this calls does.
SAMPLE Long quotient(Long a, Long b) {
    return a / b;
}

// shows: &=
// hides: 32
SAMPLE int count_ones(Bits x) {
    int count = 0;
    for (; x; x &= x - 1)
        count++;
    return count;
}

// Two fields are not one number for being stored side by side.
// hides: long long
SAMPLE void set_both(int *pair, int a, int b) {
    pair[0] = a * 3;
    pair[1] = b * 5;
}

// hides: double
SAMPLE void scale(float *x, float by) {
    *x = *x * by;
}

// A sum of doubles is rounded twice, which can differ from once.
// shows: (long double)
SAMPLE void add(double *x, double y) {
    *x = *x + y;
}

// shows: return (int)a1;
SAMPLE int truncate_it(double x) {
    return (int)x;
}

static const short digits[] = {3, 1, 4, 1, 5, 9, 2, 6};

// Position-independent code adds the index, with its constant, to the GOT's address.
SAMPLE int digit(int i) {
    return digits[i + 3];
}

// Its caller only pushes the upper half of the result.
SAMPLE Bits mix(Bits *state) {
    return *state ^= *state << 9;
}

int main(int argc, char **argv) {
    Long k = argc * 0x1234567890LL;
    Bits state = k;
    int pair[2];
    float single = 0.1f * (float)argc;
    double twice = argc;
    printf("%lld %lld %llu\n", sum(k, k, argc), negative(k), rotate(k));
    step(&state);
    scramble(&state);
    for (int count = argc; count < 64; count += 20)
        printf("%llu %lld\n", shift_up(state, count), shift_down(-k, count));
    printf("%d %d %lld %d\n", is_less(-k, k), is_next(k, k + argc), quotient(k, argc + 6),
           count_ones(state));
    set_both(pair, argc, -argc);
    scale(&single, single);
    add(&twice, 0x1.0001p-53 * argc);
    printf("%d %d %a %a %d\n", pair[0], pair[1], single, twice, truncate_it(-2.7 * argc));
    printf("%llu\n", mix(&state));
    SHOW(digit(argc));
    return argv[0] == NULL;
}
