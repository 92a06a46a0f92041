// As pairs.c, for every target. The original is built with no headers, as some targets have none.
#ifdef CANDIDATE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define PICK(original, candidate) candidate
#else
typedef __SIZE_TYPE__ size_t;
int sprintf(char *, const char *, ...), vsprintf(char *, const char *, __builtin_va_list);
void *malloc(size_t), qsort(void *, size_t, size_t, int (*)(const void *, const void *));
char *strcpy(char *, const char *);
size_t strlen(const char *);
double pow(double, double);
#define PICK(original, candidate) original
#endif
#include <stdarg.h>

void sink(void *object);

int agrees_variadic(char *out, const char *tag, ...) {
    va_list list;
    va_start(list, tag);
#ifdef CANDIDATE
    int first = va_arg(list, int);
    long long second = va_arg(list, long long);
    return sprintf(out, "%d %lld", first, second);
#else
    return vsprintf(out, "%d %lld", list);
#endif
}

int agrees_format(char *out, double real, int whole) {
    return PICK(sprintf(out, "%d|%.1f|%s", whole, real, "end"),
                sprintf(out, "%lld|%.*f|end", (long long)whole, 1, real));
}

double agrees_power(double base) {
    return pow(base, 3) + PICK(0, -0.0) + 1;
}

long long agrees_division(long long a, int b) {
    return PICK(a / (b | 1), (a - a % (b | 1)) / (b | 1));
}

static int compare_ints(const void *a, const void *b) {
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

int agrees_sort(int a, int b) {
    int pair[] = {a, b};
    qsort(pair, 2, sizeof *pair, compare_ints);
    return PICK(pair[0], a < b ? a : b);
}

char *agrees_allocation(const char *text) {
    return strcpy(malloc(strlen(text) + PICK(1, 9)), text);
}

// AArch64 makes a frame of this size with one store.
int differs_in_large_frame(unsigned index) {
    volatile int values[100];
    for (int i = 0; i < 100; i++)
        values[i] = PICK(i, i + 1);
    sink(0);
    return values[index % 100];
}

int differs_on_boundary(int value) {
    return PICK(value < 1234567, value <= 1234567);
}

void differs_in_memory(int *values, int count) {
    for (int i = 0; i < PICK(count, count - 1); i++)
        values[i] = i + 1;
}

const char *differs_in_literal(void) {
    return PICK("colour", "color");
}

void differs_in_escaping_object(int value) {
    int pair[] = {value, PICK(7, 8)};
    sink(pair);
}

int differs_in_callback(int (*visit)(int, int), int value) {
    return visit(3, PICK(value, value + 1)) + 1;
}
