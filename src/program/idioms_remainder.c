// A processor with no instruction for a remainder multiplies the quotient back.
//
//     a - a / b * b        a % b
#include "program/idioms.h"

// The division whose quotient `ref` multiplies by its divisor, or 0.
static IrRef multiplied_back(IrFunc *f, IrRef ref) {
    IrNode product = ir_node(f, ref);
    // Folding takes a constant factor out of the divisor.
    if (product.op == IR_MUL && ir_op(f, product.b) == IR_CONST)
        product = ir_node(f, product.a);
    for (unsigned i = 0; product.op == IR_MUL && i < 2; i++) {
        IrNode quotient = ir_node(f, product.in[i]);
        if ((quotient.op == IR_SDIV || quotient.op == IR_UDIV) &&
            ir_properties(f, &quotient) & IR_PINNED &&
            (ir_binary(f, IR_MUL, product.in[i], quotient.b) == ref ||
             ir_binary(f, IR_MUL, quotient.b, product.in[i]) == ref))
            return product.in[i];
    }
    return 0;
}

// Pins the remainder just after its quotient.
static IrRef remainder_beside(IrFunc *f, IrRef quotient, uint32_t block) {
    IrNode node = ir_node(f, quotient);
    node.op = node.op == IR_SDIV ? IR_SREM : IR_UREM;
    f->site = f->sites[quotient];
    f->block = block;
    IrRef remainder = ir_make_raw(f, node);
    IrRefs *pinned = &f->blocks.at[block].pinned;
    for (uint32_t i = pinned->count - 1; pinned->at[i - 1] != quotient; i--) {
        pinned->at[i] = pinned->at[i - 1];
        pinned->at[i - 1] = remainder;
    }
    f->block = 0;
    return remainder;
}

IrFunc *idioms_remainder(IrFunc *f) {
    uint32_t count = f->count, *homes = NULL; // by division: 1 more than its block
    for (uint32_t block = 0; block < f->blocks.count; block++)
        VEC_EACH (ref, f->blocks.at[block].pinned)
            if (ir_is_division(ir_op(f, *ref))) {
                homes = homes ? homes : ARENA_NEW(f->arena, uint32_t, count);
                homes[*ref] = block + 1;
            }
    bool changed = false;
    for (IrRef ref = 1; homes && ref < count; ref++) {
        IrNode node = ir_node(f, ref);
        bool compares = node.op == IR_EQ || node.op == IR_NE;
        for (unsigned i = !compares; i < 2 && (compares || node.op == IR_SUB); i++) {
            IrRef quotient = multiplied_back(f, node.in[i]);
            if (!quotient || !homes[quotient])
                continue;
            IrRef excess = ir_binary(f, IR_SUB, node.in[!i], f->nodes[quotient].a);
            if (ir_op(f, excess) != IR_CONST)
                continue;
            IrRef remainder = remainder_beside(f, quotient, homes[quotient] - 1);
            IrRef difference = ir_binary(f, IR_ADD, remainder, excess);
            ir_replace(f, ref, compares ? ir_binary_const(f, node.op, difference, 0) : difference);
            changed = true;
            break;
        }
    }
    return changed ? opt_simplify(f, OPT_USE_UNDEFINED) : f;
}
