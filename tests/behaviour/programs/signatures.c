// Functions whose prototypes and types a stripped library still shows.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct node {
    long key;
    struct node *next;
    int weight;
};

struct hooks {
    void (*enter)(void *);
    void (*leave)(void *);
};

__attribute__((noinline)) int total(const struct node *node) {
    int sum = 0;
    for (; node; node = node->next)
        sum += node->weight;
    return sum;
}

int total_after(const struct node *node) {
    return total(node->next) + 1;
}

double mean(const float *values, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

unsigned long longer(const char *a, const char *b) {
    return strlen(a) > strlen(b) ? strlen(a) : strlen(b);
}

void store(short *out, unsigned value) {
    *out = value / 3;
}

int report(const char *format, ...) {
    va_list list;
    va_start(list, format);
    int length = vfprintf(stderr, format, list);
    va_end(list);
    return length;
}

// What `total` leaves in registers is no argument of the hooks, and so no result of its own.
int visit(const struct hooks *hooks, struct node *node) {
    int sum = total(node);
    hooks->enter(node);
    hooks->leave(node);
    return sum;
}
