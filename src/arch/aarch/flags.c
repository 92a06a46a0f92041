// Arm's conditions and flags, in terms of the IR's.
#include "arch/aarch/lift.h"
#include "ir/pairs.h"

IrRef aarch_condition(IrFunc *f, unsigned code, IrRef flags) {
    static const IrCondition tests[] = {
        IR_IF_ZERO,           IR_IF_CARRY, IR_IF_SIGN,          IR_IF_OVERFLOW,
        IR_IF_BELOW_OR_EQUAL, IR_IF_LESS,  IR_IF_LESS_OR_EQUAL,
    };
    if (code >= CONDITION_ALWAYS)
        return ir_const(f, 1, 1);
    IrCondition test = tests[code / 2];
    bool even_holds = test == IR_IF_ZERO || test == IR_IF_SIGN || test == IR_IF_OVERFLOW;
    IrRef holds = ir_test(f, test, flags);
    return even_holds == (code % 2 == 0) ? holds : ir_negate(f, holds);
}

IrRef aarch_with(IrFunc *f, IrRef flags, IrCondition flag, IrRef value) {
    IrNode node = {.op = IR_FLAGS_WITH, .size = 1, .aux = flag, .a = flags, .b = value};
    return ir_make(f, node);
}

IrRef aarch_sum_flags(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    if (op == IR_SUB)
        return ir_binary(f, IR_FLAGS_SUB, a, b);
    // a + c sets the flags of a - -c, unless c is its own negation
    IrNode constant = ir_node(f, b);
    if (constant.op == IR_CONST && constant.imm & ~bits_sign(constant.size))
        return ir_binary_const(f, IR_FLAGS_SUB, a, -constant.imm);
    IrRef flags = ir_binary(f, IR_FLAGS_ADD, a, b);
    return aarch_with(f, flags, IR_IF_CARRY, ir_negate(f, ir_test(f, IR_IF_CARRY, flags)));
}

static IrRef carry_out(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    return ir_test(f, IR_IF_CARRY, ir_binary(f, op == IR_ADD ? IR_FLAGS_ADD : IR_FLAGS_SUB, a, b));
}

// The FLAGS_ADD that aarch_sum_flags made these from, or 0.
static IrRef flags_of_sum(IrFunc *f, IrRef flags) {
    IrNode node = ir_node(f, flags), inner = ir_node(f, node.a);
    if (node.op == IR_FLAGS_SUB && ir_op(f, node.b) == IR_CONST && !ir_is_const(f, node.b, 0) &&
        ir_binary(f, IR_SUB, node.a, node.b) < flags) // or else it is a mere comparison
        return ir_binary(f, IR_FLAGS_ADD, node.a, ir_unary(f, IR_NEG, node.b));
    bool is_sum = node.op == IR_FLAGS_WITH && inner.op == IR_FLAGS_ADD &&
                  flags == aarch_sum_flags(f, IR_ADD, inner.a, inner.b);
    return is_sum ? node.a : 0;
}

IrRef aarch_with_carry(IrFunc *f, IrOp op, IrRef a, IrRef b, IrRef *flags, bool sets) {
    IrRef borrow = ir_test(f, IR_IF_CARRY, *flags);
    IrRef carry = ir_resize(f, op == IR_SUB ? borrow : ir_negate(f, borrow), ir_size(f, a));
    // Thumb has no reversed subtraction with carry, and negates by taking twice the number away.
    if (op == IR_SUB && !sets && ir_op(f, b) == IR_MUL && b == ir_binary(f, IR_ADD, a, a)) {
        b = a;
        a = ir_const(f, ir_size(f, a), 0);
    }
    IrCarry wide = ir_carry_on(f, op, op == IR_SUB ? *flags : flags_of_sum(f, *flags), a, b);
    IrRef result = wide.value && (a != b || op == IR_ADD)
                       ? wide.value
                       : ir_binary(f, op, a, ir_binary(f, IR_ADD, b, carry));
    if (!sets)
        return result;
    if (wide.flags) {
        IrRef out = ir_test(f, IR_IF_CARRY, wide.flags);
        *flags =
            op == IR_SUB ? wide.flags : aarch_with(f, wide.flags, IR_IF_CARRY, ir_negate(f, out));
        *flags = aarch_with(f, *flags, IR_IF_ZERO, ir_binary_const(f, IR_EQ, result, 0));
        return result;
    }
    IrRef changed = ir_binary(f, IR_XOR, a, result);
    IrRef possible = ir_binary(f, IR_XOR, b, op == IR_ADD ? result : a);
    IrRef overflow = is_negative(f, ir_binary(f, IR_AND, changed, possible));
    IrRef first = carry_out(f, op, a, b);
    IrRef out = ir_binary(f, IR_OR, first, carry_out(f, op, ir_binary(f, op, a, b), carry));
    *flags = aarch_with(f, ir_unary(f, IR_FLAGS_VALUE, result), IR_IF_CARRY,
                        op == IR_SUB ? out : ir_negate(f, out));
    *flags = aarch_with(f, *flags, IR_IF_OVERFLOW, overflow);
    return result;
}

static IrRef from_booleans(IrFunc *f, const IrRef values[IR_IF_OVERFLOW + 1]) {
    IrRef flags = ir_unary(f, IR_FLAGS_VALUE, ir_const(f, 1, 1));
    for (IrCondition flag = IR_IF_ZERO; flag <= IR_IF_OVERFLOW; flag++)
        if (!ir_is_const(f, values[flag], 0))
            flags = aarch_with(f, flags, flag, values[flag]);
    return flags;
}

IrRef aarch_float_flags(IrFunc *f, IrRef a, IrRef b) {
    IrRef less = ir_fcmp(f, IR_LESS, a, b);
    IrRef equal = ir_fcmp(f, IR_EQUAL, a, b);
    return from_booleans(f, (IrRef[]){equal, less, less, ir_fcmp(f, IR_UNORDERED, a, b)});
}

static const uint8_t flag_bits[] = {
    [IR_IF_ZERO] = 30, [IR_IF_CARRY] = 29, [IR_IF_SIGN] = 31, [IR_IF_OVERFLOW] = 28};

IrRef aarch_pack_flags(IrFunc *f, IrRef flags) {
    IrRef word = ir_const(f, 4, 0);
    for (IrCondition flag = IR_IF_ZERO; flag <= IR_IF_OVERFLOW; flag++) {
        IrRef set = ir_test(f, flag, flags);
        set = ir_resize(f, flag == IR_IF_CARRY ? ir_negate(f, set) : set, 4);
        word = ir_binary(f, IR_OR, word, ir_binary_const(f, IR_SHL, set, flag_bits[flag]));
    }
    return word;
}

IrRef aarch_unpack_flags(IrFunc *f, IrRef word) {
    IrRef values[IR_IF_OVERFLOW + 1];
    for (IrCondition flag = IR_IF_ZERO; flag <= IR_IF_OVERFLOW; flag++)
        values[flag] = ir_has_bits(f, word, 1U << flag_bits[flag]);
    values[IR_IF_CARRY] = ir_negate(f, values[IR_IF_CARRY]);
    return from_booleans(f, values);
}
