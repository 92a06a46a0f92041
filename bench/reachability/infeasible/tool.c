#include <stdio.h>
#include <stdlib.h>

extern const int level;
static int retired, verbose;

// function: infeasible no entry point or test leads to it
void abandoned(void) {
    char *block = malloc(4);
    free(block);
    // finding: infeasible no entry point
    free(block);
}

// function: infeasible no entry point
static void old_handler(void) {
    retired = 1;
}

void (*const old_handlers[])(void) = {old_handler};

// function: infeasible a test of level, whose value always leads the other way
static void third_level(void) {
    puts("3");
}

// function: inactive in large
static void second_level(void) {
    puts("2");
}

// function: infeasible a test of retired
static void farewell(void) {
    puts("retired");
}

// function: production main -> chatter
static void chatter(void) {
    puts("starting");
}

// function: production
int main(int argc, char **argv) {
    verbose = argc > 1 && *argv[1] == 'v';
    if (verbose)
        chatter();
    if (level == 2)
        second_level();
    if (level > 2 || retired)
        third_level();
    if (retired)
        farewell();
    return 0;
}
