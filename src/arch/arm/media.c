// Arm's multiplications, divisions, bit fields, extensions, and instructions for signal processing.
// The flag that remembers a saturation is not kept.
#include "arch/arm/lift.h"

static void set(Aarch *c, IrRef value) {
    aarch_set(c, 'd', value);
}

// An addend of 15 is none, except to Arm's older multiplications, whose bit 26 is clear.
static bool has_addend(const Aarch *c, IrOp op) {
    bool may_lack = op == IR_ADD && (c->set == SET_THUMB || c->word >> 26 & 1);
    return has(c, 'a') && (field(c, 'a') != PC || !may_lack);
}

static IrRef accumulated(Aarch *c, IrOp op, IrRef value) {
    return has_addend(c, op) ? ir_binary(c->f, op, get(c, 'a'), value) : value;
}

static void multiply(Aarch *c) {
    IrRef a = get(c, has(c, 'n') ? 'n' : 'd');
    IrRef result = accumulated(c, row_op(c), ir_binary(c->f, IR_MUL, a, get(c, 'm')));
    set(c, result);
    if (sets_flags(c))
        arm_set_value_flags(c, result);
}

static IrRef product(IrFunc *f, IrRef a, IrRef b, unsigned size, bool is_signed) {
    a = extended(f, a, size, is_signed);
    return ir_binary(f, IR_MUL, a, extended(f, b, size, is_signed));
}

// A long result has its low word in d and its high word in e.
static void set_long(Aarch *c, IrRef value) {
    aarch_set(c, 'd', ir_extract(c->f, value, 0, 4));
    aarch_set(c, 'e', ir_extract(c->f, value, 4, 4));
}

static IrRef get_long(Aarch *c) {
    IrRef low = get(c, 'd');
    return ir_concat(c->f, get(c, 'e'), low);
}

enum { ADDS_NOTHING, ADDS_LONG, ADDS_WORDS };

static void multiply_long(Aarch *c) {
    IrFunc *f = c->f;
    bool is_signed = field_or(c, 'S', !field_or(c, 'u', 1));
    IrRef a = get(c, 'n');
    IrRef b = get(c, 'm');
    IrRef whole = row_op(c) == ADDS_NOTHING && !sets_flags(c) ? 0 : product(f, a, b, 8, is_signed);
    if (row_op(c) == ADDS_LONG)
        whole = ir_binary(f, IR_ADD, get_long(c), whole);
    for (const char *word = "de"; *word && row_op(c) == ADDS_WORDS; word++)
        whole = ir_binary(f, IR_ADD, whole, ir_resize(f, get(c, *word), 8));
    if (sets_flags(c))
        arm_set_value_flags(c, whole);
    if (row_op(c) != ADDS_NOTHING) {
        set_long(c, whole);
        return;
    }
    aarch_set(c, 'd', ir_binary(f, IR_MUL, a, b));
    aarch_set(c, 'e', ir_binary(f, is_signed ? IR_SMULH : IR_UMULH, a, b));
}

static void multiply_high(Aarch *c) {
    IrFunc *f = c->f;
    IrRef a = get(c, 'n');
    IrRef b = get(c, 'm');
    if (row_op(c) == IR_ADD && !field(c, 'r')) {
        set(c, accumulated(c, IR_ADD, ir_binary(f, IR_SMULH, a, b)));
        return;
    }
    IrRef addend = has_addend(c, row_op(c)) ? get(c, 'a') : ir_const(f, 4, 0);
    addend = ir_concat(f, addend, ir_const(f, 4, field(c, 'r') << 31));
    set(c, ir_extract(f, ir_binary(f, row_op(c), addend, product(f, a, b, 8, true)), 4, 4));
}

static IrRef halfword(Aarch *c, char letter, unsigned index) {
    return ir_extract(c->f, get(c, letter), index * 2, 2);
}

