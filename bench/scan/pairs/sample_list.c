// A count decides how many values are stored.
//
// expect: stack-overflow
// input: 12 1 2 3 4 5 6 7 8 9 10 11 12\n
#include "pair.h"

int main(void) {
    int samples[8], count;
    if (scanf("%d", &count) != 1 || count < 1)
        return 1;
    FIX(if (count > 8) return 1;)
    for (int i = 0; i < count; i++)
        if (scanf("%d", &samples[i]) != 1)
            return 1;
    printf("%d\n", samples[0]);
    return 0;
}
