// Shared by the files that join pairs. Nothing is replaced until the end, so that making a node
// again finds the old one, and that is how a guess at a half is checked.
#pragma once

#include "ir/fold.h"
#include "ir/graph.h"

enum { HALF = 4, WHOLE = 8, HALF_BITS = 32 };

typedef struct {
    IrRef low, whole;         // the last half that this node was tried above, and what came of that
    bool is_forced;           // or else the whole is 0 for want of evidence
    bool is_taken;            // a phi or a load that has become part of a wider one
    bool holds_whole;         // an address at which 8 bytes are loaded or stored
    uint32_t block, position; // of a pinned node
} PairNote;

typedef struct {
    IrFunc *f;
    uint32_t count; // of the nodes that have notes
    PairNote *notes;
    const uint32_t *uses;
    unsigned depth;
    uint64_t tries; // that are left; mixing as a cipher does has more pairings than could be tried
    IrRefs replacements; // each old node, and then its new one
    IrRefs open_phis;    // each new phi whose inputs are yet to be joined, and then its two halves
} Pairing;

// pairs.c
// The whole of two halves, or 0 if nothing shows that they are one number.
IrRef pair_evident(Pairing *p, IrRef high, IrRef low);
// The whole of two halves that are known to be one number.
IrRef pair_join(Pairing *p, IrRef high, IrRef low);
// Whether two values are equal for being one node, or loads with no store between them.
bool pair_same(Pairing *p, IrRef a, IrRef b);
void pair_replace(Pairing *p, IrRef old, IrRef replacement);

// pairs_arithmetic.c
// The one operation that gives both halves, or 0. Unless `forced`, it must be evident.
IrRef pair_operation(Pairing *p, IrRef high, IrRef low, bool forced);
// Whether `low` is the lower half of `whole`, less the constant that goes in `*shortfall`.
bool pair_lies_below(IrFunc *f, IrRef low, IrRef whole, uint64_t *shortfall);
// Compilers add the upper halves of a sum in either order. Whether each evidently belongs with the
// other's lower half.
bool pair_is_crossed(IrFunc *f, IrRef a_high, IrRef a_low, IrRef b_high, IrRef b_low);
// A sum of 8 bytes, with the terms of its upper halves back where they belong; or 0.
IrRef pair_sum(Pairing *p, IrNode sum);
// The upper half of the negation of an evident whole, as that; or 0.
IrRef pair_negated(Pairing *p, IrRef ref);
// `low >> n | high << (32 - n)` as part of a shift of an evident whole, or 0.
IrRef pair_shifted(Pairing *p, IrRef ref);

// pairs_compare.c
// A boolean as one comparison of wholes, or 0.
IrRef pair_comparison(Pairing *p, IrRef ref);
// The same for the chain of branches that starts in this block. Returns whether there was one.
bool pair_branches(Pairing *p, uint32_t index);

// The value that `ref` is the upper half of, or 0.
static inline IrRef pair_above(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    bool is_upper = node->op == IR_EXTRACT && node->aux == HALF && node->size == HALF;
    return is_upper && ir_size(f, node->a) == WHOLE ? node->a : 0;
}
