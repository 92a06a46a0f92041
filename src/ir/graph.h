// Editing a function in place, and the shape of its blocks.
#pragma once

#include "ir/ir.h"

// An exact copy in `arena`, with no room to spare.
IrFunc *ir_clone(Arena *arena, const IrFunc *f);

// Makes every use of `old` a use of `replacement`, which must not depend on `old`. A pinned node
// loses its effect. Passes see the change once opt_simplify has copied the function.
void ir_replace(IrFunc *f, IrRef old, IrRef replacement);
// Removes a pinned node that has no uses.
void ir_delete(IrFunc *f, IrRef ref);

static inline IrRef ir_resolve(const IrFunc *f, IrRef ref) {
    while (f->nodes[ref].op == IR_ALIAS)
        ref = f->nodes[ref].a;
    return ref;
}

// Ends a block. The edges are the caller's to add.
void ir_set_exit(IrFunc *f, uint32_t block, IrOp op, IrRef a);

// The index of `value`, or `indices->count` if it is absent.
uint32_t indices_find(const Indices *indices, uint32_t value);

// What `phi` holds on arrival from block `from`.
IrRef ir_phi_input(const IrFunc *f, IrRef phi, uint32_t from);
// The place as predecessor `from` of `block` knows it.
IrPlace ir_place_before(const IrFunc *f, IrPlace place, uint32_t block, uint32_t from);
// Makes `from` a further predecessor of `to`, whose phis get what they get from `like`.
void ir_add_predecessor(IrFunc *f, uint32_t to, uint32_t from, uint32_t like);
void ir_remove_predecessor(IrFunc *f, uint32_t to, uint32_t from);
// Whether every phi of `to` gets the same value from both predecessors.
bool ir_same_inputs(const IrFunc *f, uint32_t to, uint32_t first, uint32_t second);

// The reachable blocks in reverse postorder, by address where there is a choice.
Indices ir_order(const IrFunc *f);
// Sets each block's dominator and depth. The blocks must be numbered in reverse postorder.
void ir_dominators(IrFunc *f);
uint32_t ir_common_dominator(const IrFunc *f, uint32_t a, uint32_t b);

// By node, how many operands of live nodes name it. An effect or exit counts as one use of itself,
// so 0 means dead.
uint32_t *ir_count_uses(const IrFunc *f);
