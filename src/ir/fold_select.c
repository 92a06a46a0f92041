// Rules for choices, and for the masks by which code makes a choice without a branch.
#include "ir/fold.h"

// The condition under which `ref` is all ones, if it is otherwise zero; else 0.
static IrRef mask_condition(IrFunc *f, IrRef ref) {
    IrNode node = ir_node(f, ref);
    uint64_t ones = bits_mask(node.size);
    switch (node.op) {
    case IR_SELECT:
        if (ir_is_const(f, node.b, ones) && ir_is_const(f, node.c, 0))
            return node.a;
        return ir_is_const(f, node.b, 0) && ir_is_const(f, node.c, ones) ? ir_negate(f, node.a) : 0;
    case IR_ASHR:
        if (!ir_is_const(f, node.b, node.size * 8 - 1))
            return 0;
        return ir_binary_const(f, IR_SLT, node.a, 0);
    case IR_NEG: return ir_maybe_ones(f, node.a) == 1 ? ir_binary_const(f, IR_NE, node.a, 0) : 0;
    case IR_SEXT: return mask_condition(f, node.a);
    case IR_NOT: {
        IrRef condition = mask_condition(f, node.a);
        return condition ? ir_negate(f, condition) : 0;
    }
    default: return 0;
    }
}

static bool has_term(const IrFunc *f, IrRef ref, IrRef term) {
    Sum sum = sum_of(f, ref);
    for (unsigned i = 0; i < sum.count; i++)
        if (sum.terms[i].ref == term && sum.terms[i].factor == 1)
            return true;
    return false;
}

static IrRef negated_if(IrFunc *f, IrRef condition, IrRef x) {
    return ir_select(f, condition, ir_unary(f, IR_NEG, x), x);
}

// `x op mask`
static IrRef apply_mask(IrFunc *f, IrOp op, IrRef x, IrRef mask) {
    IrRef condition = mask_condition(f, mask);
    if (!condition)
        return 0;
    IrNode node = ir_node(f, x);
    switch (op) {
    case IR_AND: return ir_select(f, condition, x, ir_const(f, node.size, 0));
    case IR_OR: return ir_select(f, condition, ir_const(f, node.size, UINT64_MAX), x);
    case IR_XOR:
        // (y + m) ^ m = m ? -y : y
        return has_term(f, x, mask) ? negated_if(f, condition, ir_binary(f, IR_SUB, x, mask)) : 0;
    default:
        // (y ^ m) - m = m ? -y : y
        if (op == IR_SUB && node.op == IR_XOR && (node.a == mask || node.b == mask))
            return negated_if(f, condition, node.a == mask ? node.b : node.a);
        // x - m = x + (m != 0)
        if (ir_op(f, mask) != IR_SELECT)
            return 0;
        return ir_binary(f, op == IR_SUB ? IR_ADD : IR_SUB, x, ir_resize(f, condition, node.size));
    }
}

// (c ? a : 0) op (c ? 0 : b) = c ? a : b
static IrRef blend_choices(IrFunc *f, IrOp op, IrNode a, IrNode b) {
    if (op == IR_AND || op == IR_SUB)
        return 0;
    if (a.a == b.a && ir_is_const(f, a.c, 0) && ir_is_const(f, b.b, 0))
        return ir_select(f, a.a, a.b, b.c);
    if (ir_is_const(f, a.c, 0) && ir_is_const(f, b.c, 0) && ir_negate(f, a.a) == b.a)
        return ir_select(f, a.a, a.b, b.b);
    return 0;
}

// x ^ (c ? x ^ y : 0) = c ? y : x
static IrRef blend_difference(IrFunc *f, IrRef x, IrNode choice) {
    IrNode both = ir_node(f, choice.b);
    if (!ir_is_const(f, choice.c, 0) || both.op != IR_XOR || (both.a != x && both.b != x))
        return 0;
    return ir_select(f, choice.a, both.a == x ? both.b : both.a, x);
}

