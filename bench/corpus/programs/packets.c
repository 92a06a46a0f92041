// Bytes and bits: narrow arguments, many arguments, odd structs, checksums and a stack array whose
// length varies.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    uint8_t red, green, blue;
} Colour;

typedef struct {
    uint16_t port;
    uint8_t flags;
    int8_t hops;
    uint32_t sequence;
    char tag[9];
} Header;

static uint32_t table[256];

uint32_t checksum(const uint8_t *bytes, size_t size) {
    for (uint32_t i = table[255] ? 256 : 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    uint32_t sum = ~0U;
    while (size--)
        sum = table[(sum ^ *bytes++) & 0xff] ^ sum >> 8;
    return ~sum;
}

Colour blend(Colour a, Colour b, uint8_t share) {
    return (Colour){(a.red * share + b.red * (255 - share)) / 255, (a.green + b.green) / 2,
                    a.blue ^ b.blue};
}

Header header_new(uint16_t port, int8_t hops, char a, char b, char c, uint8_t urgent, uint8_t last,
                  float load, int16_t step, uint32_t sequence, const char *tag) {
    Header header = {
        port, urgent << 7 | last << 3 | (load > 0.5F), hops, sequence + step, {a, b, c}};
    memcpy(header.tag + 3, tag, strlen(tag) % 6);
    return header;
}

uint32_t send(Header header, Colour colour, int copies) {
    uint8_t bytes[8 + 3 * copies];
    uint32_t sequence = __builtin_bswap32(header.sequence);
    memcpy(bytes, &sequence, 4);
    bytes[4] = header.port >> 8;
    bytes[5] = header.port;
    bytes[6] = header.flags;
    bytes[7] = header.hops < 0 ? -header.hops : __builtin_clz(header.hops | 1);
    for (size_t i = 8; i < sizeof bytes; i += 3)
        memcpy(bytes + i, &colour, 3);
    return checksum(bytes, sizeof bytes);
}

int main(int argc, char **argv) {
    (void)argv;
    Colour colour = {250, 20, 77};
    for (int i = 0; i < 5 * argc; i++) {
        colour = blend(colour, (Colour){i * 40, 200, 9 * i}, 50 * i);
        Header header = header_new(8000 + i, (int8_t)(40 * i - 70), 'p', 'k', (char)('0' + i),
                                   i & 1, i == 4, (float)i / 4, -300, 0xfffffff0 + i, "-data");
        printf("%s %08x %d\n", header.tag, (unsigned)send(header, colour, i + 1), header.hops);
    }
    return 0;
}
