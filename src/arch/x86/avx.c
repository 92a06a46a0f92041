// AVX and its kin. Most of their instructions are an older one with a separate destination, done on
// each 16 bytes in turn, so `vaddps ymm0, ymm1, ymm2` is lifted as `addps xmm1, xmm2` twice, with
// the results led elsewhere. The instructions that are new are lifted here, by halves as well.
#include "arch/x86/lift.h"

enum { HALF = 16 };

static void broadcast(X86 *x, unsigned size) {
    IrRef lanes[X86_MAX_LANES] = {0};
    for (unsigned i = 0; i < HALF / size; i++)
        lanes[i] = x86_whole_lane(x, 1, size, 0);
    x86_set_lanes(x, lanes, HALF / size);
}

static void take_half(X86 *x, unsigned operand, unsigned half) {
    for (unsigned i = 0; i < 2; i++)
        x86_set_lane(x, i, x86_whole_lane(x, operand, 8, 2 * half + i));
}

static void permute_halves(X86 *x) {
    unsigned control = x86_imm8(x) >> 4 * x->half;
    if (control & 8)
        x86_set_lanes(x, &(IrRef){ir_const(x->f, 8, 0)}, 1);
    else
        take_half(x, control >> 1 & 1, control & 1);
}

static void permute_words(X86 *x) {
    for (unsigned i = 0; i < 2; i++)
        x86_set_lane(x, i, x86_whole_lane(x, 1, 8, x86_imm8(x) >> (4 * x->half + 2 * i) & 3));
}

// Of `count` lanes from `first`, the one that `index` numbers by its bits from `unit` up.
static IrRef pick(X86 *x, unsigned operand, unsigned size, unsigned first, unsigned count,
                  IrRef index, unsigned unit) {
    if (count == 1)
        return x86_whole_lane(x, operand, size, first);
    count /= 2;
    IrRef low = pick(x, operand, size, first, count, index, unit);
    IrRef high = pick(x, operand, size, first + count, count, index, unit);
    return ir_select(x->f, ir_has_bits(x->f, index, (uint64_t)count * unit), high, low);
}

static void permute_across(X86 *x) {
    IrRef lanes[4] = {0};
    for (unsigned i = 0; i < 4; i++)
        lanes[i] = pick(x, 1, 4, 0, 8, x86_lane(x, 0, 4, i), 1);
    x86_set_lanes(x, lanes, 4);
}

static void permute_within(X86 *x, unsigned size) {
    IrRef lanes[4] = {0};
    unsigned count = HALF / size, bits = count / 2;
    unsigned control = x86_imm8(x) >> (size == 8 ? 2 * x->half : 0);
    for (unsigned i = 0; i < count; i++)
        lanes[i] = x86_is_immediate(x, 2) ? x86_lane(x, 1, size, (control >> bits * i) % count)
                                          : pick(x, 0, size, x->half * count, count,
                                                 x86_lane(x, 1, size, i), size / 4);
    x86_set_lanes(x, lanes, count);
}

// Counts don't wrap.
static IrRef shift_each(IrFunc *f, IrOp op, IrRef a, IrRef count) {
    IrRef last = ir_const(f, ir_size(f, a), ir_size(f, a) * 8 - 1);
    IrRef within = ir_binary(f, IR_ULE, count, last);
    if (op == IR_ASHR)
        return ir_binary(f, op, a, ir_select(f, within, count, last));
    IrRef shifted = ir_binary(f, op, a, ir_binary(f, IR_AND, count, last));
    return ir_select(f, within, shifted, ir_const(f, ir_size(f, a), 0));
}

static void store_if(IrFunc *f, IrRef wanted, IrRef address, IrRef value) {
    static const IrIntrinsic intrinsic = {DEFINE("void", "x86_store_if",
                                                 "unsigned char wanted, void *p, " U64
                                                 " value, unsigned size",
                                                 "    if (wanted)\n"
                                                 "        __builtin_memcpy(p, &value, size);\n"),
                                          .properties = IR_READS | IR_WRITES, .pointers = 2};
    if (ir_is_const(f, wanted, 1))
        ir_store(f, address, value);
    else if (!ir_is_const(f, wanted, 0))
        CALL_INTRINSIC(f, &intrinsic, 0, wanted, address, ir_resize(f, value, 8),
                       ir_const(f, 4, ir_size(f, value)));
}

// Memory is touched only for the lanes whose mask is negative.
static void move_masked(X86 *x, unsigned size) {
    IrFunc *f = x->f;
    IrRef lanes[4] = {0};
    bool stores = x86_is_memory(x, 0);
    for (unsigned i = 0; i < HALF / size; i++) {
        IrRef wanted = x86_is_negative(f, x86_lane(x, stores, size, i));
        IrRef address = ir_binary_const(f, IR_ADD, x86_address(x), x->half * HALF + i * size);
        if (stores)
            store_if(f, wanted, address, x86_lane(x, 2, size, i));
        else
            lanes[i] = x86_load_if(f, wanted, address, size);
    }
    if (!stores)
        x86_set_lanes(x, lanes, HALF / size);
}

