// Scalar floats: AArch64's, and Arm's VFP. The field y is 1 for doubles, and u for unsigned.
#include "arch/aarch/lift.h"
#include "arch/arm/arm.h"
#include "arch/arm64/arm64.h"

enum { NEGATES_PRODUCT = 1, NEGATES_ADDEND = 2, FUSED = 4 };

static unsigned float_size(const Aarch *c) {
    return 4 << field(c, 'y');
}

static IrRef get(Aarch *c, char letter) {
    return aarch_get_scalar(c, letter, float_size(c));
}

static void operate(Aarch *c) {
    IrRef a = get(c, 'n');
    IrRef b = has(c, 'm') ? get(c, 'm') : 0;
    aarch_set_scalar(c, 'v', aarch_float_operation(c, row_op(c), a, b));
}

static void move_immediate(Aarch *c) {
    unsigned size = float_size(c);
    aarch_set_scalar(c, 'v', ir_const(c->f, size, aarch_float_immediate(field(c, 'i'), size)));
}

static void multiply_add(Aarch *c) {
    IrFunc *f = c->f;
    unsigned how = row_op(c) ^ field(c, 'o');
    IrRef a = get(c, 'n');
    IrRef b = get(c, 'm');
    IrRef addend = get(c, has(c, 'a') ? 'a' : 'v'), sum = 0;
    if (how & FUSED) {
        a = how & NEGATES_PRODUCT ? ir_unary(f, IR_FNEG, a) : a;
        addend = how & NEGATES_ADDEND ? ir_unary(f, IR_FNEG, addend) : addend;
        sum = ir_make(f, (IrNode){.op = IR_FMA, .size = float_size(c), .in = {a, b, addend}});
    } else if (how == NEGATES_ADDEND) {
        sum = ir_binary(f, IR_FSUB, ir_binary(f, IR_FMUL, a, b), addend);
    } else {
        addend = how & NEGATES_ADDEND ? ir_unary(f, IR_FNEG, addend) : addend;
        sum = ir_binary(f, how ? IR_FSUB : IR_FADD, addend, ir_binary(f, IR_FMUL, a, b));
    }
    aarch_set_scalar(c, 'v', sum);
}

// The field R is how 32-bit code numbers them.
static Rounding rounding_of(const Aarch *c) {
    return has(c, 'R') ? (field(c, 'R') + ROUND_AWAY) % 5 : field_or(c, 'r', row_op(c));
}

static void round_to_whole(Aarch *c) {
    aarch_set_scalar(c, 'v', aarch_round(c->f, rounding_of(c), get(c, 'n')));
}

static IrRef condition(Aarch *c, unsigned code) {
    unsigned flags = c->set == SET_A64 ? ARM64_FLAGS : ARM_FLAGS;
    return aarch_condition(c->f, code, lifter_get(c->lifter, flags));
}

static void compare(Aarch *c) {
    IrFunc *f = c->f;
    IrRef a = get(c, 'n');
    IrRef flags =
        aarch_float_flags(f, a, has(c, 'm') ? get(c, 'm') : ir_const(f, float_size(c), 0));
    if (has(c, 'i')) {
        IrRef otherwise = aarch_unpack_flags(f, ir_const(f, 4, field(c, 'i') << 28));
        flags = ir_select(f, condition(c, field(c, 'c')), flags, otherwise);
    }
    lifter_set(c->lifter, c->set == SET_A64 ? ARM64_FLAGS : ARM_FLOAT_FLAGS, flags);
}

static void choose(Aarch *c) {
    static const uint8_t codes[] = {0, 6, 10, 12}; // eq, vs, ge and gt
    IrRef holds = condition(c, has(c, 'k') ? codes[field(c, 'k')] : field(c, 'c'));
    IrRef then = get(c, 'n');
    aarch_set_scalar(c, 'v', ir_select(c->f, holds, then, get(c, 'm')));
}

static void resize(Aarch *c) {
    static const uint8_t sizes[] = {4, 8, 0, 2};
    unsigned from = sizes[field_or(c, 'Y', row_op(c))], to = sizes[field_or(c, 'Z', !row_op(c))];
    c->failed |= !from || !to || from == to;
    if (!c->failed)
        aarch_set_scalar(c, 'v', aarch_resize_float(c->f, aarch_get_scalar(c, 'n', from), to));
}

// Arm keeps a half in either end of an s register.
static void from_half(Aarch *c) {
    IrRef half = ir_extract(c->f, aarch_get_scalar(c, 'n', 4), field(c, 'h') * 2, 2);
    aarch_set_scalar(c, 'v', aarch_resize_float(c->f, half, float_size(c)));
}

static void to_half(Aarch *c) {
    IrRef half = aarch_resize_float(c->f, get(c, 'n'), 2);
    aarch_set_scalar(c, 'v', ir_insert(c->f, aarch_get_scalar(c, 'v', 4), half, field(c, 'h') * 2));
}

