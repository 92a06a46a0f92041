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

// fold_pieces.c
IrRef fold_extract(IrFunc *f, IrNode node);
IrRef fold_insert(IrFunc *f, IrNode node);
IrRef fold_extension(IrFunc *f, IrNode node);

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
