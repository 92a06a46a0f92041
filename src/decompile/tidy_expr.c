// What may move past what, and the short forms of expressions.
#include "decompile/tidy.h"

// In tokens. Choices may follow each other where all but the last have a short first arm.
enum { SHORT_ARM = 3, LONGEST_ARM = 16, LONGEST_CHOICE = 40, LONGEST_CHAIN = 64 };

uint32_t tidy_mentions(const CExpr *expr, const CVariable *variable) {
    if (!(expr->variables & c_variable_bit(variable)))
        return 0;
    if (expr->kind == C_VARIABLE)
        return expr->variable == variable;
    uint32_t count = 0;
    for (uint32_t i = c_operand_count(expr); i--;)
        count += tidy_mentions(c_operand(expr, i), variable);
    return count;
}

bool tidy_disturbs(const CExpr *a, const CExpr *b) {
    if (!(a->effects & C_ASSIGNS) || !(a->variables & b->variables))
        return false;
    const CVariable *variable = tidy_assigned(a);
    if (variable && tidy_mentions(b, variable))
        return true;
    for (uint32_t i = c_operand_count(a); i--;)
        if (tidy_disturbs(c_operand(a, i), b))
            return true;
    return false;
}

bool tidy_commute(const CExpr *a, const CExpr *b) {
    return !tidy_disturbs(a, b) && !tidy_disturbs(b, a) && !tidy_overwrites(a, b) &&
           !tidy_overwrites(b, a);
}

// Notes a new operand in `*operands`, which stays NULL until one differs.
static void set_operand(CTree *tree, const CExpr *expr, const CExpr ***operands, uint32_t index,
                        const CExpr *operand) {
    if (operand == c_operand(expr, index))
        return;
    if (!*operands) {
        uint32_t count = c_operand_count(expr);
        *operands = arena_alloc(tree->arena, count * sizeof **operands);
        for (uint32_t i = 0; i < count; i++)
            (*operands)[i] = c_operand(expr, i);
    }
    (*operands)[index] = operand;
}

const CExpr *tidy_map(CTree *tree, const CExpr *expr, Mapping *mapping, const void *context) {
    const CExpr *mapped = mapping(context, expr), **operands = NULL;
    if (mapped)
        return mapped;
    for (uint32_t i = c_operand_count(expr); i--;)
        set_operand(tree, expr, &operands, i, tidy_map(tree, c_operand(expr, i), mapping, context));
    return operands ? c_rebuild(tree, expr, operands) : expr;
}

typedef struct {
    const CVariable *variable;
    const CExpr *value;
} Replacement;

static const CExpr *replace(const void *context, const CExpr *expr) {
    const Replacement *replacement = context;
    if (!(expr->variables & c_variable_bit(replacement->variable)))
        return expr;
    bool is_replaced = expr->kind == C_VARIABLE && expr->variable == replacement->variable;
    return is_replaced ? replacement->value : NULL;
}

const CExpr *tidy_replace(CTree *tree, const CExpr *expr, const CVariable *variable,
                          const CExpr *value) {
    return tidy_map(tree, expr, replace, &(Replacement){variable, value});
}

static bool is_sequenced(CKind kind) {
    return kind == C_AND || kind == C_OR || kind == C_CONDITIONAL || kind == C_COMMA;
}

// Whether evaluating the lvalue's address commutes with `value`.
static bool address_commutes(const CExpr *lvalue, const CExpr *value) {
    if (lvalue->kind == C_MEMBER)
        return address_commutes(lvalue->a, value);
    for (uint32_t i = c_operand_count(lvalue); i--;)
        if (!tidy_commute(c_operand(lvalue, i), value))
            return false;
    return lvalue->kind != C_VARIABLE || !tidy_disturbs(value, lvalue);
}

// Whether all that may run before the one mention of `variable` commutes with `value`, and
// the mention is sure to be evaluated if that matters.
static bool can_embed(const CExpr *expr, const CVariable *variable, const CExpr *value) {
    if (expr->kind == C_VARIABLE)
        return true;
    if (tidy_assigned(expr) == variable)
        return false;
    uint32_t count = c_operand_count(expr), place = 0;
    while (!tidy_mentions(c_operand(expr, place), variable))
        place++;
    if (is_sequenced(expr->kind)) {
        if (place && (value->effects & C_CHANGES))
            return false;
        count = MIN(place, 1);
    }
    for (uint32_t i = 0; i < count; i++) {
        const CExpr *other = c_operand(expr, i);
        bool is_target = i == 0 && expr->op == C_ASSIGN;
        if (i != place && !(is_target ? address_commutes : tidy_commute)(other, value))
            return false;
    }
    return can_embed(c_operand(expr, place), variable, value);
}

