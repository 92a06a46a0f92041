// Even a complete manifest proves nothing of code that a missing unit may switch on or call.
#include <stdio.h>
#include <stdlib.h>

extern int board_revision;
extern void (*board_hook)(void);

// function: production main -> wants_extras
__attribute__((weak)) int wants_extras(void) {
    return 0;
}

// function: unknown a test of board_revision, which no scanned unit defines
static void work_around(void) {
    puts("old board");
}

// function: unknown weak definition
static void extras(void) {
    puts("extras");
}

// function: production main -> carry_on
static void carry_on(void) {
    puts("done");
}

// function: unknown a call through board_hook
void on_wake(void) {
    char *block = malloc(4);
    free(block);
    // finding: unknown a call through board_hook
    free(block);
}

// function: infeasible no entry point
static void out_of_sight(void) {
    puts("never");
}

// function: production
int main(void) {
    if (board_revision == 2)
        work_around();
    if (wants_extras())
        extras();
    carry_on();
    board_hook();
    return 0;
}
