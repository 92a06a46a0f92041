// pppd 2.4.8, eap_request: the test compares the wrong lengths, so a long name is copied whole.
// https://www.cve.org/CVERecord?id=CVE-2020-8597
//
// expect: stack-overflow
// input: \x04{250}
#include "pair.h"

static void challenge(const uint8_t *in, int length) {
    char name[64];
    int value = in[0];
    if (value > --length)
        return;
    if (EITHER(value >= length + (int)sizeof name, length - value >= (int)sizeof name))
        return;
    memcpy(name, in + 1 + value, length - value);
    name[length - value] = 0;
    puts(name);
}

int main(void) {
    uint8_t packet[256];
    int length = (int)fread(packet, 1, sizeof packet, stdin);
    if (length > 0)
        challenge(packet, length);
    return 0;
}
