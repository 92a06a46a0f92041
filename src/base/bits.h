// Integers of a given width in bytes, and sets of bits.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef unsigned __int128 Uint128;
typedef __int128 Int128;

// All ones in the low `size` bytes; sizes past 8 give 64 ones.
static inline uint64_t bits_mask(unsigned size) {
    return size >= 8 ? UINT64_MAX : ((uint64_t)1 << size * 8) - 1;
}

static inline uint64_t bits_sign(unsigned size) {
    return bits_mask(size) ^ bits_mask(size) >> 1;
}

// The low `size` bytes of `value`, read as signed.
static inline int64_t bits_signed(uint64_t value, unsigned size) {
    return (int64_t)(((value & bits_mask(size)) ^ bits_sign(size)) - bits_sign(size));
}

static inline bool bits_is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}

// The smallest of 1, 2, 4 and 8 bytes that holds every set bit.
static inline unsigned bits_size(uint64_t value) {
    return value >> 32 ? 8 : value >> 16 ? 4 : value >> 8 ? 2 : 1;
}

static inline unsigned bitset_words(uint32_t count) {
    return (count + 63) / 64;
}

static inline bool bitset_has(const uint64_t *set, uint32_t index) {
    return set[index / 64] >> index % 64 & 1;
}

static inline void bitset_add(uint64_t *set, uint32_t index) {
    set[index / 64] |= (uint64_t)1 << index % 64;
}

static inline void bitset_remove(uint64_t *set, uint32_t index) {
    set[index / 64] &= ~((uint64_t)1 << index % 64);
}
