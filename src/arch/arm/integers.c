// Arithmetic, logic and shifts on Arm's general registers.
//
// The second operand is an immediate (I as Arm packs it, J as Thumb does, or the plain i), or
// register m shifted in the way h, by j bits or by register a.
#include "arch/arm/lift.h"

static uint32_t rotated_right(uint32_t value, unsigned count) {
    return value >> count | value << -count % 32;
}

static unsigned immediate_turn(const Aarch *c) {
    return has(c, 'I') ? field(c, 'I') >> 8 << 1 : field(c, 'J') >> 10 ? field(c, 'J') >> 7 : 0;
}

uint32_t arm_immediate(const Aarch *c) {
    static const uint32_t repeats[] = {1, 0x10001, 0x1000100, 0x1010101};
    if (has(c, 'I'))
        return rotated_right(field(c, 'I') & 0xff, immediate_turn(c));
    if (!has(c, 'J'))
        return (field(c, 'k') << 12 | field(c, 'i')) << (option(c, SCALED) ? 2 : 0);
    unsigned packed = field(c, 'J');
    return packed >> 10 ? rotated_right((packed & 0x7f) | 0x80, packed >> 7)
                        : (packed & 0xff) * repeats[packed >> 8];
}

// A flag that the instruction leaves alone. Most are never tested, so folding them can wait.
static IrRef old_flag(Aarch *c, IrCondition flag) {
    IrRef flags = c->lifter->registers[ARM_FLAGS];
    IrOp op = ir_op(c->f, flags);
    if (op == IR_FLAGS_WITH || op == IR_UNDEF || ir_op(c->f, c->f->nodes[flags].a) == IR_CONST)
        return ir_test(c->f, flag, flags);
    return ir_make_raw(c->f, (IrNode){.op = IR_TEST, .size = 1, .aux = flag, .a = flags});
}

static void set_logic_flags(Aarch *c, IrRef value, IrRef borrow) {
    IrFunc *f = c->f;
    IrRef flags = aarch_with(f, ir_unary(f, IR_FLAGS_VALUE, value), IR_IF_CARRY, borrow);
    lifter_set(c->lifter, ARM_FLAGS,
               aarch_with(f, flags, IR_IF_OVERFLOW, old_flag(c, IR_IF_OVERFLOW)));
}

void arm_set_value_flags(Aarch *c, IrRef value) {
    set_logic_flags(c, value, old_flag(c, IR_IF_CARRY));
}

static unsigned shifted_register(const Aarch *c) {
    return field_or(c, 'm', field(c, 'd'));
}

// To the right, 0 stands for 32 bits, or for a rotation by one through the carry.
static unsigned shift_count(const Aarch *c) {
    return field(c, 'j') || field(c, 'h') == SHIFT_LEFT ? field(c, 'j')
           : field(c, 'h') == SHIFT_ROTATE              ? 1
                                                        : 32;
}

IrRef arm_shifted(Aarch *c) {
    IrFunc *f = c->f;
    IrRef a = get_register(c, shifted_register(c));
    Shift shift = field(c, 'h');
    if (has(c, 'a'))
        return aarch_shift_far(f, shift, a, aarch_get(c, 'a', 1));
    if (shift != SHIFT_ROTATE || field(c, 'j'))
        return aarch_shift(f, shift, a, shift_count(c));
    IrRef carry = ir_negate(f, ir_test(f, IR_IF_CARRY, lifter_get(c->lifter, ARM_FLAGS)));
    return ir_binary(f, IR_OR, aarch_shift(f, SHIFT_RIGHT, a, 1),
                     aarch_shift(f, SHIFT_LEFT, ir_resize(f, carry, 4), 31));
}

static bool has_immediate(const Aarch *c) {
    return !has(c, 'm') && !has(c, 'a');
}