static bool is_signed(const Aarch *c) {
    return field_or(c, 'S', !field(c, 'u'));
}

static unsigned fraction_bits(const Aarch *c) {
    return has(c, 'i') ? 64 - field(c, 'i') : 0;
}

// AArch64 has the integer in a general register, and Arm in an s register.
static void to_integer(Aarch *c) {
    IrRef whole = aarch_to_integer(c->f, get(c, 'n'), 4 << field(c, 'x'), is_signed(c),
                                   rounding_of(c), fraction_bits(c));
    if (has(c, 'd'))
        aarch_set(c, 'd', whole);
    else
        aarch_set_scalar(c, 'v', whole);
}

static void from_integer(Aarch *c) {
    IrRef whole = has(c, 'g') ? aarch_get(c, 'g', 4 << field(c, 'x')) : aarch_get_scalar(c, 'n', 4);
    aarch_set_scalar(c, 'v',
                     aarch_to_float(c->f, whole, float_size(c), is_signed(c), fraction_bits(c)));
}

// Arm converts a number with a fixed point in place.
static void convert_fixed(Aarch *c) {
    IrFunc *f = c->f;
    unsigned size = 2 << field(c, 'x'), whole_bits = field(c, 'j') << 1 | field(c, 'J');
    if ((c->failed |= whole_bits > size * 8))
        return;
    unsigned fraction = size * 8 - whole_bits;
    IrRef a = get(c, 'v');
    if (field(c, 'o')) {
        a = aarch_to_integer(f, a, size, is_signed(c), ROUND_TO_ZERO, fraction);
        a = extended(f, a, float_size(c), is_signed(c));
    } else {
        a = aarch_to_float(f, ir_extract(f, a, 0, size), float_size(c), is_signed(c), fraction);
    }
    aarch_set_scalar(c, 'v', a);
}

static void to_general(Aarch *c) {
    aarch_set(c, 'd', aarch_get_scalar(c, 'n', row_op(c)));
}

static void from_general(Aarch *c) {
    aarch_set_scalar(c, 'v', aarch_get(c, 'g', row_op(c)));
}

static void from_upper_half(Aarch *c) {
    aarch_set(c, 'd', aarch_get_half(c, aarch_first_half(c, 'n') + 1));
}

static void to_upper_half(Aarch *c) {
    aarch_set_half(c, aarch_first_half(c, 'v') + 1, aarch_get(c, 'g', 8));
}

// clang-format off
#define FP(bits) "00011110 0y 1 " bits
#define FP1(opcode) FP(opcode " 10000 nnnnn vvvvv")
#define FP2(opcode) FP("mmmmm " opcode " 10 nnnnn vvvvv")
#define FP3(negations) "00011111 0y " negations " aaaaa nnnnn vvvvv"
#define VFP1(high, low) "cccc 1110 1V11 " high " vvvv 101y " low "N0 nnnn"
#define VFP2(high, bit) "cccc 1110 " high " nnnn vvvv 101y N" bit "M0 mmmm"