const CExpr *tidy_embed(CTree *tree, const CExpr *expr, const CVariable *variable,
                        const CExpr *value) {
    if (tidy_mentions(expr, variable) != 1 || !can_embed(expr, variable, value))
        return NULL;
    return tidy_replace(tree, expr, variable, value);
}

const CExpr *tidy_embed_step(CTree *tree, const CExpr *step, const CExpr *expr) {
    const CVariable *variable = tidy_defined(step);
    if (!variable)
        return NULL;
    if (expr->kind != C_AND && expr->kind != C_OR && expr->kind != C_COMMA)
        return tidy_embed(tree, expr, variable, step);
    const CExpr *first = tidy_embed_step(tree, step, expr->a);
    return first ? c_binary(tree, expr->kind, first, expr->b) : NULL;
}

const CExpr *tidy_sequence(CTree *tree, const CExpr *step, const CExpr *expr) {
    const CExpr *embedded = tidy_embed_step(tree, step, expr);
    return embedded ? embedded : c_binary(tree, C_COMMA, step, expr);
}

const CExpr *tidy_chain(CTree *tree, const CExpr *first, const CExpr *second) {
    bool chains = first->op == C_ASSIGN && second->op == C_ASSIGN && !tidy_assigned(first) &&
                  !(first->a->effects & C_CHANGES) && c_equal(first->a, second->b) &&
                  !tidy_assigned(second) && tidy_commute(first, second->a) &&
                  address_commutes(first->a, first);
    return chains ? c_binary(tree, C_ASSIGN, second->a, first) : NULL;
}

const CExpr *tidy_convert(CTree *tree, const Type *type, const CExpr *expr) {
    if (expr->kind == C_INTEGER && expr->type->kind == TYPE_INT && type->kind == TYPE_INT)
        return c_integer(tree, type, c_integer_value(expr), expr->style);
    if (type->kind == TYPE_BOOL && expr->kind == C_INTEGER)
        return c_integer(tree, type, expr->value != 0, C_ANY_BASE);
    if (c_is_integer(expr, 0) && type->kind == TYPE_POINTER)
        return c_integer(tree, type, 0, C_ANY_BASE);
    return c_cast(tree, type, expr);
}

const CExpr *tidy_substitute(CTree *tree, const Type *type, const CExpr *expr, const CExpr *step) {
    const CExpr *target = step->a, *value = step->b;
    if (type && c_equal(expr, target) && type_compatible(type, target->type))
        return value;
    if (expr->op == C_ASSIGN && c_equal(expr->b, target) &&
        type_compatible(expr->type, target->type))
        return c_binary(tree, C_ASSIGN, expr->a, value);
    // A truth value is the same in any type that promotes to int.
    if (!c_is_boolean(value) || !type_is_integer(target->type) || target->type->size >= 4)
        value = tidy_convert(tree, target->type, value);
    return tidy_replace(tree, expr, target->variable, value);
}

// Whether converting the arm to `common` and then to `type` gives what converting directly does.
static bool survives(const CExpr *arm, const Type *common, const Type *type) {
    const Type *own = arm->type;
    if (own->plain == common->plain)
        return true;
    if (!type_is_integer(own) || common->kind != TYPE_INT)
        return false;
    return common->is_signed || !own->is_signed ||
           (type->kind == TYPE_INT && type->size <= common->size) ||
           (arm->kind == C_INTEGER && c_integer_value(arm) >= 0);
}

static const CExpr *as_boolean(CTree *tree, const CExpr *test) {
    return c_is_boolean(test) ? test : c_negate(tree, c_unary(tree, C_NOT, test));
}

bool tidy_is_negative(const CExpr *test) {
    if (test->kind == C_LESS_EQUAL || test->kind == C_GREATER_EQUAL)
        return test->a->type->kind != TYPE_FLOAT && test->b->type->kind != TYPE_FLOAT;
    return test->kind == C_NOT || (test->kind == C_NOT_EQUAL && !c_is_integer(test->b, 0));
}

static const CExpr *logical_choice(CTree *tree, const CExpr *test, const CExpr *a, const CExpr *b) {
    if (c_is_integer(a, 1) && c_is_integer(b, 0))
        return as_boolean(tree, test);
    if (c_is_integer(a, 0) && c_is_integer(b, 1))
        return c_negate(tree, test);
    if (c_is_boolean(a) && (c_is_integer(b, 0) || c_is_integer(b, 1)))
        return b->value ? c_binary(tree, C_OR, c_negate(tree, test), a)
                        : c_binary(tree, C_AND, test, a);
    if (c_is_boolean(b) && (c_is_integer(a, 0) || c_is_integer(a, 1)))
        return a->value ? c_binary(tree, C_OR, test, b)
                        : c_binary(tree, C_AND, c_negate(tree, test), b);
    return NULL;
}

