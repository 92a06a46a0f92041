// Vector instructions that move lanes and compute nothing: moves, shuffles, unpacking and blends.
#include "arch/x86/lift.h"

static void move_whole(X86 *x) {
    IrRef low = x86_lane(x, 1, 8, 0);
    IrRef high = x86_lane(x, 1, 8, 1);
    x86_set_lane(x, 0, low);
    x86_set_lane(x, 1, high);
}

static void move_lane(X86 *x, unsigned size, unsigned to, unsigned from) {
    x86_set_lane(x, to, x86_lane(x, 1, size, from));
}

// Moves the lowest lane, and clears the rest of a register.
static void move_low(X86 *x, unsigned size) {
    IrRef value = x86_lane(x, 1, size, 0);
    if (x86_is_memory(x, 0))
        x86_set_lane(x, 0, value);
    else
        x86_set_lanes(x, &value, 1);
}

static void move_scalar(X86 *x, unsigned size) {
    if (x86_is_memory(x, 1))
        move_low(x, size);
    else
        move_lane(x, size, 0, 0);
}

static void move_high(X86 *x) {
    move_lane(x, 8, !x86_is_memory(x, 0), x86_is_memory(x, 0));
}

// An immediate numbers lanes modulo those of the vector operand.
static unsigned chosen_lane(const X86 *x, unsigned operand, unsigned size) {
    return x86_imm8(x) % ((x86_is_vector(x86_operand_register(x, operand)) ? 16 : 8) / size);
}

static void insert_float(X86 *x) {
    unsigned control = x86_imm8(x);
    move_lane(x, 4, control >> 4 & 3, x86_is_memory(x, 1) ? 0 : control >> 6);
    for (unsigned i = 0; i < 4; i++)
        if (control >> i & 1)
            x86_set_lane(x, i, ir_const(x->f, 4, 0));
}

// Fills each lane from the lane that the next field of `control` numbers: the low half from
// operand `low`, and the high half from the second operand.
static void shuffle(X86 *x, unsigned size, unsigned control, unsigned low) {
    IrRef lanes[4] = {0};
    unsigned count = x86_width(x) / size;
    for (unsigned i = 0; i < count; i++, control /= count)
        lanes[i] = x86_lane(x, i < count / 2 ? low : 1, size, control % count);
    x86_set_lanes(x, lanes, count);
}

// PSHUFLW and PSHUFHW.
static void shuffle_half(X86 *x, unsigned half) {
    IrRef shuffled = 0;
    for (unsigned i = 0; i < 4; i++) {
        IrRef lane = x86_lane(x, 1, 2, half * 4 + (x86_imm8(x) >> 2 * i & 3));
        shuffled = i ? ir_insert(x->f, shuffled, lane, 2 * i) : ir_resize(x->f, lane, 8);
    }
    move_lane(x, 8, 1 - half, 1 - half);
    x86_set_lane(x, half, shuffled);
}

// The operands are the two halves of the table, and 8 indices.
static IrRef fold_shuffled_bytes(IrFunc *f, const IrRef *operands) {
    IrNode order = ir_node(f, operands[2]);
    IrRef bytes = order.op == IR_CONST ? ir_const(f, 8, 0) : 0;
    for (unsigned i = 0; bytes && i < 8; i++) {
        unsigned index = order.imm >> i * 8 & 0xff;
        if (!(index & 0x80))
            bytes = ir_insert(f, bytes, ir_extract(f, operands[index / 8 % 2], index % 8, 1), i);
    }
    return bytes;
}

static void shuffle_bytes(X86 *x) {
    static const IrIntrinsic pshufb = {
        DEFINE(U64, "x86_pshufb", U64 " low, " U64 " high, " U64 " order",
               VECTOR("a", "low", "high") VECTOR(
                   "b", "order", "0") "    __asm__(\"pshufb %1, %0\" : \"+x\"(a) : \"x\"(b));\n"
                                      "    return a[0];\n"),
        .fold = fold_shuffled_bytes};
    // With MMX's 8 bytes twice over, the fourth bit of an index makes no difference.
    unsigned count = x86_width(x) / 8;
    IrRef low = x86_lane(x, 0, 8, 0), high = x86_lane(x, 0, 8, count - 1), halves[2] = {0};
    for (unsigned i = 0; i < count; i++)
        halves[i] = CALL_INTRINSIC(x->f, &pshufb, 8, low, high, x86_lane(x, 1, 8, i));
    x86_set_lanes(x, halves, count);
}

static void unpack(X86 *x, unsigned size, unsigned half) {
    IrRef lanes[X86_MAX_LANES] = {0};
    unsigned count = x86_width(x) / size;
    for (unsigned i = 0; i < count; i++)
        lanes[i] = x86_lane(x, i % 2, size, (half * count + i) / 2);
    x86_set_lanes(x, lanes, count);
}

