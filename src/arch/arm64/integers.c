// Arithmetic, logic and bit fields on AArch64's general registers.
#include "arch/arm64/lift.h"

static unsigned operation_size(const Aarch *c) {
    return 4 << field(c, 'x');
}

static IrRef get(Aarch *c, char letter) {
    return aarch_get(c, letter, operation_size(c));
}

static void set_result(Aarch *c, IrRef value) {
    if (option(c, TO_SP) && !sets_flags(c))
        set_or_sp(c, 'd', value);
    else
        aarch_set(c, 'd', value);
}

uint64_t arm64_relative(const Aarch *c) {
    uint64_t distance = (uint64_t)signed_field(c, 'l') << 2 | field(c, 'L');
    return option(c, IS_PAGE) ? (c->address & ~0xfffULL) + (distance << 12) : c->address + distance;
}

static void take_address(Aarch *c) {
    aarch_set(c, 'd', ir_leaf(c->f, IR_ADDR, arm64_relative(c)));
}

static IrRef shifted(Aarch *c) {
    c->failed |= field(c, 'i') >= operation_size(c) * 8;
    return aarch_shift(c->f, field(c, 'h'), get(c, 'm'), field(c, 'i'));
}

IrRef arm64_extended(Aarch *c, unsigned size) {
    unsigned how = field(c, 'E');
    return extended(c->f, aarch_get(c, 'm', MIN(1U << (how & 3), size)), size, how & 4);
}

static void add(Aarch *c, IrRef a, IrRef b) {
    IrOp op = field(c, 'o') ? IR_SUB : IR_ADD;
    if (sets_flags(c))
        lifter_set(c->lifter, ARM64_FLAGS, aarch_sum_flags(c->f, op, a, b));
    if (field(c, 'd') != ARM64_SP || !sets_flags(c))
        set_result(c, ir_binary(c->f, op, a, b));
}

static void add_immediate(Aarch *c) {
    unsigned size = operation_size(c);
    IrRef a = get_or_sp(c, 'n', size);
    add(c, a, ir_const(c->f, size, field(c, 'i') << 12 * field(c, 'h')));
}

static void add_shifted(Aarch *c) {
    IrRef a = get(c, 'n');
    add(c, a, shifted(c));
}

static void add_extended(Aarch *c) {
    unsigned size = operation_size(c);
    IrRef a = get_or_sp(c, 'n', size);
    add(c, a, aarch_shift(c->f, SHIFT_LEFT, arm64_extended(c, size), field(c, 'i')));
}

static void add_with_carry(Aarch *c) {
    IrRef flags = lifter_get(c->lifter, ARM64_FLAGS);
    IrRef a = get(c, 'n');
    IrOp op = field(c, 'o') ? IR_SUB : IR_ADD;
    aarch_set(c, 'd', aarch_with_carry(c->f, op, a, get(c, 'm'), &flags, sets_flags(c)));
    if (sets_flags(c))
        lifter_set(c->lifter, ARM64_FLAGS, flags);
}

static void compare_if(Aarch *c) {
    IrFunc *f = c->f;
    IrRef a = get(c, 'n');
    IrRef b = has(c, 'm') ? get(c, 'm') : ir_const(f, operation_size(c), field(c, 'j'));
    IrRef then = aarch_sum_flags(f, field(c, 'o') ? IR_SUB : IR_ADD, a, b);
    IrRef otherwise = aarch_unpack_flags(f, ir_const(f, 4, field(c, 'i') << 28));
    lifter_set(c->lifter, ARM64_FLAGS, ir_select(f, condition_holds(c), then, otherwise));
}

static void logic(Aarch *c, IrRef b) {
    static const IrOp ops[] = {IR_AND, IR_OR, IR_XOR};
    IrFunc *f = c->f;
    IrOp op = ops[row_op(c)];
    bool moves = op == IR_OR && field(c, 'n') == ARM64_SP;
    IrRef result = moves ? b : ir_binary(f, op, get(c, 'n'), b);
    set_result(c, result);
    if (sets_flags(c))
        lifter_set(
            c->lifter, ARM64_FLAGS,
            aarch_with(f, ir_unary(f, IR_FLAGS_VALUE, result), IR_IF_CARRY, ir_const(f, 1, 1)));
}

// The immediate is a run of ones, rotated within an element that repeats.
static void logic_immediate(Aarch *c) {
    unsigned marker = field(c, 'N') << 6 | (~field(c, 'i') & 63);
    unsigned bits = 1U << (g_bit_storage(marker) - 1);
    unsigned ones = field(c, 'i') % bits + 1, turn = field(c, 'r') % bits;
    c->failed |= ones == bits || bits > operation_size(c) * 8;
    uint64_t run = low_ones(ones);
    uint64_t element = (run >> turn | run << -turn % bits) & low_ones(bits);
    logic(c, ir_const(c->f, operation_size(c), UINT64_MAX / low_ones(bits) * element));
}

