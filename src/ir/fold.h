// Simplification of a node as it is made. Private to this folder.
//
// A rule gives a ref with the node's value, or 0 if it does not apply. It builds its result with
// the ordinary makers, so that is simplified in turn; each rule therefore either removes an
// operation or moves toward a canonical form that no rule undoes.
#pragma once

#include "ir/ir.h"

// A ref with the value of `node`, or 0 if the node is already in its simplest form.
IrRef ir_fold(IrFunc *f, IrNode node);
// The bits of the node's low 64 that are 0 whatever its operands hold. It may set bits past the
// node's size.
uint64_t ir_known_zeros(const IrFunc *f, const IrNode *node);

// A sum of multiples of values of one size, at most 8 bytes.
enum { SUM_TERMS = 8 };

typedef struct {
    IrRef ref;
    uint64_t factor;
} Term;

typedef struct {
    unsigned size, count;
    uint64_t constant;
    bool merged; // two terms met
    Term terms[SUM_TERMS];
} Sum;

// fold_terms.c
// Adds `factor` times `ref`. False, with the sum unchanged, if there is no room.
bool sum_add(const IrFunc *f, Sum *sum, IrRef ref, uint64_t factor);
// Opens one term that is itself a sum. False if there is none, or no room.
bool sum_open(const IrFunc *f, Sum *sum);
// The terms of `ref`, opened as far as there is room.
Sum sum_of(const IrFunc *f, IrRef ref);
IrRef sum_build(IrFunc *f, const Sum *sum);

// fold_sum.c
IrRef fold_sum(IrFunc *f, IrNode node);
IrRef fold_neg(IrFunc *f, IrNode node);
IrRef fold_mul(IrFunc *f, IrNode node);
// Whether a - b is a constant because they are places in the frame, or in one section.
bool fold_distance(const IrFunc *f, IrRef a, IrRef b, uint64_t *distance);

// fold_bits.c
IrRef fold_bitwise(IrFunc *f, IrNode node);
IrRef fold_not(IrFunc *f, IrNode node);

// fold_shift.c
IrRef fold_shift(IrFunc *f, IrNode node);
IrRef fold_rotate(IrFunc *f, IrNode node);

// fold_divide.c
IrRef fold_division(IrFunc *f, IrNode node);
// x op divisor, or 0 if that could trap.
IrRef fold_divide_by(IrFunc *f, IrOp op, IrRef x, uint64_t divisor);
// The sum with a multiple of a quotient turned into a remainder.
IrRef fold_remainder(IrFunc *f, const Sum *sum);
// `value <= limit`, unsigned, as a test of a remainder.
IrRef fold_divisibility(IrFunc *f, IrRef value, uint64_t limit);

// fold_magic.c
// An LSHR, EXTRACT or UMULH as an unsigned division.
IrRef fold_unsigned_quotient(IrFunc *f, IrNode node);
// The sum with a correction for a negative dividend turned into a signed division or remainder.
IrRef fold_signed_quotient(IrFunc *f, const Sum *sum);
// `sum * factor`, where the sum would be a signed quotient but for a logical shift whose high bits
// the factor drops.
IrRef fold_scaled_quotient(IrFunc *f, IrNode sum, uint64_t factor);
// `biased >> count`, signed, as a division by a power of two.
IrRef fold_biased_quotient(IrFunc *f, IrRef biased, unsigned count);

// fold_compare.c
IrRef fold_compare(IrFunc *f, IrNode node);
// AND, OR or XOR of two comparisons as one.
IrRef fold_merge_comparisons(IrFunc *f, IrNode node);

// fold_equal.c
IrRef fold_equality(IrFunc *f, IrNode node);

// fold_select.c
IrRef fold_select(IrFunc *f, IrNode node);
// A binary operation on masks or choices as a choice.
IrRef fold_blend(IrFunc *f, IrNode node);

// fold_float.c
IrRef fold_float(IrFunc *f, IrNode node);
// An AND or XOR that clears or flips the sign bit, as FABS or FNEG.
IrRef fold_float_sign(IrFunc *f, IrNode node);

// fold_extended.c
// An operation on floats of 10 bytes, or a choice of them, at a narrower width.
IrRef fold_extended(IrFunc *f, IrNode node);

// fold_convert.c
IrRef fold_float_of(IrFunc *f, unsigned size, uint64_t integer);
// `low | high` as an FTOU, where `low` is an FTOS.
IrRef fold_float_to_unsigned(IrFunc *f, IrRef low, IrRef high);
// The sum of two doubles as the UTOF whose two words they are.
IrRef fold_unsigned_to_float(IrFunc *f, IrRef a, IrRef b);
// A choice as one conversion or rounding.
IrRef fold_float_choice(IrFunc *f, IrRef condition, IrRef then, IrRef otherwise);

