// Room that is taken from the stack at run time.
#include "sample.h"

APART void fill(int *to, int count, int seed) {
    for (int i = 0; i < count; i++)
        to[i] = i * seed;
}

APART int fill_both(int *a, int *b, int count) {
    fill(a, count, 3);
    fill(b, count, 5);
    return a[count - 1] + b[count / 2];
}

APART int two_arrays(int count) {
    int a[count], b[count];
    return fill_both(a, b, count);
}

APART int beside_a_fixed_array(int count) {
    int fixed[16], varying[count];
    return fill_both(fixed, varying, 16) + fixed[count & 15];
}

APART int in_a_loop(int limit) {
    int sum = 0;
    for (int count = 1; count < limit; count += 997) {
        int a[count];
        fill(a, count, count);
        sum += a[count / 2];
    }
    return sum;
}

APART int two_allocas(int count) {
    int *a = __builtin_alloca(count * 4), *b = __builtin_alloca(count * 8);
    return fill_both(a, b, count) + a[1] + b[2];
}

APART int whole_pages(int count) {
    int *a = __builtin_alloca(count * 4096L);
    fill(a, count * 1024, 7);
    return a[count * 1000];
}

APART int large_constant(int count) {
    int *a = count > 5 ? __builtin_alloca(50000) : &count;
    fill(a, count, 9);
    return a[count - 1];
}

APART int large_frame(int index) {
    int a[30000];
    fill(a, COUNT(a), 11);
    return a[index];
}

int main(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int count = HIDE(20); count < 9000; count *= 20) {
        printf("two arrays %d\n", two_arrays(count));
        printf("beside %d\n", beside_a_fixed_array(count));
        printf("loop %d\n", in_a_loop(count));
        printf("allocas %d\n", two_allocas(count));
        printf("pages %d\n", whole_pages(count / 20));
        printf("constant %d\n", large_constant(count));
        printf("frame %d\n", large_frame(count));
    }
}
