// What the linker and the loader do for a program's data.
#include <libintl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern int absent(void) __attribute__((weak));
extern char **environ;

struct node {
    const char *name;
    struct node *next;
    size_t (*measure)(const char *);
    double weight;
};

static size_t twice(const char *text) {
    return 2 * strlen(text);
}

static struct node tail;
static struct node head = {"head", &tail, twice, 0.1};
static struct node tail = {"ta\0il", &head, strlen, -2.5e300};
static struct node *volatile current = &head;
static __thread int counter = 7;
static __thread char scratch[40];
static _Alignas(256) char aligned[3];
static char *volatile aligned_pointer = aligned;

__attribute__((constructor(300))) static void second(void) {
    puts("second");
}

__attribute__((constructor(200))) static void first(void) {
    puts("first");
}

__attribute__((destructor)) static void last(void) {
    printf("last %d\n", counter);
}

static int format_copy(char *buffer, const char *format, va_list args) {
    va_list copy;
    va_copy(copy, args);
    int length = vsnprintf(buffer, 20, format, copy);
    va_end(copy);
    return length;
}

static void print_twice(const char *format, ...) {
    char buffer[20];
    va_list args;
    va_start(args, format);
    for (int i = 0; i < 2 && format_copy(buffer, format, args); i++)
        puts(buffer);
    va_end(args);
}

static void leaving(void) {
    fputs("leaving\n", stdout);
}

int main(int argc, char **argv) {
    atexit(leaving);
    print_twice("%d %s", argc, "copied");
    for (int i = 0; i < 3; i++, current = current->next)
        printf("%s %zu %g\n", current->name, current->measure(current->name), current->weight);
    counter += argc + getopt(argc, argv, "x") + optind;
    snprintf(scratch, sizeof scratch, "%d", counter);
    printf("%s %d %d\n", scratch, absent ? absent() : -1, environ[0] != NULL);
    printf("%d\n", (int)((size_t)aligned_pointer % 256));
    const char *message = "untranslated";
    printf("%d\n", gettext(message) == message);
    return 0;
}