static void logic_shifted(Aarch *c) {
    IrRef b = shifted(c);
    logic(c, field(c, 'N') ? ir_unary(c->f, IR_NOT, b) : b);
}

enum { MOVE_INVERTED, MOVE_ZEROED, MOVE_KEPT };

static void move_wide(Aarch *c) {
    IrFunc *f = c->f;
    unsigned size = operation_size(c), low = field(c, 'h') * 16;
    uint64_t value = (uint64_t)field(c, 'i') << low;
    if ((c->failed |= low >= size * 8))
        return;
    IrRef result = ir_const(f, size, row_op(c) == MOVE_INVERTED ? ~value : value);
    if (row_op(c) == MOVE_KEPT) {
        IrRef kept = ir_binary_const(f, IR_AND, get(c, 'd'), ~(0xffffULL << low));
        result = ir_binary(f, IR_OR, kept, result);
    }
    aarch_set(c, 'd', result);
}

enum { FIELD_SIGNED, FIELD_MERGED, FIELD_UNSIGNED };

// Bits r to i go to the bottom; or if i is less than r, the bits up to i are rotated right by r.
static void move_field(Aarch *c) {
    IrFunc *f = c->f;
    unsigned bits = operation_size(c) * 8, turn = field(c, 'r'), top = field(c, 'i');
    if ((c->failed |= MAX(turn, top) >= bits || field(c, 'N') != field(c, 'x')))
        return;
    unsigned from = top >= turn ? turn : 0, to = top >= turn ? 0 : bits - turn;
    unsigned width = top + 1 - from;
    IrRef a = get(c, 'n');
    if (row_op(c) == FIELD_MERGED) {
        a = aarch_shift(f, SHIFT_RIGHT, a, from);
        aarch_set(c, 'd', aarch_set_bits(f, get(c, 'd'), a, to, width));
        return;
    }
    if (!to || to + width < bits)
        a = aarch_get_bits(f, a, from, width, row_op(c) == FIELD_SIGNED);
    aarch_set(c, 'd', aarch_shift(f, SHIFT_LEFT, a, to));
}

static void extract(Aarch *c) {
    IrFunc *f = c->f;
    unsigned bits = operation_size(c) * 8, count = field(c, 'i');
    if ((c->failed |= count >= bits))
        return;
    bool rotates = field(c, 'n') == field(c, 'm');
    IrRef low = aarch_shift(f, rotates ? SHIFT_ROTATE : SHIFT_RIGHT, get(c, 'm'), count);
    IrRef high = rotates ? 0 : aarch_shift(f, SHIFT_LEFT, get(c, 'n'), bits - count);
    aarch_set(c, 'd', high ? ir_binary(f, IR_OR, high, low) : low);
}

static void choose(Aarch *c) {
    IrFunc *f = c->f;
    IrRef holds = condition_holds(c);
    IrRef then = get(c, 'n');
    IrRef otherwise = get(c, 'm');
    bool inverts = field(c, 'o'), increments = field(c, 'p');
    if (increments && !inverts && then == otherwise) {
        IrRef step = ir_resize(f, ir_negate(f, holds), operation_size(c));
        aarch_set(c, 'd', ir_binary(f, IR_ADD, then, step));
        return;
    }
    otherwise = inverts ? ir_unary(f, increments ? IR_NEG : IR_NOT, otherwise)
                        : plus(f, otherwise, increments);
    aarch_set(c, 'd', ir_select(f, holds, then, otherwise));
}

static void binary(Aarch *c) {
    IrRef a = get(c, 'n');
    aarch_set(c, 'd', ir_binary(c->f, row_op(c), a, get(c, 'm')));
}

static void shift_by_register(Aarch *c) {
    IrRef a = get(c, 'n');
    IrRef count = ir_binary_const(c->f, IR_AND, aarch_get(c, 'm', 1), operation_size(c) * 8 - 1);
    aarch_set(c, 'd', aarch_shift_by(c->f, field(c, 'h'), a, count));
}

// With an op, the factors have 4 bytes and are extended.
static void multiply_add(Aarch *c) {
    IrFunc *f = c->f;
    unsigned size = row_op(c) ? 8 : operation_size(c), from = row_op(c) ? 4 : size;
    IrRef a = extended(f, aarch_get(c, 'n', from), size, !field(c, 'u'));
    IrRef b = extended(f, aarch_get(c, 'm', from), size, !field(c, 'u'));
    IrRef product = ir_binary(f, IR_MUL, a, b);
    IrOp op = field(c, 'o') ? IR_SUB : IR_ADD;
    aarch_set(c, 'd', ir_binary(f, op, aarch_get(c, 'a', size), product));
}

