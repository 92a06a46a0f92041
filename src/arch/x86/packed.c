// Integer and bitwise arithmetic on the lanes of SSE and MMX registers.
#include "arch/x86/lift.h"

static void fill(X86 *x, uint64_t value) {
    IrRef half = ir_const(x->f, 8, value);
    x86_set_lanes(x, (IrRef[]){half, half}, x86_width(x) / 8);
}

// For operations that give `same` from a register and itself, whatever that holds.
static void lanewise_or(X86 *x, uint64_t same, unsigned size, LaneFunction *function, IrOp op) {
    if (x86_same_register(x))
        fill(x, same);
    else
        x86_lanewise(x, size, function, op);
}

// IR_NOT as `op` stands for ~a & b.
static IrRef bitwise(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    return op == IR_NOT ? ir_binary(f, IR_AND, ir_unary(f, IR_NOT, a), b) : ir_binary(f, op, a, b);
}

// On floats, a mask of the sign alone negates or takes the absolute value.
static IrRef float_bitwise(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    uint64_t mask = bits_sign(ir_size(f, a)) - (op == IR_AND);
    if (!ir_is_const(f, a, mask) && !ir_is_const(f, b, mask))
        return bitwise(f, op, a, b);
    return ir_unary(f, op == IR_AND ? IR_FABS : IR_FNEG, ir_is_const(f, b, mask) ? a : b);
}

// Whether a half is a double, or a mask for one: its low bits are then all alike.
static bool suggests_double(const IrFunc *f, IrRef half) {
    IrNode node = ir_node(f, half);
    if (node.op == IR_CONST)
        return node.imm && ((uint32_t)node.imm == 0 || (uint32_t)node.imm == UINT32_MAX) &&
               node.imm >> 32;
    return node.op == IR_SELECT || ir_ops[node.op].properties & IR_FLOAT_OUT;
}

// The forms for floats are the shortest, so compilers use them for doubles too.
static unsigned float_lane_size(X86 *x) {
    if (x86_same_register(x))
        return 8;
    return suggests_double(x->f, x86_lane(x, 0, 8, 0)) ||
                   suggests_double(x->f, x86_lane(x, 1, 8, 0))
               ? 8
               : 4;
}

// Only these bits of each word count.
static void test(X86 *x, uint64_t bits) {
    IrFunc *f = x->f;
    IrRef flags = x86_clear_flags(f);
    for (IrCondition flag = IR_IF_ZERO; flag <= IR_IF_CARRY; flag++) {
        IrRef any = ir_const(f, 8, 0);
        for (unsigned i = 0; i < (x->decoded.form.is_256 ? 4 : 2); i++) {
            IrRef a = x86_lane(x, 0, 8, i);
            IrRef b = x86_lane(x, 1, 8, i);
            any = ir_binary(f, IR_OR, any, bitwise(f, flag == IR_IF_ZERO ? IR_AND : IR_NOT, a, b));
        }
        flags = x86_with(f, flags, flag, ir_negate(f, ir_has_bits(f, any, bits)));
    }
    x86_set_flags(x, flags);
}

// The mask of `b op a`, so that IR_SLT tells where a is greater.
static IrRef compare(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    return ir_mask_if(f, ir_binary(f, op, b, a), ir_size(f, a));
}

static IrRef minimum(IrFunc *f, IrOp less, IrRef a, IrRef b) {
    return ir_select(f, ir_binary(f, less, a, b), a, b);
}

static IrRef maximum(IrFunc *f, IrOp less, IrRef a, IrRef b) {
    return ir_select(f, ir_binary(f, less, a, b), b, a);
}

// The value of `size` bytes, signed if `extension` is IR_SEXT, that is nearest to the signed a.
static IrRef saturate(IrFunc *f, IrOp extension, unsigned size, IrRef a) {
    uint64_t greatest = extension == IR_SEXT ? bits_sign(size) - 1 : bits_mask(size);
    uint64_t least = extension == IR_SEXT ? ~greatest : 0;
    a = maximum(f, IR_SLT, a, ir_const(f, ir_size(f, a), least));
    return ir_extract(f, minimum(f, IR_SLT, a, ir_const(f, ir_size(f, a), greatest)), 0, size);
}

// `a op b` in 4 bytes, which hold any result from smaller lanes.
static IrRef widened(IrFunc *f, IrOp extension, IrOp op, IrRef a, IrRef b) {
    a = ir_convert(f, extension, 4, a);
    return ir_binary(f, op, a, ir_convert(f, extension, 4, b));
}

static IrRef saturated(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    return saturate(f, IR_SEXT, ir_size(f, a), widened(f, IR_SEXT, op, a, b));
}

