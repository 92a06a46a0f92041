// Turns a test of lazy flags into the comparison that it stands for.
#include "ir/fold.h"

static IrRef is_negative(IrFunc *f, IrRef x) {
    return ir_binary_const(f, IR_SLT, x, 0);
}

// A compound condition, from the single flags.
static IrRef from_single_flags(IrFunc *f, IrCondition condition, IrRef flags) {
    if (condition == IR_IF_LESS) {
        IrRef sign = ir_test(f, IR_IF_SIGN, flags);
        return ir_binary(f, IR_XOR, sign, ir_test(f, IR_IF_OVERFLOW, flags));
    }
    IrRef below = ir_test(f, condition == IR_IF_LESS_OR_EQUAL ? IR_IF_LESS : IR_IF_CARRY, flags);
    return ir_binary(f, IR_OR, below, ir_test(f, IR_IF_ZERO, flags));
}

static IrRef test_value(IrFunc *f, IrCondition condition, IrRef x) {
    switch (condition) {
    case IR_IF_ZERO:
    case IR_IF_BELOW_OR_EQUAL: return ir_binary_const(f, IR_EQ, x, 0);
    case IR_IF_SIGN:
    case IR_IF_LESS: return is_negative(f, x);
    case IR_IF_LESS_OR_EQUAL: return ir_binary_const(f, IR_SLE, x, 0);
    case IR_IF_PARITY: {
        IrRef ones = ir_unary(f, IR_POPCNT, ir_extract(f, x, 0, 1));
        return ir_negate(f, ir_binary_const(f, IR_AND, ones, 1));
    }
    default: return ir_const(f, 1, 0);
    }
}

static IrRef test_difference(IrFunc *f, IrCondition condition, IrRef a, IrRef b) {
    switch (condition) {
    case IR_IF_ZERO: return ir_binary(f, IR_EQ, a, b);
    case IR_IF_CARRY: return ir_binary(f, IR_ULT, a, b);
    case IR_IF_BELOW_OR_EQUAL: return ir_binary(f, IR_ULE, a, b);
    case IR_IF_LESS: return ir_binary(f, IR_SLT, a, b);
    case IR_IF_LESS_OR_EQUAL: return ir_binary(f, IR_SLE, a, b);
    case IR_IF_OVERFLOW: {
        // Overflow is where the result's sign disagrees with the true order.
        IrRef less = ir_binary(f, IR_SLT, a, b);
        return ir_binary(f, IR_XOR, is_negative(f, ir_binary(f, IR_SUB, a, b)), less);
    }
    default: return test_value(f, condition, ir_binary(f, IR_SUB, a, b));
    }
}

static IrRef test_sum(IrFunc *f, IrCondition condition, IrRef flags) {
    IrNode sum = ir_node(f, flags);
    uint64_t c = 0;
    // a + c sets the flags of a - -c, with carry inverted, unless c is its own negation
    if (fold_constant(f, sum.b, &c) && c & ~bits_sign(ir_size(f, sum.a)) &&
        condition != IR_IF_BELOW_OR_EQUAL) {
        IrRef test = test_difference(f, condition, sum.a, ir_unary(f, IR_NEG, sum.b));
        return condition == IR_IF_CARRY ? ir_negate(f, test) : test;
    }
    if (condition > IR_IF_PARITY)
        return from_single_flags(f, condition, flags);
    IrRef total = ir_binary(f, IR_ADD, sum.a, sum.b);
    if (condition == IR_IF_CARRY)
        return ir_binary(f, IR_ULT, total, sum.a);
    if (condition != IR_IF_OVERFLOW)
        return test_value(f, condition, total);
    // Without overflow, the sum is below a exactly when b is negative.
    IrRef fell = ir_binary(f, IR_SLT, total, sum.a);
    return ir_binary(f, IR_XOR, fell, is_negative(f, sum.b));
}

static IrRef test_floats(IrFunc *f, IrCondition condition, IrRef a, IrRef b) {
    static const uint8_t relations[] = {
        [IR_IF_ZERO] = IR_EQUAL | IR_UNORDERED,
        [IR_IF_CARRY] = IR_LESS | IR_UNORDERED,
        [IR_IF_PARITY] = IR_UNORDERED,
        [IR_IF_BELOW_OR_EQUAL] = IR_LESS | IR_EQUAL | IR_UNORDERED,
        [IR_IF_LESS_OR_EQUAL] = IR_EQUAL | IR_UNORDERED,
    };
    return ir_fcmp(f, relations[condition], a, b);
}

static bool reads_flag(IrCondition condition, IrCondition flag) {
    switch (condition) {
    case IR_IF_BELOW_OR_EQUAL: return flag == IR_IF_CARRY || flag == IR_IF_ZERO;
    case IR_IF_LESS: return flag == IR_IF_SIGN || flag == IR_IF_OVERFLOW;
    case IR_IF_LESS_OR_EQUAL: return flag != IR_IF_CARRY && flag != IR_IF_PARITY;
    default: return flag == condition;
    }
}

// A run of shifts by a variable count makes a chain of selects, which each test would copy whole.
static bool is_short_chain(const IrFunc *f, IrRef flags, unsigned depth) {
    const IrNode *node = &f->nodes[flags];
    if (node->op == IR_FLAGS_WITH)
        return is_short_chain(f, node->a, depth);
    return node->op != IR_SELECT || (depth && is_short_chain(f, node->b, depth - 1) &&
                                     is_short_chain(f, node->c, depth - 1));
}

IrRef fold_test(IrFunc *f, IrNode node) {
    IrNode flags = ir_node(f, node.a);
    IrCondition condition = node.aux;
    switch (flags.op) {
    case IR_FLAGS_SUB: return test_difference(f, condition, flags.a, flags.b);
    case IR_FLAGS_ADD: return test_sum(f, condition, node.a);
    case IR_FLAGS_VALUE: return test_value(f, condition, flags.a);
    case IR_FLAGS_FLOAT: return test_floats(f, condition, flags.a, flags.b);
    case IR_FLAGS_WITH:
        if (!reads_flag(condition, flags.aux))
            return ir_test(f, condition, flags.a);
        return condition == flags.aux ? flags.b : from_single_flags(f, condition, node.a);
    case IR_SELECT: {
        if (!is_short_chain(f, node.a, 8))
            return 0;
        IrRef then = ir_test(f, condition, flags.b);
        return ir_select(f, flags.a, then, ir_test(f, condition, flags.c));
    }
    case IR_UNDEF: return node.a;
    default: return 0;
    }
}

IrRef fold_flags_with(IrFunc *f, IrNode node) {
    IrNode inner = ir_node(f, node.a);
    if (inner.op != IR_FLAGS_WITH || inner.aux < node.aux)
        return 0;
    // Settings are kept in order, so a later one meets and replaces an earlier one of its flag.
    node.a = inner.a;
    IrRef set = ir_make(f, node);
    if (inner.aux == node.aux)
        return set;
    inner.a = set;
    return ir_make(f, inner);
}
