// Conversions between a node's bits and C's types, with no more casts than they need.
#include "decompile/lower.h"

static unsigned promoted_size(const Value *value) {
    return MAX(value->expr->type->size, 4);
}

Value value_of(const CExpr *expr, unsigned size, unsigned exact) {
    const Type *type = expr->type;
    if (c_is_boolean(expr))
        exact = AS_EITHER;
    else if (type->kind == TYPE_INT && type->size <= size)
        exact |= type->is_signed ? AS_SIGNED : type->size < size ? AS_EITHER : AS_UNSIGNED;
    return (Value){expr, size, exact};
}

Value value_constant(Lowering *l, uint64_t bits, unsigned size, bool is_signed, CStyle style) {
    Int128 number = is_signed ? bits_signed(bits, size) : (Int128)(bits & bits_mask(size));
    const Type *type = number >= INT32_MIN && number <= INT32_MAX ? lower_int(l, 4, true)
                       : number <= INT64_MAX && size > 4          ? lower_int(l, 8, true)
                                                                  : lower_int(l, size, false);
    unsigned exact = !(bits & bits_sign(size)) ? AS_EITHER : is_signed ? AS_SIGNED : AS_UNSIGNED;
    return (Value){c_integer(l->tree, type, (Uint128)number, style), size, exact};
}

Value lower_value(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    Value value = lower_is_variable(l, ref) ? value_of(lower_variable(l, ref), node->size, 0)
                                            : lower_operation(l, ref);
    if (value.exact && node->size <= 8 && !(ir_maybe_ones(l->f, ref) & bits_sign(node->size)))
        value.exact = AS_EITHER;
    return value;
}

static Value bits_with_sign(Lowering *l, Value value, bool is_signed) {
    const Type *type = value.expr->type;
    if (type_is_vector(type))
        return value_of(c_cast(l->tree, lower_int(l, value.size, is_signed), value.expr),
                        value.size, 0);
    if (type->kind == TYPE_FLOAT)
        return value_of(call_bit_cast(l, value.expr, value.size, false), value.size, 0);
    if (type_is_address(type))
        return value_of(c_cast(l->tree, lower_int(l, l->f->pointer_size, is_signed), value.expr),
                        value.size, 0);
    return value;
}

Value value_bits(Lowering *l, Value value) {
    return bits_with_sign(l, value, true);
}

Value lower_bits(Lowering *l, IrRef ref) {
    return value_bits(l, lower_value(l, ref));
}

Value value_exact(Lowering *l, Value value, bool is_signed) {
    value = bits_with_sign(l, value, is_signed);
    if (value.exact & (is_signed ? AS_SIGNED : AS_UNSIGNED))
        return value;
    const Type *type = lower_int(l, value.size, is_signed);
    const CExpr *expr = value.expr;
    if (expr->kind == C_INTEGER && value.size <= 8)
        return value_constant(l, c_integer_value(expr), value.size, is_signed, expr->style);
    if (value.size == 10) {
        const CExpr *mask =
            c_integer(l->tree, lower_int(l, 16, false), ((Uint128)1 << 80) - 1, C_HEX);
        return (Value){c_binary(l->tree, C_BIT_AND, expr, mask), 10, AS_UNSIGNED};
    }
    if (expr->kind == C_CAST && expr->type->size >= type->size && type_is_integer(expr->a->type))
        expr = expr->a;
    return value_of(c_cast(l->tree, type, expr), value.size, is_signed ? AS_SIGNED : AS_UNSIGNED);
}

Value lower_exact(Lowering *l, IrRef ref, bool is_signed) {
    const IrNode *node = &l->f->nodes[ref];
    Value value = value_exact(l, lower_value(l, ref), is_signed);
    if (node->size <= 8 && !(ir_maybe_ones(l->f, ref) & bits_sign(node->size)))
        value.exact = AS_EITHER;
    return value;
}

Value value_wide(Lowering *l, Value value) {
    if (promoted_size(&value) >= value.size)
        return value;
    // A narrower type's value is the node's when read as signed.
    const Type *type = lower_int(l, value.size, true);
    const CExpr *expr = value.expr;
    value.expr = expr->kind == C_INTEGER
                     ? c_integer(l->tree, type, c_integer_value(expr), expr->style)
                     : c_cast(l->tree, type, expr);
    return value;
}

static bool is_bitwise(CKind kind) {
    return kind == C_BIT_AND || kind == C_BIT_OR || kind == C_BIT_XOR;
}

Value value_modular(Lowering *l, CKind kind, Value a, Value b) {
    const Type *common = type_common(l->types, a.expr->type, b.expr->type);
    unsigned both = a.exact & b.exact;
    // Extending commutes with these, unless C would first turn a negative number unsigned.
    bool extends = is_bitwise(kind) && (common->is_signed || both & AS_UNSIGNED);
    if (common->size < a.size && !extends) {
        if (b.expr->kind == C_INTEGER)
            b = value_wide(l, b);
        else
            a = value_wide(l, a);
    }
    unsigned exact = !is_bitwise(kind) ? 0 : common->is_signed ? both : both & AS_UNSIGNED;
    if (kind == C_BIT_AND && (a.exact == AS_EITHER || b.exact == AS_EITHER))
        exact = AS_EITHER;
    else if (kind == C_BIT_AND)
        exact |= (a.exact | b.exact) & AS_UNSIGNED;
    return value_of(c_binary(l->tree, kind, a.expr, b.expr), a.size, exact);
}