static IrRef lacks_bit(IrFunc *f, IrRef a, unsigned bit) {
    return ir_binary_const(f, IR_EQ, ir_binary_const(f, IR_AND, a, 1U << bit), 0);
}

// The opposite of the last bit that was shifted out of the second operand.
static IrRef shifter_borrow(Aarch *c) {
    IrFunc *f = c->f;
    if (has_immediate(c) ? !immediate_turn(c) : !has(c, 'a') && !shift_count(c))
        return old_flag(c, IR_IF_CARRY);
    if (has_immediate(c))
        return ir_const(f, 1, !(arm_immediate(c) >> 31));
    IrRef a = get_register(c, shifted_register(c));
    Shift shift = field(c, 'h');
    if (!has(c, 'a'))
        return lacks_bit(f, a, shift == SHIFT_LEFT ? 32 - shift_count(c) : shift_count(c) - 1);
    IrRef count = aarch_get(c, 'a', 1);
    IrRef nearly = aarch_shift_far(f, shift, a, ir_binary_const(f, IR_SUB, count, 1));
    IrRef borrow = lacks_bit(f, nearly, shift == SHIFT_LEFT ? 31 : 0);
    return ir_select(f, ir_binary_const(f, IR_NE, count, 0), borrow, old_flag(c, IR_IF_CARRY));
}

static IrRef logic(Aarch *c, unsigned op, IrRef b) {
    IrFunc *f = c->f;
    b = op == OP_BIC || op == OP_MVN || op == OP_ORN ? ir_unary(f, IR_NOT, b) : b;
    IrOp joins = op == OP_ORR || op == OP_ORN   ? IR_OR
                 : op == OP_EOR || op == OP_TEQ ? IR_XOR
                                                : IR_AND;
    IrRef result = op == OP_MOV || op == OP_MVN ? b : ir_binary(f, joins, get_base(c), b);
    if (sets_flags(c))
        set_logic_flags(c, result, shifter_borrow(c));
    return result;
}

// What is added to the pc is a distance, however much it looks like an address.
static IrRef as_distance(IrFunc *f, IrRef a) {
    return ir_op(f, a) == IR_ADDR ? ir_const(f, 4, f->nodes[a].imm) : a;
}

static IrRef arithmetic(Aarch *c, unsigned op, IrRef b) {
    IrFunc *f = c->f;
    IrRef a = get_base(c);
    IrOp sum = op == OP_ADD || op == OP_ADC || op == OP_CMN ? IR_ADD : IR_SUB;
    if (op == OP_ADD && base_of(c) == PC)
        b = as_distance(f, b);
    else if (op == OP_ADD && field(c, 'm') == PC)
        a = as_distance(f, a);
    if (op == OP_RSB || op == OP_RSC) {
        IrRef first = a;
        a = b;
        b = first;
    }
    IrRef flags = 0, result = 0;
    if (op >= OP_ADC && op <= OP_RSC) {
        flags = lifter_get(c->lifter, ARM_FLAGS);
        result = aarch_with_carry(f, sum, a, b, &flags, sets_flags(c));
    } else {
        // In this order, by which ir_carry_on tells a subtraction from a comparison.
        result = op < OP_TST ? ir_binary(f, sum, a, b) : 0;
        flags = sets_flags(c) ? aarch_sum_flags(f, sum, a, b) : 0;
    }
    if (sets_flags(c))
        lifter_set(c->lifter, ARM_FLAGS, flags);
    return result;
}

// Arithmetic on the pc stays in Thumb code, whether or not the lowest bit says so.
static IrRef in_thumb(IrFunc *f, IrRef target) {
    IrNode node = ir_node(f, target);
    IrNode place = node.op == IR_ADD ? ir_node(f, node.a) : node;
    return plus(f, target, place.op == IR_ADDR && place.imm % 2 == 0);
}

