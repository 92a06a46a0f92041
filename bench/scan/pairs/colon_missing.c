// The separator may be missing.
//
// expect: null-dereference
// input: localhost\n
#include "pair.h"

int main(void) {
    char address[64];
    if (!fgets(address, sizeof address, stdin))
        return 1;
    char *colon = strchr(address, ':');
    FIX(if (!colon) return 1;) *colon = 0;
    printf("%s port %s", address, colon + 1);
    return 0;
}
