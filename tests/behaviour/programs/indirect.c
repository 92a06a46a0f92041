// Functions whose code a resolver chooses as the program loads.
#include "sample.h"

static int triple(int x) {
    return x * 3;
}

static void *choose(void) {
    return (void *)triple;
}

int scaled(int x) __attribute__((ifunc("choose")));

int main(void) {
    printf("%d %d\n", scaled(HIDE(5)), HIDE(&scaled)(7));
}
