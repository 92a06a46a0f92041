// Rules for AND, OR, XOR and NOT.
#include "ir/fold.h"

// A larger mask is not an alignment that a compiler gives a frame.
enum { MAX_FRAME_ALIGNMENT = 1 << 16 };

static uint64_t apply(IrOp op, uint64_t a, uint64_t b) {
    return op == IR_AND ? a & b : op == IR_OR ? a | b : a ^ b;
}

// The low bits of a FRAME are known, so changing only those moves it by a constant.
static IrRef change_frame(IrFunc *f, IrOp op, IrNode frame, uint64_t c) {
    uint64_t offset = frame.imm - f->frame_bias;
    if (op == IR_AND && c < IR_FRAME_ALIGNMENT)
        return ir_const(f, frame.size, offset & c);
    if (op == IR_AND)
        c = bits_signed(c, frame.size);
    uint64_t changed = op == IR_AND ? ~c : c;
    if (changed >= IR_FRAME_ALIGNMENT) {
        if (op != IR_AND || !bits_is_power_of_two(-c) || -c > MAX_FRAME_ALIGNMENT)
            return 0;
        f->frame_alignment = MAX(f->frame_alignment, -c);
    }
    return ir_leaf(f, IR_FRAME, apply(op, offset, c) + f->frame_bias);
}

// x & -(1 << n) = (x >> n) << n, where that shift completes a division
static IrRef scaled_quotient(IrFunc *f, IrRef x, uint64_t c) {
    unsigned count = __builtin_ctzll(c);
    if (!count || (ir_maybe_ones(f, x) & ~c) >> count)
        return 0;
    IrRef quotient = fold_biased_quotient(f, x, count), inner = fold_strip(f, x, IR_EXTRACT);
    IrOp op = ir_op(f, inner);
    if (!quotient && (op == IR_UDIV || op == IR_UMULH || op == IR_LSHR || op == IR_EXTRACT)) {
        quotient = fold_shift_by(f, IR_LSHR, inner, count);
        if (fold_core_op(f, quotient) != IR_UDIV)
            return 0;
        quotient = ir_resize(f, quotient, ir_size(f, x));
    }
    return quotient ? fold_shift_by(f, IR_SHL, quotient, count) : 0;
}

static IrRef and_constant(IrFunc *f, IrNode node, uint64_t c) {
    IrNode a = ir_node(f, node.a);
    uint64_t ones = ir_maybe_ones(f, node.a), low = ~c & bits_mask(node.size);
    // Room on the stack is aligned already.
    if (fold_is_in_allocation(f, node.a) && low < 2U * f->pointer_size &&
        bits_is_power_of_two(low + 1))
        return ir_binary_const(f, IR_ADD, a.a, f->nodes[a.b].imm & c);
    if (!(ones & ~c))
        return node.a;
    if (!(ones & c))
        return ir_const(f, node.size, 0);
    // Vector code gets at the even bytes through shorts.
    if (a.op == IR_EXTRACT && node.size == 2 && c == 0xff && ir_size(f, a.a) == 8)
        return ir_resize(f, ir_extract(f, node.a, 0, 1), 2);
    switch (a.op) {
    case IR_OR:
    case IR_XOR:
        // A side with no bits under the mask does not matter.
        if (!(ir_maybe_ones(f, a.b) & c))
            return ir_binary(f, IR_AND, a.a, node.b);
        if (!(ir_maybe_ones(f, a.a) & c))
            return ir_binary(f, IR_AND, a.b, node.b);
        // (x ^ 1) & 1 = ~x & 1
        if (a.op == IR_XOR && c == 1 && ir_is_const(f, a.b, 1))
            return ir_binary(f, IR_AND, ir_unary(f, IR_NOT, a.a), node.b);
        return 0;
    case IR_NOT:
        // ~x & 1 = (x & 1) == 0
        if (c != 1)
            return 0;
        return ir_resize(f, ir_negate(f, ir_binary(f, IR_AND, a.a, node.b)), node.size);
    case IR_INSERT:
        if (!(c >> a.aux * 8 & bits_mask(ir_size(f, a.b))))
            return ir_binary(f, IR_AND, a.a, node.b);
        // fallthrough
    case IR_SEXT: {
        unsigned size = ir_size(f, a.op == IR_SEXT ? a.a : a.b);
        if (a.aux || c > bits_mask(size))
            size = bits_size(c);
        if (size == node.size ||
            (a.op == IR_SEXT && size > ir_size(f, a.a) && c != bits_mask(size)))
            return 0;
        return ir_resize(f, ir_binary_const(f, IR_AND, ir_extract(f, node.a, 0, size), c),
                         node.size);
    }
    default: return scaled_quotient(f, node.a, c);
    }
}