static IrRef saturated_unsigned(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    IrRef result = ir_binary(f, op, a, b);
    IrRef wrapped = op == IR_ADD ? ir_binary(f, IR_ULT, result, a) : ir_binary(f, IR_ULT, a, b);
    return ir_select(f, wrapped, ir_const(f, ir_size(f, a), op == IR_ADD ? UINT64_MAX : 0), result);
}

static IrRef average(IrFunc *f, IrOp extension, IrRef a, IrRef b) {
    IrRef sum = ir_binary_const(f, IR_ADD, widened(f, extension, IR_ADD, a, b), 1);
    return ir_extract(f, ir_binary_const(f, IR_LSHR, sum, 1), 0, ir_size(f, a));
}

static IrRef multiply_rounded(IrFunc *f, IrOp extension, IrRef a, IrRef b) {
    IrRef product = ir_binary_const(f, IR_ADD, widened(f, extension, IR_MUL, a, b), 1 << 14);
    return ir_extract(f, ir_binary_const(f, IR_ASHR, product, 15), 0, 2);
}

// The whole product of the lanes' low halves.
static IrRef multiply_low(IrFunc *f, IrOp extension, IrRef a, IrRef b) {
    a = ir_convert(f, extension, 8, ir_extract(f, a, 0, 4));
    return ir_binary(f, IR_MUL, a, ir_convert(f, extension, 8, ir_extract(f, b, 0, 4)));
}

// The sum of the products of the lanes' halves. Those of b are signed.
static IrRef multiply_add(IrFunc *f, IrOp extension, IrRef a, IrRef b) {
    unsigned half = ir_size(f, a) / 2;
    IrRef products[2];
    for (unsigned i = 0; i < 2; i++) {
        IrRef left = ir_convert(f, extension, 4, ir_extract(f, a, i * half, half));
        IrRef right = ir_convert(f, IR_SEXT, 4, ir_extract(f, b, i * half, half));
        products[i] = ir_binary(f, IR_MUL, left, right);
    }
    IrRef sum = ir_binary(f, IR_ADD, products[0], products[1]);
    return half == 1 ? saturate(f, IR_SEXT, 2, sum) : sum;
}

// a with `op` applied where b is negative.
static IrRef where_negative(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    IrRef changed = ir_unary(f, op, a);
    return ir_select(f, x86_is_negative(f, b), changed, a);
}

static IrRef apply_sign(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    IrRef signed_a = where_negative(f, op, a, b);
    return ir_select(f, ir_binary_const(f, IR_EQ, b, 0), b, signed_a);
}

static void absolute(X86 *x, unsigned size) {
    IrRef lanes[X86_MAX_LANES] = {0};
    unsigned count = x86_width(x) / size;
    for (unsigned i = 0; i < count; i++) {
        IrRef a = x86_lane(x, 1, size, i);
        lanes[i] = where_negative(x->f, IR_NEG, a, a);
    }
    x86_set_lanes(x, lanes, count);
}

// The sum of the distances between `count` bytes of each operand, from lanes `first` and `second`.
static IrRef sum_distances(X86 *x, unsigned first, unsigned second, unsigned count) {
    IrFunc *f = x->f;
    IrRef sum = ir_const(f, 4, 0);
    for (unsigned i = 0; i < count; i++) {
        IrRef a = x86_lane(x, 0, 1, first + i);
        IrRef difference = widened(f, IR_ZEXT, IR_SUB, a, x86_lane(x, 1, 1, second + i));
        sum = ir_binary(f, IR_ADD, sum, where_negative(f, IR_NEG, difference, difference));
    }
    return sum;
}

static void sum_half_distances(X86 *x) {
    for (unsigned i = 0; i < x86_width(x) / 8; i++)
        x86_set_lane(x, i, ir_resize(x->f, sum_distances(x, i * 8, i * 8, 8), 8));
}

static void sum_sliding_distances(X86 *x) {
    IrRef lanes[8];
    for (unsigned i = 0; i < 8; i++) {
        IrRef sum = sum_distances(x, (x86_imm8(x) & 4) + i, (x86_imm8(x) & 3) * 4, 4);
        lanes[i] = ir_extract(x->f, sum, 0, 2);
    }
    x86_set_lanes(x, lanes, 8);
}

static void find_least(X86 *x) {
    IrFunc *f = x->f;
    IrRef least = x86_lane(x, 1, 2, 0);
    IrRef index = ir_const(f, 2, 0);
    for (unsigned i = 1; i < 8; i++) {
        IrRef lane = x86_lane(x, 1, 2, i);
        IrRef less = ir_binary(f, IR_ULT, lane, least);
        least = ir_select(f, less, lane, least);
        index = ir_select(f, less, ir_const(f, 2, i), index);
    }
    x86_set_lanes(x, (IrRef[]){least, index}, 2);
}

