// Making expressions, each with the type that C gives it.
#include "decompile/tree.h"

static CExpr *make(CTree *tree, CKind kind, const Type *type, const CExpr *a, const CExpr *b) {
    CExpr *expr = arena_alloc(tree->arena, sizeof *expr);
    *expr = (CExpr){.kind = kind, .op = kind, .type = type, .a = a, .b = b};
    return expr;
}

static const Type *int_type(CTree *tree) {
    return type_int(tree->types, 4, true);
}

static const Type *promoted(CTree *tree, const CExpr *a) {
    return type_promote(tree->types, a->type);
}

static bool is_address(const CExpr *a) {
    return a->type->kind == TYPE_POINTER || a->type->kind == TYPE_ARRAY ||
           a->type->kind == TYPE_FUNCTION;
}

static Uint128 cut(Uint128 value, unsigned size) {
    return size < sizeof value ? value & bits_mask(size) : value;
}

const CExpr *c_integer(CTree *tree, const Type *type, Uint128 value, CStyle style) {
    value = cut(value, type->size);
    if (type->kind == TYPE_POINTER && value) {
        const Type *number = type_int(tree->types, value >> 31 ? type->size : 4, true);
        return c_cast(tree, type, c_integer(tree, number, value, style));
    }
    if (type->size < 4) {
        value = type->is_signed ? (uint32_t)bits_signed(value, type->size) : value;
        type = int_type(tree);
    }
    CExpr *expr = make(tree, C_INTEGER, type, NULL, NULL);
    expr->value = value;
    expr->style = style;
    return expr;
}

Int128 c_integer_value(const CExpr *integer) {
    if (integer->type->is_signed && integer->type->size <= 8)
        return bits_signed(integer->value, integer->type->size);
    return (Int128)integer->value;
}

const CExpr *c_float(CTree *tree, const Type *type, Uint128 bits) {
    CExpr *expr = make(tree, C_FLOAT, type, NULL, NULL);
    expr->value = cut(bits, type->size);
    return expr;
}

const CExpr *c_string(CTree *tree, const char *text, uint32_t length) {
    const Type *type = type_pointer(tree->types, type_int(tree->types, 1, true));
    CExpr *expr = make(tree, C_STRING, type, NULL, NULL);
    expr->text = arena_copy(tree->arena, text, length);
    expr->count = length;
    return expr;
}

const CExpr *c_variable(CTree *tree, CVariable *variable) {
    CExpr *expr = make(tree, C_VARIABLE, variable->type, NULL, NULL);
    expr->variable = variable;
    return expr;
}

const CExpr *c_symbol(CTree *tree, const CSymbol *symbol) {
    CExpr *expr = make(tree, C_SYMBOL, symbol->type, NULL, NULL);
    expr->symbol = symbol;
    return expr;
}

const CExpr *c_cast(CTree *tree, const Type *type, const CExpr *a) {
    if (a->type == type || (type->kind != TYPE_POINTER && a->type->plain == type->plain))
        return a;
    if (type->kind == TYPE_POINTER && a->type->is_const &&
        type_unqualified(tree->types, a->type) == type)
        return a;
    return make(tree, C_CAST, type, a, NULL);
}

static const CExpr *dereference(CTree *tree, const CExpr *a) {
    if (a->kind == C_ADDRESS)
        return a->a;
    if (a->kind == C_ADD && is_address(a->a))
        return c_binary(tree, C_INDEX, a->a, a->b);
    if (a->kind == C_ADD)
        return c_binary(tree, C_INDEX, a->b, a->a);
    if (a->type->kind == TYPE_ARRAY)
        return c_binary(tree, C_INDEX, a, c_integer(tree, int_type(tree), 0, C_ANY_BASE));
    return make(tree, C_DEREFERENCE, promoted(tree, a)->target, a, NULL);
}

static const CExpr *address(CTree *tree, const CExpr *a) {
    if (a->kind == C_DEREFERENCE)
        return a->a;
    if (a->kind == C_INDEX)
        return c_is_integer(a->b, 0) ? a->a : c_binary(tree, C_ADD, a->a, a->b);
    return make(tree, C_ADDRESS, type_pointer(tree->types, a->type), a, NULL);
}

const CExpr *c_unary(CTree *tree, CKind kind, const CExpr *a) {
    switch (kind) {
    case C_DEREFERENCE: return dereference(tree, a);
    case C_ADDRESS: return address(tree, a);
    case C_NOT: return make(tree, kind, int_type(tree), a, NULL);
    default: return make(tree, kind, promoted(tree, a), a, NULL);
    }
}

static const Type *binary_type(CTree *tree, CKind kind, const CExpr *a, const CExpr *b) {
    if (c_is_comparison(kind) || kind == C_AND || kind == C_OR)
        return int_type(tree);
    switch (kind) {
    case C_ASSIGN: return a->type;
    case C_COMMA: return is_address(b) ? promoted(tree, b) : b->type;
    case C_INDEX: return (is_address(a) ? a : b)->type->target;
    case C_SHIFT_LEFT:
    case C_SHIFT_RIGHT: return promoted(tree, a);
    default: break;
    }
    if (is_address(a) && is_address(b))
        return type_int(tree->types, promoted(tree, a)->size, true);
    if (is_address(a) || is_address(b))
        return promoted(tree, is_address(a) ? a : b);
    return type_common(tree->types, a->type, b->type);
}

