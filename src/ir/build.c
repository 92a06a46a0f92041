// Short ways to make and take apart the common nodes.
#include "ir/ir.h"

IrRef ir_const(IrFunc *f, unsigned size, uint64_t value) {
    if (size > 8)
        return ir_make_raw(f, (IrNode){.op = IR_ZEXT, .size = size, .a = ir_const(f, 8, value)});
    return ir_make_raw(f, (IrNode){.op = IR_CONST, .size = size, .imm = value & bits_mask(size)});
}

IrRef ir_wide_const(IrFunc *f, unsigned size, Uint128 value) {
    IrRef low = ir_const(f, size, (uint64_t)value);
    uint64_t high = size > 8 ? (uint64_t)(value >> 64) & bits_mask(size - 8) : 0;
    if (!high)
        return low;
    IrRef piece = ir_const(f, size - 8, high);
    return ir_make_raw(f, (IrNode){.op = IR_INSERT, .size = size, .aux = 8, .a = low, .b = piece});
}

bool ir_constant_value(const IrFunc *f, IrRef ref, Uint128 *value) {
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_CONST) {
        *value = node->imm;
        return true;
    }
    if (node->size <= 8)
        return false;
    Uint128 high = 0;
    if (node->op == IR_INSERT && node->aux == 8 && node->size == 8 + ir_size(f, node->b) &&
        ir_op(f, node->b) == IR_CONST) {
        high = f->nodes[node->b].imm;
        node = &f->nodes[node->a];
    }
    if (node->op != IR_ZEXT || ir_op(f, node->a) != IR_CONST)
        return false;
    *value = high << 64 | f->nodes[node->a].imm;
    return true;
}

IrRef ir_undef(IrFunc *f, unsigned size) {
    return ir_make_raw(f, (IrNode){.op = IR_UNDEF, .size = size});
}

IrRef ir_leaf(IrFunc *f, IrOp op, uint64_t imm) {
    return ir_make_raw(f, (IrNode){.op = op, .size = f->pointer_size, .imm = imm});
}

IrRef ir_unary(IrFunc *f, IrOp op, IrRef a) {
    return ir_binary(f, op, a, 0);
}

IrRef ir_binary(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    bool one_byte = ir_ops[op].properties & IR_BOOLEAN || (op >= IR_FLAGS_SUB && op <= IR_TEST);
    return ir_make(f, (IrNode){.op = op, .size = one_byte ? 1 : ir_size(f, a), .a = a, .b = b});
}

IrRef ir_binary_const(IrFunc *f, IrOp op, IrRef a, uint64_t b) {
    return ir_binary(f, op, a, ir_const(f, ir_size(f, a), b));
}

IrRef ir_convert(IrFunc *f, IrOp op, unsigned size, IrRef a) {
    if (size == ir_size(f, a) && (op == IR_ZEXT || op == IR_SEXT || op == IR_FCONV))
        return a;
    return ir_make(f, (IrNode){.op = op, .size = size, .a = a});
}

IrRef ir_extract(IrFunc *f, IrRef a, unsigned offset, unsigned size) {
    if (size == ir_size(f, a))
        return a;
    return ir_make(f, (IrNode){.op = IR_EXTRACT, .size = size, .aux = offset, .a = a});
}

IrRef ir_insert(IrFunc *f, IrRef a, IrRef piece, unsigned offset) {
    unsigned size = ir_size(f, a);
    if (size == ir_size(f, piece))
        return piece;
    return ir_make(f, (IrNode){.op = IR_INSERT, .size = size, .aux = offset, .a = a, .b = piece});
}

IrRef ir_has_bits(IrFunc *f, IrRef a, uint64_t bits) {
    return ir_binary_const(f, IR_NE, ir_binary_const(f, IR_AND, a, bits), 0);
}

IrRef ir_mask_if(IrFunc *f, IrRef condition, unsigned size) {
    IrRef ones = ir_const(f, size, UINT64_MAX);
    return ir_select(f, condition, ones, ir_const(f, size, 0));
}

IrRef ir_resize(IrFunc *f, IrRef a, unsigned size) {
    return size < ir_size(f, a) ? ir_extract(f, a, 0, size) : ir_convert(f, IR_ZEXT, size, a);
}

IrRef ir_concat(IrFunc *f, IrRef high, IrRef low) {
    unsigned offset = ir_size(f, low);
    return ir_insert(f, ir_convert(f, IR_ZEXT, offset + ir_size(f, high), low), high, offset);
}

IrRef ir_select(IrFunc *f, IrRef condition, IrRef then, IrRef otherwise) {
    unsigned size = ir_size(f, then);
    return ir_make(f, (IrNode){.op = IR_SELECT, .size = size, .in = {condition, then, otherwise}});
}

IrRef ir_negate(IrFunc *f, IrRef a) {
    return ir_binary_const(f, IR_EQ, a, 0);
}

IrRef ir_fcmp(IrFunc *f, unsigned relations, IrRef a, IrRef b) {
    return ir_make(f, (IrNode){.op = IR_FCMP, .size = 1, .aux = relations, .a = a, .b = b});
}

IrRef ir_test(IrFunc *f, IrCondition condition, IrRef flags) {
    return ir_make(f, (IrNode){.op = IR_TEST, .size = 1, .aux = condition, .a = flags});
}

IrRef ir_load(IrFunc *f, unsigned size, IrRef address) {
    return ir_make(f, (IrNode){.op = IR_LOAD, .size = size, .a = address});
}

IrRef ir_store(IrFunc *f, IrRef address, IrRef value) {
    return ir_make_raw(f, (IrNode){.op = IR_STORE, .a = address, .b = value});
}

IrPlace ir_place(const IrFunc *f, IrRef address) {
    const IrNode *node = &f->nodes[address];
    if (node->op == IR_FRAME || node->op == IR_ADDR)
        return (IrPlace){node->op, 0, (int64_t)node->imm};
    if (node->op == IR_ADD && ir_op(f, node->b) == IR_CONST)
        return (IrPlace){IR_NONE, node->a, bits_signed(f->nodes[node->b].imm, node->size)};
    return (IrPlace){IR_NONE, address, 0};
}