// The fields x and y choose the halfwords. With an op, the other two are multiplied as well.
static void multiply_halves(Aarch *c) {
    IrFunc *f = c->f;
    unsigned size = has(c, 'e') ? 8 : 4, x = field(c, 'x'), y = field(c, 'y');
    IrRef a = halfword(c, 'n', x);
    IrRef result = product(f, a, halfword(c, 'm', y), size, true);
    if (row_op(c)) {
        a = halfword(c, 'n', !x);
        result = ir_binary(f, row_op(c), result, product(f, a, halfword(c, 'm', !y), size, true));
    }
    if (size == 8)
        set_long(c, ir_binary(f, IR_ADD, get_long(c), result));
    else
        set(c, accumulated(c, IR_ADD, result));
}

static void multiply_by_half(Aarch *c) {
    IrFunc *f = c->f;
    IrRef a = get(c, 'n');
    IrRef whole = product(f, a, halfword(c, 'm', field(c, 'y')), 8, true);
    set(c, accumulated(c, IR_ADD, ir_extract(f, aarch_shift(f, SHIFT_SIGNED, whole, 16), 0, 4)));
}

static void divide(Aarch *c) {
    IrRef a = get(c, 'n');
    set(c, ir_binary(c->f, field(c, 'u') ? IR_UDIV : IR_SDIV, a, get(c, 'm')));
}

static void sum_distances(Aarch *c) {
    IrFunc *f = c->f;
    IrRef sum = ir_const(f, 4, 0);
    for (unsigned i = 0; i < 4; i++) {
        IrRef a = ir_resize(f, ir_extract(f, get(c, 'n'), i, 1), 4);
        IrRef step = ir_binary(f, IR_SUB, a, ir_resize(f, ir_extract(f, get(c, 'm'), i, 1), 4));
        IrRef negated = ir_unary(f, IR_NEG, step);
        sum = ir_binary(f, IR_ADD, sum, ir_select(f, is_negative(f, step), negated, step));
    }
    set(c, accumulated(c, IR_ADD, sum));
}

static void get_field(Aarch *c) {
    unsigned low = field(c, 'j'), width = field(c, 'i') + 1;
    if (!(c->failed |= low + width > 32))
        set(c, aarch_get_bits(c->f, get(c, 'n'), low, width, !field(c, 'u')));
}

static void set_field(Aarch *c) {
    unsigned low = field(c, 'j'), top = field(c, 'i');
    IrRef piece = field(c, 'n') == PC ? ir_const(c->f, 4, 0) : get(c, 'n');
    if (!(c->failed |= top < low))
        set(c, aarch_set_bits(c->f, get(c, 'd'), piece, low, top + 1 - low));
}

// The op is the size of the piece, or 0 for two bytes that become halfwords.
static void extend(Aarch *c) {
    IrFunc *f = c->f;
    unsigned from = MAX(row_op(c), 1), to = row_op(c) ? 4 : 2, turn = field(c, 'j');
    IrRef a = get(c, 'm'), result = a;
    if (turn + from > 4) {
        a = aarch_shift(f, SHIFT_ROTATE, a, turn * 8);
        turn = 0;
    }
    for (unsigned at = 0; at < 4; at += to) {
        IrRef piece = extended(f, ir_extract(f, a, (turn + at) % 4, from), to, !field(c, 'u'));
        if (field_or(c, 'n', PC) != PC)
            piece = ir_binary(f, IR_ADD, ir_extract(f, get(c, 'n'), at, to), piece);
        result = ir_insert(f, result, piece, at);
    }
    set(c, result);
}

static void reverse_bytes(Aarch *c) {
    set(c, aarch_reverse_bytes(c->f, get(c, 'm'), 4 >> field(c, 'z')));
}

static void reverse_signed(Aarch *c) {
    set(c, extended(c->f, ir_unary(c->f, IR_BSWAP, halfword(c, 'm', 0)), 4, true));
}

static void reverse_bits(Aarch *c) {
    set(c, aarch_reverse_bits(c->f, get(c, 'm')));
}

static void count_leading(Aarch *c) {
    set(c, aarch_leading_zeros(c->f, get(c, 'm')));
}

