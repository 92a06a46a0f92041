// Rules for EQ and NE, which include the negation of a boolean.
#include "ir/fold.h"

enum { NEGATION_DEPTH = 3 };

// Whether the opposite of a boolean can be said without a negation.
static bool has_opposite(const IrFunc *f, IrRef ref, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    if (node->op != IR_AND && node->op != IR_OR)
        return fold_is_comparison(node->op);
    return depth && has_opposite(f, node->a, depth - 1) && has_opposite(f, node->b, depth - 1);
}

static IrRef opposite(IrFunc *f, IrNode node) {
    switch (node.op) {
    case IR_EQ: return ir_binary(f, IR_NE, node.a, node.b);
    case IR_NE: return ir_binary(f, IR_EQ, node.a, node.b);
    case IR_ULT: return ir_binary(f, IR_ULE, node.b, node.a);
    case IR_ULE: return ir_binary(f, IR_ULT, node.b, node.a);
    case IR_SLT: return ir_binary(f, IR_SLE, node.b, node.a);
    case IR_SLE: return ir_binary(f, IR_SLT, node.b, node.a);
    case IR_FCMP: return ir_fcmp(f, ~node.aux & 15, node.a, node.b);
    default: {
        // !(a & b) = !a | !b
        IrRef a = ir_negate(f, node.a);
        return ir_binary(f, node.op == IR_AND ? IR_OR : IR_AND, a, ir_negate(f, node.b));
    }
    }
}

static IrRef verdict(IrFunc *f, IrOp op, bool equal) {
    return ir_const(f, 1, equal == (op == IR_EQ));
}

static IrOp other(IrOp op) {
    return op == IR_EQ ? IR_NE : IR_EQ;
}

// `x < 0` if `negative`, or else `x >= 0`.
static IrRef sign_test(IrFunc *f, IrRef x, bool negative) {
    IrRef zero = ir_const(f, ir_size(f, x), 0);
    return negative ? ir_binary(f, IR_SLT, x, zero) : ir_binary(f, IR_SLE, zero, x);
}

// A weak import may be missing.
static bool is_never_null(const IrFunc *f, IrNode place) {
    if (place.op == IR_FRAME)
        return true;
    const ImageSection *section = f->image ? image_section(f->image, place.imm) : NULL;
    return section && section->kind != SECTION_IMPORTS && section->kind != SECTION_STUBS;
}

// `(x & mask) op c`
static IrRef masked_equals(IrFunc *f, IrNode node, IrRef x, uint64_t mask, uint64_t c) {
    uint64_t sign = bits_sign(ir_size(f, x)), low = mask ^ sign;
    if (mask == sign)
        return sign_test(f, x, (node.op == IR_EQ) == (c != 0));
    // (x & bit) == bit is (x & bit) != 0
    if (c == mask && bits_is_power_of_two(mask))
        return ir_binary_const(f, other(node.op), node.a, 0);
    // x.byte & m is x & m << 8n
    IrNode piece = ir_node(f, x);
    if (piece.op == IR_EXTRACT && piece.aux && piece.aux + piece.size <= 4 &&
        ir_size(f, piece.a) <= 8) {
        IrRef whole = ir_binary_const(f, IR_AND, piece.a, mask << piece.aux * 8);
        return ir_binary_const(f, node.op, whole, c << piece.aux * 8);
    }
    // A positive remainder by a power of two is the low bits of a positive number.
    if (c && c <= low && low < sign >> 1 && bits_is_power_of_two(low + 1))
        return ir_binary_const(f, node.op, fold_divide_by(f, IR_SREM, x, low + 1), c);
    return 0;
}

// `a op c`, where a has a constant for its own b.
static IrRef undo_constant(IrFunc *f, IrNode node, IrNode a, uint64_t c) {
    uint64_t k = f->nodes[a.b].imm;
    switch (a.op) {
    case IR_ADD: return ir_binary_const(f, node.op, a.a, c - k);
    case IR_XOR: return ir_binary_const(f, node.op, a.a, c ^ k);
    case IR_AND: return masked_equals(f, node, a.a, k, c);
    case IR_LSHR:
    case IR_ASHR:
        if (k != a.size * 8U - 1 || (c && c != (a.op == IR_LSHR ? 1 : bits_mask(a.size))))
            return 0;
        return sign_test(f, a.a, (node.op == IR_EQ) == (c != 0));
    case IR_MUL:
        // x << n == 0 tests the bits that stay
        if (!c && bits_is_power_of_two(k) && k >> (a.size * 4) &&
            (Uint128)ir_maybe_ones(f, a.a) * k > bits_mask(a.size))
            return ir_binary_const(f, node.op,
                                   ir_binary_const(f, IR_AND, a.a, bits_mask(a.size) / k), 0);
        // x * k == c is x == c / k, if the product cannot wrap
        if (!k || (Uint128)ir_maybe_ones(f, a.a) * k > bits_mask(a.size))
            return 0;
        return c % k ? verdict(f, node.op, false) : ir_binary_const(f, node.op, a.a, c / k);
    default: return 0;
    }
}

