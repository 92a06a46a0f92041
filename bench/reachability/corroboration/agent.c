// The binary is optimised, built with metrics, and exports one function to its plug-ins.
#include <stdio.h>

// The optimiser leaves no symbol for this one.
// function: production main -> greet
static void greet(void) {
    puts("hello");
}

// function: production main -> report; in program
__attribute__((noinline)) void report(int count) {
    printf("%d\n", count);
}

// function: production is exported by a scanned binary
void plugin_log(const char *line) {
    puts(line);
}

// function: infeasible no entry point or test leads to it; in program
void leftover(void) {
    puts("linked, and never called");
}

#ifdef METRICS
// function: unknown yet a scanned binary has it
__attribute__((noinline)) void count_run(void) {
    puts("counted");
}
#endif

// function: production
int main(int argc, char **argv) {
    greet();
    report(argc);
#ifdef METRICS
    count_run();
#endif
    return !argv;
}
