// Hashes of 64 bits that are the same in every run.
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t hash_with(uint64_t hash, uint64_t more) {
    hash = (hash ^ more) * 0x9e3779b97f4a7c15;
    return (hash ^ hash >> 32) + 0x165667b19e3779f9;
}

uint64_t digest_bytes(uint64_t seed, const void *bytes, size_t size);
// NULL differs from every text.
uint64_t digest_text(uint64_t seed, const char *text);

#define DIGEST_NUMBERS(seed, ...)                                                                  \
    digest_bytes(seed, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))
