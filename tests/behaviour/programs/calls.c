// Each way in which the System V convention passes arguments and results.
#include "sample.h"

#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

typedef struct {
    int a;
    float b;
    double c;
} Mixed;

typedef struct {
    float x, y, z;
} Floats;

typedef struct {
    long words[5];
    char last;
} Large;

APART long many(char a, short b, int c, long d, unsigned char e, int f, char g, long h, short i) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

APART double reals(double a, float b, double c, double d, double e, double f, double g, double h,
                   float i, double j, long double k) {
    return a - b + c * d - e / f + g * h + i * j + k;
}

APART long double extended(int n, long double x) {
    return n ? x * extended(n - 1, x) : 1;
}

APART Mixed mix(Mixed m, Floats f) {
    return (Mixed){m.a + f.x, m.b * f.y, m.c - f.z};
}

APART Large shift(int by, Large large) {
    for (int i = 0; i < COUNT(large.words); i++)
        large.words[i] += by * large.last;
    return large;
}

APART __int128 product(long a, long b) {
    return (__int128)a * b;
}

APART double add_all(const char *kinds, ...) {
    va_list list;
    va_start(list, kinds);
    double sum = 0;
    for (; *kinds; kinds++)
        sum = sum * 2 + (*kinds == 'i'   ? va_arg(list, int)
                         : *kinds == 'd' ? va_arg(list, double)
                                         : va_arg(list, long double));
    va_end(list);
    return sum;
}

APART long after_seven(long a, long b, long c, long d, long e, long f, int count, ...) {
    va_list list;
    va_start(list, count);
    while (count--)
        a = a * 3 + va_arg(list, long);
    va_end(list);
    return a + f;
}

APART void say_twice(const char *format, ...) {
    va_list first, second;
    va_start(first, format);
    va_start(second, format);
    vprintf(format, first);
    vprintf(format, second);
    va_end(first);
    va_end(second);
}

// The compiler merges these calls, which push different numbers of words below the allocation.
APART int below_allocation(const char *format, int size, int kind, const int *w) {
    char *text = alloca(size);
    if (kind == 0)
        snprintf(text, size, format, 1, 2, 3, w[0]);
    else if (kind == 1)
        snprintf(text, size, format, 1, 2, w[0], w[1], w[2]);
    else
        snprintf(text, size, format, 1, 2, w[2], w[1], w[0], size);
    return puts(text);
}

APART long sum(const char *bytes, int count) {
    return bytes[0] + bytes[count - 1];
}

// Together the arrays are far larger than a stack.
APART long arrays_in_a_loop(int rounds) {
    long total = 0;
    for (int i = 0; i < rounds; i++) {
        char bytes[4000 + i % 100];
        bytes[0] = i;
        bytes[sizeof bytes - 1] = 3;
        total += sum(bytes, sizeof bytes);
    }
    return total;
}

APART double apply(double (*f)(int, double, float), int n) {
    return f(n, n / 4.0, 1.5F) + 1;
}

APART static double scale(int n, double x, float y) {
    return n * x * y;
}

static float halve(float x) {
    return x / 2;
}

APART float handed_on(float (*f)(float), float x) {
    volatile char guarded[8];
    float result = f(x);
    guarded[0] = 3;
    return result * guarded[0];
}

static long weigh(int k, Large large, int j) {
    return large.words[j] * k;
}

APART long through_pointer(long (*f)(int, Large, int), int j) {
    Large large = {{1, 2, j, 4, 5}, 3};
    return f(2, large, j) + 1;
}

static jmp_buf escape;

APART static void leave(int code) {
    longjmp(escape, code);
}

APART int jumps(void) {
    volatile int tries = 0;
    if (setjmp(escape) < 3)
        leave(++tries);
    return tries;
}

int main(void) {
    int one = HIDE(1);
    printf("%ld\n", many(-one, -2, 3, 4, 250, 6, -7, 1L << 40, -9 * one));
    printf("%g %Lg\n", reals(one, 2, 3, 4, 5, 6, 7, 8, 9.5F * one, 10, 0.25L),
           extended(3, one / 3.0L));
    Mixed m = mix((Mixed){one, 2.5F, 3.25}, (Floats){4, 5.5F * one, 6});
    Large large = shift(2, (Large){{1, 2, one, 4, 5}, 3});
    __int128 wide = product(-one * 0x123456789, 0x987654321);
    printf("%d %g %g %ld %ld\n", m.a, m.b, m.c, large.words[2], large.words[4]);
    printf("%lx %lx\n", (long)(wide >> 64), (long)wide);
    printf("%g\n", add_all("idiiiiiddddddddL", 1, 2.0, 3, 4, 5, 6, 7, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0,
                           7.0, 8.0, 9.0L));
    printf("%ld\n", after_seven(one, 2, 3, 4, 5, 6, 3, 7L, 8L, 9L));
    say_twice("%s %d %g\n", "text", one, 0.5);
    static const char *const formats[] = {"%d %d %d %d", "%d %d %d %d %d", "%d %d %d %d %d %d"};
    for (int i = 0; i < 3 * one; i++)
        below_allocation(formats[i], 60 + one, i, (int[]){4, 5, 6});
    ldiv_t parts = ldiv(17 * one, 5);
    printf("%ld %ld %ld\n", parts.quot, parts.rem, arrays_in_a_loop(5000 * one));
    printf("%g %d\n", apply(HIDE(&scale), 3), jumps());
    printf("%g %ld\n", handed_on(HIDE(&halve), 5.0F * one), through_pointer(HIDE(&weigh), 3 * one));
}