Value value_add_constant(Lowering *l, Value a, int64_t constant) {
    if (!constant)
        return a;
    bool subtracts = constant < 0 && (uint64_t)constant != -bits_sign(a.size);
    uint64_t bits = subtracts ? -(uint64_t)constant : (uint64_t)constant;
    return value_modular(l, subtracts ? C_SUBTRACT : C_ADD, a,
                         value_constant(l, bits, a.size, false, C_ANY_BASE));
}

static const CExpr *value_float(Lowering *l, Value value) {
    if (value.expr->type->kind == TYPE_FLOAT && !type_is_vector(value.expr->type))
        return value.expr;
    return call_bit_cast(l, value_bits(l, value).expr, value.size, true);
}

// A double that the x87 has widened is 0.1 as a double, and 0.10000000000000000555 as it is.
static const CExpr *float_constant(Lowering *l, const Type *type, Uint128 bits) {
    enum { BIAS = 16383, DOUBLE_BIAS = 1023, EXTRA_BITS = 11 };
    uint64_t digits = bits, top = bits >> 64, exponent = (top & 0x7fff) - BIAS + DOUBLE_BIAS;
    if (type->size <= 8 || !(digits >> 63) || !(uint32_t)digits || digits % (1 << EXTRA_BITS) ||
        exponent - 1 >= 2ULL * DOUBLE_BIAS)
        return c_float(l->tree, type, bits);
    bits = top >> 15 << 63 | exponent << 52 | digits << 1 >> (EXTRA_BITS + 1);
    return c_cast(l->tree, type, c_float(l->tree, type_float(l->types, 8), bits));
}

const CExpr *lower_float(Lowering *l, IrRef ref) {
    const Type *type = type_in_register(l->types, ir_size(l->f, ref));
    Uint128 bits = 0;
    if (type_is_vector(type))
        return lower_vector(l, ref, type_is_vector(lower_type(l, ref)) ? lower_type(l, ref) : type);
    // A value of 16 whole bytes is only ever moved, so its bits will do.
    if (ir_size(l->f, ref) < 16 &&
        (ir_constant_value(l->f, ref, &bits) || ir_op(l->f, ref) == IR_UNDEF))
        return float_constant(l, type, bits);
    if (lower_op(l, ref) == IR_SELECT)
        return lower_select(l, ref, type).expr;
    if (lower_op(l, ref) == IR_LOAD)
        return lower_load(l, ref, type);
    IrRef address = lower_op(l, ref) == IR_INSERT ? lower_halves_address(l, ref) : 0;
    return address ? lower_whole(l, address, type) : value_float(l, lower_value(l, ref));
}

const CExpr *value_as(Lowering *l, Value value, const Type *type) {
    if (type->kind == TYPE_FLOAT)
        return type_is_vector(type) ? value_vector(l, value, type) : value_float(l, value);
    if (type->kind == TYPE_BOOL)
        return value.exact ? value.expr : value_exact(l, value, false).expr;
    if (type->kind != TYPE_POINTER)
        return value_bits(l, value).expr;
    if (type_is_address(value.expr->type) && type_assignable(type, value.expr->type))
        return value.expr;
    if (!type_is_address(value.expr->type)) {
        value = value_wide(l, value_bits(l, value));
        if (value.expr->type->size != type->size)
            value.expr = c_cast(l->tree, lower_int(l, type->size, true), value.expr);
    }
    const CExpr *expr = value.expr;
    if (expr->kind == C_CAST && type_is_address(expr->a->type))
        expr = expr->a;
    return c_cast(l->tree, type, expr);
}

const CExpr *lower_as(Lowering *l, IrRef ref, const Type *type) {
    const IrNode *node = &l->f->nodes[ref];
    IrOp op = lower_op(l, ref);
    if (type->kind == TYPE_FLOAT)
        return type_is_vector(type) ? lower_vector(l, ref, type) : lower_float(l, ref);
    if (op == IR_CONST && type->kind != TYPE_POINTER) {
        bool is_signed = type->is_signed || bits_signed(node->imm, node->size) == -1;
        return value_constant(l, node->imm, node->size, is_signed, C_ANY_BASE).expr;
    }
    if (type->kind != TYPE_POINTER)
        return value_as(l, lower_value(l, ref), type);
    if (op == IR_CONST || op == IR_UNDEF)
        return c_integer(l->tree, type, node->imm, C_ANY_BASE);
    if (op == IR_SELECT)
        return lower_select(l, ref, type).expr;
    const CExpr *pointer = op == IR_ADD || op == IR_SUB || op == IR_FRAME || op == IR_ADDR
                               ? lower_pointer(l, ref, type->target)
                               : NULL;
    return value_as(l, pointer ? value_of(pointer, node->size, 0) : lower_value(l, ref), type);
}

const CExpr *lower_promoted(Lowering *l, IrRef ref, bool is_float) {
    if (is_float)
        return type_is_vector(lower_type(l, ref)) ? lower_vector(l, ref, lower_type(l, ref))
                                                  : lower_float(l, ref);
    Value value = lower_value(l, ref);
    if (type_is_address(value.expr->type) && value.size == l->f->pointer_size)
        return value.expr;
    value = value_wide(l, value_bits(l, value));
    if (value.expr->type->size > MAX(value.size, 4U) || (value.size < 4 && !value.exact))
        return c_cast(l->tree, lower_int(l, value.size, true), value.expr);
    return value.expr;
}
