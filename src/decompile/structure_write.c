// Writes linear sums as expressions again.
#include "decompile/structure_value.h"

static const CExpr *literal(CTree *tree, Int128 value, bool is_wide) {
    bool is_small = value >= INT32_MIN && value <= INT32_MAX;
    return c_integer(tree, type_int(tree->types, is_small && !is_wide ? 4 : 8, true), value,
                     C_ANY_BASE);
}

static const CExpr *add_term(CTree *tree, const CExpr *sum, const CExpr *term, bool is_negative) {
    if (!sum)
        return is_negative ? c_unary(tree, C_NEGATE, term) : term;
    return c_binary(tree, is_negative ? C_SUBTRACT : C_ADD, sum, term);
}

const CExpr *linear_write(CTree *tree, const Linear *linear, bool is_wide) {
    const CExpr *sum = NULL;
    Int128 constant = linear->constant;
    for (int is_negative = 0; is_negative < 2; is_negative++) {
        if (is_negative && !sum && (constant || !linear->count)) {
            sum = literal(tree, constant, is_wide && linear->count);
            constant = 0;
        }
        for (uint32_t i = 0; i < linear->count; i++) {
            const CExpr *term = linear->terms[i].atom;
            Int128 factor = linear->terms[i].factor;
            if ((factor < 0) != is_negative)
                continue;
            bool opens = !sum && (linear->count > 1 || is_negative) && ABS(factor) == 1;
            if (term->type->kind != TYPE_INT || (is_wide && opens && term->type->size < 8))
                term = c_cast(tree, type_int(tree->types, 8, true), term);
            if (ABS(factor) != 1)
                term = c_binary(tree, C_MULTIPLY, term,
                                literal(tree, ABS(factor), is_wide && term->type->size < 8));
            sum = add_term(tree, sum, term, is_negative);
        }
    }
    return constant
               ? add_term(tree, sum, literal(tree, ABS(constant), is_wide && sum->type->size < 8),
                          constant < 0)
               : sum;
}

// A pointer that may stand where one of `type` is wanted.
static const CExpr *as_pointer(CTree *tree, const Type *type, const CExpr *pointer) {
    const Type *own = type_promote(tree->types, pointer->type);
    return own->plain == type->plain && type_assignable(type, own) ? pointer
                                                                   : c_cast(tree, type, pointer);
}

const CExpr *linear_write_as(CTree *tree, const Linear *linear, const Type *type, bool is_wide) {
    uint32_t i = 0;
    while (i < linear->count &&
           (linear->terms[i].factor != 1 || linear->terms[i].atom->type->kind == TYPE_INT))
        i++;
    if (type->kind != TYPE_POINTER || i == linear->count) {
        const CExpr *sum = linear_write(tree, linear, is_wide && type->size == 8);
        if (type->kind == TYPE_POINTER && sum->type->size < type->size)
            sum = c_cast(tree, type_int(tree->types, type->size, true), sum);
        return tidy_convert(tree, type, sum);
    }
    Linear offset = *linear;
    offset.terms[i] = offset.terms[--offset.count];
    const Type *unit = type;
    if (!type->target->size || !linear_divide(&offset, (int64_t)type->target->size))
        unit = type_pointer(tree->types, type_char(tree->types));
    const CExpr *sum = as_pointer(tree, unit, linear->terms[i].atom);
    if (offset.count || offset.constant)
        sum = c_binary(tree, C_ADD, sum, linear_write(tree, &offset, is_wide));
    return as_pointer(tree, type, sum);
}

typedef struct {
    const State *state;
    const CVariable *variable;
} Shortening;

static const CExpr *shorten(const void *context, const CExpr *expr) {
    const Shortening *shortening = context;
    const State *state = shortening->state;
    CTree *tree = state->tree;
    if (!tidy_mentions(expr, shortening->variable) || expr->kind == C_VARIABLE)
        return expr;
    bool is_load = expr->kind == C_DEREFERENCE || expr->kind == C_INDEX;
    const CExpr *value = is_load ? c_unary(tree, C_ADDRESS, expr) : expr;
    if (!is_linear_type(value->type) || value->type->kind == TYPE_ARRAY ||
        (expr->effects & C_CHANGES))
        return NULL;
    Linear sum = linear_wrapped(state, value);
    if (sum.count == 1 && sum.terms[0].atom == value)
        return NULL;
    linear_is_constant(&sum, value->type->size);
    // The usual conversions may do, if nothing overflows.
    const CExpr *narrow = linear_write_as(tree, &sum, value->type, false);
    bool is_wide = !values_equal(state, narrow, value);
    for (uint32_t i = 0; i < sum.count; i++)
        sum.terms[i].atom = tidy_map(tree, sum.terms[i].atom, shorten, context);
    const CExpr *result = linear_write_as(tree, &sum, value->type, is_wide);
    if (result->tokens > value->tokens)
        return NULL;
    return is_load ? c_unary(tree, C_DEREFERENCE, result) : result;
}

const CExpr *linear_shorten(const State *state, const CExpr *expr, const CVariable *variable) {
    return tidy_map(state->tree, expr, shorten, &(Shortening){state, variable});
}