static void compute(Aarch *c) {
    unsigned op = row_op(c) + field(c, 'o');
    IrRef b = has_immediate(c) ? ir_const(c->f, 4, arm_immediate(c)) : arm_shifted(c);
    bool adds = (op >= OP_SUB && op <= OP_RSC) || op == OP_CMP || op == OP_CMN;
    IrRef result = adds ? arithmetic(c, op, b) : logic(c, op, b);
    if (op >= OP_TST && op <= OP_CMN)
        return;
    // Setting the flags as well leaves an exception's handler.
    c->failed |= destination_of(c) == PC && sets_flags(c) && c->lifter->flow != FLOW_RETURN;
    bool jumps = destination_of(c) == PC && c->set == SET_THUMB;
    set_register(c, destination_of(c), jumps ? in_thumb(c->f, result) : result);
}

static void move_low(Aarch *c) {
    aarch_set(c, 'd', ir_const(c->f, 4, arm_immediate(c)));
}

static void move_top(Aarch *c) {
    IrFunc *f = c->f;
    IrRef low = ir_binary_const(f, IR_AND, get(c, 'd'), 0xffff);
    IrRef whole = ir_binary_const(f, IR_OR, low, arm_immediate(c) << 16);
    const ImagePointer *pointer = image_pointer(c->image, start_of(c), 1);
    IrNode node = ir_node(f, whole);
    if (pointer)
        whole = ir_leaf(f, IR_ADDR, pointer->target);
    else if (node.op == IR_CONST && image_is_address(c->image, start_of(c), node.imm))
        whole = ir_leaf(f, IR_ADDR, node.imm);
    aarch_set(c, 'd', whole);
}

// clang-format off
#define ARM_OPERANDS(bits, op, options) \
    A32("cccc 001" bits " IIII IIII IIII", compute, op, options), \
    A32("cccc 000" bits " jjjj jhh0 mmmm", compute, op, options), \
    A32("cccc 000" bits " aaaa 0hh1 mmmm", compute, op, (options) & SETS_FLAGS)
#define THUMB_OPERANDS(high, d, op, options) \
    THUMB("1111 0J0" high " 0JJJ " d " JJJJ JJJJ", compute, op, options), \
    THUMB("1110 101" high " 0jjj " d " jjhh mmmm", compute, op, options)
#define THUMB_BINARY(opcode, op) THUMB_OPERANDS(opcode "s nnnn", "dddd", op, 0)
#define THUMB_TEST(opcode, op) THUMB_OPERANDS(opcode "1 nnnn", "1111", op, SETS_FLAGS)

