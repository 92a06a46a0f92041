// Rules for floats. Each holds for NaN, the infinities and both zeros.
#include "ir/fold.h"

enum { ANY_RELATION = IR_LESS | IR_EQUAL | IR_GREATER | IR_UNORDERED };

IrRef fold_float_sign(IrFunc *f, IrNode node) {
    uint64_t sign = bits_sign(node.size);
    if (node.op == IR_XOR && node.size <= 8 && ir_is_const(f, node.b, sign))
        return ir_unary(f, IR_FNEG, node.a);
    if (node.op == IR_AND && node.size <= 8 && ir_is_const(f, node.b, sign - 1))
        return ir_unary(f, IR_FABS, node.a);
    return 0;
}

// The operand of a conversion to a wider float, or else `ref`.
static IrRef unwidened(const IrFunc *f, IrRef ref) {
    IrRef x = fold_strip(f, ref, IR_FCONV);
    return ir_size(f, x) < ir_size(f, ref) ? x : ref;
}

static IrRef compare_floats(IrFunc *f, IrNode node) {
    Uint128 value = 0;
    if (node.aux == 0 || node.aux == ANY_RELATION)
        return ir_const(f, 1, node.aux != 0);
    if (ir_constant_value(f, node.a, &value) && !ir_constant_value(f, node.b, &value))
        return ir_fcmp(f, fold_mirrored(node.aux), node.b, node.a);
    IrRef a = unwidened(f, node.a), b = unwidened(f, node.b);
    if (a != node.a && ir_size(f, a) == ir_size(f, b))
        return ir_fcmp(f, node.aux, a, b);
    return 0;
}

static IrRef add_floats(IrFunc *f, IrNode node) {
    uint64_t c = 0;
    if (node.a == node.b)
        return ir_binary(f, IR_FMUL, node.a, fold_float_of(f, node.size, 2));
    // x + -y * z = x - y * z
    IrNode b = ir_node(f, node.b);
    if (b.op == IR_FMUL && ir_op(f, b.a) == IR_FNEG)
        return ir_binary(f, IR_FSUB, node.a, ir_binary(f, IR_FMUL, f->nodes[b.a].a, b.b));
    // x + -c = x - c
    if (fold_constant(f, node.b, &c) &&
        ir_is_const(f, ir_fcmp(f, IR_LESS, node.b, ir_const(f, node.size, 0)), 1))
        return ir_binary_const(f, IR_FSUB, node.a, c ^ bits_sign(node.size));
    return node.size == 8 ? fold_unsigned_to_float(f, node.a, node.b) : 0;
}

// Whether a person would write `ref` after `other`, and so with no brackets round either.
static bool goes_second(const IrFunc *f, IrOp op, IrRef ref, IrRef other) {
    IrOp own = ir_op(f, ref), theirs = ir_op(f, other), inverse = op + 1;
    if (own == IR_CONST || theirs == IR_CONST)
        return theirs != IR_CONST;
    if (own == IR_PHI || theirs == IR_PHI)
        return own != IR_PHI && op == IR_FADD;
    return own != op && own != inverse && (theirs == op || theirs == inverse);
}

static IrRef fold_operation(IrFunc *f, IrNode node) {
    IrNode a = ir_node(f, node.a);
    // C leaves open which of two NaNs comes out, and compilers swap these freely.
    if ((node.op == IR_FADD || node.op == IR_FMUL) && goes_second(f, node.op, node.a, node.b))
        return ir_binary(f, node.op, node.b, node.a);
    switch (node.op) {
    case IR_FCMP: return compare_floats(f, node);
    case IR_FADD: return add_floats(f, node);
    case IR_FNEG: return a.op == IR_FNEG ? a.a : 0;
    case IR_FABS: return a.op == IR_FNEG || a.op == IR_FABS ? ir_unary(f, IR_FABS, a.a) : 0;
    case IR_STOF:
    case IR_UTOF:
        if (a.op == IR_ZEXT)
            return ir_convert(f, IR_UTOF, node.size, a.a);
        return a.op == IR_SEXT && node.op == IR_STOF ? ir_convert(f, IR_STOF, node.size, a.a) : 0;
    case IR_FCONV:
    case IR_FTOS:
    case IR_FTOU: {
        // Widening loses nothing, but there and back would quiet a signalling NaN.
        IrRef x = unwidened(f, node.a);
        if (x == node.a || (node.op == IR_FCONV && ir_size(f, x) == node.size))
            return 0;
        return ir_convert(f, node.op, node.size, x);
    }
    default: return 0;
    }
}

IrRef fold_float(IrFunc *f, IrNode node) {
    const IrOpInfo *info = &ir_ops[node.op];
    // Being used as a float shows that a change to the top bit was one of sign.
    for (unsigned i = 0; i < info->operands && info->properties & IR_FLOAT_IN; i++) {
        IrRef operand = fold_float_sign(f, ir_node(f, node.in[i]));
        if (operand) {
            node.in[i] = operand;
            return ir_make(f, node);
        }
    }
    IrRef narrower =
        info->properties & IR_FLOAT_IN && ir_size(f, node.a) == 10 ? fold_extended(f, node) : 0;
    return narrower ? narrower : fold_operation(f, node);
}
