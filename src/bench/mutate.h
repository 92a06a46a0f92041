// One-token changes to a C function.
#pragma once

#include "bench/json.h"

typedef struct {
    size_t offset, length;
    const char *replacement;
} Mutation;

typedef VEC(Mutation) Mutations;

// Each change to an operator, number or jump between the offsets, in an order that only the text
// and the seed decide.
Mutations mutations_find(Arena *arena, const char *text, size_t start, size_t end, uint32_t seed);
const char *mutation_apply(Arena *arena, const char *text, const Mutation *mutation);
// "line 4: < to <=".
const char *mutation_describe(Arena *arena, const char *text, const Mutation *mutation);