IrRef fold_blend(IrFunc *f, IrNode node) {
    IrRef simpler = 0;
    for (unsigned i = 0; i < 2 - (node.op == IR_SUB) && !simpler; i++) {
        IrRef x = node.in[i], y = node.in[!i];
        if (ir_op(f, y) == IR_SELECT && ir_op(f, x) == IR_SELECT)
            simpler = blend_choices(f, node.op, ir_node(f, x), ir_node(f, y));
        if (!simpler && ir_op(f, y) == IR_SELECT && node.op == IR_XOR)
            simpler = blend_difference(f, x, ir_node(f, y));
        if (!simpler)
            simpler = apply_mask(f, node.op, x, y);
    }
    return simpler;
}

static IrRef choose_boolean(IrFunc *f, IrNode node) {
    uint64_t c = 0;
    if (fold_constant(f, node.c, &c))
        return c ? ir_binary(f, IR_OR, ir_negate(f, node.a), node.b)
                 : ir_binary(f, IR_AND, node.a, node.b);
    if (fold_constant(f, node.b, &c))
        return c ? ir_binary(f, IR_OR, node.a, node.c)
                 : ir_binary(f, IR_AND, ir_negate(f, node.a), node.c);
    // One side may be settled by the condition, as after a conditional comparison.
    IrRef fails = ir_negate(f, node.a);
    for (unsigned i = 1; i < 3; i++) {
        IrRef reached = i == 1 ? node.a : fails, other = i == 1 ? fails : node.a;
        IrRef both = ir_binary(f, IR_AND, reached, node.in[i]);
        if (ir_is_const(f, both, 0))
            return ir_binary(f, IR_AND, other, node.in[3 - i]);
        if (both == reached)
            return ir_binary(f, IR_OR, reached, node.in[3 - i]);
    }
    return 0;
}

static bool is_extension_from(const IrFunc *f, IrRef ref, IrOp extension, unsigned size) {
    const IrNode *node = &f->nodes[ref];
    if (node->op != IR_CONST)
        return node->op == extension && ir_size(f, node->a) <= size;
    uint64_t extended = extension == IR_ZEXT ? node->imm & bits_mask(size)
                                             : bits_signed(node->imm, size) & bits_mask(node->size);
    return node->imm == extended;
}

// c ? ext(a) : ext(b) = ext(c ? a : b)
static IrRef choose_narrow(IrFunc *f, IrNode node) {
    for (unsigned i = 1; i < 3; i++) {
        IrNode arm = ir_node(f, node.in[i]);
        if (!fold_is_extension(arm.op))
            continue;
        unsigned size = ir_size(f, arm.a);
        if (!is_extension_from(f, node.in[3 - i], arm.op, size))
            continue;
        IrRef then = ir_extract(f, node.b, 0, size);
        IrRef narrow = ir_select(f, node.a, then, ir_extract(f, node.c, 0, size));
        return ir_convert(f, arm.op, node.size, narrow);
    }
    return 0;
}

static IrRef choose_nested(IrFunc *f, IrNode node) {
    IrNode then = ir_node(f, node.b), otherwise = ir_node(f, node.c);
    if (then.op == IR_SELECT && then.a == node.a)
        return ir_select(f, node.a, then.b, node.c);
    if (otherwise.op == IR_SELECT && otherwise.a == node.a)
        return ir_select(f, node.a, node.b, otherwise.c);
    // c ? x : d ? x : y = c | d ? x : y, and c ? (d ? x : y) : y = c & d ? x : y
    if (otherwise.op == IR_SELECT && otherwise.b == node.b)
        return ir_select(f, ir_binary(f, IR_OR, otherwise.a, node.a), node.b, otherwise.c);
    if (then.op == IR_SELECT && then.c == node.c)
        return ir_select(f, ir_binary(f, IR_AND, then.a, node.a), then.b, node.c);
    return 0;
}

