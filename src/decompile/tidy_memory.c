// Which reads and writes of memory can't tell their order.
//
//     t = s->count++;  s->items[t] = s->last;        s->items[s->count++] = s->last;
#include "decompile/tidy.h"

static const CExpr *outermost(const CExpr *lvalue) {
    while (lvalue->kind == C_MEMBER)
        lvalue = lvalue->a;
    return lvalue;
}

// `write` is an assignment or an increment.
static bool misses(const CExpr *write, const CExpr *other) {
    const CExpr *target = write->a, *first = outermost(target), *second = outermost(other);
    if (first->kind == C_VARIABLE && second->kind == C_VARIABLE &&
        first->variable != second->variable)
        return true;
    if (target->kind == C_MEMBER && other->kind == C_MEMBER && !target->a->type->is_union &&
        c_equal(target->a, other->a))
        return target->field != other->field;
    // A cursor is no part of the elements that it or its like runs over.
    return write->kind == C_INCREMENT && target->type->kind == TYPE_POINTER &&
           other->type->kind == TYPE_INT && other->type->size < target->type->size &&
           (other->kind == C_DEREFERENCE || other->kind == C_INDEX) && other->a->kind != C_CAST;
}

static bool leaves_alone(const CExpr *write, const CExpr *expr) {
    if (!(expr->effects & (C_READS | C_WRITES)))
        return true;
    bool is_lvalue = expr->kind <= C_SYMBOL || expr->kind == C_DEREFERENCE ||
                     expr->kind == C_INDEX || expr->kind == C_MEMBER;
    if (expr->kind == C_CALL || (is_lvalue && !misses(write, expr)))
        return false;
    expr = outermost(expr);
    for (uint32_t i = c_operand_count(expr); i--;)
        if (expr->kind == C_CALL || !leaves_alone(write, c_operand(expr, i)))
            return false;
    return true;
}

bool tidy_overwrites(const CExpr *a, const CExpr *b) {
    if (!(a->effects & C_WRITES) || !(b->effects & ~C_ASSIGNS))
        return false;
    if (a->kind == C_CALL || !(b->effects & (C_READS | C_WRITES)))
        return true;
    if ((a->kind == C_ASSIGN || a->kind == C_INCREMENT) && !tidy_assigned(a) && !leaves_alone(a, b))
        return true;
    for (uint32_t i = c_operand_count(a); i--;)
        if (tidy_overwrites(c_operand(a, i), b))
            return true;
    return false;
}
