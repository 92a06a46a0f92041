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

static IrRef float_of(IrFunc *f, unsigned size, uint64_t integer) {
    return ir_convert(f, IR_STOF, size, ir_const(f, 8, integer));
}

// low | (low < 0 ? ftos(x - 2^63) : 0) = ftou(x), for low = ftos(x). This is the one rule that
// loses results: those for an x out of range, which the source's own conversion left undefined.
IrRef fold_float_to_unsigned(IrFunc *f, IrRef low, IrRef high) {
    IrNode choice = ir_node(f, high), convert = ir_node(f, low);
    if (choice.op != IR_SELECT || convert.size != 8 || !ir_is_const(f, choice.c, 0) ||
        choice.a != ir_binary_const(f, IR_SLT, low, 0))
        return 0;
    IrRef half = ir_convert(f, IR_UTOF, ir_size(f, convert.a), ir_const(f, 8, bits_sign(8)));
    IrRef rest = ir_convert(f, IR_FTOS, 8, ir_binary(f, IR_FSUB, convert.a, half));
    return choice.b == rest ? ir_convert(f, IR_FTOU, 8, convert.a) : 0;
}

// The 32 bits that `ref` makes exactly into a double, times 2^scale, by putting them under the
// exponent of 2^(52 + scale) and taking that power away; or 0.
static IrRef floated_word(IrFunc *f, IrRef ref, unsigned scale) {
    uint64_t power = (1023ULL + 52 + scale) << 52, c = 0;
    IrRef x = 0;
    if (!fold_match(f, ref, IR_FSUB, &x, &c) || c != power ||
        !ir_is_const(f, ir_extract(f, x, 4, 4), power >> 32))
        return 0;
    return ir_extract(f, x, 0, 4);
}

static IrRef add_floats(IrFunc *f, IrNode node) {
    uint64_t c = 0;
    if (node.a == node.b)
        return ir_binary(f, IR_FMUL, node.a, float_of(f, node.size, 2));
    // x + -c = x - c
    if (fold_constant(f, node.b, &c) &&
        ir_is_const(f, ir_fcmp(f, IR_LESS, node.b, ir_const(f, node.size, 0)), 1))
        return ir_binary_const(f, IR_FSUB, node.a, c ^ bits_sign(node.size));
    // An unsigned integer is the sum of its two words.
    for (unsigned i = 0; i < 2 && node.size == 8; i++) {
        IrRef high = floated_word(f, node.in[i], 32);
        IrRef low = high ? floated_word(f, node.in[!i], 0) : 0;
        if (low)
            return ir_convert(f, IR_UTOF, 8, ir_concat(f, high, low));
    }
    return 0;
}

static IrRef fold_operation(IrFunc *f, IrNode node) {
    IrNode a = ir_node(f, node.a);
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
    return fold_operation(f, node);
}