static void multiply_high(Aarch *c) {
    IrRef a = aarch_get(c, 'n', 8);
    aarch_set(c, 'd',
              ir_binary(c->f, field(c, 'u') ? IR_UMULH : IR_SMULH, a, aarch_get(c, 'm', 8)));
}

static void reverse_bits(Aarch *c) {
    aarch_set(c, 'd', aarch_reverse_bits(c->f, get(c, 'n')));
}

static void reverse_bytes(Aarch *c) {
    unsigned size = 1 << field(c, 'z');
    if (!(c->failed |= size > operation_size(c)))
        aarch_set(c, 'd', aarch_reverse_bytes(c->f, get(c, 'n'), size));
}

static void count_leading(Aarch *c) {
    IrRef a = get(c, 'n');
    aarch_set(c, 'd', field(c, 'o') ? aarch_leading_signs(c->f, a) : aarch_leading_zeros(c->f, a));
}

static void checksum(Aarch *c) {
    IrRef sum = aarch_get(c, 'n', 4);
    IrRef data = aarch_get(c, 'm', 1 << field(c, 'z'));
    aarch_set(c, 'd', aarch_checksum(c->f, field(c, 'o'), sum, data));
}

// clang-format off
#define LOGIC(opcode, op, options) \
    A64("x " opcode " 100100 N rrrrrr iiiiii nnnnn ddddd", logic_immediate, op, options | TO_SP), \
    A64("x " opcode " 01010 hh N mmmmm iiiiii nnnnn ddddd", logic_shifted, op, options)

const Encoding arm64_integers[] = {
    A64("0 LL 10000 lllllllllllllllllll ddddd", take_address),
    A64("1 LL 10000 lllllllllllllllllll ddddd", take_address, 0, IS_PAGE),
    A64("x o s 100010 h iiiiiiiiiiii nnnnn ddddd", add_immediate, 0, TO_SP | ADDS_LOW),
    A64("x o s 01011 hh 0 mmmmm iiiiii nnnnn ddddd", add_shifted),
    A64("x o s 01011 00 1 mmmmm EEE iii nnnnn ddddd", add_extended, 0, TO_SP),
    A64("x o s 11010000 mmmmm 000000 nnnnn ddddd", add_with_carry),
    A64("x o 1 11010010 mmmmm cccc 00 nnnnn 0 iiii", compare_if, 0, SETS_FLAGS),
    A64("x o 1 11010010 jjjjj cccc 10 nnnnn 0 iiii", compare_if, 0, SETS_FLAGS),
    LOGIC("00", 0, 0),
    LOGIC("01", 1, 0),
    LOGIC("10", 2, 0),
    LOGIC("11", 0, SETS_FLAGS),
    A64("x 00 100101 hh iiiiiiiiiiiiiiii ddddd", move_wide, MOVE_INVERTED),
    A64("x 10 100101 hh iiiiiiiiiiiiiiii ddddd", move_wide, MOVE_ZEROED),
    A64("x 11 100101 hh iiiiiiiiiiiiiiii ddddd", move_wide, MOVE_KEPT),
    A64("x 00 100110 N rrrrrr iiiiii nnnnn ddddd", move_field, FIELD_SIGNED),
    A64("x 01 100110 N rrrrrr iiiiii nnnnn ddddd", move_field, FIELD_MERGED),
    A64("x 10 100110 N rrrrrr iiiiii nnnnn ddddd", move_field, FIELD_UNSIGNED),
    A64("x 00 100111 . 0 mmmmm iiiiii nnnnn ddddd", extract),
    A64("x o 0 11010100 mmmmm cccc 0 p nnnnn ddddd", choose),
    A64("x 00 11011 000 mmmmm o aaaaa nnnnn ddddd", multiply_add),
    A64("1 00 11011 u01 mmmmm o aaaaa nnnnn ddddd", multiply_add, 1),
    A64("1 00 11011 u10 mmmmm 0 ..... nnnnn ddddd", multiply_high),
    A64("x 00 11010110 mmmmm 000010 nnnnn ddddd", binary, IR_UDIV),
    A64("x 00 11010110 mmmmm 000011 nnnnn ddddd", binary, IR_SDIV),
    A64("x 00 11010110 mmmmm 0010hh nnnnn ddddd", shift_by_register),
    A64(". 00 11010110 mmmmm 010ozz nnnnn ddddd", checksum),
    A64("x 10 11010110 00000 000000 nnnnn ddddd", reverse_bits),
    A64("x 10 11010110 00000 0000zz nnnnn ddddd", reverse_bytes),
    A64("x 10 11010110 00000 00010o nnnnn ddddd", count_leading),
    {0},
};
// clang-format on