const Encoding aarch_floats[] = {
    A64(FP1("000000"), operate, FLOAT_MOVE),
    A64(FP1("000001"), operate, FLOAT_ABSOLUTE),
    A64(FP1("000010"), operate, FLOAT_NEGATE),
    A64(FP1("000011"), operate, FLOAT_ROOT),
    A64(FP1("0010rr"), round_to_whole),
    A64(FP1("001100"), round_to_whole, ROUND_AWAY),
    A64(FP1("00111."), round_to_whole, ROUND_NEAREST),
    A64("00011110 YY 1 0001ZZ 10000 nnnnn vvvvv", resize),
    A64(FP2("0000"), operate, FLOAT_MULTIPLY),
    A64(FP2("0001"), operate, FLOAT_DIVIDE),
    A64(FP2("0010"), operate, FLOAT_ADD),
    A64(FP2("0011"), operate, FLOAT_SUBTRACT),
    A64(FP2("0100"), operate, FLOAT_MAX),
    A64(FP2("0101"), operate, FLOAT_MIN),
    A64(FP2("0110"), operate, FLOAT_MAX_NUMBER),
    A64(FP2("0111"), operate, FLOAT_MIN_NUMBER),
    A64(FP2("1000"), operate, FLOAT_NEGATED_PRODUCT),
    A64(FP3("0 mmmmm o"), multiply_add, FUSED),
    A64(FP3("1 mmmmm o"), multiply_add, FUSED | NEGATES_PRODUCT | NEGATES_ADDEND),
    A64(FP("iiiiiiii 100 00000 vvvvv"), move_immediate),
    A64(FP("mmmmm 001000 nnnnn .0000"), compare, 0, SETS_FLAGS),
    A64(FP("..... 001000 nnnnn .1000"), compare, 0, SETS_FLAGS),
    A64(FP("mmmmm cccc 01 nnnnn . iiii"), compare, 0, SETS_FLAGS),
    A64(FP("mmmmm cccc 11 nnnnn vvvvv"), choose),
    A64("x0011110 0y 1 rr 00u 000000 nnnnn ddddd", to_integer),
    A64("x0011110 0y 1 00 10u 000000 nnnnn ddddd", to_integer, ROUND_AWAY),
    A64("x0011110 0y 0 11 00u iiiiii nnnnn ddddd", to_integer, ROUND_TO_ZERO),
    A64("x0011110 0y 1 00 01u 000000 ggggg vvvvv", from_integer),
    A64("x0011110 0y 0 00 01u iiiiii ggggg vvvvv", from_integer),
    A64("00011110 00 1 00 110 000000 nnnnn ddddd", to_general, 4),
    A64("10011110 01 1 00 110 000000 nnnnn ddddd", to_general, 8),
    A64(".0011110 11 1 00 110 000000 nnnnn ddddd", to_general, 2),
    A64("10011110 10 1 01 110 000000 nnnnn ddddd", from_upper_half),
    A64("00011110 00 1 00 111 000000 ggggg vvvvv", from_general, 4),
    A64("10011110 01 1 00 111 000000 ggggg vvvvv", from_general, 8),
    A64(".0011110 11 1 00 111 000000 ggggg vvvvv", from_general, 2),
    A64("10011110 10 1 01 111 000000 ggggg vvvvv", to_upper_half),
    A64(".001111. ........ ........ ........", NULL), // on halves

    A32(VFP2("0V00", "o"), multiply_add),
    A32(VFP2("0V01", "o"), multiply_add, NEGATES_ADDEND),
    A32(VFP2("1V10", "o"), multiply_add, FUSED),
    A32(VFP2("1V01", "o"), multiply_add, FUSED | NEGATES_ADDEND),
    A32(VFP2("0V10", "0"), operate, FLOAT_MULTIPLY),
    A32(VFP2("0V10", "1"), operate, FLOAT_NEGATED_PRODUCT),
    A32(VFP2("0V11", "0"), operate, FLOAT_ADD),
    A32(VFP2("0V11", "1"), operate, FLOAT_SUBTRACT),
    A32(VFP2("1V00", "0"), operate, FLOAT_DIVIDE),
    A32("cccc 1110 1V11 iiii vvvv 101y 0000 iiii", move_immediate),
    A32(VFP1("0000", "01"), operate, FLOAT_MOVE),
    A32(VFP1("0000", "11"), operate, FLOAT_ABSOLUTE),
    A32(VFP1("0001", "01"), operate, FLOAT_NEGATE),
    A32(VFP1("0001", "11"), operate, FLOAT_ROOT),
    A32(VFP1("0010", "h1"), from_half),
    A32(VFP1("0011", "h1"), to_half, 0, TO_SINGLE),
    A32("cccc 1110 1N11 0100 nnnn 101y .1M0 mmmm", compare, 0, TO_STATUS),
    A32("cccc 1110 1N11 0101 nnnn 101y .100 0000", compare, 0, TO_STATUS),
    A32(VFP1("011.", "01"), round_to_whole, ROUND_NEAREST),
    A32(VFP1("0110", "11"), round_to_whole, ROUND_TO_ZERO),
    A32("cccc 1110 1V11 0111 vvvv 1010 11N0 nnnn", resize, 0, TO_DOUBLE),
    A32("cccc 1110 1V11 0111 vvvv 1011 11N0 nnnn", resize, 1, TO_SINGLE),
    A32(VFP1("1000", "S1"), from_integer),
    A32(VFP1("110S", "11"), to_integer, ROUND_TO_ZERO, TO_SINGLE),
    A32(VFP1("110S", "01"), to_integer, ROUND_NEAREST, TO_SINGLE),
    A32("cccc 1110 1V11 1o1u vvvv 101y x1J0 jjjj", convert_fixed),
    A32("cccc 1110 0001 nnnn dddd 1010 N001 0000", to_general, 4),
    A32("cccc 1110 0000 vvvv gggg 1010 V001 0000", from_general, 4, TO_SINGLE),
    A32("1111 1110 0Vkk nnnn vvvv 101y N0M0 mmmm", choose),
    A32("1111 1110 1V00 nnnn vvvv 101y N0M0 mmmm", operate, FLOAT_MAX_NUMBER),
    A32("1111 1110 1V00 nnnn vvvv 101y N1M0 mmmm", operate, FLOAT_MIN_NUMBER),
    A32("1111 1110 1V11 10RR vvvv 101y 01N0 nnnn", round_to_whole),
    A32("1111 1110 1V11 11RR vvvv 101y S1N0 nnnn", to_integer, 0, TO_SINGLE),
    {0},
};
// clang-format on