// x | c = x + c, where c fills in below a small multiple, as in `2 * i + 1`
static bool is_offset(const IrFunc *f, IrRef x, uint64_t c) {
    uint64_t ones = ir_maybe_ones(f, x), lowest = ones & -ones;
    IrOp op = ir_op(f, fold_strip(f, fold_strip(f, x, IR_ZEXT), IR_SEXT));
    return c < lowest && (op == IR_ADD || op == IR_PHI || (op == IR_MUL && lowest <= 16));
}

static IrRef set_or_flip_constant(IrFunc *f, IrNode node, uint64_t c) {
    uint64_t ones = ir_maybe_ones(f, node.a);
    if (c == 0)
        return node.a;
    // b * k | c = b ? k | c : c
    IrRef scaled = fold_strip(f, node.a, IR_ZEXT), b = 0;
    uint64_t k = 0;
    if (fold_match(f, scaled, IR_MUL, &b, &k) &&
        fold_is_comparison(ir_op(f, b = fold_strip(f, b, IR_ZEXT))))
        return ir_select(f, b, ir_const(f, node.size, apply(node.op, k, c)), node.b);
    if (node.op == IR_OR)
        return !(ones & ~c)              ? node.b
               : is_offset(f, node.a, c) ? ir_binary(f, IR_ADD, node.a, node.b)
                                         : 0;
    if (c == bits_mask(node.size))
        return ir_unary(f, IR_NOT, node.a);
    // b ^ 1 = !b
    return c == 1 && ones == 1 ? ir_resize(f, ir_negate(f, node.a), node.size) : 0;
}

static IrRef with_constant(IrFunc *f, IrNode node, uint64_t c) {
    IrNode a = ir_node(f, node.a);
    IrRef x = 0;
    uint64_t inner = 0;
    if (a.op == IR_FRAME)
        return change_frame(f, node.op, a, c);
    if (fold_match(f, node.a, node.op, &x, &inner))
        return ir_binary_const(f, node.op, x, apply(node.op, inner, c));
    if (a.op == IR_ZEXT && (node.op == IR_AND || c <= bits_mask(ir_size(f, a.a))))
        return ir_resize(f, ir_binary_const(f, node.op, a.a, c), node.size);
    IrRef simpler = node.op == IR_AND ? and_constant(f, node, c) : set_or_flip_constant(f, node, c);
    if (!simpler && ir_ops[a.op].properties & IR_FLOAT_OUT)
        return fold_float_sign(f, node);
    return simpler;
}

// `x op other`, where `other` is made from x.
static IrRef absorbed(IrFunc *f, IrOp op, IrRef x, IrRef other) {
    IrNode node = ir_node(f, other);
    if (node.op == IR_NOT && node.a == x)
        return ir_const(f, node.size, op == IR_AND ? 0 : UINT64_MAX);
    if (node.op < IR_AND || node.op > IR_XOR || (node.a != x && node.b != x))
        return 0;
    // x ^ (x ^ y) = y
    if (op == IR_XOR || node.op == IR_XOR)
        return op != node.op ? 0 : node.a == x ? node.b : node.a;
    // x & (x & y) = x & y, and x & (x | y) = x
    return op == node.op ? other : x;
}

// (x << n) | (x >> (bits - n)) is a rotation.
static IrRef rotation(IrFunc *f, IrRef left, IrRef right) {
    IrRef x = 0, y = 0;
    uint64_t factor = 0, count = 0, bits = ir_size(f, left) * 8ULL;
    if (!fold_match(f, left, IR_MUL, &x, &factor) || !fold_match(f, right, IR_LSHR, &y, &count) ||
        x != y || !count || count >= bits || factor != 1ULL << (bits - count))
        return 0;
    return fold_shift_by(f, IR_ROTL, x, bits - count);
}

