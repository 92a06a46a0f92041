// A set in a fixed size, from which the Jaccard index of two sets can be estimated: for each of
// 128 hash functions, the low bits of the least value over the members (b-bit MinHash). Indexes
// store sketches, so none of these functions may change.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { SKETCH_SIZE = 128 };

typedef struct {
    uint32_t count; // of members
    uint16_t values[SKETCH_SIZE];
} Sketch;

static inline uint64_t hash_pair(uint64_t first, uint64_t second) {
    uint64_t hash = (first * 0x9e3779b97f4a7c15 + second + 1) * 0xd6e8feb86659fd93;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return hash ^ hash >> 32;
}

uint64_t hash_text(const char *text);

// The members are hashes, and differ.
Sketch sketch_of(const uint64_t *members, uint32_t count);
// From 0 to 1; 0 if either is empty.
double sketch_overlap(const Sketch *a, const Sketch *b);

// {"count", "minhash"}
json_t *sketch_json(const Sketch *sketch);
// Empty if it is not well formed.
Sketch sketch_parse(const json_t *object);
