// An address as a sum of scaled terms and a constant.
#pragma once

#include "ir/ir.h"

enum { MOST_TERMS = 8 };

typedef struct {
    IrRef ref;
    int64_t scale;
} Term;

typedef struct {
    Term terms[MOST_TERMS];
    unsigned count;
    int64_t offset;
} Sum;

// Whether a node must stay one term.
typedef bool Opaque(const void *context, IrRef ref);

// `opaque` may be NULL.
Sum sum_split(const IrFunc *f, IrRef ref, Opaque *opaque, const void *context);
// Takes out a term, and returns its node.
IrRef sum_remove(Sum *sum, unsigned index);
// The greatest common divisor of the scales, or 0 if there are no terms.
uint64_t sum_stride(const Sum *sum);

static inline uint64_t magnitude(int64_t value) {
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static inline uint64_t common_divisor(uint64_t a, uint64_t b) {
    return b ? common_divisor(b, a % b) : a;
}
