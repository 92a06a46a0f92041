// Comparisons, written so that C's conversions can't change them.
#include "decompile/lower.h"

#include "decompile/tidy.h"

CStyle lower_style(const Lowering *l, IrRef constant, IrRef other) {
    const IrFunc *f = l->f;
    uint64_t value = f->nodes[constant].imm;
    if (ir_op(f, other) == IR_ZEXT || ir_op(f, other) == IR_SEXT)
        other = f->nodes[other].a;
    if (ir_op(f, other) == IR_AND)
        return value > 9 ? C_HEX : C_ANY_BASE;
    bool is_text = ir_size(f, other) == 1 && ir_op(f, other) != IR_ADD && value < 0x7f;
    return is_text && (value >= ' ' || value == '\n') ? C_CHARACTER : C_ANY_BASE;
}

// People write the constant last.
static const CExpr *compare(Lowering *l, CKind kind, const CExpr *a, const CExpr *b) {
    if (a->kind == C_INTEGER || a->kind == C_FLOAT)
        return c_binary(l->tree, tidy_mirror(kind), b, a);
    return c_binary(l->tree, kind, a, b);
}

static const CExpr *compare_floats(Lowering *l, const IrNode *node) {
    const CExpr *operands[] = {lower_float(l, node->a), NULL}, *a = operands[0];
    const CExpr *b = operands[1] = lower_float(l, node->b);
    unsigned all = IR_LESS | IR_EQUAL | IR_GREATER | IR_UNORDERED;
    bool negated = node->aux & IR_UNORDERED;
    const Type *truth = lower_int(l, 4, true);
    const CExpr *test;
    switch (negated ? all & ~node->aux : node->aux) {
    case IR_EQUAL: return compare(l, negated ? C_NOT_EQUAL : C_EQUAL, a, b);
    case IR_LESS: test = compare(l, C_LESS, a, b); break;
    case IR_GREATER: test = compare(l, C_GREATER, a, b); break;
    case IR_LESS | IR_EQUAL: test = compare(l, C_LESS_EQUAL, a, b); break;
    case IR_GREATER | IR_EQUAL: test = compare(l, C_GREATER_EQUAL, a, b); break;
    case IR_LESS | IR_GREATER:
        test = call_pure(l, "__builtin_islessgreater", NULL, truth, operands, 2);
        break;
    case IR_LESS | IR_EQUAL | IR_GREATER:
        test = node->a == node->b ? call_pure(l, "__builtin_isnan", NULL, truth, operands, 1)
                                  : call_pure(l, "__builtin_isunordered", NULL, truth, operands, 2);
        negated = !negated;
        break;
    default: return c_integer(l->tree, truth, negated, C_ANY_BASE);
    }
    return negated ? c_unary(l->tree, C_NOT, test) : test;
}

static bool is_word_pointer(const Lowering *l, Value value) {
    return type_is_address(value.expr->type) && value.size == l->f->pointer_size;
}

// NULL unless C can compare them as pointers.
static const CExpr *compare_pointers(Lowering *l, CKind kind, Value a, Value b) {
    bool equality = kind == C_EQUAL || kind == C_NOT_EQUAL;
    if (!is_word_pointer(l, a))
        return NULL;
    const Type *type = type_promote(l->types, a.expr->type);
    if (equality && b.expr->kind == C_INTEGER)
        return c_binary(l->tree, kind, a.expr,
                        c_integer(l->tree, type, c_integer_value(b.expr), C_ANY_BASE));
    if (!is_word_pointer(l, b))
        return NULL;
    const Type *left = type->target, *right = type_promote(l->types, b.expr->type)->target;
    bool through_void = equality && (left->kind == TYPE_VOID || right->kind == TYPE_VOID) &&
                        left->kind != TYPE_FUNCTION && right->kind != TYPE_FUNCTION;
    bool alike = type_compatible(left, right) || through_void;
    return c_binary(l->tree, kind, a.expr, alike ? b.expr : c_cast(l->tree, type, b.expr));
}

static Value operand(Lowering *l, IrRef ref, IrRef other) {
    const IrNode *node = &l->f->nodes[ref];
    if (node->op == IR_CONST)
        return value_constant(l, node->imm, node->size, true, lower_style(l, ref, other));
    if (node->op == IR_ADDR)
        return value_of(lower_compared(l, ref), node->size, 0);
    return lower_value(l, ref);
}

static bool is_whole(const Lowering *l, Value a, Value b) {
    return type_common(l->types, a.expr->type, b.expr->type)->size == a.size;
}

static const CExpr *overflow(Lowering *l, const char *name, IrRef a, IrRef b, bool is_signed) {
    const Type *type = lower_int(l, ir_size(l->f, a), is_signed);
    const CExpr *zero = c_integer(l->tree, type, 0, C_ANY_BASE);
    const CExpr *arguments[3] = {lower_exact(l, a, is_signed).expr};
    arguments[1] = lower_exact(l, b, is_signed).expr;
    arguments[2] = c_unary(l->tree, C_ADDRESS, c_compound(l->tree, type, &zero, 1));
    // gcc takes no truth values here.
    for (unsigned i = 0; i < 2; i++)
        if (arguments[i]->type->kind == TYPE_BOOL)
            arguments[i] = c_cast(l->tree, type, arguments[i]);
    return call_pure(l, name, NULL, type_bool(l->types), arguments, 3);
}

static bool combines(const IrFunc *f, IrRef ref, IrOp op, IrRef a, IrRef b) {
    const IrNode *node = &f->nodes[ref];
    return node->op == op &&
           ((node->a == a && node->b == b) || (op != IR_SUB && node->a == b && node->b == a));
}

