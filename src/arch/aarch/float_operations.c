// Operations on one float, or one lane of floats. Rounding is to nearest, and subnormals are kept.
#include "arch/aarch/lift.h"

static const char *float_type(unsigned size) {
    return size == 4 ? "float" : "double";
}

static const IrIntrinsic on_floats = {.properties = IR_FLOAT_OUT, .floats = 3};

// With no definition, these are the C library's.
#define LIBRARY(function)                                                                          \
    {                                                                                              \
        {function "f", NULL, IR_FLOAT_OUT, .floats = 3},                                           \
            {function, NULL, IR_FLOAT_OUT, .floats = 3},                                           \
    }
static const IrIntrinsic maximum[] = LIBRARY("fmax"), minimum[] = LIBRARY("fmin"),
                         nearest[] = LIBRARY("round"), signed_as[] = LIBRARY("copysign");

static IrRef call_sized(IrFunc *f, const IrIntrinsic *both, IrRef a, IrRef b) {
    return ir_intrinsic(f, &both[ir_size(f, a) == 8], ir_size(f, a), (IrRef[]){a, b}, b ? 2 : 1);
}

// Unlike C's, these give a NaN if either is one, and order the two zeros.
static IrRef extreme(IrFunc *f, bool greater, IrRef a, IrRef b) {
    unsigned size = ir_size(f, a);
    const char *type = float_type(size);
    char name[16];
    g_snprintf(name, sizeof name, "arm_%s%s", greater ? "fmax" : "fmin", size == 4 ? "f" : "");
    const IrIntrinsic *intrinsic =
        aarch_intrinsic(on_floats, name,
                        "%s @(%s a, %s b) {\n"
                        "    if (a != a || b != b)\n"
                        "        return a + b;\n"
                        "    return a < b || (a == b && __builtin_signbit(a)) ? %s;\n"
                        "}\n",
                        type, type, type, greater ? "b : a" : "a : b");
    return INTRINSIC(f, intrinsic, size, a, b);
}

// An instruction whose result only the processor defines. `stem` follows AArch64's f, or Arm's v.
static IrRef in_assembly(Aarch *c, const char *stem, IrRef a, IrRef b) {
    unsigned size = ir_size(c->f, a);
    const char *type = float_type(size);
    char name[32], code[128];
    char view = size == 4 ? 's' : 'd';
    g_snprintf(name, sizeof name, "arm_%c%s%u", c->set == SET_A64 ? 'f' : 'v', stem, size * 8);
    if (c->set != SET_A64)
        g_snprintf(
            code, sizeof code,
            ".fpu neon; vmov s0, %%0; vmov s2, %%1; v%s.f32 d0, d0%s; vmov %%0, s0\" : \"+r\"(a) : "
            "\"r\"(%c) : \"d0\", \"d1\"",
            stem, b ? ", d1" : "", b ? 'b' : 'a');
    else if (b)
        g_snprintf(code, sizeof code, "f%s %%%c0, %%%c0, %%%c1\" : \"+w\"(a) : \"w\"(b)", stem,
                   view, view, view);
    else
        g_snprintf(code, sizeof code, "f%s %%%c0, %%%c0\" : \"+w\"(a)", stem, view, view);
    const IrIntrinsic *intrinsic = aarch_intrinsic(
        on_floats, name, "%s @(%s a%s%s%s) {\n    __asm__(\"%s);\n    return a;\n}\n", type, type,
        b ? ", " : "", b ? type : "", b ? " b" : "", code);
    return ir_intrinsic(c->f, intrinsic, size, (IrRef[]){a, b}, b ? 2 : 1);
}

