// An index may equal the count.
//
// expect: global-overflow
// input: 16 3\n
#include "pair.h"

static int levels[16];

int main(void) {
    int channel, level;
    while (scanf("%d %d", &channel, &level) == 2)
        if (channel >= 0 && EITHER(channel <= 16, channel < 16))
            levels[channel] = level;
    return levels[0];
}
