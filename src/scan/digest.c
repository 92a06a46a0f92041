#include "scan/digest.h"

#define XXH_INLINE_ALL
#include <string.h>
#include <xxhash.h>

uint64_t digest_bytes(uint64_t seed, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}

uint64_t digest_text(uint64_t seed, const char *text) {
    return digest_bytes(seed, text ? text : "", text ? strlen(text) + 1 : 0);
}