static void clear(X86 *x, unsigned reg, unsigned first_word) {
    for (unsigned word = first_word; word < 4; word++)
        lifter_set(x->lifter, x86_vector_word(reg, word), ir_const(x->f, 8, 0));
}

static IrRef gather_lane(X86 *x, unsigned indices, unsigned index_size, unsigned size,
                         unsigned lane) {
    IrFunc *f = x->f;
    IrRef index = lifter_get(x->lifter, x86_vector_word(indices, lane * index_size / 8));
    index = ir_extract(f, index, lane * index_size % 8, MIN(index_size, x86_word(x)));
    index = ir_convert(f, IR_SEXT, x86_word(x), index);
    IrRef address = ir_binary(f, IR_ADD, x86_address(x),
                              ir_binary_const(f, IR_MUL, index, x->decoded.form.scale));
    IrRef wanted = x86_is_negative(f, x86_whole_lane(x, 2, size, lane));
    IrRef loaded = x86_load_if(f, wanted, address, size);
    return ir_select(f, wanted, loaded, x86_whole_lane(x, 0, size, lane));
}

// The index is a vector, with lanes of 8 bytes if the opcode is odd. The mask is used up.
static void gather(X86 *x) {
    X86Form *form = &x->decoded.form;
    unsigned indices = form->index, index_size = form->opcode & 1 ? 8 : 4;
    unsigned size = x86_has_prefix(x, X86_WIDE) ? 8 : 4, each = HALF / size;
    unsigned count = MIN(each, (form->is_256 ? 2 * HALF : HALF) / index_size);
    x->failed |= x86_has_prefix(x, X86_ODD_ADDRESS);
    form->index = ARCH_NO_REGISTER;
    IrRef lanes[4] = {0};
    for (unsigned i = 0; i < count; i++)
        lanes[i] = gather_lane(x, indices, index_size, size, x->half * each + i);
    form->index = indices;
    x86_set_lanes(x, lanes, count);
    if (x->half || x86_size(x, 0) <= HALF)
        clear(x, x86_operand_register(x, 2), 0);
}

// All sixty instructions, which the encoding lays out regularly: the opcode's high digit orders the
// operands, and its low digit gives the signs and tells a scalar.
static void multiply_and_add(X86 *x) {
    static const uint8_t orders[][3] = {{0, 2, 1}, {1, 0, 2}, {1, 2, 0}};
    IrFunc *f = x->f;
    const uint8_t *order = orders[x->decoded.form.opcode / 16 - 9];
    unsigned kind = x->decoded.form.opcode % 16, size = x86_has_prefix(x, X86_WIDE) ? 8 : 4;
    bool alternates = kind < 8, scalar = !alternates && kind & 1;
    IrRef lanes[4] = {0};
    for (unsigned i = 0; i < (scalar ? 1 : HALF / size); i++) {
        IrNode fused = {.op = IR_FMA, .size = size};
        for (unsigned j = 0; j < 3; j++)
            fused.in[j] = x86_lane(x, order[j], size, i);
        if (kind >= 12)
            fused.a = ir_unary(f, IR_FNEG, fused.a);
        if (alternates ? i % 2 == kind % 2 : kind & 2)
            fused.c = ir_unary(f, IR_FNEG, fused.c);
        lanes[i] = ir_make(f, fused);
    }
    if (scalar)
        x86_set_lane(x, 0, lanes[0]);
    else
        x86_set_lanes(x, lanes, HALF / size);
}

// clang-format off
#define TO_HALF(suffix, rounding) { \
    DEFINE("unsigned short", "x86_to_half" suffix, "float a", \
           "    unsigned bits;\n" \
           "    __asm__(\"vcvtps2ph $" rounding ", %1, %1; vmovd %1, %0\" : \"=r\"(bits), \"+x\"(a));\n" \
           "    return bits;\n"), \
    .floats = 1}
// clang-format on

static void from_half_floats(X86 *x) {
    static const IrIntrinsic from_half = {
        DEFINE("float", "x86_from_half", "unsigned short bits",
               "    float a;\n"
               "    __asm__(\"vmovd %1, %0; vcvtph2ps %0, %0\" : \"=x\"(a) : \"r\"(+bits));\n"
               "    return a;\n"),
        .properties = IR_FLOAT_OUT};
    IrRef lanes[4] = {0};
    for (unsigned i = 0; i < 4; i++)
        lanes[i] = CALL_INTRINSIC(x->f, &from_half, 4, x86_lane(x, 1, 2, i));
    x86_set_lanes(x, lanes, 4);
}

static void to_half_floats(X86 *x) {
    static const IrIntrinsic by_rounding[] = {TO_HALF("", "0"), TO_HALF("_down", "1"),
                                              TO_HALF("_up", "2"), TO_HALF("_toward_zero", "3")};
    IrRef lanes[8] = {0};
    unsigned count = x->decoded.form.is_256 ? 8 : 4;
    for (unsigned i = 0; i < count; i++)
        lanes[i] = CALL_INTRINSIC(x->f, &by_rounding[x86_rounding(x)], 2, x86_lane(x, 1, 4, i));
    if (!x86_is_memory(x, 0))
        x86_set_lanes(x, lanes, count);
    for (unsigned i = 0; x86_is_memory(x, 0) && i < count; i++)
        x86_set_lane(x, i, lanes[i]);
}