IrRef aarch_float_operation(Aarch *c, FloatOp op, IrRef a, IrRef b) {
    IrFunc *f = c->f;
    switch (op) {
    case FLOAT_MOVE: return a;
    case FLOAT_ABSOLUTE: return ir_unary(f, IR_FABS, a);
    case FLOAT_NEGATE: return ir_unary(f, IR_FNEG, a);
    case FLOAT_ROOT: return ir_unary(f, IR_FSQRT, a);
    case FLOAT_INVERSE: return in_assembly(c, "recpe", a, 0);
    case FLOAT_INVERSE_ROOT: return in_assembly(c, "rsqrte", a, 0);
    case FLOAT_ADD: return ir_binary(f, IR_FADD, a, b);
    case FLOAT_SUBTRACT: return ir_binary(f, IR_FSUB, a, b);
    case FLOAT_MULTIPLY: return ir_binary(f, IR_FMUL, a, b);
    case FLOAT_DIVIDE: return ir_binary(f, IR_FDIV, a, b);
    case FLOAT_NEGATED_PRODUCT: return ir_unary(f, IR_FNEG, ir_binary(f, IR_FMUL, a, b));
    case FLOAT_DISTANCE: return ir_unary(f, IR_FABS, ir_binary(f, IR_FSUB, a, b));
    case FLOAT_MAX:
    case FLOAT_MIN: return extreme(f, op == FLOAT_MAX, a, b);
    case FLOAT_MAX_NUMBER: return call_sized(f, maximum, a, b);
    case FLOAT_MIN_NUMBER: return call_sized(f, minimum, a, b);
    case FLOAT_INVERSE_STEP: return in_assembly(c, "recps", a, b);
    case FLOAT_ROOT_STEP: return in_assembly(c, "rsqrts", a, b);
    default: return in_assembly(c, "mulx", a, b);
    }
}

IrRef aarch_copy_sign(IrFunc *f, IrRef a, IrRef sign) {
    return call_sized(f, signed_as, a, sign);
}

IrRef aarch_round(IrFunc *f, Rounding rounding, IrRef a) {
    static const IrRounding modes[] = {IR_NEAREST, IR_UP, IR_DOWN, IR_TOWARD_ZERO};
    if (rounding == ROUND_AWAY)
        return call_sized(f, nearest, a, 0);
    IrNode node = {.op = IR_FROUND, .size = ir_size(f, a), .aux = modes[rounding], .a = a};
    return ir_make(f, node);
}

static IrRef scaled(IrFunc *f, IrOp op, IrRef a, uint64_t exponent) {
    uint64_t power = ir_size(f, a) == 4 ? (127 + exponent) << 23 : (1023 + exponent) << 52;
    return exponent ? ir_binary_const(f, op, a, power) : a;
}

IrRef aarch_to_integer(IrFunc *f, IrRef a, unsigned size, bool is_signed, Rounding rounding,
                       unsigned fraction) {
    a = scaled(f, IR_FMUL, a, fraction);
    a = rounding == ROUND_TO_ZERO ? a : aarch_round(f, rounding, a);
    return ir_convert(f, is_signed ? IR_FTOS : IR_FTOU, size, a);
}

IrRef aarch_to_float(IrFunc *f, IrRef a, unsigned size, bool is_signed, unsigned fraction) {
    return scaled(f, IR_FDIV, ir_convert(f, is_signed ? IR_STOF : IR_UTOF, size, a), fraction);
}

IrRef aarch_resize_float(IrFunc *f, IrRef a, unsigned size) {
    static const IrIntrinsic from_half = {
        HELPER("float", "float_from_half", "unsigned short half",
               "    union { unsigned bits; float value; } x = {(half & 0x7fffu) << 13};\n"
               "    if ((half & 0x7c00) == 0x7c00)\n"
               "        x.bits |= 0x7f800000;\n"
               "    return x.value * (half >> 15 ? -0x1p112f : 0x1p112f);\n"),
        .properties = IR_FLOAT_OUT};
    static const IrIntrinsic to_half = {
        HELPER("unsigned short", "half_from_double", "double x",
               "    unsigned bits = __builtin_signbit(x) ? 0x8000 : 0;\n"
               "    x *= bits ? -0x1p24 : 0x1p24;\n"
               "    if (!(x < 65520 * 0x1p24))\n"
               "        return bits | (x == x ? 0x7c00 : 0x7e00);\n"
               "    for (; x >= 2048; x /= 2)\n"
               "        bits += 0x400;\n"
               "    return bits + (unsigned)(x + 0x1p52 - 0x1p52);\n"),
        .floats = 1};
    a = ir_size(f, a) == 2 ? INTRINSIC(f, &from_half, 4, a) : a;
    a = ir_convert(f, IR_FCONV, size == 2 ? 8 : size, a);
    return size == 2 ? INTRINSIC(f, &to_half, 2, a) : a;
}

uint64_t aarch_float_immediate(unsigned immediate, unsigned size) {
    unsigned exponent_bits = size == 4 ? 8 : 11, fraction_bits = size * 8 - 1 - exponent_bits;
    uint64_t exponent = (1U << (exponent_bits - 1)) + sign_extended(immediate >> 4, 3);
    return (immediate >> 7 ? bits_sign(size) : 0) | exponent << fraction_bits |
           (uint64_t)(immediate & 15) << (fraction_bits - 4);
}
