// SSE arithmetic on floats, scalar and packed, and conversions. Rounding is to nearest.
#include "arch/x86/lift.h"

typedef enum { SCALAR, PACKED } Shape;

static unsigned lane_count(Shape shape, unsigned size) {
    return shape == SCALAR ? 1 : 16 / size;
}

// A scalar result keeps the rest of its register.
static void set_result(X86 *x, Shape shape, const IrRef *lanes, unsigned count) {
    if (shape == SCALAR)
        x86_set_lane(x, 0, lanes[0]);
    else
        x86_set_lanes(x, lanes, count);
}

#define APPROXIMATION(mnemonic)                                                                    \
    {                                                                                              \
        DEFINE("float", "x86_" mnemonic, "float a",                                                \
               "    __asm__(\"" mnemonic " %0, %0\" : \"+x\"(a));\n"                               \
               "    return a;\n"),                                                                 \
            .properties = IR_FLOAT_OUT, .floats = 1                                                \
    }
static const IrIntrinsic reciprocal = APPROXIMATION("rcpss");
static const IrIntrinsic reciprocal_root = APPROXIMATION("rsqrtss");

static IrRef compare(X86 *x, IrRef a, IrRef b) {
    static const uint8_t relations[] = {IR_EQUAL, IR_LESS, IR_LESS | IR_EQUAL, IR_UNORDERED};
    unsigned predicate = x86_imm8(x);
    unsigned set = predicate & 4 ? relations[predicate & 3] ^ 15 : relations[predicate & 3];
    if (x->decoded.form.is_avx && predicate & 8)
        set ^= IR_UNORDERED;
    return ir_mask_if(x->f, ir_fcmp(x->f, set, a, b), ir_size(x->f, a));
}

// One lane of an instruction, named by its packed single form.
static IrRef compute(X86 *x, ZydisMnemonic kind, unsigned size, unsigned lane) {
    IrFunc *f = x->f;
    IrRef b = x86_lane(x, 1, size, lane);
    switch (kind) {
    case M(SQRTPS): return ir_unary(f, IR_FSQRT, b);
    case M(RCPPS): return CALL_INTRINSIC(f, &reciprocal, size, b);
    case M(RSQRTPS): return CALL_INTRINSIC(f, &reciprocal_root, size, b);
    case M(ROUNDPS): return x86_round(f, x86_rounding(x), b);
    default: break;
    }
    IrRef a = x86_lane(x, 0, size, lane);
    switch (kind) {
    case M(ADDPS): return ir_binary(f, IR_FADD, a, b);
    case M(SUBPS): return ir_binary(f, IR_FSUB, a, b);
    case M(MULPS): return ir_binary(f, IR_FMUL, a, b);
    case M(DIVPS): return ir_binary(f, IR_FDIV, a, b);
    case M(ADDSUBPS): return ir_binary(f, lane % 2 ? IR_FADD : IR_FSUB, a, b);
    // These two give b if the operands are equal or either is a NaN.
    case M(MINPS): return ir_select(f, ir_fcmp(f, IR_LESS, a, b), a, b);
    case M(MAXPS): return ir_select(f, ir_fcmp(f, IR_GREATER, a, b), a, b);
    default: return compare(x, a, b);
    }
}

static void operate(X86 *x, ZydisMnemonic kind, Shape shape, unsigned size) {
    IrRef lanes[4] = {0};
    unsigned count = lane_count(shape, size);
    for (unsigned i = 0; i < count; i++)
        lanes[i] = compute(x, kind, size, i);
    set_result(x, shape, lanes, count);
}

static void compare_into_flags(X86 *x, unsigned size) {
    IrRef a = x86_lane(x, 0, size, 0);
    x86_set_flags(x, ir_binary(x->f, IR_FLAGS_FLOAT, a, x86_lane(x, 1, size, 0)));
}

// IR_FROUND as `op` stands for a conversion to the nearest integer.
static IrRef convert_lane(X86 *x, IrOp op, unsigned from, unsigned to, unsigned lane) {
    IrRef a = x86_lane(x, 1, from, lane);
    if (op == IR_FROUND)
        return ir_convert(x->f, IR_FTOS, to, x86_round(x->f, IR_NEAREST, a));
    return ir_convert(x->f, op, to, a);
}

static void convert_scalar(X86 *x, IrOp op, unsigned from, unsigned to) {
    x86_set_lane(x, 0, convert_lane(x, op, from, to, 0));
}

static void convert_packed(X86 *x, IrOp op, unsigned from, unsigned to) {
    IrRef lanes[4] = {0};
    unsigned count = MIN((x->decoded.form.is_256 ? 32 : 16) / from, x86_width(x) / to);
    for (unsigned i = 0; i < count; i++)
        lanes[i] = convert_lane(x, op, from, to, i);
    x86_set_lanes(x, lanes, count);
}

static void convert_from_mmx(X86 *x) {
    IrRef low = convert_lane(x, IR_STOF, 4, 4, 0);
    x86_set_lane(x, 0, ir_concat(x->f, convert_lane(x, IR_STOF, 4, 4, 1), low));
}

