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

// op(c ? k : l, m) = c ? op(k, m) : op(l, m), for constants k, l and m
static IrRef fold_chosen_constant(IrFunc *f, IrNode node) {
    IrNode choice = ir_node(f, node.a);
    // A ZEXT stays outside, where it shows the width of a register's value.
    if (ir_op(f, choice.b) != IR_CONST || ir_op(f, choice.c) != IR_CONST || node.op == IR_ZEXT ||
        node.op > IR_FTOU || ir_ops[node.op].operands > 2 || node.size > 8 ||
        ir_properties(f, &node) & IR_PINNED)
        return 0;
    node.a = choice.b;
    IrRef then = fold_constants(f, &node);
    node.a = choice.c;
    IrRef otherwise = then ? fold_constants(f, &node) : 0;
    return otherwise ? ir_select(f, choice.a, then, otherwise) : 0;
}

static bool is_fixed_data(const Image *image, uint64_t address, unsigned size) {
    const ImageSection *section = image_section(image, address);
    if (!section || !section->constant || section->size - (address - section->address) < size ||
        (section->kind != SECTION_DATA && section->kind != SECTION_LOADER &&
         section->kind != SECTION_CODE))
        return false;
    const ImageSymbol *first = image_symbol_over(image, address);
    const ImageSymbol *last = image_symbol_over(image, address + size - 1);
    return !(first && first->imported) && !(last && last->imported);
}

static IrRef fold_load(IrFunc *f, IrNode node);

// table[b] = b ? table[1] : table[0], for a truth value and constant data
static IrRef load_by_truth(IrFunc *f, IrNode node) {
    IrNode sum = ir_node(f, node.a);
    IrRef index = 0;
    uint64_t scale = 0;
    if (ir_op(f, sum.a) != IR_ADDR || !fold_match(f, sum.b, IR_MUL, &index, &scale) ||
        !fold_is_comparison(ir_op(f, index = fold_strip(f, index, IR_ZEXT))))
        return 0;
    node.a = sum.a;
    IrRef otherwise = fold_load(f, node);
    node.a = ir_binary_const(f, IR_ADD, sum.a, scale);
    IrRef then = otherwise ? fold_load(f, node) : 0;
    return then ? ir_select(f, index, then, otherwise) : 0;
}

static IrRef fold_load(IrFunc *f, IrNode node) {
    if (ir_op(f, node.a) == IR_ADD)
        return load_by_truth(f, node);
    uint64_t address = f->nodes[node.a].imm, low = 0, high = 0;
    if (ir_op(f, node.a) != IR_ADDR || !f->image || !is_fixed_data(f->image, address, node.size))
        return 0;
    const ImagePointer *pointer = image_pointer(f->image, address, node.size);
    if (pointer) {
        bool exact = pointer->address == address && node.size == f->pointer_size;
        return exact ? ir_leaf(f, IR_ADDR, pointer->target) : 0;
    }
    if (!image_read(f->image, address, MIN(node.size, 8), &low) ||
        (node.size > 8 && !image_read(f->image, address + 8, node.size - 8, &high)))
        return 0;
    return ir_wide_const(f, node.size, (Uint128)high << 64 | low);
}

static IrRef fold_byte_swap(IrFunc *f, IrNode node) {
    return node.size == 1 ? node.a : ir_op(f, node.a) == IR_BSWAP ? f->nodes[node.a].a : 0;
}

typedef IrRef Rules(IrFunc *f, IrNode node);

// The rules for each operation. Only those marked `wide` take operands of more than 8 bytes.
static const struct {
    Rules *apply;
    bool wide;
} rules[IR_OP_COUNT] = {
    [IR_ADD] = {fold_sum, false},
    [IR_SUB] = {fold_sum, false},
    [IR_MUL] = {fold_mul, false},
    [IR_UMULH] = {fold_unsigned_quotient, false},
    [IR_UDIV] = {fold_division, true},
    [IR_SDIV] = {fold_division, true},
    [IR_UREM] = {fold_division, true},
    [IR_SREM] = {fold_division, true},
    [IR_AND] = {fold_bitwise, false},
    [IR_OR] = {fold_bitwise, false},
    [IR_XOR] = {fold_bitwise, false},
    [IR_SHL] = {fold_shift, false},
    [IR_LSHR] = {fold_shift, false},
    [IR_ASHR] = {fold_shift, false},
    [IR_ROTL] = {fold_rotate, false},
    [IR_NEG] = {fold_neg, false},
    [IR_NOT] = {fold_not, false},
    [IR_BSWAP] = {fold_byte_swap, true},
    [IR_ZEXT] = {fold_extension, true},
    [IR_SEXT] = {fold_extension, true},
    [IR_EXTRACT] = {fold_extract, true},
    [IR_INSERT] = {fold_insert, true},
    [IR_SELECT] = {fold_select, true},
    [IR_EQ] = {fold_equality, false},
    [IR_NE] = {fold_equality, false},
    [IR_ULT] = {fold_compare, false},
    [IR_ULE] = {fold_compare, false},
    [IR_SLT] = {fold_compare, false},
    [IR_SLE] = {fold_compare, false},
    [IR_FCMP] = {fold_float, true},
    [IR_FADD] = {fold_float, true},
    [IR_FSUB] = {fold_float, true},
    [IR_FMUL] = {fold_float, true},
    [IR_FDIV] = {fold_float, true},
    [IR_FMA] = {fold_float, true},
    [IR_FNEG] = {fold_float, true},
    [IR_FABS] = {fold_float, true},
    [IR_FSQRT] = {fold_float, true},
    [IR_FROUND] = {fold_float, true},
    [IR_FCONV] = {fold_float, true},
    [IR_STOF] = {fold_float, true},
    [IR_UTOF] = {fold_float, true},
    [IR_FTOS] = {fold_float, true},
    [IR_FTOU] = {fold_float, true},
    [IR_FLAGS_WITH] = {fold_flags_with, false},
    [IR_TEST] = {fold_test, false},
    [IR_LOAD] = {fold_load, false},
};

IrRef ir_fold(IrFunc *f, IrNode node) {
    IrOp first = ir_op(f, node.a);
    bool wide = ir_size(f, node.a) > 8;
    IrRef simpler = first == IR_CONST || wide ? fold_constants(f, &node)
                    : first == IR_SELECT      ? fold_chosen_constant(f, node)
                                              : 0;
    if (simpler)
        return simpler;
    if (first == IR_CONST && ir_ops[node.op].properties & IR_COMMUTES &&
        ir_op(f, node.b) != IR_CONST)
        return ir_binary(f, node.op, node.b, node.a);
    if (!rules[node.op].apply || (wide && !rules[node.op].wide))
        return 0;
    return rules[node.op].apply(f, node);
}