// The high half of the product is not what extending the low half gives.
static const CExpr *product_overflow(Lowering *l, IrRef high, IrRef other) {
    const IrFunc *f = l->f;
    const IrNode *product = &f->nodes[high], *sign = &f->nodes[other];
    bool is_signed = lower_op(l, high) == IR_SMULH;
    bool matches = is_signed ? lower_op(l, other) == IR_ASHR &&
                                   ir_is_const(f, sign->b, sign->size * 8 - 1) &&
                                   combines(f, sign->a, IR_MUL, product->a, product->b)
                             : lower_op(l, high) == IR_UMULH && ir_is_const(f, other, 0);
    return matches ? overflow(l, "__builtin_mul_overflow", product->a, product->b, is_signed)
                   : NULL;
}

// `(a + b < a) != (b < 0)`, or `(a < b) != (a - b < 0)`.
static const CExpr *sum_overflow(Lowering *l, IrRef first, IrRef second) {
    const IrFunc *f = l->f;
    const IrNode *order = &f->nodes[first], *sign = &f->nodes[second];
    if (lower_op(l, first) != IR_SLT || lower_op(l, second) != IR_SLT ||
        !ir_is_const(f, sign->b, 0))
        return NULL;
    if (combines(f, order->a, IR_ADD, order->b, sign->a))
        return overflow(l, "__builtin_add_overflow", order->b, sign->a, true);
    return combines(f, sign->a, IR_SUB, order->a, order->b)
               ? overflow(l, "__builtin_sub_overflow", order->a, order->b, true)
               : NULL;
}

const CExpr *lower_overflow(Lowering *l, const IrNode *node) {
    if (node->op != IR_EQ && node->op != IR_NE && (node->op != IR_XOR || node->size != 1))
        return NULL;
    const CExpr *test = NULL;
    for (unsigned i = 0; !test && i < 2; i++) {
        IrOp op = ir_op(l->f, node->in[i]);
        if (op == IR_SLT)
            test = sum_overflow(l, node->in[i], node->in[!i]);
        else if ((op == IR_UMULH || op == IR_SMULH) && node->op != IR_XOR)
            test = product_overflow(l, node->in[i], node->in[!i]);
    }
    return test && node->op == IR_EQ ? c_unary(l->tree, C_NOT, test) : test;
}

// `(signed char)c < 0` is `c >= 0x80`, for an unsigned byte.
static const CExpr *top_bit_test(Lowering *l, const IrNode *node, Value a, Value b) {
    bool is_set = node->op == IR_SLT;
    Value byte = is_set ? a : b;
    if (byte.size != 1 || byte.exact != AS_UNSIGNED || !ir_is_const(l->f, node->in[is_set], 0))
        return NULL;
    return c_binary(l->tree, is_set ? C_GREATER_EQUAL : C_LESS, byte.expr,
                    value_constant(l, bits_sign(1), 1, false, C_HEX).expr);
}

const CExpr *lower_comparison(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    if (node->op == IR_FCMP)
        return compare_floats(l, node);
    bool equality = node->op == IR_EQ || node->op == IR_NE;
    bool is_signed = node->op == IR_SLT || node->op == IR_SLE;
    CKind kind = equality ? (node->op == IR_EQ ? C_EQUAL : C_NOT_EQUAL)
                 : node->op == IR_SLT || node->op == IR_ULT ? C_LESS
                                                            : C_LESS_EQUAL;
    Value a = operand(l, node->a, node->b), b = operand(l, node->b, node->a);
    const CExpr *top = is_signed ? top_bit_test(l, node, a, b) : NULL;
    if (top)
        return top;
    const CExpr *pointers = is_signed ? NULL : compare_pointers(l, kind, a, b);
    if (pointers)
        return pointers;
    if (equality && c_is_boolean(a.expr) && c_is_integer(b.expr, 0))
        return kind == C_EQUAL ? c_negate(l->tree, a.expr) : a.expr;
    if (equality) {
        a = value_bits(l, a);
        b = value_bits(l, b);
        is_signed = a.exact == AS_SIGNED || (a.exact != AS_UNSIGNED && b.exact != AS_UNSIGNED);
        if (b.expr->kind == C_INTEGER)
            b = value_exact(l, b, is_signed);
        if (is_whole(l, a, b))
            return compare(l, kind, a.expr, b.expr);
    }
    Value *first = a.expr->kind == C_INTEGER ? &b : &a, *second = first == &a ? &b : &a;
    // One unsigned operand of the full width converts the other.
    if (!is_signed && second->exact == AS_UNSIGNED && second->expr->kind != C_INTEGER) {
        second = first;
        first = second == &a ? &b : &a;
    }
    *first = value_exact(l, *first, is_signed);
    if (is_signed || !type_is_integer(second->expr->type) || second->expr->kind == C_INTEGER ||
        !is_whole(l, a, b) || type_common(l->types, a.expr->type, b.expr->type)->is_signed)
        *second = value_exact(l, *second, is_signed);
    if (is_signed && !(a.exact & b.exact & AS_UNSIGNED) &&
        !type_common(l->types, a.expr->type, b.expr->type)->is_signed) {
        Value *changed = type_promote(l->types, a.expr->type)->is_signed ? &b : &a;
        changed->expr = c_cast(l->tree, lower_int(l, MAX(a.size, 4), true), changed->expr);
    }
    return compare(l, kind, a.expr, b.expr);
}