// The remainder that a choice by the sign of x makes from its low bits, or 0.
static IrRef choose_remainder(IrFunc *f, IrRef x, IrRef if_negative, IrRef if_positive) {
    unsigned size = ir_size(f, if_negative);
    IrRef y = 0;
    uint64_t m = 0;
    bool turned = ir_op(f, if_positive) == IR_NEG;
    IrRef kept = turned ? if_negative : if_positive, negated = turned ? if_positive : if_negative;
    if (ir_op(f, negated) != IR_NEG || !fold_match(f, kept, IR_AND, &y, &m) ||
        !bits_is_power_of_two(m + 1) || m + 1 >= bits_sign(size) || ir_size(f, x) != size)
        return 0;
    // -y < 0 ? y & m : -(-y & m)
    if (turned)
        return x == ir_unary(f, IR_NEG, y) &&
                       f->nodes[negated].a == ir_binary_const(f, IR_AND, x, m)
                   ? fold_divide_by(f, IR_SREM, y, m + 1)
                   : 0;
    // x < 0 ? -(abs(x) & m) : abs(x) & m, where the lowest bit needs no abs
    bool is_magnitude =
        (m == 1 && y == x) || y == negated_if(f, ir_binary_const(f, IR_SLT, x, 0), x);
    return is_magnitude && f->nodes[negated].a == kept ? fold_divide_by(f, IR_SREM, x, m + 1) : 0;
}

// Each way to spell an absolute value becomes `x < 0 ? -x : x`.
static IrRef choose_absolute(IrFunc *f, IrNode node, IrNode test) {
    bool below = ir_is_const(f, test.b, 0);
    if (!below && !ir_is_const(f, test.a, 0))
        return 0;
    IrRef x = below ? test.a : test.b;
    IrRef if_negative = below ? node.b : node.c, if_positive = below ? node.c : node.b;
    IrRef remainder = choose_remainder(f, x, if_negative, if_positive);
    if (remainder)
        return remainder;
    IrOp op = ir_op(f, x), other = ir_op(f, if_negative);
    if (x != if_positive || (op != IR_NEG && other != IR_NEG && other != IR_SUB) ||
        ir_unary(f, IR_NEG, x) != if_negative)
        return 0;
    if (op == IR_NEG) {
        if_negative = x;
        x = f->nodes[x].a;
    }
    IrRef negative = ir_binary_const(f, IR_SLT, x, 0);
    return ir_make_raw(
        f, (IrNode){.op = IR_SELECT, .size = node.size, .in = {negative, if_negative, x}});
}

static IrRef choose_by_test(IrFunc *f, IrNode node) {
    IrNode test = ir_node(f, node.a);
    switch (test.op) {
    case IR_EQ:
        if (ir_is_const(f, test.b, 0))
            return ir_select(f, ir_negate(f, node.a), node.c, node.b);
        // fallthrough
    case IR_NE:
        // x == y ? x : y = y
        if ((test.a == node.b && test.b == node.c) || (test.a == node.c && test.b == node.b))
            return test.op == IR_EQ ? node.c : node.b;
        return 0;
    case IR_FCMP:
        // C's comparisons, but for !=, are false of a NaN.
        if (!(test.aux & IR_UNORDERED) || test.aux == IR_UNORDERED ||
            test.aux == (IR_LESS | IR_GREATER | IR_UNORDERED))
            return 0;
        return ir_select(f, ir_negate(f, node.a), node.c, node.b);
    case IR_SLT:
    case IR_SLE: return node.size <= 8 ? choose_absolute(f, node, test) : 0;
    default: return 0;
    }
}

// A signed value, held between two constants.
typedef struct {
    IrRef value;
    int64_t least, most;
} Clamp;