// Narrows the lanes of both operands to `size` bytes.
static void pack(X86 *x, unsigned size, IrOp extension) {
    IrRef lanes[X86_MAX_LANES] = {0};
    unsigned each = x86_width(x) / size / 2;
    for (unsigned i = 0; i < 2 * each; i++)
        lanes[i] = saturate(x->f, extension, size, x86_lane(x, i / each, size * 2, i % each));
    x86_set_lanes(x, lanes, 2 * each);
}

// Counts don't wrap: one past the lane's bits shifts everything out.
static void shift(X86 *x, unsigned size, IrOp op) {
    IrFunc *f = x->f;
    IrRef lanes[X86_MAX_LANES] = {0};
    IrRef asked = x86_is_immediate(x, 1) ? ir_const(f, 8, x86_imm8(x)) : x86_whole_lane(x, 1, 8, 0);
    IrRef last = ir_const(f, 8, size * 8 - 1);
    IrRef within = ir_binary(f, IR_ULE, asked, last);
    IrRef amount = ir_extract(f, ir_select(f, within, asked, last), 0, 1);
    unsigned count = x86_width(x) / size;
    for (unsigned i = 0; i < count; i++) {
        lanes[i] = ir_binary(f, op, x86_lane(x, 0, size, i), amount);
        if (op != IR_ASHR)
            lanes[i] = ir_select(f, within, lanes[i], ir_const(f, size, 0));
    }
    x86_set_lanes(x, lanes, count);
}

