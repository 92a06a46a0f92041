// Loops that only a signal handler ends.
#include "sample.h"

#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t rang;
static volatile int *volatile watched;
static unsigned long turns;

static void ring(int number) {
    rang = number;
    if (watched)
        *watched = 7;
}

APART int wait_for_global(void) {
    ualarm(2000, 0);
    while (!rang)
        ;
    return rang;
}

APART int count_until_rung(void) {
    ualarm(20000, 0);
    rang = 0;
    while (!rang)
        turns++;
    return rang;
}

APART int wait_through_pointer(volatile int *place, int wanted) {
    watched = place;
    ualarm(2000, 0);
    while (*place != wanted)
        ;
    return wanted;
}

int main(void) {
    signal(SIGALRM, ring);
    printf("%d\n", wait_for_global());
    printf("%d\n", count_until_rung());
    int place = 0;
    printf("%d\n", wait_through_pointer(&place, HIDE(7)));
    return turns + 1 == 0;
}
