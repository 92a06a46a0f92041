// Known bits: which bits of a node may be 1, given the same of its operands. Those bits, read as a
// number, are also an upper bound on the node's value.
#include "ir/fold.h"

static const uint64_t ANY = UINT64_MAX;

// The bits that a number no greater than `bound` may have.
static uint64_t up_to(Uint128 bound) {
    return bound >> 64 ? ANY : bound ? ANY >> __builtin_clzll(bound) : 0;
}

// The lowest set bit and all above it.
static uint64_t from_lowest(uint64_t ones) {
    return ones | -ones;
}

static uint64_t sign_extended(uint64_t ones, unsigned size) {
    return bits_signed(ones, size);
}

static uint64_t shifted(const IrFunc *f, const IrNode *node, uint64_t a) {
    const IrNode *count = &f->nodes[node->b];
    if (node->op == IR_ASHR)
        a = sign_extended(a, node->size);
    if (count->op != IR_CONST || count->imm > 63)
        return node->op == IR_SHL ? from_lowest(a) : up_to(a);
    if (node->op == IR_ASHR)
        return (int64_t)a >> count->imm;
    return node->op == IR_SHL ? a << count->imm : a >> count->imm;
}

static uint64_t divided(const IrFunc *f, const IrNode *node, uint64_t a, uint64_t b) {
    uint64_t sign = node->op == IR_SDIV || node->op == IR_SREM ? bits_sign(node->size) : 0;
    bool constant = ir_op(f, node->b) == IR_CONST && b;
    if (node->op == IR_UREM || node->op == IR_SREM)
        return a & sign ? ANY : up_to(a) & up_to(b & sign ? ANY : b - constant);
    return (a | b) & sign ? ANY : up_to(constant ? a / b : a);
}

static uint64_t multiplied(uint64_t a, uint64_t b) {
    if (bits_is_power_of_two(b))
        return a * b;
    return up_to((Uint128)a * b) & from_lowest((a & -a) * (b & -b));
}

static uint64_t leaf_ones(const IrFunc *f, const IrNode *node) {
    switch (node->op) {
    case IR_CONST: return node->imm;
    case IR_FRAME: return (node->imm - f->frame_bias) | -(uint64_t)IR_FRAME_ALIGNMENT;
    default: return ANY;
    }
}

static uint64_t maybe_ones(const IrFunc *f, const IrNode *node) {
    const IrOpInfo *info = &ir_ops[node->op];
    if (info->properties & IR_BOOLEAN)
        return 1;
    if (!info->operands || info->properties & (IR_PINNED | IR_EXIT))
        return leaf_ones(f, node);
    uint64_t a = ir_maybe_ones(f, node->a), b = info->operands > 1 ? ir_maybe_ones(f, node->b) : 0;
    unsigned shift = node->aux * 8;
    switch (node->op) {
    case IR_AND: return a & b;
    case IR_OR:
    case IR_XOR: return a | b;
    case IR_ZEXT: return a;
    case IR_SEXT: return sign_extended(a, ir_size(f, node->a));
    case IR_EXTRACT:
        if (node->aux + node->size > 8)
            return node->aux ? ANY : a;
        return a >> shift;
    case IR_INSERT:
        return shift >= 64 ? a : (a & ~(bits_mask(ir_size(f, node->b)) << shift)) | b << shift;
    case IR_SELECT: return b | ir_maybe_ones(f, node->c);
    default: break;
    }
    if (node->size > 8)
        return ANY;
    switch (node->op) {
    case IR_ADD: return a & b ? up_to((Uint128)a + b) & from_lowest(a | b) : a | b;
    case IR_SUB:
    case IR_NEG: return from_lowest(a | b);
    case IR_MUL: return multiplied(a, b);
    case IR_UMULH: return up_to((Uint128)a * b >> node->size * 8);
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return divided(f, node, a, b);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shifted(f, node, a);
    case IR_POPCNT:
    case IR_CLZ:
    case IR_CTZ: return up_to((Uint128)node->size * 8);
    case IR_FABS: return ~bits_sign(node->size);
    default: return ANY;
    }
}

uint64_t ir_known_zeros(const IrFunc *f, const IrNode *node) {
    return ~maybe_ones(f, node);
}
