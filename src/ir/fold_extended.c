// Rules for the x87's floats of 10 bytes, in which 32-bit code computes everything. A value keeps
// the narrowest type that is certain to give the same result.
//
// A float that is loaded and stored again comes back the same, but for a signalling NaN, which the
// source's plain copy did not mean to change.
#include "ir/extended.h"

#include "ir/fold.h"
#include "ir/graph.h"

enum { EXTENDED = 10, EXTENDED_BITS = 64 };

static bool survives(IrFunc *f, IrRef constant, unsigned size) {
    return ir_convert(f, IR_FCONV, EXTENDED, ir_convert(f, IR_FCONV, size, constant)) == constant;
}

// The size of the narrowest float that is certain to hold the value.
static unsigned exact_size(IrFunc *f, IrRef ref) {
    IrNode node = ir_node(f, ref);
    if (ir_constant_value(f, ref, &(Uint128){0}))
        return survives(f, ref, 4) ? 4 : survives(f, ref, 8) ? 8 : EXTENDED;
    switch (node.op) {
    case IR_UNDEF: return 4;
    case IR_FCONV: return ir_size(f, node.a);
    case IR_STOF:
    case IR_UTOF: return ir_size(f, node.a) <= 2 ? 4 : ir_size(f, node.a) == 4 ? 8 : EXTENDED;
    default: return EXTENDED;
    }
}

// The most bits that the value has from its first 1 to its last.
static unsigned significant_bits(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    Uint128 value = 0;
    if (ir_constant_value(f, ref, &value))
        return (uint64_t)value ? EXTENDED_BITS - __builtin_ctzll(value) : 0;
    if (node->op == IR_FCONV)
        return ir_size(f, node->a) == 4 ? 24 : 53;
    return node->op == IR_STOF || node->op == IR_UTOF ? ir_size(f, node->a) * 8 : EXTENDED_BITS;
}

static unsigned operands_size(IrFunc *f, IrNode node) {
    unsigned size = 0;
    for (unsigned i = node.op == IR_SELECT; i < ir_ops[node.op].operands; i++)
        size = MAX(size, exact_size(f, node.in[i]));
    return size;
}

static IrRef narrowed(IrFunc *f, IrNode node, unsigned size) {
    for (unsigned i = node.op == IR_SELECT; i < ir_ops[node.op].operands; i++)
        node.in[i] = ir_convert(f, IR_FCONV, size, node.in[i]);
    node.size = node.op == IR_FCMP ? 1 : size;
    return ir_make(f, node);
}

// Rounding twice is harmless if the first keeps over twice the bits of the second, as for a float,
// or changes nothing, as for a short product.
static bool rounds_once(IrFunc *f, IrNode node, unsigned size) {
    if ((node.op < IR_FADD || node.op > IR_FDIV) && node.op != IR_FSQRT)
        return false;
    if (operands_size(f, node) > size)
        return false;
    if (node.op == IR_FMUL && size == 8)
        return significant_bits(f, node.a) + significant_bits(f, node.b) <= EXTENDED_BITS;
    return size == 4 || (node.op == IR_FDIV && significant_bits(f, node.b) == 1);
}

static IrRef convert(IrFunc *f, IrNode node) {
    IrNode a = ir_node(f, node.a);
    bool from_integer = (a.op == IR_STOF || a.op == IR_UTOF) && ir_size(f, a.a) <= 8;
    if (node.op == IR_FTOS)
        return from_integer && a.op == IR_STOF && ir_size(f, a.a) <= node.size
                   ? ir_convert(f, IR_SEXT, node.size, a.a)
                   : 0;
    if (from_integer || a.op == IR_FCONV)
        return ir_convert(f, a.op, node.size, a.a);
    if (a.op == IR_UNDEF)
        return ir_undef(f, node.size);
    return rounds_once(f, a, node.size) ? narrowed(f, a, node.size) : 0;
}

IrRef fold_extended(IrFunc *f, IrNode node) {
    switch (node.op) {
    case IR_FCONV:
    case IR_FTOS: return convert(f, node);
    case IR_FCMP:
    case IR_FNEG:
    case IR_FABS:
    case IR_FROUND:
    case IR_SELECT: {
        unsigned size = operands_size(f, node);
        if (size == EXTENDED)
            return 0;
        IrRef narrow = narrowed(f, node, size);
        return node.op == IR_FCMP ? narrow : ir_convert(f, IR_FCONV, EXTENDED, narrow);
    }
    default: return 0;
    }
}

static bool is_choice(const IrFunc *f, IrRef ref) {
    return ir_size(f, ref) == EXTENDED && (ir_op(f, ref) == IR_PHI || ir_op(f, ref) == IR_SELECT);
}

// By node, the size that holds whatever each phi or select chooses from.
static uint8_t *choice_sizes(IrFunc *f) {
    uint32_t count = f->count;
    uint8_t *sizes = ARENA_NEW(f->arena, uint8_t, count);
    for (bool grew = true; grew;) {
        grew = false;
        for (IrRef ref = 1; ref < count; ref++) {
            if (!is_choice(f, ref))
                continue;
            IrNode node = ir_node(f, ref);
            for (uint32_t i = node.op == IR_SELECT; i < ir_operand_count(&node); i++) {
                IrRef input = ir_operand(f, &node, i);
                unsigned size = is_choice(f, input) ? sizes[input] : exact_size(f, input);
                grew |= size > sizes[ref];
                sizes[ref] = MAX(sizes[ref], size);
            }
        }
    }
    return sizes;
}

bool ir_narrow_extended(IrFunc *f) {
    IrRefs phis = {0};
    VEC_EACH (block, f->blocks)
        VEC_EACH (phi, block->phis)
            if (ir_size(f, *phi) == EXTENDED)
                VEC_PUSH(f->arena, phis, *phi);
    const uint8_t *sizes = phis.count ? choice_sizes(f) : NULL;
    bool changed = false;
    VEC_EACH (phi, phis) {
        IrNode old = ir_node(f, *phi), convert = {.op = IR_FCONV, .size = sizes[*phi]};
        if (!convert.size || convert.size == EXTENDED)
            continue;
        f->site = f->sites[*phi];
        IrRef narrow = ir_phi(f, old.imm, convert.size);
        // Left unfolded, a node still names its operand when that is replaced in turn.
        for (uint32_t i = 0; i < old.c; i++) {
            convert.a = ir_list(f, *phi)[i];
            IrRef input = ir_add(f, convert, NULL, 0);
            ir_list(f, narrow)[i] = input;
        }
        ir_replace(f, *phi, ir_convert(f, IR_FCONV, EXTENDED, narrow));
        changed = true;
    }
    return changed;
}