static IrRef equals_constant(IrFunc *f, IrNode node, uint64_t c) {
    IrNode a = ir_node(f, node.a);
    if (c & ~ir_maybe_ones(f, node.a))
        return verdict(f, node.op, false);
    if (fold_is_boolean(f, node.a)) {
        if ((node.op == IR_EQ) == c)
            return node.a;
        if (has_opposite(f, node.a, NEGATION_DEPTH))
            return opposite(f, a);
        if (c)
            return ir_negate(f, node.a);
    }
    uint64_t k = 0;
    switch (a.op) {
    case IR_FRAME:
    case IR_ADDR: return !c && is_never_null(f, a) ? verdict(f, node.op, false) : 0;
    case IR_SEXT:
        if ((bits_signed(c, ir_size(f, a.a)) & bits_mask(a.size)) != c)
            return verdict(f, node.op, false);
        // fallthrough
    case IR_ZEXT: return ir_binary_const(f, node.op, a.a, c);
    case IR_NEG: return ir_binary_const(f, node.op, a.a, -c);
    case IR_NOT: return ir_binary_const(f, node.op, a.a, ~c);
    case IR_SUB:
        if (fold_constant(f, a.a, &k))
            return ir_binary_const(f, node.op, a.b, k - c);
        // x - y == c is x == y + c, or x + -c == y
        if (c > bits_sign(a.size))
            return ir_binary(f, node.op, ir_binary_const(f, IR_ADD, a.a, -c), a.b);
        return ir_binary(f, node.op, a.a, ir_binary_const(f, IR_ADD, a.b, c));
    case IR_OR:
        // (x ^ y | z) == 0 is x == y & z == 0, which is how memcmp is spelled in line
        if (!c && (ir_op(f, fold_strip(f, a.a, IR_ZEXT)) == IR_XOR ||
                   ir_op(f, fold_strip(f, a.b, IR_ZEXT)) == IR_XOR)) {
            bool swap = ir_op(f, fold_strip(f, a.a, IR_ZEXT)) != IR_XOR;
            IrRef first = ir_binary_const(f, node.op, a.in[swap], 0);
            return ir_binary(f, node.op == IR_EQ ? IR_AND : IR_OR, first,
                             ir_binary_const(f, node.op, a.in[!swap], 0));
        }
        break;
    case IR_XOR:
        if (!c)
            return ir_binary(f, node.op, a.a, a.b);
        break;
    default: break;
    }
    bool has_constant = ir_ops[a.op].operands == 2 && ir_op(f, a.b) == IR_CONST;
    return has_constant ? undo_constant(f, node, a, c) : 0;
}

// The y for which `sum` is x + y, or 0.
static IrRef added_to(const IrFunc *f, IrRef sum, IrRef x) {
    const IrNode *node = &f->nodes[sum];
    return node->op != IR_ADD ? 0 : node->a == x ? node->b : node->b == x ? node->a : 0;
}

// x == x / d * d + c is x % d == c
static IrRef equals_rounded(IrFunc *f, IrOp op, IrRef x, IrRef rounded) {
    IrRef quotient = 0;
    uint64_t c = 0, d = 0;
    fold_match(f, rounded, IR_ADD, &rounded, &c);
    if (!fold_match(f, rounded, IR_MUL, &quotient, &d) || !fold_is_quotient(f, quotient))
        return 0;
    IrRef left = ir_binary(f, IR_SUB, x, rounded);
    return fold_is_remainder(f, left) ? ir_binary_const(f, op, left, c) : 0;
}

// x == (c ? x : y) is c | x == y, which vector code has for want of an unsigned comparison
static IrRef equals_choice(IrFunc *f, IrOp op, IrRef x, IrNode choice) {
    if (choice.b != x && choice.c != x)
        return 0;
    IrRef chosen = choice.b == x ? choice.a : ir_negate(f, choice.a);
    IrRef equal =
        ir_binary(f, IR_OR, chosen, ir_binary(f, IR_EQ, x, choice.b == x ? choice.c : choice.b));
    return op == IR_EQ ? equal : ir_negate(f, equal);
}

static IrRef equals_value(IrFunc *f, IrNode node) {
    IrNode a = ir_node(f, node.a), b = ir_node(f, node.b);
    uint64_t distance = 0;
    if (node.a == node.b || fold_distance(f, node.a, node.b, &distance))
        return verdict(f, node.op, !distance);
    if (fold_is_extension(a.op) && a.op == b.op) {
        unsigned size = MAX(ir_size(f, a.a), ir_size(f, b.a));
        IrRef x = ir_extract(f, node.a, 0, size);
        return ir_binary(f, node.op, x, ir_extract(f, node.b, 0, size));
    }
    // x + y == x is y == 0
    IrRef y = added_to(f, node.a, node.b);
    if (y || (y = added_to(f, node.b, node.a)))
        return ir_binary_const(f, node.op, y, 0);
    // x + y == x + z is y == z
    if (a.op == IR_ADD && (y = added_to(f, node.b, a.a)))
        return ir_binary(f, node.op, a.b, y);
    if (a.op == IR_ADD && (y = added_to(f, node.b, a.b)))
        return ir_binary(f, node.op, a.a, y);
    y = 0;
    for (unsigned i = 0; i < 2 && !y; i++)
        y = ir_op(f, node.in[i]) == IR_SELECT
                ? equals_choice(f, node.op, node.in[!i], ir_node(f, node.in[i]))
                : equals_rounded(f, node.op, node.in[!i], node.in[i]);
    return y;
}

IrRef fold_equality(IrFunc *f, IrNode node) {
    uint64_t c = 0;
    return fold_constant(f, node.b, &c) ? equals_constant(f, node, c) : equals_value(f, node);
}
