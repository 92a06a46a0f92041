// Shifts, bit fields and saturation, on integers of any size.
#include "arch/aarch/lift.h"

static const IrOp shift_ops[] = {IR_SHL, IR_LSHR, IR_ASHR, IR_ROTL};

IrRef aarch_shift(IrFunc *f, Shift shift, IrRef a, unsigned count) {
    unsigned bits = ir_size(f, a) * 8;
    if (!count)
        return a;
    if (shift == SHIFT_ROTATE)
        return ir_binary_const(f, IR_ROTL, a, -count % bits);
    if (count >= bits && shift != SHIFT_SIGNED)
        return ir_const(f, bits / 8, 0);
    return ir_binary_const(f, shift_ops[shift], a, MIN(count, bits - 1));
}

IrRef aarch_shift_by(IrFunc *f, Shift shift, IrRef a, IrRef count) {
    count = shift == SHIFT_ROTATE ? ir_unary(f, IR_NEG, count) : count;
    return ir_binary(f, shift_ops[shift], a, count);
}

IrRef aarch_shift_far(IrFunc *f, Shift shift, IrRef a, IrRef count) {
    unsigned bits = ir_size(f, a) * 8;
    if (shift == SHIFT_ROTATE || ir_maybe_ones(f, count) < bits)
        return aarch_shift_by(f, shift, a, count);
    IrRef near = aarch_shift_by(f, shift, a, count);
    IrRef far = aarch_shift(f, shift, a, bits);
    return ir_select(f, ir_binary_const(f, IR_ULT, count, bits), near, far);
}

static bool is_whole_size(unsigned width) {
    return width == 8 || width == 16 || width == 32;
}

IrRef aarch_get_bits(IrFunc *f, IrRef a, unsigned low, unsigned width, bool is_signed) {
    unsigned size = ir_size(f, a), top = low + width;
    Shift shift = is_signed ? SHIFT_SIGNED : SHIFT_RIGHT;
    if (top == size * 8)
        return aarch_shift(f, shift, a, low);
    // A shift of a narrower type, with its conversion.
    if (is_whole_size(top) && (is_signed || !low || top == 32))
        return extended(f, aarch_shift(f, shift, ir_extract(f, a, 0, top / 8), low), size,
                        is_signed);
    if (!is_signed)
        return ir_binary_const(f, IR_AND, aarch_shift(f, shift, a, low), low_ones(width));
    if (is_whole_size(width))
        return extended(f, ir_extract(f, aarch_shift(f, shift, a, low), 0, width / 8), size, true);
    return aarch_shift(f, shift, aarch_shift(f, SHIFT_LEFT, a, size * 8 - top), size * 8 - width);
}

IrRef aarch_set_bits(IrFunc *f, IrRef a, IrRef piece, unsigned low, unsigned width) {
    if (is_whole_size(width) && low % width == 0)
        return ir_insert(f, a, ir_extract(f, piece, 0, width / 8), low / 8);
    IrRef kept = ir_binary_const(f, IR_AND, a, ~(low_ones(width) << low));
    piece = ir_binary_const(f, IR_AND, piece, low_ones(width));
    return ir_binary(f, IR_OR, kept, aarch_shift(f, SHIFT_LEFT, piece, low));
}

// clang-format off
#define REVERSE(bits, type) { \
    HELPER(type, "reverse_bits" #bits, type " x", \
           "    " type " reversed = 0;\n" \
           "    for (int i = 0; i < " #bits "; i++)\n" \
           "        reversed = reversed << 1 | (x >> i & 1);\n" \
           "    return reversed;\n")}
// clang-format on
static const IrIntrinsic reversals[] = {
    [1] = REVERSE(8, "unsigned char"), [4] = REVERSE(32, "unsigned"), [8] = REVERSE(64, WORD64)};

IrRef aarch_reverse_bits(IrFunc *f, IrRef a) {
    return INTRINSIC(f, &reversals[ir_size(f, a)], ir_size(f, a), a);
}

IrRef aarch_reverse_bytes(IrFunc *f, IrRef a, unsigned size) {
    IrRef result = a;
    for (unsigned at = 0; at < ir_size(f, a); at += size)
        result = ir_insert(f, result, ir_unary(f, IR_BSWAP, ir_extract(f, a, at, size)), at);
    return result;
}

IrRef aarch_leading_zeros(IrFunc *f, IrRef a) {
    IrNode node = ir_node(f, a);
    if (node.op == IR_INTRINSIC && node.size <= 8 &&
        ir_intrinsic_of(&node) == &reversals[node.size])
        return ir_unary(f, IR_CTZ, ir_list(f, a)[0]);
    return ir_unary(f, IR_CLZ, a);
}

IrRef aarch_leading_signs(IrFunc *f, IrRef a) {
    IrRef differing = ir_binary(f, IR_XOR, a, aarch_shift(f, SHIFT_SIGNED, a, 64));
    return ir_binary_const(f, IR_SUB, ir_unary(f, IR_CLZ, differing), 1);
}

IrRef aarch_clamp(IrFunc *f, IrRef a, unsigned bits, bool is_signed) {
    uint64_t most = low_ones(bits - is_signed);
    IrRef greatest = ir_const(f, ir_size(f, a), most);
    IrRef least = ir_const(f, ir_size(f, a), is_signed ? ~most : 0);
    IrRef capped = ir_select(f, ir_binary(f, IR_SLT, greatest, a), greatest, a);
    return ir_select(f, ir_binary(f, IR_SLT, a, least), least, capped);
}

IrRef aarch_saturated(IrFunc *f, IrOp op, IrRef a, IrRef b, bool is_signed) {
    unsigned size = ir_size(f, a);
    IrRef flags = ir_binary(f, op == IR_ADD ? IR_FLAGS_ADD : IR_FLAGS_SUB, a, b);
    IrRef passes = ir_test(f, is_signed ? IR_IF_OVERFLOW : IR_IF_CARRY, flags);
    IrRef limit = is_signed ? ir_binary_const(f, IR_XOR, aarch_shift(f, SHIFT_SIGNED, a, 64),
                                              bits_sign(size) - 1)
                            : ir_const(f, size, op == IR_ADD ? UINT64_MAX : 0);
    return ir_select(f, passes, limit, ir_binary(f, op, a, b));
}
