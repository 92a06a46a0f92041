// There may be nothing to average.
//
// expect: division-by-zero
#include "pair.h"

int main(void) {
    unsigned long total = 0, count = 0;
    unsigned value;
    while (scanf("%u", &value) == 1) {
        total += value;
        count++;
    }
    FIX(if (!count) return 1;) printf("%lu\n", total / count);
    return 0;
}
