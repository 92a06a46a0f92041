// Rules for shifts and rotations. A constant count is one byte, and a left shift by it is a MUL.
#include "ir/fold.h"

static IrRef shift_logical(IrFunc *f, IrNode node, unsigned count) {
    IrNode a = ir_node(f, node.a);
    unsigned top = node.size * 8 - 1;
    IrRef x = 0;
    uint64_t c = 0;
    if (!(ir_maybe_ones(f, node.a) >> count))
        return ir_const(f, node.size, 0);
    if (fold_match(f, node.a, IR_LSHR, &x, &c))
        return fold_shift_by(f, IR_LSHR, x, MIN(c + count, 64));
    if (a.op == IR_ZEXT)
        return ir_resize(f, fold_shift_by(f, IR_LSHR, a.a, count), node.size);
    // Vector code has no shift of bytes, and gets at the odd ones through shorts.
    if (a.op == IR_EXTRACT && node.size == 2 && count == 8 && ir_size(f, a.a) == 8)
        return ir_resize(f, ir_extract(f, node.a, 1, 1), 2);
    // The sign bit is that of the operand.
    if (count == top && (a.op == IR_ASHR || a.op == IR_SEXT))
        return ir_resize(f, fold_shift_by(f, IR_LSHR, a.a, ir_size(f, a.a) * 8 - 1), node.size);
    // (x / d) >> n = x / (d << n)
    if (fold_match(f, node.a, IR_UDIV, &x, &c) && c <= bits_mask(node.size) >> count)
        return fold_divide_by(f, IR_UDIV, x, c << count);
    // (x << n) >> n = x & (-1 >> n)
    if (fold_match(f, node.a, IR_MUL, &x, &c) && c == 1ULL << count)
        return ir_binary_const(f, IR_AND, x, bits_mask(node.size) >> count);
    // Only 0 has as many leading zeros as bits.
    if (a.op == IR_CLZ && 1ULL << count == top + 1)
        return ir_resize(f, ir_binary_const(f, IR_EQ, a.a, 0), node.size);
    // ~x >> top = x >= 0
    if (count == top && a.op == IR_NOT)
        return ir_resize(f, ir_binary_const(f, IR_SLT, node.a, 0), node.size);
    return fold_unsigned_quotient(f, node);
}

// (x << 8k) >> n = sext(x.low) << (8k - n), for any x that is zero below its top piece
static IrRef extended_top(IrFunc *f, IrNode node, unsigned count) {
    IrOp op = ir_op(f, node.a);
    if (op != IR_MUL && op != IR_ADD && op != IR_SUB)
        return 0;
    for (unsigned size = 1; size < node.size; size *= 2) {
        unsigned offset = node.size - size;
        if (count > offset * 8 || !fold_low_bytes_are_zero(f, node.a, offset))
            continue;
        IrRef top = ir_convert(f, IR_SEXT, node.size, ir_extract(f, node.a, offset, size));
        return fold_shift_by(f, IR_SHL, top, offset * 8 - count);
    }
    return 0;
}

static IrRef shift_arithmetic(IrFunc *f, IrNode node, unsigned count) {
    IrNode a = ir_node(f, node.a);
    IrRef x = 0;
    uint64_t c = 0;
    if (fold_match(f, node.a, IR_ASHR, &x, &c))
        return fold_shift_by(f, IR_ASHR, x, MIN(c + count, 63));
    if (a.op == IR_SEXT)
        return ir_convert(f, IR_SEXT, node.size, fold_shift_by(f, IR_ASHR, a.a, count));
    // clang counts in the upper half of a register, to extend the sign by a shift.
    if (a.op == IR_PHI && node.size == 8 && count == 32)
        return ir_convert(f, IR_SEXT, 8, ir_extract(f, node.a, 4, 4));
    IrRef quotient = fold_biased_quotient(f, node.a, count);
    return quotient ? quotient : extended_top(f, node, count);
}

IrRef fold_shift(IrFunc *f, IrNode node) {
    uint64_t count = 0;
    unsigned bits = node.size * 8;
    if (ir_is_const(f, node.a, 0))
        return node.a;
    if (node.op == IR_ASHR && fold_is_natural(f, node.a))
        return ir_binary(f, IR_LSHR, node.a, node.b);
    if (ir_op(f, node.b) == IR_ZEXT)
        return ir_binary(f, node.op, node.a, f->nodes[node.b].a);
    if (!fold_constant(f, node.b, &count))
        return 0;
    if (count == 0)
        return node.a;
    if (count >= bits)
        return node.op == IR_ASHR ? fold_shift_by(f, IR_ASHR, node.a, bits - 1)
                                  : ir_const(f, node.size, 0);
    if (node.op == IR_SHL)
        return ir_binary_const(f, IR_MUL, node.a, 1ULL << count);
    if (ir_size(f, node.b) != 1)
        return fold_shift_by(f, node.op, node.a, count);
    // The top of a value built from pieces is its last piece.
    IrNode a = ir_node(f, node.a);
    if (a.op == IR_INSERT && count >= a.aux * 8ULL && a.aux + ir_size(f, a.b) == node.size)
        return ir_convert(f, node.op == IR_LSHR ? IR_ZEXT : IR_SEXT, node.size,
                          fold_shift_by(f, node.op, a.b, count - a.aux * 8));
    IrRef moved = node.op == IR_LSHR ? fold_moved_lanes(f, node.a, -(int)count) : 0;
    if (moved)
        return moved;
    return node.op == IR_LSHR ? shift_logical(f, node, count) : shift_arithmetic(f, node, count);
}

IrRef fold_rotate(IrFunc *f, IrNode node) {
    uint64_t count = 0, c = 0, last = node.size * 8 - 1;
    IrRef x = 0;
    // Only the low bits of the count matter.
    if (fold_match(f, node.b, IR_AND, &x, &c) && (c & last) == last)
        return ir_binary(f, IR_ROTL, node.a, x);
    if (fold_is_extension(ir_op(f, node.b)))
        return ir_binary(f, IR_ROTL, node.a, f->nodes[node.b].a);
    if (!fold_constant(f, node.b, &count))
        return 0;
    if (fold_match(f, node.a, IR_ROTL, &x, &c))
        return fold_shift_by(f, IR_ROTL, x, (count + c) & last);
    if (count > last || ir_size(f, node.b) != 1)
        return fold_shift_by(f, IR_ROTL, node.a, count & last);
    if (node.size == 2 && count == 8)
        return ir_unary(f, IR_BSWAP, node.a);
    return count ? 0 : node.a;
}
