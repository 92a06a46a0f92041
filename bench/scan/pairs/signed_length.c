// A negative length passes the test.
//
// expect: stack-overflow
// input: \xff\xff\xff\xff{8}
#include "pair.h"

int main(void) {
    struct {
        int32_t length;
        char data[60];
    } packet = {0};
    char copy[32];
    if (read(0, &packet, sizeof packet) < 4)
        return 1;
    if (EITHER(packet.length > 32, packet.length < 0 || packet.length > 32))
        return 1;
    memcpy(copy, packet.data, packet.length);
    return write(1, copy, packet.length) < 0;
}