const CExpr *c_binary(CTree *tree, CKind kind, const CExpr *a, const CExpr *b) {
    return make(tree, kind, binary_type(tree, kind, a, b), a, b);
}

const CExpr *c_update(CTree *tree, CKind op, const CExpr *a, const CExpr *b) {
    CExpr *expr = make(tree, b ? C_ASSIGN : C_INCREMENT, a->type, a, b);
    expr->op = op;
    return expr;
}

static const Type *conditional_type(CTree *tree, const CExpr *b, const CExpr *c) {
    if (b->type->kind == TYPE_STRUCT || b->type->kind == TYPE_VOID)
        return b->type;
    if (!is_address(b) && !is_address(c))
        return type_common(tree->types, b->type, c->type);
    const Type *first = promoted(tree, b), *second = promoted(tree, c);
    if (!is_address(c) || c_is_integer(c, 0))
        return is_address(b) ? first : second;
    if (!is_address(b) || c_is_integer(b, 0))
        return second;
    const Type *target = second->target->kind == TYPE_VOID ? second->target : first->target;
    if (first->target->is_const || second->target->is_const)
        target = type_const(tree->types, target);
    return target == first->target ? first : type_pointer(tree->types, target);
}

const CExpr *c_conditional(CTree *tree, const CExpr *a, const CExpr *b, const CExpr *c) {
    CExpr *expr = make(tree, C_CONDITIONAL, conditional_type(tree, b, c), a, b);
    expr->c = c;
    return expr;
}

const CExpr *c_member(CTree *tree, const CExpr *a, const TypeField *field) {
    const Type *type = a->type->is_const ? type_const(tree->types, field->type) : field->type;
    CExpr *expr = make(tree, C_MEMBER, type, a, NULL);
    expr->field = field;
    return expr;
}

static const CExpr *with_items(CTree *tree, CExpr *expr, const CExpr *const *items,
                               uint32_t count) {
    expr->items = arena_copy(tree->arena, items, count * sizeof *items);
    expr->count = count;
    return expr;
}

const CExpr *c_call(CTree *tree, const CExpr *callee, const CExpr *const *items, uint32_t count) {
    const Type *type = callee->type->kind == TYPE_POINTER ? callee->type->target : callee->type;
    return with_items(tree, make(tree, C_CALL, type->target, callee, NULL), items, count);
}

const CExpr *c_compound(CTree *tree, const Type *type, const CExpr *const *items, uint32_t count) {
    return with_items(tree, make(tree, C_COMPOUND, type, NULL, NULL), items, count);
}

bool c_is_boolean(const CExpr *a) {
    return c_is_comparison(a->kind) || a->kind == C_AND || a->kind == C_OR || a->kind == C_NOT ||
           a->type->kind == TYPE_BOOL;
}

const CExpr *c_negate(CTree *tree, const CExpr *condition) {
    static const CKind opposites[] = {
        [C_LESS] = C_GREATER_EQUAL,
        [C_LESS_EQUAL] = C_GREATER,
        [C_GREATER] = C_LESS_EQUAL,
        [C_GREATER_EQUAL] = C_LESS,
        [C_EQUAL] = C_NOT_EQUAL,
        [C_NOT_EQUAL] = C_EQUAL,
        [C_AND] = C_OR,
        [C_OR] = C_AND,
    };
    const CExpr *a = condition->a, *b = condition->b;
    CKind kind = condition->kind;
    if (kind == C_AND || kind == C_OR)
        return make(tree, opposites[kind], condition->type, c_negate(tree, a), c_negate(tree, b));
    if (kind == C_NOT && c_is_boolean(a))
        return a;
    if (kind == C_NOT) {
        const Type *type = is_address(a) ? promoted(tree, a) : condition->type;
        return make(tree, C_NOT_EQUAL, condition->type, a, c_integer(tree, type, 0, C_ANY_BASE));
    }
    if (c_is_comparison(kind) &&
        (kind >= C_EQUAL || (a->type->kind != TYPE_FLOAT && b->type->kind != TYPE_FLOAT)))
        return make(tree, opposites[kind], condition->type, a, b);
    return c_unary(tree, C_NOT, condition);
}

bool c_equal(const CExpr *a, const CExpr *b) {
    if (a == b)
        return true;
    if (!a || !b || a->kind != b->kind || a->op != b->op || a->count != b->count ||
        a->type->plain != b->type->plain)
        return false;
    switch (a->kind) {
    case C_INTEGER:
    case C_FLOAT: return a->value == b->value;
    case C_STRING: return memcmp(a->text, b->text, a->count) == 0;
    case C_VARIABLE: return a->variable == b->variable;
    case C_SYMBOL: return a->symbol == b->symbol;
    case C_MEMBER: return a->field == b->field && c_equal(a->a, b->a);
    default: break;
    }
    for (uint32_t i = 0; i < a->count; i++)
        if (!c_equal(a->items[i], b->items[i]))
            return false;
    return c_equal(a->a, b->a) && c_equal(a->b, b->b) && c_equal(a->c, b->c);
}