bool x86_lift_packed(X86 *x) {
    switch (x->decoded.form.mnemonic) {
    case M(ANDPS): x86_lanewise(x, float_lane_size(x), float_bitwise, IR_AND); break;
    case M(ORPS): x86_lanewise(x, float_lane_size(x), bitwise, IR_OR); break;
    case M(XORPS): lanewise_or(x, 0, float_lane_size(x), float_bitwise, IR_XOR); break;
    case M(ANDNPS): lanewise_or(x, 0, float_lane_size(x), bitwise, IR_NOT); break;
    case M(ANDPD): x86_lanewise(x, 8, float_bitwise, IR_AND); break;
    case M(XORPD): lanewise_or(x, 0, 8, float_bitwise, IR_XOR); break;
    case M(PAND): x86_lanewise(x, 8, bitwise, IR_AND); break;
    case M(POR):
    case M(ORPD): x86_lanewise(x, 8, bitwise, IR_OR); break;
    case M(PXOR): lanewise_or(x, 0, 8, bitwise, IR_XOR); break;
    case M(PANDN):
    case M(ANDNPD): lanewise_or(x, 0, 8, bitwise, IR_NOT); break;
    case M(PTEST): test(x, UINT64_MAX); break;
    case M(VTESTPS): test(x, bits_sign(8) | bits_sign(4)); break;
    case M(VTESTPD): test(x, bits_sign(8)); break;

    case M(PADDB): x86_lanewise(x, 1, ir_binary, IR_ADD); break;
    case M(PADDW): x86_lanewise(x, 2, ir_binary, IR_ADD); break;
    case M(PADDD): x86_lanewise(x, 4, ir_binary, IR_ADD); break;
    case M(PADDQ): x86_lanewise(x, 8, ir_binary, IR_ADD); break;
    case M(PSUBB): lanewise_or(x, 0, 1, ir_binary, IR_SUB); break;
    case M(PSUBW): lanewise_or(x, 0, 2, ir_binary, IR_SUB); break;
    case M(PSUBD): lanewise_or(x, 0, 4, ir_binary, IR_SUB); break;
    case M(PSUBQ): lanewise_or(x, 0, 8, ir_binary, IR_SUB); break;
    case M(PADDSB): x86_lanewise(x, 1, saturated, IR_ADD); break;
    case M(PADDSW): x86_lanewise(x, 2, saturated, IR_ADD); break;
    case M(PSUBSB): x86_lanewise(x, 1, saturated, IR_SUB); break;
    case M(PSUBSW): x86_lanewise(x, 2, saturated, IR_SUB); break;
    case M(PADDUSB): x86_lanewise(x, 1, saturated_unsigned, IR_ADD); break;
    case M(PADDUSW): x86_lanewise(x, 2, saturated_unsigned, IR_ADD); break;
    case M(PSUBUSB): x86_lanewise(x, 1, saturated_unsigned, IR_SUB); break;
    case M(PSUBUSW): x86_lanewise(x, 2, saturated_unsigned, IR_SUB); break;
    case M(PHADDW): x86_pairwise(x, 2, ir_binary, IR_ADD); break;
    case M(PHADDD): x86_pairwise(x, 4, ir_binary, IR_ADD); break;
    case M(PHSUBW): x86_pairwise(x, 2, ir_binary, IR_SUB); break;
    case M(PHSUBD): x86_pairwise(x, 4, ir_binary, IR_SUB); break;
    case M(PHADDSW): x86_pairwise(x, 2, saturated, IR_ADD); break;
    case M(PHSUBSW): x86_pairwise(x, 2, saturated, IR_SUB); break;
    case M(PAVGB): x86_lanewise(x, 1, average, IR_ZEXT); break;
    case M(PAVGW): x86_lanewise(x, 2, average, IR_ZEXT); break;
    case M(PSADBW): sum_half_distances(x); break;
    case M(MPSADBW): sum_sliding_distances(x); break;

    case M(PMULLW): x86_lanewise(x, 2, ir_binary, IR_MUL); break;
    case M(PMULLD): x86_lanewise(x, 4, ir_binary, IR_MUL); break;
    case M(PMULHW): x86_lanewise(x, 2, ir_binary, IR_SMULH); break;
    case M(PMULHUW): x86_lanewise(x, 2, ir_binary, IR_UMULH); break;
    case M(PMULHRSW): x86_lanewise(x, 2, multiply_rounded, IR_SEXT); break;
    case M(PMULDQ): x86_lanewise(x, 8, multiply_low, IR_SEXT); break;
    case M(PMULUDQ): x86_lanewise(x, 8, multiply_low, IR_ZEXT); break;
    case M(PMADDWD): x86_lanewise(x, 4, multiply_add, IR_SEXT); break;
    case M(PMADDUBSW): x86_lanewise(x, 2, multiply_add, IR_ZEXT); break;

    case M(PCMPEQB): lanewise_or(x, UINT64_MAX, 1, compare, IR_EQ); break;
    case M(PCMPEQW): lanewise_or(x, UINT64_MAX, 2, compare, IR_EQ); break;
    case M(PCMPEQD): lanewise_or(x, UINT64_MAX, 4, compare, IR_EQ); break;
    case M(PCMPEQQ): lanewise_or(x, UINT64_MAX, 8, compare, IR_EQ); break;
    case M(PCMPGTB): lanewise_or(x, 0, 1, compare, IR_SLT); break;
    case M(PCMPGTW): lanewise_or(x, 0, 2, compare, IR_SLT); break;
    case M(PCMPGTD): lanewise_or(x, 0, 4, compare, IR_SLT); break;
    case M(PCMPGTQ): lanewise_or(x, 0, 8, compare, IR_SLT); break;
    case M(PMINSB): x86_lanewise(x, 1, minimum, IR_SLT); break;
    case M(PMINSW): x86_lanewise(x, 2, minimum, IR_SLT); break;
    case M(PMINSD): x86_lanewise(x, 4, minimum, IR_SLT); break;
    case M(PMINUB): x86_lanewise(x, 1, minimum, IR_ULT); break;
    case M(PMINUW): x86_lanewise(x, 2, minimum, IR_ULT); break;
    case M(PMINUD): x86_lanewise(x, 4, minimum, IR_ULT); break;
    case M(PMAXSB): x86_lanewise(x, 1, maximum, IR_SLT); break;
    case M(PMAXSW): x86_lanewise(x, 2, maximum, IR_SLT); break;
    case M(PMAXSD): x86_lanewise(x, 4, maximum, IR_SLT); break;
    case M(PMAXUB): x86_lanewise(x, 1, maximum, IR_ULT); break;
    case M(PMAXUW): x86_lanewise(x, 2, maximum, IR_ULT); break;
    case M(PMAXUD): x86_lanewise(x, 4, maximum, IR_ULT); break;
    case M(PHMINPOSUW): find_least(x); break;

    case M(PABSB): absolute(x, 1); break;
    case M(PABSW): absolute(x, 2); break;
    case M(PABSD): absolute(x, 4); break;
    case M(PSIGNB): x86_lanewise(x, 1, apply_sign, IR_NEG); break;
    case M(PSIGNW): x86_lanewise(x, 2, apply_sign, IR_NEG); break;
    case M(PSIGND): x86_lanewise(x, 4, apply_sign, IR_NEG); break;
    case M(PACKSSWB): pack(x, 1, IR_SEXT); break;
    case M(PACKSSDW): pack(x, 2, IR_SEXT); break;
    case M(PACKUSWB): pack(x, 1, IR_ZEXT); break;
    case M(PACKUSDW): pack(x, 2, IR_ZEXT); break;

    case M(PSLLW): shift(x, 2, IR_SHL); break;
    case M(PSLLD): shift(x, 4, IR_SHL); break;
    case M(PSLLQ): shift(x, 8, IR_SHL); break;
    case M(PSRLW): shift(x, 2, IR_LSHR); break;
    case M(PSRLD): shift(x, 4, IR_LSHR); break;
    case M(PSRLQ): shift(x, 8, IR_LSHR); break;
    case M(PSRAW): shift(x, 2, IR_ASHR); break;
    case M(PSRAD): shift(x, 4, IR_ASHR); break;
    default: return false;
    }
    return true;
}