const CExpr *tidy_choice(CTree *tree, const Type *type, const CExpr *test, const CExpr *a,
                         const CExpr *b) {
    uint32_t tokens = test->tokens + a->tokens + b->tokens;
    const CExpr *logical = type_is_integer(type) && tokens <= 2 * LONGEST_CHOICE
                               ? logical_choice(tree, test, a, b)
                               : NULL;
    if (logical)
        return logical;
    if (a->kind == C_CONDITIONAL && b->kind != C_CONDITIONAL)
        return tidy_choice(tree, type, c_negate(tree, test), b, a);
    bool chains = b->kind == C_CONDITIONAL;
    if (test->kind == C_COMMA || type->kind == TYPE_STRUCT ||
        (chains ? a->tokens > SHORT_ARM || b->b->tokens > SHORT_ARM || tokens > LONGEST_CHAIN
                : a->tokens > LONGEST_ARM || b->tokens > LONGEST_ARM || tokens > LONGEST_CHOICE))
        return NULL;
    if (!chains && (test->kind == C_EQUAL ? c_is_integer(test->b, 0) : tidy_is_negative(test)))
        return tidy_choice(tree, type, c_negate(tree, test), b, a);
    const Type *first = type_promote(tree->types, a->type);
    const Type *second = type_promote(tree->types, b->type);
    if (first->kind == TYPE_POINTER || second->kind == TYPE_POINTER) {
        bool agree = first->plain == second->plain || c_is_integer(a, 0) || c_is_integer(b, 0);
        return agree ? c_conditional(tree, test, a, b) : NULL;
    }
    const Type *common = type_common(tree->types, first, second);
    return survives(a, common, type) && survives(b, common, type) ? c_conditional(tree, test, a, b)
                                                                  : NULL;
}

CKind tidy_mirror(CKind comparison) {
    switch (comparison) {
    case C_LESS: return C_GREATER;
    case C_LESS_EQUAL: return C_GREATER_EQUAL;
    case C_GREATER: return C_LESS;
    case C_GREATER_EQUAL: return C_LESS_EQUAL;
    default: return comparison;
    }
}

bool tidy_same_test(const CExpr *a, const CExpr *b) {
    return c_equal(a, b) || (c_is_comparison(a->kind) && tidy_mirror(a->kind) == b->kind &&
                             c_equal(a->a, b->b) && c_equal(a->b, b->a));
}

// Whether `if (expr)` is a natural way to test it for zero, of which no compiler warns.
static bool reads_as_truth(const CExpr *expr) {
    TypeKind type = expr->type->kind;
    CKind kind = expr->kind;
    return (type == TYPE_INT || type == TYPE_BOOL || type == TYPE_POINTER) && kind > C_STRING &&
           kind != C_ADDRESS && kind != C_MULTIPLY && kind != C_ADD && kind != C_SUBTRACT &&
           kind != C_SHIFT_LEFT && kind != C_CONDITIONAL;
}

static const CExpr *without_widening(const CExpr *expr) {
    while (expr->kind == C_CAST && expr->type->kind == TYPE_INT && type_is_integer(expr->a->type) &&
           expr->type->size >= expr->a->type->size && reads_as_truth(expr->a))
        expr = expr->a;
    return expr;
}

const CExpr *tidy_condition(CTree *tree, const CExpr *expr) {
    expr = without_widening(tidy_value(tree, expr));
    if (expr->kind == C_NOT_EQUAL && c_is_integer(expr->b, 0) && reads_as_truth(expr->a))
        return without_widening(expr->a);
    if (expr->kind == C_CONDITIONAL && c_is_boolean(expr)) {
        const CExpr *b = tidy_condition(tree, expr->b), *c = tidy_condition(tree, expr->c);
        return b->type->plain == c->type->plain ? c_conditional(tree, expr->a, b, c) : expr;
    }
    if (expr->kind == C_COMMA)
        return c_binary(tree, C_COMMA, expr->a, tidy_condition(tree, expr->b));
    return expr;
}

static bool is_commutative(CKind kind) {
    return kind == C_ADD || kind == C_MULTIPLY || (kind >= C_BIT_AND && kind <= C_BIT_OR);
}

