#include "inspect/tlsh.h"

#include <glib.h>
#include <math.h>

enum { BUCKETS = 128, LEAST_BYTES = 50, HEAD = 3, BYTES = HEAD + BUCKETS / 4 };

// The permutation of Pearson's hash (CACM, 1990).
static const uint8_t pearson[256] = {
    1,   87,  49,  12,  176, 178, 102, 166, 121, 193, 6,   84,  249, 230, 44,  163, 14,  197, 213,
    181, 161, 85,  218, 80,  64,  239, 24,  226, 236, 142, 38,  200, 110, 177, 104, 103, 141, 253,
    255, 50,  77,  101, 81,  18,  45,  96,  31,  222, 25,  107, 190, 70,  86,  237, 240, 34,  72,
    242, 20,  214, 244, 227, 149, 235, 97,  234, 57,  22,  60,  250, 82,  175, 208, 5,   127, 199,
    111, 62,  135, 248, 174, 169, 211, 58,  66,  154, 106, 195, 245, 171, 17,  187, 182, 179, 0,
    243, 132, 56,  148, 75,  128, 133, 158, 100, 130, 126, 91,  13,  153, 246, 216, 219, 119, 68,
    223, 78,  83,  88,  201, 99,  122, 11,  92,  32,  136, 114, 52,  10,  138, 30,  48,  183, 156,
    35,  61,  26,  143, 74,  251, 94,  129, 162, 63,  152, 170, 7,   115, 167, 241, 206, 3,   150,
    55,  59,  151, 220, 90,  53,  23,  131, 125, 173, 15,  238, 79,  95,  89,  16,  105, 137, 225,
    224, 217, 160, 37,  123, 118, 73,  2,   157, 46,  116, 9,   145, 134, 228, 207, 212, 202, 215,
    69,  229, 27,  188, 67,  124, 168, 252, 42,  4,   29,  108, 21,  247, 19,  205, 39,  203, 233,
    40,  186, 147, 198, 192, 155, 33,  164, 191, 98,  204, 165, 180, 117, 76,  140, 36,  210, 172,
    41,  54,  159, 8,   185, 232, 113, 196, 231, 47,  146, 120, 51,  65,  28,  144, 254, 221, 93,
    189, 194, 139, 112, 43,  71,  109, 184, 209};

static inline uint8_t mix(uint8_t salt, uint8_t a, uint8_t b, uint8_t c) {
    return pearson[pearson[pearson[pearson[salt] ^ a] ^ b] ^ c];
}

static uint8_t swapped(unsigned byte) {
    return (uint8_t)(byte << 4 | (byte & 0xff) >> 4);
}

// The logarithm is a float's, since that decides the lengths at the edge of a class.
static unsigned length_class(size_t size) {
    double log = logf((float)size);
    return (unsigned)(size <= 656    ? log / 0.4054651
                      : size <= 3199 ? log / 0.26236426 - 8.72777
                                     : log / 0.095310180 - 62.5472);
}

static int by_count(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

bool tlsh_hash(Reader bytes, char hash[TLSH_SIZE]) {
    size_t size = reader_left(&bytes);
    uint32_t counts[256] = {0}, sorted[BUCKETS];
    uint8_t checksum = 0;
    for (size_t i = 4; i < size; i++) {
        const uint8_t *at = bytes.at + i;
        uint8_t a = at[0], b = at[-1], c = at[-2], d = at[-3], e = at[-4];
        checksum = mix(0, a, b, checksum);
        counts[mix(2, a, b, c)]++;
        counts[mix(3, a, b, d)]++;
        counts[mix(5, a, c, d)]++;
        counts[mix(7, a, c, e)]++;
        counts[mix(11, a, b, e)]++;
        counts[mix(13, a, d, e)]++;
    }
    memcpy(sorted, counts, sizeof sorted);
    qsort(sorted, BUCKETS, sizeof *sorted, by_count);
    uint64_t low = sorted[BUCKETS / 4 - 1], middle = sorted[BUCKETS / 2 - 1],
             high = sorted[BUCKETS * 3 / 4 - 1];
    if (size < LEAST_BYTES || !middle)
        return false;
    uint8_t code[BYTES] = {swapped(checksum), swapped(length_class(size)),
                           (low * 100 / high % 16) << 4 | middle * 100 / high % 16};
    for (unsigned i = 0; i < BUCKETS; i++)
        code[BYTES - 1 - i / 4] |= ((counts[i] > low) + (counts[i] > middle) + (counts[i] > high))
                                   << i % 4 * 2;
    g_strlcpy(hash, "T1", TLSH_SIZE);
    for (unsigned i = 0; i < BYTES; i++)
        g_snprintf(hash + 2 + i * 2, 3, "%02X", code[i]);
    return true;
}

static bool parse(const char *hash, uint8_t code[BYTES]) {
    if (!hash || strlen(hash) != TLSH_SIZE - 1)
        return false;
    for (unsigned i = 0; i < BYTES; i++)
        code[i] = (g_ascii_xdigit_value(hash[2 + i * 2]) & 15) << 4 |
                  (g_ascii_xdigit_value(hash[3 + i * 2]) & 15);
    return true;
}

static int round_the_ring(int a, int b, int ring) {
    return MIN(abs(a - b), ring - abs(a - b));
}

int tlsh_distance(const char *first, const char *second) {
    uint8_t a[BYTES], b[BYTES];
    if (!parse(first, a) || !parse(second, b))
        return -1;
    int length = round_the_ring(swapped(a[1]), swapped(b[1]), 256);
    int distance = (a[0] != b[0]) + (length > 1 ? length * 12 : length);
    for (unsigned shift = 0; shift < 8; shift += 4) {
        int ratio = round_the_ring(a[2] >> shift & 15, b[2] >> shift & 15, 16);
        distance += ratio > 1 ? (ratio - 1) * 12 : ratio;
    }
    for (unsigned i = HEAD * 4; i < BYTES * 4; i++) {
        int apart = abs((a[i / 4] >> i % 4 * 2 & 3) - (b[i / 4] >> i % 4 * 2 & 3));
        distance += apart == 3 ? 6 : apart;
    }
    return distance;
}
