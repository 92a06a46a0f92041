// libssh2 1.9.0, packet.c: adding to a length wraps, so a disconnect message is read past its end.
// https://www.cve.org/CVERecord?id=CVE-2019-17498
//
// expect: buffer-overread
// input: \xfc\xff\xff\xff{8}
#include "pair.h"

static void disconnect(const uint8_t *data, uint32_t size) {
    uint32_t length;
    memcpy(&length, data, 4);
    if (EITHER(length + 8 > size, length > size - 8))
        return;
    printf("language length %u\n", data[4 + (size_t)length]);
}

int main(void) {
    uint8_t packet[64];
    uint32_t size = (uint32_t)fread(packet, 1, sizeof packet, stdin);
    if (size >= 8)
        disconnect(packet, size);
    return 0;
}
