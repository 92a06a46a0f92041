// Variadic functions that read their arguments in order, skip some, and start again.
#include "sample.h"

#include <stdarg.h>

APART int weigh(int count, ...) {
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--)
        total = total * 3 + va_arg(list, int);
    va_end(list);
    return total;
}

APART void show(const char *kinds, ...) {
    va_list list;
    va_start(list, kinds);
    for (; *kinds; kinds++) {
        if (*kinds == 'd')
            printf("%g\n", va_arg(list, double) * 2);
        else if (*kinds == 'l')
            printf("%lld\n", va_arg(list, long long));
        else if (*kinds == 's')
            puts(va_arg(list, char *));
        else
            (void)va_arg(list, int);
    }
    va_end(list);
}

APART void twice(const char *first, ...) {
    va_list list;
    for (int round = 0; round < HIDE(2); round++) {
        va_start(list, first);
        for (const char *text = first; text; text = va_arg(list, const char *))
            puts(text);
        va_end(list);
    }
}

APART void say(int is_loud, ...) {
    va_list list;
    va_start(list, is_loud);
    const char *format = va_arg(list, const char *);
    vprintf(format, list);
    va_end(list);
}

APART int mode_of(int flags, ...) {
    int mode = 0;
    if (flags & 1) {
        va_list list;
        va_start(list, flags);
        mode = va_arg(list, int);
        va_end(list);
    }
    return mode;
}

int main(int argc, char **argv) {
    (void)argv;
    printf("%d\n", weigh(6, argc, 2, 3, 4, 5, 6));
    show("d_lsd_s", 1.5, argc, 1LL << 40, "a", 2.5, 7, "b");
    twice("a", "b", "c", "d", "e", NULL);
    say(argc, "%d %d\n", mode_of(argc, 0644), mode_of(argc - 1));
    return 0;
}