// Reads MIN(x, k) or MAX(x, k). Anything else has no value.
static Clamp clamp_of(IrFunc *f, IrNode node) {
    bool takes_then = node.op == IR_SELECT && ir_op(f, node.c) == IR_CONST;
    if (node.op != IR_SELECT || (!takes_then && ir_op(f, node.b) != IR_CONST))
        return (Clamp){0};
    IrRef x = takes_then ? node.b : node.c, limit = takes_then ? node.c : node.b;
    int64_t k = bits_signed(f->nodes[limit].imm, node.size);
    if (node.a != ir_binary(f, IR_SLT, x, limit))
        return (Clamp){0};
    return takes_then ? (Clamp){x, INT64_MIN, k} : (Clamp){x, k, INT64_MAX};
}

// Vector code narrows a number by halves, and saturates each time. One pair of limits will do.
static IrRef choose_saturated(IrFunc *f, IrNode node) {
    IrNode cut = ir_node(f, ir_op(f, node.c) == IR_CONST ? node.b : node.c);
    if (cut.op != IR_EXTRACT || cut.aux || ir_op(f, cut.a) != IR_SELECT || ir_size(f, cut.a) > 8)
        return 0;
    Clamp last = clamp_of(f, node), upper = clamp_of(f, ir_node(f, cut.a));
    Clamp lower = clamp_of(f, ir_node(f, upper.value));
    int64_t room = (int64_t)bits_sign(node.size);
    int64_t least = MAX(lower.least, last.least), most = MIN(upper.most, last.most);
    if (!last.value || !lower.value || lower.least < -room || upper.most >= room || least > most)
        return 0;
    IrRef low = ir_const(f, ir_size(f, cut.a), least), high = ir_const(f, ir_size(f, cut.a), most);
    IrRef x = ir_select(f, ir_binary(f, IR_SLT, lower.value, low), low, lower.value);
    return ir_extract(f, ir_select(f, ir_binary(f, IR_SLT, x, high), x, high), 0, node.size);
}

// MIN(x & m, m) = x & m, which is how vector code cuts a number with a saturating instruction
static bool is_idle_limit(IrFunc *f, IrNode node) {
    uint64_t m = 0;
    return fold_constant(f, node.c, &m) && (m == UINT8_MAX || m == UINT16_MAX) &&
           ir_maybe_ones(f, node.b) <= m && ir_op(f, node.b) != IR_CONST &&
           (node.a == ir_binary(f, IR_ULT, node.b, node.c) ||
            (fold_is_natural(f, node.c) && node.a == ir_binary(f, IR_SLT, node.b, node.c)));
}

IrRef fold_select(IrFunc *f, IrNode node) {
    uint64_t c = 0;
    if (fold_constant(f, node.a, &c))
        return c ? node.b : node.c;
    if (node.b == node.c || ir_op(f, node.c) == IR_UNDEF)
        return node.b;
    if (ir_op(f, node.b) == IR_UNDEF)
        return node.c;
    if (ir_is_const(f, node.b, 1) && ir_is_const(f, node.c, 0))
        return ir_resize(f, node.a, node.size);
    if (ir_is_const(f, node.b, 0) && ir_is_const(f, node.c, 1))
        return ir_resize(f, ir_negate(f, node.a), node.size);
    if (fold_is_boolean(f, node.b) && fold_is_boolean(f, node.c))
        return choose_boolean(f, node);
    if (is_idle_limit(f, node))
        return node.b;
    IrRef simpler = choose_by_test(f, node);
    if (!simpler)
        simpler = choose_saturated(f, node);
    if (!simpler)
        simpler = fold_float_choice(f, node.a, node.b, node.c);
    if (!simpler)
        simpler = fold_long_shift(f, node.a, node.b, node.c);
    if (!simpler)
        simpler = node.size <= 8    ? choose_narrow(f, node)
                  : node.size == 10 ? fold_extended(f, node)
                                    : 0;
    return simpler ? simpler : choose_nested(f, node);
}
