// A whole program: it evaluates its arguments in reverse Polish notation.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long apply(char symbol, long a, long b) {
    if (symbol == '+')
        return a + b;
    if (symbol == '-')
        return a - b;
    return symbol == 'x' ? a * b : b ? a / b : 0;
}

void print_grouped(long number) {
    if (number < 0) {
        putchar('-');
        number = -number;
    }
    if (number < 1000) {
        printf("%ld", number);
        return;
    }
    print_grouped(number / 1000);
    printf(",%03ld", number % 1000);
}

int main(int argc, char **argv) {
    long stack[16];
    int depth = 0;
    for (int i = 1; i < argc; i++) {
        if (strlen(argv[i]) > 1 || !strchr("+-x/", argv[i][0])) {
            if (depth == 16)
                return 3;
            stack[depth++] = strtol(argv[i], NULL, 10);
        } else if (depth < 2) {
            printf("%s needs two numbers\n", argv[i]);
            return 2;
        } else {
            depth--;
            stack[depth - 1] = apply(argv[i][0], stack[depth - 1], stack[depth]);
        }
    }
    while (depth > 0) {
        print_grouped(stack[--depth]);
        putchar('\n');
    }
    return 0;
}
