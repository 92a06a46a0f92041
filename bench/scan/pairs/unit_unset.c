// One case leaves the pointer unset.
//
// expect: uninitialised-read
// input: 5 x\n
#include "pair.h"

int main(void) {
    int amount;
    char unit;
    const char *name;
    if (scanf("%d %c", &amount, &unit) != 2)
        return 1;
    switch (unit) {
    case 's': name = "seconds"; break;
    case 'm':
        name = "minutes";
        break;
        FIX(default : return 1;)
    }
    printf("%d %c\n", amount, name[0]);
    return 0;
}