// Here the one bit T tells a signed shift to the right from one to the left.
static IrRef shifted_either_way(Aarch *c) {
    unsigned count = field(c, 'j');
    return field(c, 'T') ? aarch_shift(c->f, SHIFT_SIGNED, get(c, 'm'), count ? count : 32)
                         : aarch_shift(c->f, SHIFT_LEFT, get(c, 'm'), count);
}

static void pack_halves(Aarch *c) {
    unsigned kept = field(c, 'T');
    IrRef other = shifted_either_way(c);
    set(c, ir_insert(c->f, other, halfword(c, 'n', kept), kept * 2));
}

// The op is the size of a lane.
static void saturate(Aarch *c) {
    IrFunc *f = c->f;
    bool is_signed = !field(c, 'u');
    IrRef a = shifted_either_way(c), result = a;
    for (unsigned at = 0; at < 4; at += row_op(c)) {
        IrRef lane = ir_extract(f, a, at, row_op(c));
        result =
            ir_insert(f, result, aarch_clamp(f, lane, field(c, 'i') + is_signed, is_signed), at);
    }
    set(c, result);
}

static void add_saturating(Aarch *c) {
    IrRef b = get(c, 'n');
    b = field(c, 'D') ? aarch_saturated(c->f, IR_ADD, b, b, true) : b;
    set(c, aarch_saturated(c->f, field(c, 'o') ? IR_SUB : IR_ADD, get(c, 'm'), b, true));
}

// The low four bits of an op tell which bytes start a lane that subtracts.
enum { ON_BYTES = 1 << 4, CROSSED = 1 << 5 };

static void add_lanes(Aarch *c) {
    IrFunc *f = c->f;
    unsigned how = row_op(c), size = how & ON_BYTES ? 1 : 2;
    bool is_signed = !field(c, 'u');
    IrRef result = ir_const(f, 4, 0), marks = result;
    for (unsigned at = 0; at < 4; at += size) {
        IrOp op = how >> at & 1 ? IR_SUB : IR_ADD;
        IrRef a = extended(f, ir_extract(f, get(c, 'n'), at, size), 4, is_signed);
        IrRef b = ir_extract(f, get(c, 'm'), how & CROSSED ? 2 - at : at, size);
        IrRef lane = ir_binary(f, op, a, extended(f, b, 4, is_signed));
        if (option(c, LANE_FLAGS)) {
            IrRef least = ir_const(f, 4, is_signed || op == IR_SUB ? 0 : 1U << size * 8);
            IrRef mark = ir_resize(f, ir_binary(f, IR_SLE, least, lane), size);
            marks = ir_insert(f, marks, ir_unary(f, IR_NEG, mark), at);
        } else {
            lane = field(c, 'H') ? aarch_shift(f, SHIFT_SIGNED, lane, 1)
                                 : aarch_clamp(f, lane, size * 8, is_signed);
        }
        result = ir_insert(f, result, ir_extract(f, lane, 0, size), at);
    }
    set(c, result);
    if (option(c, LANE_FLAGS))
        lifter_set(c->lifter, ARM_LANE_FLAGS, marks);
}

static void select_lanes(Aarch *c) {
    IrFunc *f = c->f;
    IrRef marks = lifter_get(c->lifter, ARM_LANE_FLAGS);
    IrRef marked = ir_binary(f, IR_AND, get(c, 'n'), marks);
    set(c,
        ir_binary(f, IR_OR, marked, ir_binary(f, IR_AND, get(c, 'm'), ir_unary(f, IR_NOT, marks))));
}

static void checksum(Aarch *c) {
    IrRef sum = get(c, 'n');
    if (!(c->failed |= field(c, 'z') == 3))
        set(c, aarch_checksum(c->f, field(c, 'o'), sum, aarch_get(c, 'm', 1 << field(c, 'z'))));
}