static void clear_all(X86 *x, unsigned first_word) {
    for (unsigned number = 0; number < x86_vector_count(x); number++)
        clear(x, X86_XMM(number), first_word);
}

static bool lift_new(X86 *x) {
    switch (x->decoded.form.category) {
    case ZYDIS_CATEGORY_VFMA: multiply_and_add(x); return true;
    case ZYDIS_CATEGORY_AVX2GATHER: gather(x); return true;
    default: break;
    }
    switch (x->decoded.form.mnemonic) {
    case M(VZEROUPPER): clear_all(x, 2); break;
    case M(VZEROALL): clear_all(x, 0); break;
    case M(VPBROADCASTB): broadcast(x, 1); break;
    case M(VPBROADCASTW): broadcast(x, 2); break;
    case M(VPBROADCASTD):
    case M(VBROADCASTSS): broadcast(x, 4); break;
    case M(VPBROADCASTQ):
    case M(VBROADCASTSD): broadcast(x, 8); break;
    case M(VBROADCASTF128):
    case M(VBROADCASTI128): take_half(x, 1, 0); break;
    case M(VEXTRACTF128):
    case M(VEXTRACTI128): take_half(x, 1, x86_imm8(x) & 1); break;
    case M(VINSERTF128):
    case M(VINSERTI128): {
        bool inserts = x->half == (x86_imm8(x) & 1);
        take_half(x, inserts, inserts ? 0 : x->half);
        break;
    }
    case M(VPERM2F128):
    case M(VPERM2I128): permute_halves(x); break;
    case M(VPERMQ):
    case M(VPERMPD): permute_words(x); break;
    case M(VPERMD):
    case M(VPERMPS): permute_across(x); break;
    case M(VPERMILPS): permute_within(x, 4); break;
    case M(VPERMILPD): permute_within(x, 8); break;
    case M(VPSLLVD): x86_lanewise(x, 4, shift_each, IR_SHL); break;
    case M(VPSLLVQ): x86_lanewise(x, 8, shift_each, IR_SHL); break;
    case M(VPSRLVD): x86_lanewise(x, 4, shift_each, IR_LSHR); break;
    case M(VPSRLVQ): x86_lanewise(x, 8, shift_each, IR_LSHR); break;
    case M(VPSRAVD): x86_lanewise(x, 4, shift_each, IR_ASHR); break;
    case M(VMASKMOVPS):
    case M(VPMASKMOVD): move_masked(x, 4); break;
    case M(VMASKMOVPD):
    case M(VPMASKMOVQ): move_masked(x, 8); break;
    case M(VCVTPH2PS): from_half_floats(x); break;
    case M(VCVTPS2PH): to_half_floats(x); break;
    default: return false;
    }
    return true;
}

// Where the upper half's part of the immediate starts, for the older instructions.
static unsigned upper_control(ZydisMnemonic mnemonic) {
    switch (mnemonic) {
    case M(BLENDPD):
    case M(SHUFPD): return 2;
    case M(MPSADBW): return 3;
    case M(BLENDPS): return 4;
    default: return 0;
    }
}

static void turn_to_upper_half(X86 *x) {
    x->half = 1;
    x->decoded.immediate >>= upper_control(x->decoded.form.mnemonic);
}

static bool lift_half(X86 *x) {
    return lift_new(x) || x86_lift_shuffle(x) || x86_lift_float(x) || x86_lift_packed(x) ||
           x86_lift_special(x) || x86_lift_system(x);
}

bool x86_lift_avx(X86 *x) {
    X86Form *form = &x->decoded.form;
    unsigned target = form->sets_vector ? x86_operand_register(x, 0) : ARCH_NO_REGISTER;
    bool twice = x86_size(x, 0) > HALF && (form->sets_vector || x86_is_memory(x, 0));
    form->mnemonic = form->older ? form->older : form->mnemonic;
    if (form->has_first_source) {
        memmove(form->operands, form->operands + 1, 3 * sizeof *form->operands);
        form->operands[3] = (X86Operand){.reg = ARCH_NO_REGISTER};
    }
    // What an instruction leaves alone comes from its first source, and the rest is cleared.
    IrRef result[4] = {0};
    for (unsigned i = 0; form->sets_vector && i < 4; i++)
        result[i] = i < 2 || twice
                        ? x->lifter->registers[x86_vector_word(x86_operand_register(x, 0), i)]
                        : ir_const(x->f, 8, 0);
    x->result = result;
    bool lifted = lift_half(x);
    if (lifted && twice) {
        turn_to_upper_half(x);
        lift_half(x);
    }
    x->result = NULL;
    if (form->mnemonic == M(PCMPISTRM) || form->mnemonic == M(PCMPESTRM))
        clear(x, X86_XMM0, 2);
    for (unsigned i = 0; form->sets_vector && i < 4; i++)
        lifter_set(x->lifter, x86_vector_word(target, i), result[i]);
    return lifted;
}
