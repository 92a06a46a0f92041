// Functions that say their own names, once stripped.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

static inline __attribute__((always_inline)) int halve(int number) {
    assert(number % 2 == 0);
    return number / 2;
}

APART static int parse_digit(const char *text) {
    assert(text);
    return halve(*text - '0');
}

APART static int has_none_of_its_own(int number) {
    return halve(number) + 1;
}

APART static void show_help(const char *program) {
    fprintf(stderr, "Usage: %s [DIGIT]\n", program);
    exit(2);
}

int main(int argc, char **argv) {
    if (argc > 2)
        show_help(argv[0]);
    printf("%d\n", parse_digit(argc > 1 ? argv[1] : "8") + has_none_of_its_own(argc + 1));
    return 0;
}
