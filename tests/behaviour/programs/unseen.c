// Calls whose callee does not show what it takes: variadic functions, and pointers to functions.
#include "sample.h"

#include <stdarg.h>

typedef float Floats __attribute__((vector_size(16)));
typedef struct {
    double at[4];
} Four;

APART void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
    va_end(list);
}

APART void say_twice(int code, const char *format, ...) {
    va_list list;
    printf("%d: ", code);
    va_start(list, format);
    vfprintf(stdout, format, list);
    va_end(list);
    va_start(list, format);
    printf("%d\n", vsnprintf(NULL, 0, format, list));
    va_end(list);
}

APART void hand_on(long double x) {
    say("%.20Lg\n", x);
}

APART Four negate_one(Four four, int index) {
    four.at[index] = -four.at[index];
    return four;
}

static void compare(int n, const char *a, const char *b) {
    printf("%d %s %s\n", n, a, b);
}

static Floats multiply(Floats a, Floats b) {
    return a * b;
}

static long weigh(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    return a + b + c + d + e + f + g * 10 + h * 100 + i * 1000;
}

long (*weigher)(long, long, long, long, long, long, long, long, long) = weigh;

APART long forward(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    return weigher(a, b, c, d, e, f, g, h, i);
}

char text[] = "text";
void (*comparer)(int, const char *, const char *) = compare;
Floats (*combine)(Floats, Floats) = multiply;

APART void repeat(int n) {
    comparer(n, text, text);
}

APART Floats square(Floats a) {
    return combine(a, a + 1);
}

typedef double Real(double);

static double negate(double x) {
    return -x;
}

static double step(double x) {
    return 2 * x + 1;
}

Real *reals[] = {negate, step};

APART double apply(int index, double x) {
    return reals[index](x);
}

APART double compose(Real *f, Real *g, double x) {
    return f(g(x));
}

APART double iterate(Real *f, double x, int n) {
    while (n--)
        x = f(x);
    return x;
}

typedef struct {
    long at[4];
} Large;

static Large make_large(int n) {
    return (Large){{n, n + 1, n + 2, n + 3}};
}

static long long multiply_long(int a, long long b) {
    return a * b;
}

Large (*maker)(int) = make_large;
long long (*multiplier)(int, long long) = multiply_long;

APART Large make(int n) {
    return maker(n);
}

APART long long power(int n) {
    long long product = 1LL << 33;
    while (n--)
        product = multiplier(3, product);
    return product;
}

static double half(const int *n) {
    return *n / 2.0;
}

double (*measurer)(const int *) = half;
int (*printer)(const char *, ...) = printf;

APART double measure(const int *n) {
    return measurer(n);
}

APART void report(int n) {
    int (*print)(const char *, ...) = printer;
    Real *real = reals[n];
    print("%g\n", measurer(&n));
    printf("%g\n", real(measure(&n)));
}

int main(int argc, char **argv) {
    (void)argv;
    say_twice(argc, "%s %g ", "a", 2.5);
    say("%Lg %g\n", 1.5L, 0.5);
    hand_on(HIDE(0.1L));
    printf("%g\n", negate_one((Four){{argc, 2, 3, 4}}, argc).at[0]);
    repeat(argc);
    report(argc);
    printf("%ld %lld\n", make(argc).at[3], power(argc + 1));
    printf("%g\n", apply(argc - 1, apply(argc, argc * 3.0)));
    printf("%g\n", compose(reals[argc], reals[argc - 1], argc * 16.0));
    printf("%g\n", iterate(reals[argc], argc, argc + 2));
    printf("%ld\n", forward(argc, 2, 3, 4, 5, 6, 7, 8, 9));
    Floats floats = square(combine((Floats){argc, 2, 3, 4}, (Floats){5, 6, 7, 8}));
    printf("%g %g\n", floats[0], floats[3]);
    return 0;
}
