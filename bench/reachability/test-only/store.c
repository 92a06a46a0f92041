#include <stdio.h>
#include <stdlib.h>

int store_fails;

// function: production main -> store_clock
int store_clock(void) {
    return getchar();
}

// function: production main -> store_share
int store_share(int total, int parts) {
    // finding: test-only the path to the fault starts in check_share
    return total / parts;
}

// function: test-only only tests lead to it
void store_reset(void) {
    char *block = malloc(4);
    free(block);
    // finding: test-only store_reset
    free(block);
}

// function: test-only store_fails, which only tests change
static void pretend_failure(void) {
    puts("disk full");
}

#ifdef SELF_CHECK
// function: test-only only a build for tests
static void verify_store(void) {
    puts("sound");
}
#endif

// function: production
int main(void) {
    if (store_fails)
        pretend_failure();
#ifdef SELF_CHECK
    verify_store();
#endif
    return store_share(store_clock(), 2);
}
