// Each way in which compilers pass control. The tests know these functions by their names, and take
// all the code to be reachable.
#include <error.h>
#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline))
// The comment in each case keeps compilers from making one case and a table of numbers.
#define CASE(value, number)                                                                        \
    case value:                                                                                    \
        sink = number;                                                                             \
        __asm__ volatile("# " #number);                                                            \
        break;
#define SIX(first)                                                                                 \
    CASE(first, 1)                                                                                 \
    CASE(first + 1, 3) CASE(first + 2, 5) CASE(first + 3, 7) CASE(first + 4, 9) CASE(first + 5, 11)

static volatile int sink;

KEEP static int leaf(int value) {
    return value * sink + 1;
}

KEEP int six_plain(int value) {
    switch (value) { SIX(0) }
    return sink;
}

KEEP int six_offset(int value) {
    switch (value) { SIX(-103) }
    return sink;
}

KEEP int six_byte(const char *text) {
    switch (*text) { SIX('(') }
    return sink;
}

KEEP int six_short(const unsigned short *value) {
    switch (*value) { SIX(1000) }
    return sink;
}

KEEP int six_wide(long value) {
    switch (value) { SIX(0x100000000) }
    return sink;
}

KEEP int six_difference(long a, long b) {
    switch (a - b) { SIX(0) }
    return sink;
}

KEEP int six_sum(unsigned long a, unsigned long b) {
    switch (a + 3 * b) { SIX(0) }
    return sink;
}

KEEP int six_in_memory(const int *values) {
    switch (values[3]) { SIX(0) }
    return sink;
}

// The table's address is loaded before the loop, and kept across the call.
KEEP int six_hoisted(const int *values, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
        switch (leaf(values[i])) { SIX(0) }
        sum += sink;
    }
    return sum;
}

// Nothing bounds the first table, and only it leads to the second.
KEEP int six_unchecked(unsigned outer, unsigned inner) {
    switch (outer) {
        CASE(0, 21) CASE(1, 23) CASE(2, 25) CASE(3, 27) CASE(4, 29) case 5 : switch (inner) {
            SIX(0)
        default: __builtin_unreachable();
        }
        break;
    default: __builtin_unreachable();
    }
    return sink;
}

KEEP int masked(unsigned value) {
    switch (value & 7) { SIX(0) CASE(6, 13) CASE(7, 15) }
    return sink;
}

KEEP int labels_in_table(const unsigned char *code) {
    static const void *const labels[] = {&&add, &&twice, &&call, &&stop};
    int value = 0;
    goto *labels[*code++];
add:
    value += sink;
    goto *labels[*code++];
twice:
    value *= 2;
    goto *labels[*code++];
call:
    value = leaf(value);
    goto *labels[*code++];
stop:
    return value;
}

KEEP int labels_as_offsets(const unsigned char *code) {
    static const int offsets[] = {&&add - &&add, &&twice - &&add, &&stop - &&add};
    int value = 0;
    goto *(&&add + offsets[*code++]);
add:
    value += sink;
    goto *(&&add + offsets[*code++]);
twice:
    value *= 2;
    goto *(&&add + offsets[*code++]);
stop:
    return value;
}

KEEP int labels_on_stack(const unsigned char *code) {
    const void *volatile labels[] = {&&add, &&stop};
    int value = leaf(0);
    goto *labels[*code++];
add:
    value += sink;
    goto *labels[*code++];
stop:
    return value;
}

KEEP __attribute__((noreturn)) static void fatal_direct(const char *reason) {
    puts(reason);
    exit(1);
}

KEEP __attribute__((noreturn)) void fatal_through(int value) {
    fatal_direct(value ? "one" : "other");
}

KEEP __attribute__((noreturn)) void fatal_loop(void) {
    for (;;)
        sink++;
}

KEEP int warns(int value) {
    error(0, 0, "goes on");
    return value + sink;
}

KEEP __attribute__((cold)) static void complain(int value) {
    printf("%d\n", value);
}

KEEP int with_cold_part(int value) {
    int result = leaf(value);
    if (result < 0) {
        complain(result);
        result += leaf(sink);
    }
    if (result == 77)
        abort();
    return result + value;
}

KEEP static int taken_one(int value) {
    return value + sink;
}

KEEP static int taken_two(int value) {
    return value - sink;
}

KEEP int tail_through_table(int value) {
    static int (*const handlers[])(int) = {taken_one, taken_two, taken_two, taken_one};
    return handlers[value & 3](value);
}

KEEP static int tail_target(int value) {
    return leaf(value) * leaf(value + 1);
}

KEEP int tail_first(int value) {
    return tail_target(value + 1);
}

KEEP int tail_second(int value) {
    return value > 3 ? tail_target(value * 5) : 0;
}

__attribute__((constructor)) static void constructor(void) {
    sink = 1;
}

// It prints what each case does, so that a lost one shows.
int main(int argc, char **argv) {
    if (argc > 9)
        fatal_through(argv[0][0]);
    for (int i = argc - 2; i < 8; i++) {
        printf("%d ", six_byte(&"'()*+,-./"[i + 1]));
        printf("%d ", six_difference(i, argc));
        printf("%d ", six_hoisted(&i, argc));
        printf("%d\n", with_cold_part(i));
    }
    printf("%d ", labels_in_table((const unsigned char *)"\0\1\2\0\3"));
    printf("%d ", labels_as_offsets((const unsigned char *)"\0\1\0\2"));
    printf("%d\n", labels_on_stack((const unsigned char *)"\0\0\1"));
    return 0;
}
