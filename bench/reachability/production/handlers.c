#include "events.h"

#include <stdio.h>
#include <stdlib.h>

// function: production main -> on_line
void on_line(const char *line) {
    char *copy = malloc(8);
    free(copy);
    if (*line == '!')
        // finding: production main -> on_line
        free(copy);
}

// function: production main -> by_size
int by_size(const void *left, const void *right) {
    return *(const int *)left > *(const int *)right;
}

// function: production main -> say_goodbye
void say_goodbye(void) {
    puts("goodbye");
}

// function: production main -> work
void *work(void *unused) {
    return unused;
}

// function: production commands -> run_help
int run_help(const char *line) {
    return puts(line) < 0;
}

// function: production runs as the program is loaded
__attribute__((constructor)) static void warm_up(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
}

// function: unknown no manifest lists the entry points
int spare_handler(void) {
    return 2;
}

// function: unknown no manifest says that these are all the builds
static int forgotten(void) {
    return 3;
}
