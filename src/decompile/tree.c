// Making expressions, each with the type that C gives it.
#include "decompile/tree.h"

// Those of finding where an lvalue is.
static uint8_t address_effects(const CExpr *a) {
    switch (a->kind) {
    case C_VARIABLE:
    case C_SYMBOL: return 0;
    case C_MEMBER: return address_effects(a->a);
    case C_DEREFERENCE: return a->a->effects;
    case C_INDEX: return a->a->effects | a->b->effects;
    default: return a->effects;
    }
}

static uint8_t own_effects(const CExpr *expr) {
    switch (expr->kind) {
    case C_DEREFERENCE: return C_READS | C_TRAPS;
    case C_INDEX: return type_is_vector(expr->a->type) ? 0 : C_READS | C_TRAPS;
    case C_CALL:
        return (C_READS | C_WRITES | C_TRAPS) &
               ~(expr->a->kind == C_SYMBOL ? expr->a->symbol->lacks : 0);
    case C_DIVIDE:
    case C_REMAINDER:
        return expr->type->kind == TYPE_FLOAT ||
                       (expr->b->kind == C_INTEGER && c_integer_value(expr->b) > 0)
                   ? 0
                   : C_TRAPS;
    case C_ASSIGN:
    case C_INCREMENT:
        return expr->a->kind == C_VARIABLE ? C_ASSIGNS | (expr->a->effects ? C_WRITES : 0)
                                           : C_WRITES;
    default: return 0;
    }
}

// Sums up what the operands do.
static CExpr *summarised(CExpr *expr) {
    CKind kind = expr->kind;
    expr->effects = own_effects(expr);
    expr->tokens = kind == C_CAST ? 4 : kind >= C_INDEX ? 2 + expr->count : 1;
    expr->variables = 0;
    for (uint32_t i = 0, count = c_operand_count(expr); i < count; i++) {
        const CExpr *operand = c_operand(expr, i);
        expr->effects |= operand->effects;
        expr->variables |= operand->variables;
        expr->tokens = MIN(expr->tokens + operand->tokens, UINT16_MAX);
    }
    if (kind == C_MEMBER && expr->a->kind == C_DEREFERENCE)
        expr->tokens--;
    if (kind == C_ADDRESS)
        expr->effects = address_effects(expr->a);
    else if (kind == C_MEMBER && expr->type->kind == TYPE_ARRAY)
        expr->effects = address_effects(expr);
    return expr;
}

static CExpr *make(CTree *tree, CKind kind, const Type *type, const CExpr *a, const CExpr *b) {
    CExpr *expr = arena_alloc(tree->arena, sizeof *expr);
    *expr = (CExpr){.kind = kind, .op = kind, .tokens = 1, .type = type, .a = a, .b = b};
    return a ? summarised(expr) : expr;
}

static const Type *int_type(CTree *tree) {
    return type_int(tree->types, 4, true);
}

static const Type *promoted(CTree *tree, const CExpr *a) {
    return type_promote(tree->types, a->type);
}

static bool is_address(const CExpr *a) {
    return type_is_address(a->type);
}

static Uint128 cut(Uint128 value, unsigned size) {
    return size < sizeof value ? value & (((Uint128)1 << size * 8) - 1) : value;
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
    const Type *type = type_pointer(tree->types, type_char(tree->types));
    CExpr *expr = make(tree, C_STRING, type, NULL, NULL);
    expr->text = arena_copy(tree->arena, text, length);
    expr->count = length;
    return expr;
}

const CExpr *c_variable(CTree *tree, CVariable *variable) {
    CExpr *expr = make(tree, C_VARIABLE, variable->type, NULL, NULL);
    expr->variable = variable;
    expr->variables = c_variable_bit(variable);
    if (variable->in_memory || variable->is_volatile || type_is_aggregate(variable->type))
        expr->effects = C_READS;
    return expr;
}

const CExpr *c_symbol(CTree *tree, const CSymbol *symbol) {
    CExpr *expr = make(tree, C_SYMBOL, symbol->type, NULL, NULL);
    expr->symbol = symbol;
    expr->effects = symbol->type->kind == TYPE_FUNCTION ? 0 : C_READS;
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
    case C_INDEX: return (is_address(b) ? b : a)->type->target;
    case C_SHIFT_LEFT:
    case C_SHIFT_RIGHT: return promoted(tree, a);
    default: break;
    }
    if (type_is_vector(a->type) || type_is_vector(b->type))
        return type_is_vector(a->type) ? a->type : b->type;
    if (is_address(a) && is_address(b))
        return type_int(tree->types, promoted(tree, a)->size, true);
    if (is_address(a) || is_address(b))
        return promoted(tree, is_address(a) ? a : b);
    return type_common(tree->types, a->type, b->type);
}