const Encoding arm_integers[] = {
    A32("0000 0000 0000 0000 0000 0000 0000 0000", aarch_nothing, 0, PADS),
    A32("1110 0001 1010 0000 0000 0000 0000 0000", aarch_nothing, 0, PADS),
    ARM_OPERANDS("0100s nnnn dddd", OP_ADD, MAY_JUMP | IS_SUM),
    ARM_OPERANDS("0010s nnnn dddd", OP_SUB, MAY_JUMP | IS_SUM),
    ARM_OPERANDS("1101s 0000 dddd", OP_MOV, MAY_JUMP | IS_MOVE),
    ARM_OPERANDS("0ooos nnnn dddd", OP_AND, MAY_JUMP),
    ARM_OPERANDS("10oo1 nnnn 0000", OP_TST, SETS_FLAGS),
    ARM_OPERANDS("11oos nnnn dddd", OP_ORR, MAY_JUMP),
    A32("cccc 0011 0000 kkkk dddd iiii iiii iiii", move_low, 0, IS_WIDE_MOVE),
    A32("cccc 0011 0100 kkkk dddd iiii iiii iiii", move_top, 1, IS_WIDE_MOVE),

    THUMB("0001 100m mmnn nddd", compute, OP_ADD, OUTSIDE_SETS),
    THUMB("0001 101m mmnn nddd", compute, OP_SUB, OUTSIDE_SETS),
    THUMB("0001 110i iinn nddd", compute, OP_ADD, OUTSIDE_SETS),
    THUMB("0001 111i iinn nddd", compute, OP_SUB, OUTSIDE_SETS),
    THUMB("000h hjjj jjmm mddd", compute, OP_MOV, OUTSIDE_SETS),
    THUMB("0010 0ddd iiii iiii", compute, OP_MOV, OUTSIDE_SETS),
    THUMB("0010 1nnn iiii iiii", compute, OP_CMP, SETS_FLAGS),
    THUMB("0011 0ddd iiii iiii", compute, OP_ADD, OUTSIDE_SETS),
    THUMB("0011 1ddd iiii iiii", compute, OP_SUB, OUTSIDE_SETS),
    THUMB("0100 0000 0omm mddd", compute, OP_AND, OUTSIDE_SETS),
    THUMB("0100 0001 01mm mddd", compute, OP_ADC, OUTSIDE_SETS),
    THUMB("0100 0001 10mm mddd", compute, OP_SBC, OUTSIDE_SETS),
    THUMB("0100 000h .haa addd", compute, OP_MOV, OUTSIDE_SETS),
    THUMB("0100 0010 01nn nddd", compute, OP_RSB, OUTSIDE_SETS),
    THUMB("0100 0010 oomm mnnn", compute, OP_TST, SETS_FLAGS),
    THUMB("0100 0011 oomm mddd", compute, OP_ORR, OUTSIDE_SETS),
    THUMB("0100 0100 dmmm mddd", compute, OP_ADD, MAY_JUMP | IS_SUM),
    THUMB("0100 0101 nmmm mnnn", compute, OP_CMP, SETS_FLAGS),
    THUMB("0100 0110 1100 0000", aarch_nothing, 0, PADS),
    THUMB("0100 0110 dmmm mddd", compute, OP_MOV, MAY_JUMP | IS_MOVE),
    THUMB("1010 0ddd iiii iiii", compute, OP_ADD, ON_PC | SCALED | IS_SUM),
    THUMB("1010 1ddd iiii iiii", compute, OP_ADD, ON_SP | SCALED),
    THUMB("1011 0000 0iii iiii", compute, OP_ADD, TO_SP | SCALED),
    THUMB("1011 0000 1iii iiii", compute, OP_SUB, TO_SP | SCALED),

    THUMB_TEST("0000", OP_TST),
    THUMB_TEST("0100", OP_TEQ),
    THUMB_TEST("1000", OP_CMN),
    THUMB_TEST("1101", OP_CMP),
    THUMB_OPERANDS("0010s 1111", "dddd", OP_MOV, 0),
    THUMB_OPERANDS("0011s 1111", "dddd", OP_MVN, 0),
    THUMB_BINARY("0000", OP_AND),
    THUMB_BINARY("0001", OP_BIC),
    THUMB_BINARY("0010", OP_ORR),
    THUMB_BINARY("0011", OP_ORN),
    THUMB_BINARY("0100", OP_EOR),
    THUMB_BINARY("1000", OP_ADD),
    THUMB_BINARY("1010", OP_ADC),
    THUMB_BINARY("1011", OP_SBC),
    THUMB_BINARY("1101", OP_SUB),
    THUMB_BINARY("1110", OP_RSB),
    THUMB("1111 1010 0hhs mmmm 1111 dddd 0000 aaaa", compute, OP_MOV),
    THUMB("1111 0i10 0000 nnnn 0iii dddd iiii iiii", compute, OP_ADD, IS_SUM),
    THUMB("1111 0i10 1010 nnnn 0iii dddd iiii iiii", compute, OP_SUB, IS_SUM),
    THUMB("1111 0i10 0100 kkkk 0iii dddd iiii iiii", move_low, 0, IS_WIDE_MOVE),
    THUMB("1111 0i10 1100 kkkk 0iii dddd iiii iiii", move_top, 1, IS_WIDE_MOVE),
    {0},
};
// clang-format on
