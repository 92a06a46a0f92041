// One of each thing that the loader must understand. It is built in many ways, and never run.
#include <stdio.h>

extern int outside[];
extern __thread int their_thread;

int numbers[4] = {10, 20, 30, 40};
int *third = &numbers[2];
const char *const greeting = "hello";
int shared_zero; // COMMON under -fcommon
__thread int thread_number = 77;
__thread int *thread_pointer = &numbers[1];
__thread long thread_zeros[600];
// The tail of this text, with its padding, reads as the address 0x402041.
_Alignas(16) char text[16] = "12345678A @";

__attribute__((constructor(200))) void second(void) {
    shared_zero++;
}

__attribute__((constructor(101))) void first(void) {
    shared_zero--;
}

__attribute__((destructor)) void last(void) {
    fputs(greeting, stdout);
}

static int plain(void) {
    return thread_number + (int)thread_zeros[5];
}

static int (*choose(void))(void) {
    return plain;
}

static int chosen(void) __attribute__((ifunc("choose")));

int (*const handlers[])(void) = {plain, plain};

#ifdef IMPORTS
int *far_outside = &outside[50000], *before_outside = &outside[-3];

int read_theirs(void) {
    return their_thread;
}
#endif

__attribute__((cold, noinline)) void complain(void) {
    puts("odd");
}

int main(int count, char **words) {
    if (puts(words[0]) == count)
        complain();
    return chosen() + count;
}
