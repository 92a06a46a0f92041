// Seconds become milliseconds in an int.
//
// expect: signed-overflow
// input: 3000000\n
#include "pair.h"

int main(void) {
    char line[32];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    int seconds = atoi(line);
    if (seconds < 0 FIX(|| seconds > INT_MAX / 1000))
        return 1;
    printf("%d ms\n", seconds * 1000);
    return 0;
}
