// Shifts, rotations, bit tests, bit counts, and the BMI extensions.
#include "arch/x86/lift.h"

static unsigned bits_of(const IrFunc *f, IrRef a) {
    return ir_size(f, a) * 8;
}

// The processor takes counts modulo 32, or modulo 64 for 8-byte operands.
static IrRef masked(X86 *x, IrRef count) {
    return ir_binary_const(x->f, IR_AND, count, x86_size(x, 0) == 8 ? 63 : 31);
}

// One byte, whatever the operand's size.
static IrRef get_count(X86 *x, unsigned operand) {
    if (x86_is_immediate(x, operand))
        return ir_const(x->f, 1, x->decoded.immediate & (x86_size(x, 0) == 8 ? 63 : 31));
    return masked(x, ir_extract(x->f, x86_get(x, operand), 0, 1));
}

// `limit - count`, masked so that it is a valid count even where it is not used.
static IrRef remaining(X86 *x, unsigned limit, IrRef count) {
    return masked(x, ir_binary(x->f, IR_SUB, ir_const(x->f, 1, limit), count));
}

static IrRef one_less(X86 *x, IrRef count) {
    return masked(x, ir_binary_const(x->f, IR_SUB, count, 1));
}

static IrRef bit_at(IrFunc *f, IrRef a, IrRef position) {
    IrNode node = ir_node(f, position);
    if (node.op == IR_CONST)
        return ir_has_bits(f, a, (uint64_t)1 << node.imm);
    return ir_has_bits(f, ir_binary(f, IR_LSHR, a, position), 1);
}

// The bit that a shift of a moves out last.
static IrRef last_out(X86 *x, IrOp op, IrRef a, IrRef count) {
    IrFunc *f = x->f;
    if (op == IR_ASHR && ir_size(f, a) < 4)
        a = ir_convert(f, IR_SEXT, 4, a);
    return bit_at(f, a, op == IR_SHL ? remaining(x, bits_of(f, a), count) : one_less(x, count));
}

// A count of 0 changes no flag. Overflow is defined for a count of 1 alone: the sign changed.
static void set_shifted(X86 *x, IrRef a, IrRef count, IrRef result, IrRef flags, IrRef carry) {
    IrFunc *f = x->f;
    x86_set(x, 0, result);
    flags = x86_with(f, flags, IR_IF_CARRY, carry);
    bool fixed = ir_op(f, count) == IR_CONST;
    if (!fixed || ir_is_const(f, count, 1))
        flags =
            x86_with(f, flags, IR_IF_OVERFLOW, x86_is_negative(f, ir_binary(f, IR_XOR, a, result)));
    if (!fixed)
        flags = ir_select(f, ir_binary_const(f, IR_EQ, count, 0), x86_old_flags(x), flags);
    if (!ir_is_const(f, count, 0))
        x86_set_flags(x, flags);
}

static void shift(X86 *x, IrOp op) {
    IrRef a = x86_get(x, 0);
    IrRef count = get_count(x, 1);
    IrRef result = ir_binary(x->f, op, a, count);
    IrRef carry = last_out(x, op, a, count);
    set_shifted(x, a, count, result, x86_flags_of(x->f, result), carry);
}

static void shift_flagless(X86 *x, IrOp op) {
    IrRef a = x86_get(x, 1);
    x86_set(x, 0, ir_binary(x->f, op, a, get_count(x, 2)));
}

// SHLD and SHRD, which shift in the bits of a second operand.
static void shift_double(X86 *x, IrOp op) {
    IrFunc *f = x->f;
    IrRef a = x86_get(x, 0);
    IrRef b = x86_get(x, 1);
    IrRef count = get_count(x, 2);
    unsigned size = ir_size(f, a);
    IrRef result = 0;
    if (ir_op(f, count) == IR_CONST && !ir_is_const(f, count, 0)) {
        IrRef in = ir_binary(f, op == IR_SHL ? IR_LSHR : IR_SHL, b, remaining(x, size * 8, count));
        result = ir_binary(f, IR_OR, ir_binary(f, op, a, count), in);
    } else {
        IrRef pair = op == IR_SHL ? ir_concat(f, a, b) : ir_concat(f, b, a);
        result = ir_extract(f, ir_binary(f, op, pair, count), op == IR_SHL ? size : 0, size);
    }
    IrRef carry = last_out(x, op, a, count);
    set_shifted(x, a, count, result, x86_flags_of(f, result), carry);
}

static IrRef rotate_right(X86 *x, IrRef a, IrRef count) {
    return ir_binary(x->f, IR_ROTL, a, remaining(x, bits_of(x->f, a), count));
}

