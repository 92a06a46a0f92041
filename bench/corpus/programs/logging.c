// Variadic functions: reading arguments of each size, copying the list, and handing it on.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int lines;

void note(int level, const char *format, ...) {
    va_list list;
    va_start(list, format);
    printf("%d [%d] ", ++lines, level);
    vprintf(format, list);
    va_end(list);
    putchar('\n');
}

char *format_new(const char *format, ...) {
    va_list list, copy;
    va_start(list, format);
    va_copy(copy, list);
    size_t size = vsnprintf(NULL, 0, format, copy) + 1;
    char *text = malloc(size);
    vsnprintf(text, size, format, list);
    va_end(copy);
    va_end(list);
    return text;
}

double total(const char *kinds, ...) {
    va_list list;
    va_start(list, kinds);
    double sum = 0;
    for (; *kinds; kinds++) {
        switch (*kinds) {
        case 'i': sum += va_arg(list, int); break;
        case 'l': sum += (double)va_arg(list, long long); break;
        case 's': sum += (double)strlen(va_arg(list, const char *)); break;
        default: sum *= va_arg(list, double);
        }
    }
    va_end(list);
    return sum;
}

int largest(int count, ...) {
    va_list list;
    va_start(list, count);
    int most = va_arg(list, int);
    while (--count) {
        int next = va_arg(list, int);
        most = next > most ? next : most;
    }
    va_end(list);
    return most;
}

int main(int argc, char **argv) {
    (void)argv;
    char *text = format_new("%s-%05d-%.3f-%c", "part", 42 * argc, argc / 8.0, 'x');
    note(1, "%s has %d bytes", text, (int)strlen(text));
    note(2, "%.1f", total("ildsidl", argc, 1LL << 33, 0.5, text, -7, 2.0, -5LL));
    note(3, "%d %d", largest(2, argc, -3), largest(10, 4, 8, 15, 16, 23, 42, 7, 99 * argc, 1, 2));
    free(text);
    return 0;
}
