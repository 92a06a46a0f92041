// Months count from 1, and 0 is let through.
//
// expect: buffer-underread
// input: 0\n
#include "pair.h"

int main(void) {
    int days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}, month;
    if (scanf("%d", &month) != 1 || month < EITHER(0, 1) || month > 12)
        return 1;
    printf("%d\n", days[month - 1]);
    return 0;
}
