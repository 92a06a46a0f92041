// A program with so much code that `--function` passes over most of it.
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noipa))

// No instructions, so tracing it would fail.
__asm__(".pushsection .text\n.globl huge\n.type huge, @function\n"
        "huge: .cfi_startproc\n.fill 7 << 20, 1, 6\n.cfi_endproc\n.size huge, . - huge\n"
        ".popsection");

APART void show(const char *text) {
    puts(text);
}

APART __attribute__((noreturn)) void stop(void) {
    exit(3);
}

APART int wanted(int n) {
    if (n > 9)
        stop();
    show("the first words");
    return n * 3;
}

APART void neighbour(void) {
    printf("the words after them: %d\n", rand());
}

int main(int argc, char **argv) {
    (void)argv;
    neighbour();
    return wanted(argc);
}