static bool has_compound_form(CKind kind) {
    return (kind >= C_MULTIPLY && kind <= C_SHIFT_RIGHT) || (kind >= C_BIT_AND && kind <= C_BIT_OR);
}

// `a = a op b` gives `a op= b`.
static const CExpr *compound_assignment(CTree *tree, const CExpr *expr) {
    const CExpr *target = expr->a, *value = expr->b;
    if (value->kind == C_CAST && !target->type->target &&
        value->type->plain == target->type->plain && !value->a->type->target)
        value = value->a;
    if (value != expr->b)
        expr = value->kind == C_INTEGER ? expr : c_binary(tree, C_ASSIGN, target, value);
    CKind op = value->kind;
    if (!has_compound_form(op) || (target->effects & C_CHANGES))
        return expr;
    const CExpr *operand = value->b;
    if (!c_equal(target, value->a)) {
        if (!is_commutative(op) || !c_equal(target, value->b))
            return expr;
        operand = value->a;
    }
    if (operand->type->kind == TYPE_POINTER || operand->type->kind == TYPE_ARRAY)
        return expr;
    if ((op == C_ADD || op == C_SUBTRACT) && operand->kind == C_INTEGER &&
        c_integer_value(operand) < 0 && c_integer_value(operand) > INT32_MIN) {
        op = op == C_ADD ? C_SUBTRACT : C_ADD;
        operand = c_integer(tree, operand->type, -operand->value, operand->style);
    }
    return c_update(tree, op, target, operand);
}

// `v >= 0x80000000L` gives `v > INT_MAX`, and likewise at the other end.
static const CExpr *name_limit(CTree *tree, const CExpr *expr) {
    const Type *type = expr->a->type, *number = type_int(tree->types, 4, true);
    if (expr->b->kind != C_INTEGER || type->kind != TYPE_INT || type->size != 8)
        return expr;
    Int128 limit = c_integer_value(expr->b);
    CKind kind = expr->kind;
    if (limit == (Int128)INT32_MAX + 1 && (kind == C_LESS || kind == C_GREATER_EQUAL) &&
        type->is_signed == expr->b->type->is_signed)
        return c_binary(tree, kind == C_LESS ? C_LESS_EQUAL : C_GREATER, expr->a,
                        c_integer(tree, number, INT32_MAX, C_ANY_BASE));
    if (limit == (Int128)INT32_MIN - 1 && (kind == C_GREATER || kind == C_LESS_EQUAL) &&
        expr->b->type->size == 8)
        return c_binary(tree, kind == C_GREATER ? C_GREATER_EQUAL : C_LESS, expr->a,
                        c_integer(tree, number, INT32_MIN, C_ANY_BASE));
    return expr;
}

static const CExpr *tidy_comparison(CTree *tree, const CExpr *expr) {
    if (expr->a->kind <= C_FLOAT && expr->b->kind > C_FLOAT)
        expr = c_binary(tree, tidy_mirror(expr->kind), expr->b, expr->a);
    expr = name_limit(tree, expr);
    if (expr->kind != C_EQUAL || !c_is_integer(expr->b, 0) || !reads_as_truth(expr->a))
        return expr;
    const CExpr *a = without_widening(expr->a);
    bool is_arithmetic = a->kind >= C_MULTIPLY && a->kind <= C_SHIFT_RIGHT;
    return is_arithmetic ? expr : c_unary(tree, C_NOT, a);
}

static bool is_arithmetic(const Type *type) {
    return type_is_integer(type) || (type->kind == TYPE_FLOAT && !type_is_vector(type));
}

static bool is_conversion(const CExpr *expr) {
    return expr->kind == C_CAST && is_arithmetic(expr->type) && is_arithmetic(expr->a->type);
}

const CExpr *tidy_converted(const Type *type, const CExpr *expr) {
    return is_conversion(expr) && expr->type->plain == type->plain ? expr->a : expr;
}

// Drops the cast on `operand` if meeting `other` converts it so anyway.
static const CExpr *without_implied_cast(CTree *tree, const CExpr *operand, const CExpr *other) {
    if (!is_conversion(operand) || !is_arithmetic(other->type))
        return operand;
    const Type *common = type_common(tree->types, operand->a->type, other->type);
    // Compilers warn of a comparison across signs, and a reader should see it too.
    bool changes_sign =
        common->kind == TYPE_INT && !common->is_signed && operand->a->type->is_signed;
    return common == operand->type->plain && !changes_sign ? operand->a : operand;
}