static void dot_product(X86 *x, unsigned size) {
    IrFunc *f = x->f;
    IrRef lanes[4] = {0};
    IrRef zero = ir_const(f, size, 0);
    unsigned count = 16 / size;
    for (unsigned i = 0; i < count; i++)
        lanes[i] = x86_imm8(x) >> (4 + i) & 1 ? compute(x, M(MULPS), size, i) : zero;
    IrRef sum = ir_binary(f, IR_FADD, lanes[0], lanes[1]);
    if (count == 4)
        sum = ir_binary(f, IR_FADD, sum, ir_binary(f, IR_FADD, lanes[2], lanes[3]));
    for (unsigned i = 0; i < count; i++)
        lanes[i] = x86_imm8(x) >> i & 1 ? sum : zero;
    x86_set_lanes(x, lanes, count);
}

// clang-format off
#define FOUR_FORMS(stem) \
    case M(stem##SS): operate(x, M(stem##PS), SCALAR, 4); break; \
    case M(stem##SD): operate(x, M(stem##PS), SCALAR, 8); break; \
    case M(stem##PS): operate(x, M(stem##PS), PACKED, 4); break; \
    case M(stem##PD): operate(x, M(stem##PS), PACKED, 8); break
// clang-format on

bool x86_lift_float(X86 *x) {
    switch (x->decoded.form.mnemonic) {
        FOUR_FORMS(ADD);
        FOUR_FORMS(SUB);
        FOUR_FORMS(MUL);
        FOUR_FORMS(DIV);
        FOUR_FORMS(MIN);
        FOUR_FORMS(MAX);
        FOUR_FORMS(CMP);
        FOUR_FORMS(SQRT);
        FOUR_FORMS(ROUND);
    case M(RCPSS): operate(x, M(RCPPS), SCALAR, 4); break;
    case M(RCPPS): operate(x, M(RCPPS), PACKED, 4); break;
    case M(RSQRTSS): operate(x, M(RSQRTPS), SCALAR, 4); break;
    case M(RSQRTPS): operate(x, M(RSQRTPS), PACKED, 4); break;
    case M(ADDSUBPS): operate(x, M(ADDSUBPS), PACKED, 4); break;
    case M(ADDSUBPD): operate(x, M(ADDSUBPS), PACKED, 8); break;
    case M(HADDPS): x86_pairwise(x, 4, ir_binary, IR_FADD); break;
    case M(HADDPD): x86_pairwise(x, 8, ir_binary, IR_FADD); break;
    case M(HSUBPS): x86_pairwise(x, 4, ir_binary, IR_FSUB); break;
    case M(HSUBPD): x86_pairwise(x, 8, ir_binary, IR_FSUB); break;
    case M(DPPS): dot_product(x, 4); break;
    case M(DPPD): dot_product(x, 8); break;
    case M(COMISS):
    case M(UCOMISS): compare_into_flags(x, 4); break;
    case M(COMISD):
    case M(UCOMISD): compare_into_flags(x, 8); break;

    case M(CVTSS2SD): convert_scalar(x, IR_FCONV, 4, 8); break;
    case M(CVTSD2SS): convert_scalar(x, IR_FCONV, 8, 4); break;
    case M(CVTSI2SS): convert_scalar(x, IR_STOF, x86_size(x, 1), 4); break;
    case M(CVTSI2SD): convert_scalar(x, IR_STOF, x86_size(x, 1), 8); break;
    case M(CVTTSS2SI): convert_scalar(x, IR_FTOS, 4, x86_size(x, 0)); break;
    case M(CVTTSD2SI): convert_scalar(x, IR_FTOS, 8, x86_size(x, 0)); break;
    case M(CVTSS2SI): convert_scalar(x, IR_FROUND, 4, x86_size(x, 0)); break;
    case M(CVTSD2SI): convert_scalar(x, IR_FROUND, 8, x86_size(x, 0)); break;
    case M(CVTPS2PD): convert_packed(x, IR_FCONV, 4, 8); break;
    case M(CVTPD2PS): convert_packed(x, IR_FCONV, 8, 4); break;
    case M(CVTDQ2PS): convert_packed(x, IR_STOF, 4, 4); break;
    case M(CVTPI2PS): convert_from_mmx(x); break;
    case M(CVTDQ2PD):
    case M(CVTPI2PD): convert_packed(x, IR_STOF, 4, 8); break;
    case M(CVTTPS2DQ):
    case M(CVTTPS2PI): convert_packed(x, IR_FTOS, 4, 4); break;
    case M(CVTTPD2DQ):
    case M(CVTTPD2PI): convert_packed(x, IR_FTOS, 8, 4); break;
    case M(CVTPS2DQ):
    case M(CVTPS2PI): convert_packed(x, IR_FROUND, 4, 4); break;
    case M(CVTPD2DQ):
    case M(CVTPD2PI): convert_packed(x, IR_FROUND, 8, 4); break;
    default: return false;
    }
    return true;
}