// Takes a vector's worth of bytes from `start` in a row of the operands, with the last one lowest
// and zeros all around. The lanes are as wide as `start` allows.
static void slide(X86 *x, int operands, int start) {
    IrRef lanes[X86_MAX_LANES] = {0};
    int size = (start | 8) & -(start | 8);
    int count = (int)x86_width(x) / size;
    for (int i = 0; i < count; i++) {
        int from = start / size + i;
        lanes[i] = from < 0 || from >= operands * count
                       ? ir_const(x->f, size, 0)
                       : x86_lane(x, operands - 1 - from / count, size, from % count);
    }
    x86_set_lanes(x, lanes, count);
}

static void blend(X86 *x, unsigned size) {
    for (unsigned i = 0; i < 16 / size; i++)
        if (x86_imm8(x) >> i & 1)
            move_lane(x, size, i, i);
}

// The signs of the lanes of xmm0 choose, or with AVX those of the last operand.
static void blend_by_signs(X86 *x, unsigned size) {
    IrFunc *f = x->f;
    IrRef lanes[X86_MAX_LANES] = {0};
    if (!x->decoded.form.is_avx)
        x->decoded.form.operands[2] = (X86Operand){OPERAND_REGISTER, 16, .reg = X86_XMM0};
    for (unsigned i = 0; i < 16 / size; i++) {
        IrRef chosen = x86_is_negative(f, x86_lane(x, 2, size, i));
        IrRef kept = x86_lane(x, 0, size, i);
        lanes[i] = ir_select(f, chosen, x86_lane(x, 1, size, i), kept);
    }
    x86_set_lanes(x, lanes, 16 / size);
}

static void widen(X86 *x, IrOp op, unsigned from, unsigned to) {
    IrRef lanes[X86_MAX_LANES] = {0};
    for (unsigned i = 0; i < 16 / to; i++)
        lanes[i] = ir_convert(x->f, op, to, x86_lane(x, 1, from, i));
    x86_set_lanes(x, lanes, 16 / to);
}

static void gather_signs(X86 *x, unsigned size) {
    IrFunc *f = x->f;
    unsigned count = x86_size(x, 1) / size;
    IrRef signs = ir_const(f, 4, 0);
    for (unsigned i = 0; i < count; i++) {
        IrRef sign = x86_is_negative(f, x86_lane(x, 1, size, i));
        signs = ir_binary(f, IR_OR, signs, x86_as_bit(f, sign, 4, i));
    }
    x86_set_lane(x, 0, signs);
}

static void store_masked(X86 *x) {
    static const IrIntrinsic maskmov = {
        DEFINE("void", "x86_maskmov", "void *p, " U64 " bytes, " U64 " mask",
               "    for (int i = 0; i < 8; i++)\n"
               "        if (mask >> 8 * i & 0x80)\n"
               "            ((unsigned char *)p)[i] = bytes >> 8 * i;\n"),
        .properties = IR_READS | IR_WRITES, .pointers = 1};
    x->failed |= x86_has_prefix(x, X86_ODD_ADDRESS);
    for (unsigned i = 0; i < x86_width(x) / 8; i++) {
        IrRef address = ir_binary_const(x->f, IR_ADD, lifter_get(x->lifter, X86_RDI), i * 8ULL);
        CALL_INTRINSIC(x->f, &maskmov, 0, address, x86_lane(x, 0, 8, i), x86_lane(x, 1, 8, i));
    }
}

