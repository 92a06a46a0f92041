// The way into the rules: operations on constants, and dispatch by operation.
#include "ir/fold.h"

// Hosts and targets differ in the NaN that they make.
static bool is_nan(const IrFunc *f, const IrNode *node, Uint128 value) {
    IrNode compare = {.op = IR_FCMP, .size = 1, .aux = IR_UNORDERED, .a = node->a, .b = node->a};
    Uint128 unordered = 0;
    return !ir_evaluate(f, &compare, (Uint128[3]){value, value}, &unordered) || unordered;
}

static IrRef fold_constants(IrFunc *f, const IrNode *node) {
    Uint128 in[3] = {0}, value = 0;
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
        if (!ir_constant_value(f, node->in[i], &in[i]))
            return 0;
    if ((node->op >= IR_FLAGS_SUB && node->op <= IR_FLAGS_WITH) ||
        !ir_evaluate(f, node, in, &value))
        return 0;
    bool arithmetic = (node->op >= IR_FADD && node->op <= IR_FMA) || node->op == IR_FSQRT;
    return arithmetic && is_nan(f, node, value) ? 0 : ir_wide_const(f, node->size, value);
}

static IrRef fold_by_op(IrFunc *f, IrNode node) {
    switch (node.op) {
    case IR_EXTRACT: return fold_extract(f, node);
    case IR_INSERT: return fold_insert(f, node);
    case IR_ZEXT:
    case IR_SEXT: return fold_extension(f, node);
    case IR_TEST: return fold_test(f, node);
    case IR_FLAGS_WITH: return fold_flags_with(f, node);
    default: return 0;
    }
}

IrRef ir_fold(IrFunc *f, IrNode node) {
    const IrNode *a = &f->nodes[node.a];
    if (a->op == IR_CONST || a->size > 8) {
        IrRef constant = fold_constants(f, &node);
        if (constant)
            return constant;
    }
    return fold_by_op(f, node);
}
