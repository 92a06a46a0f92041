// Two sides are multiplied in an int.
//
// expect: signed-overflow
// input: 70000 70000\n
// reach: across functions
#include "pair.h"

static long area(int width, int height) {
    return EITHER(width * height, (long)width * height);
}

int main(void) {
    int width, height;
    if (scanf("%d %d", &width, &height) != 2 || width < 1 || height < 1)
        return 1;
    printf("%ld\n", area(width, height));
    return 0;
}