// pairs_arithmetic.c
// The choice by which 32-bit code shifts 8 bytes by a variable, as that shift.
IrRef fold_long_shift(IrFunc *f, IrRef condition, IrRef then, IrRef otherwise);

// fold_pieces.c
IrRef fold_extract(IrFunc *f, IrNode node);
IrRef fold_insert(IrFunc *f, IrNode node);
IrRef fold_extension(IrFunc *f, IrNode node);
// A value that is built from lanes, shifted left by whole lanes; or right, if `bits` is negative.
IrRef fold_moved_lanes(IrFunc *f, IrRef ref, int bits);

// fold_flags.c
IrRef fold_test(IrFunc *f, IrNode node);
IrRef fold_flags_with(IrFunc *f, IrNode node);

static inline bool fold_constant(const IrFunc *f, IrRef ref, uint64_t *value) {
    *value = f->nodes[ref].imm;
    return f->nodes[ref].op == IR_CONST;
}

static inline bool fold_is_extension(IrOp op) {
    return op == IR_ZEXT || op == IR_SEXT;
}

static inline bool fold_is_comparison(IrOp op) {
    return op >= IR_EQ && op <= IR_FCMP;
}

static inline bool fold_is_boolean(const IrFunc *f, IrRef ref) {
    return ir_size(f, ref) == 1 && ir_maybe_ones(f, ref) <= 1;
}

static inline bool fold_is_place(IrOp op) {
    return op == IR_FRAME || op == IR_ADDR;
}

// Whether it is an ALLOCA plus a small constant.
static inline bool fold_is_in_allocation(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    return node->op == IR_ADD && ir_op(f, node->a) == IR_ALLOCA && ir_op(f, node->b) == IR_CONST &&
           f->nodes[node->b].imm <= UINT16_MAX;
}

// Whether `ref` is `op` with a constant for b. If so, gives both operands.
static inline bool fold_match(const IrFunc *f, IrRef ref, IrOp op, IrRef *a, uint64_t *b) {
    const IrNode *node = &f->nodes[ref];
    if (node->op != op || ir_op(f, node->b) != IR_CONST)
        return false;
    *a = node->a;
    *b = f->nodes[node->b].imm;
    return true;
}

// The operand of `ref` if that is the unary `op`, or else `ref`.
static inline IrRef fold_strip(const IrFunc *f, IrRef ref, IrOp op) {
    return f->nodes[ref].op == op && !f->nodes[ref].aux ? f->nodes[ref].a : ref;
}

// The operation under any extension and truncation.
static inline IrOp fold_core_op(const IrFunc *f, IrRef ref) {
    return ir_op(f, fold_strip(f, fold_strip(f, fold_strip(f, ref, IR_ZEXT), IR_SEXT), IR_EXTRACT));
}

static inline bool fold_is_quotient(const IrFunc *f, IrRef ref) {
    return fold_core_op(f, ref) == IR_UDIV || fold_core_op(f, ref) == IR_SDIV;
}

static inline bool fold_is_remainder(const IrFunc *f, IrRef ref) {
    return fold_core_op(f, ref) == IR_UREM || fold_core_op(f, ref) == IR_SREM;
}

// The relations, as for FCMP, that hold of b and a.
static inline unsigned fold_mirrored(unsigned relations) {
    return (relations & (IR_EQUAL | IR_UNORDERED)) | (relations & IR_LESS ? IR_GREATER : 0) |
           (relations & IR_GREATER ? IR_LESS : 0);
}

// Whether the value's sign bit is known to be clear.
static inline bool fold_is_natural(const IrFunc *f, IrRef ref) {
    return ir_size(f, ref) <= 8 && f->zeros[ref] & bits_sign(ir_size(f, ref));
}

static inline bool fold_low_bytes_are_zero(const IrFunc *f, IrRef ref, unsigned count) {
    return count < 8 && !(~f->zeros[ref] & bits_mask(count));
}

static inline IrRef fold_shift_by(IrFunc *f, IrOp op, IrRef a, unsigned count) {
    return ir_binary(f, op, a, ir_const(f, 1, count));
}

// The low bytes of a, or a under `extension`.
static inline IrRef fold_resize(IrFunc *f, IrOp extension, IrRef a, unsigned size) {
    return size < ir_size(f, a) ? ir_extract(f, a, 0, size) : ir_convert(f, extension, size, a);
}
