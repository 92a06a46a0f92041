// The loop takes one step too many.
//
// expect: heap-overflow
// input: 4\n
#include "pair.h"

int main(void) {
    unsigned n;
    if (scanf("%u", &n) != 1 || n == 0 || n > 1000)
        return 1;
    long *totals = calloc(n, sizeof *totals);
    if (!totals)
        return 1;
    for (unsigned i = 1; EITHER(i <= n, i < n); i++)
        totals[i] = i;
    printf("%ld\n", totals[n - 1]);
    free(totals);
    return 0;
}