bool x86_lift_shuffle(X86 *x) {
    switch (x->decoded.form.mnemonic) {
    case M(MOVAPS):
    case M(MOVAPD):
    case M(MOVUPS):
    case M(MOVUPD):
    case M(MOVDQA):
    case M(MOVDQU):
    case M(MOVNTPS):
    case M(MOVNTPD):
    case M(MOVNTDQ):
    case M(MOVNTDQA):
    case M(LDDQU): move_whole(x); break;
    case M(MOVSS):
    case M(MOVNTSS): move_scalar(x, 4); break;
    case M(MOVSD):
    case M(MOVNTSD): move_scalar(x, 8); break;
    case M(MOVD): move_low(x, x->decoded.form.operand_size == 8 ? 8 : 4); break;
    case M(MOVQ):
    case M(MOVNTQ):
    case M(MOVQ2DQ):
    case M(MOVDQ2Q): move_low(x, 8); break;
    case M(MOVLPS):
    case M(MOVLPD): move_lane(x, 8, 0, 0); break;
    case M(MOVHPS):
    case M(MOVHPD):
    case M(MOVLHPS): move_high(x); break;
    case M(MOVHLPS): move_lane(x, 8, 0, 1); break;
    case M(MASKMOVQ):
    case M(MASKMOVDQU): store_masked(x); break;

    case M(PEXTRB): move_lane(x, 1, 0, chosen_lane(x, 1, 1)); break;
    case M(PEXTRW): move_lane(x, 2, 0, chosen_lane(x, 1, 2)); break;
    case M(PEXTRD):
    case M(EXTRACTPS): move_lane(x, 4, 0, chosen_lane(x, 1, 4)); break;
    case M(PEXTRQ): move_lane(x, 8, 0, chosen_lane(x, 1, 8)); break;
    case M(PINSRB): move_lane(x, 1, chosen_lane(x, 0, 1), 0); break;
    case M(PINSRW): move_lane(x, 2, chosen_lane(x, 0, 2), 0); break;
    case M(PINSRD): move_lane(x, 4, chosen_lane(x, 0, 4), 0); break;
    case M(PINSRQ): move_lane(x, 8, chosen_lane(x, 0, 8), 0); break;
    case M(INSERTPS): insert_float(x); break;
    case M(PMOVMSKB): gather_signs(x, 1); break;
    case M(MOVMSKPS): gather_signs(x, 4); break;
    case M(MOVMSKPD): gather_signs(x, 8); break;

    case M(MOVDDUP): shuffle(x, 8, 0, 1); break;
    case M(MOVSLDUP): shuffle(x, 4, 0xa0, 1); break;
    case M(MOVSHDUP): shuffle(x, 4, 0xf5, 1); break;
    case M(SHUFPS): shuffle(x, 4, x86_imm8(x), 0); break;
    case M(SHUFPD): shuffle(x, 8, x86_imm8(x), 0); break;
    case M(PSHUFW): shuffle(x, 2, x86_imm8(x), 1); break;
    case M(PSHUFD): shuffle(x, 4, x86_imm8(x), 1); break;
    case M(PSHUFLW): shuffle_half(x, 0); break;
    case M(PSHUFHW): shuffle_half(x, 1); break;
    case M(PSHUFB): shuffle_bytes(x); break;
    case M(PSLLDQ): slide(x, 1, -(int)x86_imm8(x)); break;
    case M(PSRLDQ): slide(x, 1, (int)x86_imm8(x)); break;
    case M(PALIGNR): slide(x, 2, (int)x86_imm8(x)); break;

    case M(PUNPCKLBW): unpack(x, 1, 0); break;
    case M(PUNPCKHBW): unpack(x, 1, 1); break;
    case M(PUNPCKLWD): unpack(x, 2, 0); break;
    case M(PUNPCKHWD): unpack(x, 2, 1); break;
    case M(PUNPCKLDQ):
    case M(UNPCKLPS): unpack(x, 4, 0); break;
    case M(PUNPCKHDQ):
    case M(UNPCKHPS): unpack(x, 4, 1); break;
    case M(PUNPCKLQDQ):
    case M(UNPCKLPD): unpack(x, 8, 0); break;
    case M(PUNPCKHQDQ):
    case M(UNPCKHPD): unpack(x, 8, 1); break;

    case M(PBLENDW): blend(x, 2); break;
    case M(BLENDPS): blend(x, 4); break;
    case M(BLENDPD): blend(x, 8); break;
    case M(PBLENDVB): blend_by_signs(x, 1); break;
    case M(BLENDVPS): blend_by_signs(x, 4); break;
    case M(BLENDVPD): blend_by_signs(x, 8); break;

    case M(PMOVZXBW): widen(x, IR_ZEXT, 1, 2); break;
    case M(PMOVZXBD): widen(x, IR_ZEXT, 1, 4); break;
    case M(PMOVZXBQ): widen(x, IR_ZEXT, 1, 8); break;
    case M(PMOVZXWD): widen(x, IR_ZEXT, 2, 4); break;
    case M(PMOVZXWQ): widen(x, IR_ZEXT, 2, 8); break;
    case M(PMOVZXDQ): widen(x, IR_ZEXT, 4, 8); break;
    case M(PMOVSXBW): widen(x, IR_SEXT, 1, 2); break;
    case M(PMOVSXBD): widen(x, IR_SEXT, 1, 4); break;
    case M(PMOVSXBQ): widen(x, IR_SEXT, 1, 8); break;
    case M(PMOVSXWD): widen(x, IR_SEXT, 2, 4); break;
    case M(PMOVSXWQ): widen(x, IR_SEXT, 2, 8); break;
    case M(PMOVSXDQ): widen(x, IR_SEXT, 4, 8); break;
    default: return false;
    }
    return true;
}