static void rotate(X86 *x, bool left) {
    IrFunc *f = x->f;
    IrRef a = x86_get(x, 0);
    IrRef count = get_count(x, 1);
    IrRef result = left ? ir_binary(f, IR_ROTL, a, count) : rotate_right(x, a, count);
    IrRef carry = left ? ir_has_bits(f, result, 1) : x86_is_negative(f, result);
    set_shifted(x, a, count, result, x86_old_flags(x), carry);
}

// RCL and RCR rotate a value that is one bit wider than the operand, with the carry on top.
static void rotate_with_carry(X86 *x, IrOp op) {
    IrFunc *f = x->f;
    IrRef a = x86_get(x, 0);
    IrRef count = get_count(x, 1);
    IrRef carry = x86_flag(x, IR_IF_CARRY);
    unsigned bits = bits_of(f, a);
    IrRef turns = bits < 32 ? ir_binary_const(f, IR_UREM, count, bits + 1) : count;
    IrOp back = op == IR_SHL ? IR_LSHR : IR_SHL;
    IrRef rest = remaining(x, bits, turns);
    IrRef wrapped = ir_binary(f, back, ir_binary_const(f, back, a, 1), rest);
    IrRef carried = ir_binary(f, IR_SHL, ir_resize(f, carry, bits / 8),
                              op == IR_SHL ? one_less(x, turns) : rest);
    IrRef rotated = ir_binary(f, IR_OR, ir_binary(f, op, a, turns), carried);
    rotated = ir_binary(f, IR_OR, rotated, wrapped);
    IrRef still = ir_binary_const(f, IR_EQ, turns, 0);
    carry = ir_select(f, still, carry, last_out(x, op, a, turns));
    set_shifted(x, a, count, ir_select(f, still, a, rotated), x86_old_flags(x), carry);
}

// BT, or with an `op` one of BTS, BTR and BTC.
static void test_bit(X86 *x, IrOp op) {
    IrFunc *f = x->f;
    unsigned size = x86_size(x, 0);
    IrRef number = x86_get(x, 1);
    // A register may number a bit anywhere before or after a memory operand.
    if (x86_is_memory(x, 0) && !x86_is_immediate(x, 1)) {
        IrRef word = ir_binary_const(f, IR_ASHR, number, __builtin_ctz(size * 8));
        IrRef offset =
            ir_binary_const(f, IR_MUL, ir_convert(f, IR_SEXT, f->pointer_size, word), size);
        x->address = ir_binary(f, IR_ADD, x86_address(x), offset);
    }
    IrRef position = ir_binary_const(f, IR_AND, ir_extract(f, number, 0, 1), size * 8 - 1);
    IrRef a = 0;
    if (op == IR_NONE) {
        a = x86_get(x, 0);
    } else {
        IrRef bit = ir_binary(f, IR_SHL, ir_const(f, size, 1), position);
        IrRef result = 0;
        a = x86_update(x, op, op == IR_AND ? ir_unary(f, IR_NOT, bit) : bit, &result);
    }
    x86_set_flags(x, x86_with(f, x86_old_flags(x), IR_IF_CARRY, bit_at(f, a, position)));
}

// BSF and BSR leave their destination alone if there is no bit to find.
static void scan(X86 *x, IrOp op) {
    IrFunc *f = x->f;
    IrRef a = x86_get(x, 1);
    IrRef index = ir_unary(f, op, a);
    if (op == IR_CLZ)
        index = ir_binary_const(f, IR_XOR, index, bits_of(f, a) - 1);
    IrRef kept = ir_extract(f, x->lifter->registers[x86_operand_register(x, 0)], 0, ir_size(f, a));
    x86_set(x, 0, ir_select(f, ir_binary_const(f, IR_NE, a, 0), index, kept));
    x86_set_flags(x, x86_flags_of(f, a));
}

static void set_result(X86 *x, IrRef result, IrRef carry) {
    IrRef flags = x86_flags_of(x->f, result);
    x86_set(x, 0, result);
    x86_set_flags(x, carry ? x86_with(x->f, flags, IR_IF_CARRY, carry) : flags);
}

static void count_zeros(X86 *x, IrOp op) {
    IrRef a = x86_get(x, 1);
    IrRef none = ir_binary_const(x->f, IR_EQ, a, 0);
    set_result(x, ir_unary(x->f, op, a), none);
}

static void count_ones(X86 *x) {
    IrFunc *f = x->f;
    IrRef a = x86_get(x, 1);
    IrRef none = ir_binary_const(f, IR_EQ, a, 0);
    x86_set(x, 0, ir_unary(f, IR_POPCNT, a));
    x86_set_flags(x, x86_with(f, x86_clear_flags(f), IR_IF_ZERO, none));
}