// Putting a variable's value in its place may leave two constants side by side.
static const CExpr *computed(CTree *tree, const CExpr *expr) {
    Uint128 a = (Uint128)c_integer_value(expr->a), b = (Uint128)c_integer_value(expr->b);
    switch (expr->type->kind == TYPE_INT ? expr->kind : C_COMMA) {
    case C_ADD: return c_integer(tree, expr->type, a + b, C_ANY_BASE);
    case C_SUBTRACT: return c_integer(tree, expr->type, a - b, C_ANY_BASE);
    case C_MULTIPLY: return c_integer(tree, expr->type, a * b, C_ANY_BASE);
    default: return expr;
    }
}

static const CExpr *tidy_binary(CTree *tree, const CExpr *expr) {
    const CExpr *a = expr->a, *b = expr->b;
    if (a->kind == C_INTEGER && b->kind == C_INTEGER)
        return computed(tree, expr);
    if (expr->kind == C_BIT_AND && c_is_integer(b, 1) &&
        expr->type == type_promote(tree->types, a->type) &&
        (c_is_boolean(a) || c_is_integer(a, 0) || c_is_integer(a, 1)))
        return a;
    if (c_is_integer(b, 1) && a->type->kind == TYPE_BOOL &&
        (expr->kind == C_EQUAL || expr->kind == C_NOT_EQUAL))
        return expr->kind == C_EQUAL ? a : c_unary(tree, C_NOT, a);
    b = without_implied_cast(tree, b, a);
    a = without_implied_cast(tree, a, b);
    if (a != expr->a || b != expr->b)
        expr = c_rebuild(tree, expr, (const CExpr *[]){a, b});
    return c_is_comparison(expr->kind) ? tidy_comparison(tree, expr) : expr;
}

// Whether it is a cast to an integer type that holds every value of the operand's.
static bool keeps_value(const CExpr *expr) {
    return expr->kind == C_CAST && expr->type->kind == TYPE_INT &&
           expr->a->type->kind == TYPE_INT && expr->type->size > expr->a->type->size &&
           (expr->type->is_signed || !expr->a->type->is_signed);
}

// The type that the operand is converted to as if by assignment, or NULL.
static const Type *wanted_type(const CExpr *expr, uint32_t index) {
    if (expr->kind != C_CALL || !index || expr->a->kind != C_SYMBOL)
        return NULL;
    const Type *callee = expr->a->type;
    if (callee->kind != TYPE_FUNCTION || index > callee->count)
        return NULL;
    // Some of the compiler's functions take any type.
    const CExpr *item = expr->items[index - 1];
    bool widens = item->kind == C_CAST && item->a->type->kind == TYPE_FLOAT &&
                  item->type->kind == TYPE_FLOAT && item->type->size > item->a->type->size;
    return expr->a->symbol->kind != C_BUILTIN || widens ? callee->fields[index - 1].type : NULL;
}

const CExpr *tidy_value(CTree *tree, const CExpr *expr) {
    CKind kind = expr->kind;
    if (kind < C_CAST)
        return expr;
    const CExpr **operands = NULL;
    for (uint32_t i = c_operand_count(expr); i--;) {
        const CExpr *operand = c_operand(expr, i);
        if (operand->kind < C_CAST)
            continue;
        if (kind == C_NOT || kind == C_AND || kind == C_OR || (kind == C_CONDITIONAL && i == 0))
            operand = tidy_condition(tree, operand);
        else
            operand = (kind == C_COMMA && i == 0 ? tidy_step : tidy_value)(tree, operand);
        if (kind == C_INDEX && i == 1 && keeps_value(operand))
            operand = operand->a;
        const Type *wanted = operand->kind == C_CAST ? wanted_type(expr, i) : NULL;
        set_operand(tree, expr, &operands, i, wanted ? tidy_converted(wanted, operand) : operand);
    }
    expr = operands ? c_rebuild(tree, expr, operands) : expr;
    if (kind >= C_MULTIPLY && kind <= C_BIT_OR && kind != C_SHIFT_LEFT && kind != C_SHIFT_RIGHT)
        return tidy_binary(tree, expr);
    return expr->op == C_ASSIGN ? compound_assignment(tree, expr) : expr;
}

const CExpr *tidy_step(CTree *tree, const CExpr *expr) {
    if (expr->kind == C_COMMA)
        return c_binary(tree, C_COMMA, tidy_step(tree, expr->a), tidy_step(tree, expr->b));
    expr = tidy_value(tree, expr);
    if (expr->kind == C_ASSIGN && (expr->op == C_ADD || expr->op == C_SUBTRACT) &&
        c_is_integer(expr->b, 1) && expr->type->kind != TYPE_BOOL && !type_is_vector(expr->type))
        return c_update(tree, expr->op, expr->a, NULL);
    return expr;
}
