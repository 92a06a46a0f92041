// A library whose functions hand on what they never touch, and with DRIVER the program that calls
// it.
typedef float Floats __attribute__((vector_size(16)));
typedef struct {
    long at[5];
} Large;

typedef struct Device {
    long first, second;
    void (*set)(struct Device *, double, double);
    long (*weigh)(struct Device *, long, long, long, long, long, long, long, long, long);
    Large (*make)(int);
} Device;

void outside(double x, double y);
Large make_outside(int n);

void reset(Device *device, double x, double y);
void set_next(Device *device, double x, double y);
void with_two(double x);
long weigh(Device *device, long a, long b, long c, long d, long e, long f, long g, long h, long i);
Large make(Device *device, int n);
Large make_next(int n);
Floats reverse(Floats a);
Floats swap_pairs(Floats a);

#ifndef DRIVER
void reset(Device *device, double x, double y) {
    device->first = device->second = 0;
    device->set(device, x, y);
}

void set_next(Device *device, double x, double y) {
    device->set(device + 1, x, y);
}

void with_two(double x) {
    outside(x, 2);
}

long weigh(Device *device, long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    return device->weigh(device, a, b, c, d, e, f, g, h, i);
}

Large make(Device *device, int n) {
    return device->make(n);
}

Large make_next(int n) {
    return make_outside(n + 1);
}

Floats reverse(Floats a) {
    return __builtin_shufflevector(a, a, 3, 2, 1, 0);
}

Floats swap_pairs(Floats a) {
    return __builtin_shufflevector(a, a, 1, 0, 3, 2);
}
#else
#include <stdio.h>

void outside(double x, double y) {
    printf("%g %g\n", x, y);
}

Large make_outside(int n) {
    return (Large){{n, 2, 3, 4, n * 5L}};
}

static void set(Device *device, double x, double y) {
    outside(x + device->first, y);
}

static long sum(Device *device, long a, long b, long c, long d, long e, long f, long g, long h,
                long i) {
    return device->first + a + b + c + d + e + f * 10 + g * 100 + h * 1000 + i * 10000;
}

int main(void) {
    Device devices[2] = {{1, 2, set, sum, make_outside}};
    reset(devices, 1.5, 2.5);
    set_next(devices, 3.5, 4.5);
    with_two(5.5);
    printf("%ld\n", weigh(devices, 1, 2, 3, 4, 5, 6, 7, 8, 9));
    printf("%ld %ld\n", make(devices, 4).at[4], make_next(6).at[4]);
    Floats a = reverse((Floats){1, 2, 3, 4}), b = swap_pairs(a);
    printf("%g %g %g %g\n", a[0], a[3], b[0], b[3]);
    return 0;
}
#endif
