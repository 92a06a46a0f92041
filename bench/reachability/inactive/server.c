#include <stdio.h>
#include <stdlib.h>

int has_legacy(void);
void legacy_greet(void);

static int tracing;

#ifdef DEBUG
// function: inactive the variant debug compiles it
static void dump_state(void) {
    char *state = malloc(8);
    free(state);
    // finding: inactive the variant debug has it
    free(state);
}
#endif

// function: inactive in legacy, main starts the program
static void old_banner(void) {
    int sizes[2] = {1, 2}, last = 2;
    // finding: inactive main -> old_banner
    printf("%d\n", sizes[last]);
}

// function: inactive a test of tracing
static void trace(void) {
    puts("trace");
}

// function: production main -> serve
static void serve(void) {
    puts("ready");
}

// function: production
int main(void) {
#ifdef DEBUG
    dump_state();
#endif
#if LEGACY
    legacy_greet();
#endif
    int is_old = has_legacy();
    if (is_old)
        old_banner();
    if (tracing)
        trace();
    serve();
    return 0;
}
