// What a case may use. It follows the source under test, so it includes no headers.
#pragma once

void bench_show_integer(long long value);
void bench_show_real(long double value);
void bench_show_text(const void *text);
void bench_show_bytes(const void *data, unsigned long size);

// Prints a number or a string.
#define show(value)                                                                                \
    _Generic((value), float                                                                        \
             : bench_show_real, double                                                             \
             : bench_show_real, long double                                                        \
             : bench_show_real, char *                                                             \
             : bench_show_text, const char *                                                       \
             : bench_show_text, default                                                            \
             : bench_show_integer)(value)
#define show_bytes bench_show_bytes

// The cases define these. The owners give each case's entry, and end in -1.
void bench_case(int index, void *const *entries);
extern const int bench_owners[];