// clang-format off
#define LANES(arm, thumb, op) \
    A32("cccc 0110 0u01 nnnn dddd 1111 " arm "1 mmmm", add_lanes, op, LANE_FLAGS), \
    A32("cccc 0110 0u1H nnnn dddd 1111 " arm "1 mmmm", add_lanes, op), \
    THUMB("1111 1010 1" thumb " nnnn 1111 dddd 0u00 mmmm", add_lanes, op, LANE_FLAGS), \
    THUMB("1111 1010 1" thumb " nnnn 1111 dddd 0uH. mmmm", add_lanes, op)
#define EXTEND(arm, thumb, size) \
    A32("cccc 0110 1u" arm " nnnn dddd jj00 0111 mmmm", extend, size), \
    THUMB("1111 1010 0" thumb "u nnnn 1111 dddd 10jj mmmm", extend, size)

const Encoding arm_media[] = {
    A32("cccc 0000 000s dddd 0000 mmmm 1001 nnnn", multiply, IR_ADD),
    A32("cccc 0000 001s dddd aaaa mmmm 1001 nnnn", multiply, IR_ADD),
    A32("cccc 0000 0110 dddd aaaa mmmm 1001 nnnn", multiply, IR_SUB),
    A32("cccc 0000 1S0s eeee dddd mmmm 1001 nnnn", multiply_long, ADDS_NOTHING),
    A32("cccc 0000 1S1s eeee dddd mmmm 1001 nnnn", multiply_long, ADDS_LONG),
    A32("cccc 0000 0100 eeee dddd mmmm 1001 nnnn", multiply_long, ADDS_WORDS),
    A32("cccc 0111 0101 dddd aaaa mmmm 00r1 nnnn", multiply_high, IR_ADD),
    A32("cccc 0111 0101 dddd aaaa mmmm 11r1 nnnn", multiply_high, IR_SUB),
    A32("cccc 0001 0000 dddd aaaa mmmm 1yx0 nnnn", multiply_halves),
    A32("cccc 0001 0110 dddd 0000 mmmm 1yx0 nnnn", multiply_halves),
    A32("cccc 0001 0100 eeee dddd mmmm 1yx0 nnnn", multiply_halves),
    A32("cccc 0111 0000 dddd aaaa mmmm 00y1 nnnn", multiply_halves, IR_ADD),
    A32("cccc 0111 0000 dddd aaaa mmmm 01y1 nnnn", multiply_halves, IR_SUB),
    A32("cccc 0111 0100 eeee dddd mmmm 00y1 nnnn", multiply_halves, IR_ADD),
    A32("cccc 0111 0100 eeee dddd mmmm 01y1 nnnn", multiply_halves, IR_SUB),
    A32("cccc 0001 0010 dddd aaaa mmmm 1y00 nnnn", multiply_by_half),
    A32("cccc 0001 0010 dddd 0000 mmmm 1y10 nnnn", multiply_by_half),
    A32("cccc 0111 00u1 dddd 1111 mmmm 0001 nnnn", divide, 0, HAS_EFFECT),
    A32("cccc 0111 1000 dddd aaaa mmmm 0001 nnnn", sum_distances),
    A32("cccc 0111 1u1i iiii dddd jjjj j101 nnnn", get_field),
    A32("cccc 0111 110i iiii dddd jjjj j001 nnnn", set_field),
    A32("cccc 0110 1011 1111 dddd 1111 z011 mmmm", reverse_bytes),
    A32("cccc 0110 1111 1111 dddd 1111 1011 mmmm", reverse_signed),
    A32("cccc 0110 1111 1111 dddd 1111 0011 mmmm", reverse_bits),
    A32("cccc 0001 0110 1111 dddd 1111 0001 mmmm", count_leading),
    A32("cccc 0110 1000 nnnn dddd jjjj jT01 mmmm", pack_halves),
    A32("cccc 0110 1u1i iiii dddd jjjj jT01 mmmm", saturate, 4),
    A32("cccc 0110 1u10 iiii dddd 1111 0011 mmmm", saturate, 2),
    A32("cccc 0001 0Do0 nnnn dddd 0000 0101 mmmm", add_saturating),
    A32("cccc 0110 1000 nnnn dddd 1111 1011 mmmm", select_lanes),
    A32("cccc 0001 0zz0 nnnn dddd 00o0 0100 mmmm", checksum),

    THUMB("0100 0011 01mm mddd", multiply, 0, OUTSIDE_SETS),
    THUMB("1011 0010 u0mm mddd", extend, 2),
    THUMB("1011 0010 u1mm mddd", extend, 1),
    THUMB("1011 1010 0zmm mddd", reverse_bytes),
    THUMB("1011 1010 11mm mddd", reverse_signed),
    THUMB("1111 1011 0000 nnnn aaaa dddd 0000 mmmm", multiply, IR_ADD),
    THUMB("1111 1011 0000 nnnn aaaa dddd 0001 mmmm", multiply, IR_SUB),
    THUMB("1111 1011 10u0 nnnn dddd eeee 0000 mmmm", multiply_long, ADDS_NOTHING),
    THUMB("1111 1011 11u0 nnnn dddd eeee 0000 mmmm", multiply_long, ADDS_LONG),
    THUMB("1111 1011 1110 nnnn dddd eeee 0110 mmmm", multiply_long, ADDS_WORDS),
    THUMB("1111 1011 0101 nnnn aaaa dddd 000r mmmm", multiply_high, IR_ADD),
    THUMB("1111 1011 0110 nnnn aaaa dddd 000r mmmm", multiply_high, IR_SUB),
    THUMB("1111 1011 0001 nnnn aaaa dddd 00xy mmmm", multiply_halves),
    THUMB("1111 1011 1100 nnnn dddd eeee 10xy mmmm", multiply_halves),
    THUMB("1111 1011 0010 nnnn aaaa dddd 000y mmmm", multiply_halves, IR_ADD),
    THUMB("1111 1011 0100 nnnn aaaa dddd 000y mmmm", multiply_halves, IR_SUB),
    THUMB("1111 1011 1100 nnnn dddd eeee 110y mmmm", multiply_halves, IR_ADD),
    THUMB("1111 1011 1101 nnnn dddd eeee 110y mmmm", multiply_halves, IR_SUB),
    THUMB("1111 1011 0011 nnnn aaaa dddd 000y mmmm", multiply_by_half),
    THUMB("1111 1011 10u1 nnnn 1111 dddd 1111 mmmm", divide, 0, HAS_EFFECT),
    THUMB("1111 1011 0111 nnnn aaaa dddd 0000 mmmm", sum_distances),
    THUMB("1111 0011 u100 nnnn 0jjj dddd jj0i iiii", get_field),
    THUMB("1111 0011 0110 nnnn 0jjj dddd jj0i iiii", set_field),
    THUMB("1111 1010 1001 .... 1111 dddd 100z mmmm", reverse_bytes),
    THUMB("1111 1010 1001 .... 1111 dddd 1011 mmmm", reverse_signed),
    THUMB("1111 1010 1001 .... 1111 dddd 1010 mmmm", reverse_bits),
    THUMB("1111 1010 1011 .... 1111 dddd 1000 mmmm", count_leading),
    THUMB("1110 1010 1100 nnnn 0jjj dddd jjT0 mmmm", pack_halves),
    THUMB("1111 0011 u010 mmmm 0000 dddd 0000 iiii", saturate, 2),
    THUMB("1111 0011 u0T0 mmmm 0jjj dddd jj0i iiii", saturate, 4),
    THUMB("1111 1010 1000 nnnn 1111 dddd 10oD mmmm", add_saturating),
    THUMB("1111 1010 1010 nnnn 1111 dddd 1000 mmmm", select_lanes),
    THUMB("1111 1010 110o nnnn 1111 dddd 10zz mmmm", checksum),

    EXTEND("11", "00", 2),
    EXTEND("10", "10", 1),
    EXTEND("00", "01", 0),
    LANES("000", "001", 0),
    LANES("001", "010", CROSSED | 1),
    LANES("010", "110", CROSSED | 4),
    LANES("011", "101", 15),
    LANES("100", "000", ON_BYTES),
    LANES("111", "100", ON_BYTES | 15),
    {0},
};
// clang-format on