// Whether the node is 8 bytes, and a chain of INSERTs that gives it equal lanes from end to end.
static bool fills_with_lanes(const IrFunc *f, const IrNode *node) {
    if (node->op != IR_INSERT || node->size != 8)
        return false;
    unsigned lane = ir_size(f, node->b), offset = 8 - lane;
    for (; offset && node->op == IR_INSERT; offset -= lane, node = &f->nodes[node->a])
        if (node->aux != offset || ir_size(f, node->b) != lane)
            return false;
    return !offset && node->op == IR_ZEXT && ir_size(f, node->a) == lane;
}

static IrRef lanewise(IrFunc *f, IrNode node, unsigned lane) {
    IrRef whole = 0;
    for (unsigned offset = 0; offset < node.size; offset += lane) {
        IrRef a = ir_extract(f, node.a, offset, lane);
        IrRef piece = ir_binary(f, node.op, a, node.b ? ir_extract(f, node.b, offset, lane) : 0);
        whole = offset ? ir_insert(f, whole, piece, offset) : ir_resize(f, piece, node.size);
    }
    return whole;
}

// The operation lane by lane, where the operands are built from the same lanes.
static IrRef by_lanes(IrFunc *f, IrNode node) {
    IrNode a = ir_node(f, node.a), b = ir_node(f, node.b);
    if (fold_is_extension(a.op) && a.op == b.op && ir_size(f, a.a) == ir_size(f, b.a))
        return ir_convert(f, a.op, node.size, ir_binary(f, node.op, a.a, b.a));
    if (a.op != IR_INSERT && b.op != IR_INSERT)
        return 0;
    IrNode insert = a.op == IR_INSERT ? a : b, other = a.op == IR_INSERT ? b : a;
    unsigned size = ir_size(f, insert.b);
    if (node.op == IR_AND && other.op == IR_ZEXT && ir_size(f, other.a) == size && !insert.aux) {
        IrRef low = ir_extract(f, node.a, 0, size);
        return ir_resize(f, ir_binary(f, IR_AND, low, ir_extract(f, node.b, 0, size)), node.size);
    }
    // A byte or a word is more often set in a register that holds one number.
    if (!fills_with_lanes(f, &insert) &&
        (size != 4 || insert.aux != 4 ||
         (other.op != IR_INSERT && other.op != IR_CONST && other.op != IR_ZEXT)))
        return 0;
    return lanewise(f, node, size);
}

static IrRef with_values(IrFunc *f, IrNode node) {
    if (node.a == node.b)
        return node.op == IR_XOR ? ir_const(f, node.size, 0) : node.a;
    if (node.op == IR_AND && !(ir_maybe_ones(f, node.a) & ir_maybe_ones(f, node.b)))
        return ir_const(f, node.size, 0);
    if (fold_is_comparison(ir_op(f, node.a)) && fold_is_comparison(ir_op(f, node.b)))
        return fold_merge_comparisons(f, node);
    for (unsigned i = 0; i < 2; i++) {
        IrRef simpler = absorbed(f, node.op, node.in[i], node.in[!i]);
        if (!simpler && node.op != IR_AND)
            simpler = rotation(f, node.in[i], node.in[!i]);
        if (!simpler && node.op == IR_OR && ir_op(f, node.in[i]) == IR_FTOS)
            simpler = fold_float_to_unsigned(f, node.in[i], node.in[!i]);
        if (simpler)
            return simpler;
    }
    return 0;
}

IrRef fold_bitwise(IrFunc *f, IrNode node) {
    uint64_t c = 0;
    IrRef simpler = fold_constant(f, node.b, &c) ? with_constant(f, node, c) : with_values(f, node);
    if (!simpler)
        simpler = by_lanes(f, node);
    return simpler ? simpler : fold_blend(f, node);
}

IrRef fold_not(IrFunc *f, IrNode node) {
    IrNode a = ir_node(f, node.a);
    if (a.op == IR_NOT)
        return a.a;
    if (fills_with_lanes(f, &a))
        return lanewise(f, node, ir_size(f, a.b));
    // ~x = -1 - x, where x has a constant or a sign to merge that with
    bool merges = a.op == IR_NEG || (a.op == IR_ADD && ir_op(f, a.b) == IR_CONST) ||
                  (a.op == IR_SUB && ir_op(f, a.a) == IR_CONST);
    return merges ? ir_binary(f, IR_SUB, ir_const(f, node.size, UINT64_MAX), node.a) : 0;
}