// Compilers let an index run past an array that ends a struct. If the struct is a guess, only one
// of no length, or of one, surely starts where it seems to.
static bool is_flexible(const CTree *tree, const CExpr *member) {
    const Type *outer = member->a->type;
    bool is_declared = tree->declared && g_hash_table_contains(tree->declared, outer->plain);
    return (member->type->count <= 1 || is_declared) && member->a->kind == C_DEREFERENCE &&
           !outer->is_union && outer->count > 1 &&
           member->field == outer->fields + outer->count - 1 &&
           member->field[-1].type->kind != TYPE_ARRAY;
}

// gcc takes `s.array[i]` to stay within that member, but we only guess where members end. Through a
// pointer, it assumes nothing.
static const CExpr *subscripted(CTree *tree, const CExpr *a, const CExpr *index) {
    bool is_part = a->kind == C_MEMBER ? !is_flexible(tree, a)
                                       : a->kind == C_INDEX || a->kind == C_DEREFERENCE;
    bool may_stray = is_part && a->type->kind == TYPE_ARRAY &&
                     (index->kind != C_INTEGER || index->value >= a->type->count);
    return may_stray ? c_cast(tree, promoted(tree, a), a) : a;
}

const CExpr *c_binary(CTree *tree, CKind kind, const CExpr *a, const CExpr *b) {
    a = kind == C_INDEX ? subscripted(tree, a, b) : a;
    return make(tree, kind, binary_type(tree, kind, a, b), a, b);
}

const CExpr *c_update(CTree *tree, CKind op, const CExpr *a, const CExpr *b) {
    CExpr *expr = make(tree, b ? C_ASSIGN : C_INCREMENT, a->type, a, b);
    expr->op = op;
    return expr;
}

static const Type *conditional_type(CTree *tree, const CExpr *b, const CExpr *c) {
    if (b->type->kind == TYPE_STRUCT || b->type->kind == TYPE_VOID || type_is_vector(b->type))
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
    return summarised(expr);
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
    return summarised(expr);
}

const CExpr *c_call(CTree *tree, const CExpr *callee, const CExpr *const *items, uint32_t count) {
    const Type *type = callee->type->kind == TYPE_POINTER ? callee->type->target : callee->type;
    return with_items(tree, make(tree, C_CALL, type->target, callee, NULL), items, count);
}

const CExpr *c_compound(CTree *tree, const Type *type, const CExpr *const *items, uint32_t count) {
    return with_items(tree, make(tree, C_COMPOUND, type, NULL, NULL), items, count);
}

const CExpr *c_initialiser(CTree *tree, const Type *type, const CExpr *const *items,
                           uint32_t count) {
    CExpr *expr = make(tree, C_COMPOUND, type, NULL, NULL);
    expr->style = C_INITIALISER;
    return with_items(tree, expr, items, count);
}

const CExpr *c_rebuild(CTree *tree, const CExpr *expr, const CExpr *const *operands) {
    if (expr->kind == C_CALL)
        return c_call(tree, operands[0], operands + 1, expr->count);
    if (expr->kind == C_COMPOUND)
        return (expr->style == C_INITIALISER ? c_initialiser : c_compound)(tree, expr->type,
                                                                           operands, expr->count);
    CExpr *copy = arena_copy(tree->arena, expr, sizeof *expr);
    copy->a = expr->kind == C_INDEX ? subscripted(tree, operands[0], operands[1]) : operands[0];
    copy->b = expr->b ? operands[1] : NULL;
    copy->c = expr->c ? operands[2] : NULL;
    return summarised(copy);
}

bool c_is_boolean(const CExpr *a) {
    if (a->kind == C_CONDITIONAL)
        return c_is_boolean(a->b) && c_is_boolean(a->c);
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
    if (kind == C_CONDITIONAL && c_is_boolean(condition))
        return c_conditional(tree, a, c_negate(tree, b), c_negate(tree, condition->c));
    if (kind == C_COMMA)
        return c_binary(tree, C_COMMA, a, c_negate(tree, b));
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
        a->variables != b->variables || a->type->plain != b->type->plain)
        return false;
    switch (a->kind) {
    case C_INTEGER:
    case C_FLOAT: return a->value == b->value;
    case C_STRING: return memcmp(a->text, b->text, a->count) == 0;
    case C_VARIABLE: return a->variable == b->variable;
    case C_SYMBOL: return a->symbol == b->symbol || strcmp(a->symbol->name, b->symbol->name) == 0;
    case C_MEMBER: return a->field == b->field && c_equal(a->a, b->a);
    default: break;
    }
    for (uint32_t i = 0; i < a->count; i++)
        if (!c_equal(a->items[i], b->items[i]))
            return false;
    return c_equal(a->a, b->a) && c_equal(a->b, b->b) && c_equal(a->c, b->c);
}