static void and_not(X86 *x) {
    IrRef inverse = ir_unary(x->f, IR_NOT, x86_get(x, 1));
    set_result(x, ir_binary(x->f, IR_AND, inverse, x86_get(x, 2)), 0);
}

static void isolate_lowest(X86 *x) {
    IrRef a = x86_get(x, 1);
    IrRef lowest = ir_binary(x->f, IR_AND, a, ir_unary(x->f, IR_NEG, a));
    set_result(x, lowest, ir_binary_const(x->f, IR_NE, a, 0));
}

// BLSR and BLSMSK: a op (a - 1).
static void with_predecessor(X86 *x, IrOp op) {
    IrRef a = x86_get(x, 1);
    IrRef result = ir_binary(x->f, op, a, ir_binary_const(x->f, IR_SUB, a, 1));
    set_result(x, result, ir_binary_const(x->f, IR_EQ, a, 0));
}

static IrRef is_within(X86 *x, IrRef count) {
    return ir_binary_const(x->f, IR_ULT, count, x86_size(x, 0) * 8ULL);
}

static IrRef low_bits(X86 *x, IrRef a, IrRef count) {
    IrFunc *f = x->f;
    IrRef one = ir_const(f, ir_size(f, a), 1);
    IrRef mask = ir_binary(f, IR_SUB, ir_binary(f, IR_SHL, one, masked(x, count)), one);
    IrRef kept = ir_binary(f, IR_AND, a, mask);
    return ir_select(f, is_within(x, count), kept, a);
}

static void zero_high_bits(X86 *x) {
    IrRef count = ir_extract(x->f, x86_get(x, 2), 0, 1);
    IrRef result = low_bits(x, x86_get(x, 1), count);
    set_result(x, result, ir_negate(x->f, is_within(x, count)));
}

static void extract_field(X86 *x) {
    IrFunc *f = x->f;
    IrRef a = x86_get(x, 1);
    IrRef control = x86_get(x, 2);
    IrRef start = ir_extract(f, control, 0, 1);
    IrRef zero = ir_const(f, ir_size(f, a), 0);
    IrRef shifted = ir_binary(f, IR_LSHR, a, masked(x, start));
    shifted = ir_select(f, is_within(x, start), shifted, zero);
    set_result(x, low_bits(x, shifted, ir_extract(f, control, 1, 1)), 0);
}

bool x86_lift_bits(X86 *x) {
    switch (x->decoded.form.mnemonic) {
    case M(SHL): shift(x, IR_SHL); break;
    case M(SHR): shift(x, IR_LSHR); break;
    case M(SAR): shift(x, IR_ASHR); break;
    case M(SHLX): shift_flagless(x, IR_SHL); break;
    case M(SHRX): shift_flagless(x, IR_LSHR); break;
    case M(SARX): shift_flagless(x, IR_ASHR); break;
    case M(SHLD): shift_double(x, IR_SHL); break;
    case M(SHRD): shift_double(x, IR_LSHR); break;
    case M(ROL): rotate(x, true); break;
    case M(ROR): rotate(x, false); break;
    case M(RORX): x86_set(x, 0, rotate_right(x, x86_get(x, 1), get_count(x, 2))); break;
    case M(RCL): rotate_with_carry(x, IR_SHL); break;
    case M(RCR): rotate_with_carry(x, IR_LSHR); break;
    case M(BSWAP): x86_set(x, 0, ir_unary(x->f, IR_BSWAP, x86_get(x, 0))); break;
    case M(MOVBE): x86_set(x, 0, ir_unary(x->f, IR_BSWAP, x86_get(x, 1))); break;

    case M(BT): test_bit(x, IR_NONE); break;
    case M(BTS): test_bit(x, IR_OR); break;
    case M(BTR): test_bit(x, IR_AND); break;
    case M(BTC): test_bit(x, IR_XOR); break;
    case M(BSF): scan(x, IR_CTZ); break;
    case M(BSR): scan(x, IR_CLZ); break;
    case M(TZCNT): count_zeros(x, IR_CTZ); break;
    case M(LZCNT): count_zeros(x, IR_CLZ); break;
    case M(POPCNT): count_ones(x); break;

    case M(ANDN): and_not(x); break;
    case M(BLSI): isolate_lowest(x); break;
    case M(BLSR): with_predecessor(x, IR_AND); break;
    case M(BLSMSK): with_predecessor(x, IR_XOR); break;
    case M(BZHI): zero_high_bits(x); break;
    case M(BEXTR): extract_field(x); break;
    default: return false;
    }
    return true;
}
