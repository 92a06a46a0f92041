// Spells a number as its enumerator where it is compared with, or given to, a value of that enum.
#include "decompile/known.h"

#include "decompile/statement.h"

typedef struct {
    CTree *tree;
    const Known *known;
    const Type *result;
} Namer;

static const KnownEnum *enum_of(const Namer *n, const Type *type) {
    const KnownEnum *found = NULL;
    for (; !found && type && type->kind == TYPE_INT && type->alias; type = type->named)
        found = g_hash_table_lookup(n->known->enums, type->alias);
    return found;
}

// An enumerator is an int, and converts to the enum's type just as the number did.
static const CExpr *named(const Namer *n, const CExpr *number, const Type *type) {
    const KnownEnum *values =
        number->kind == C_INTEGER && number->type->kind == TYPE_INT && number->type->size == 4
            ? enum_of(n, type)
            : NULL;
    if (!values || type_common(n->tree->types, type, number->type) !=
                       type_common(n->tree->types, type, type_int(n->tree->types, 4, true)))
        return number;
    VEC_EACH (constant, *values) {
        if (constant->value != c_integer_value(number))
            continue;
        CSymbol *symbol = ARENA_NEW(n->tree->arena, CSymbol, 1);
        *symbol = (CSymbol){.kind = C_CONSTANT,
                            .name = constant->name,
                            .type = type_int(n->tree->types, 4, true),
                            .definition = arena_printf(n->tree->arena, "%d", constant->value)};
        return c_symbol(n->tree, symbol);
    }
    return number;
}

// The type that operand `index` is compared with or converted to, or NULL.
static const Type *partner_of(const CExpr *expr, uint32_t index) {
    if (expr->kind == C_EQUAL || expr->kind == C_NOT_EQUAL ||
        (expr->kind == C_ASSIGN && expr->op == C_ASSIGN))
        return index ? expr->a->type : NULL;
    if (expr->kind != C_CALL || !index)
        return NULL;
    const Type *function =
        expr->a->type->kind == TYPE_POINTER ? expr->a->type->target : expr->a->type;
    return index <= function->count ? function->fields[index - 1].type : NULL;
}

static const CExpr *rewrite(const Namer *n, const CExpr *expr, const Type *partner) {
    if (expr->kind == C_INTEGER)
        return partner ? named(n, expr, partner) : expr;
    uint32_t count = c_operand_count(expr);
    const CExpr **operands = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const CExpr *operand =
            rewrite(n, c_operand(expr, i),
                    expr->kind == C_CONDITIONAL && i ? partner : partner_of(expr, i));
        if (operand != c_operand(expr, i) && !operands) {
            operands = ARENA_NEW(n->tree->arena, const CExpr *, count);
            for (uint32_t j = 0; j < count; j++)
                operands[j] = c_operand(expr, j);
        }
        if (operands)
            operands[i] = operand;
    }
    // An int in place of an unsigned arm could change how the other arm converts.
    if (operands && expr->kind == C_CONDITIONAL &&
        (operands[1]->type->plain != expr->b->type->plain ||
         operands[2]->type->plain != expr->c->type->plain))
        return expr;
    return operands ? c_rebuild(n->tree, expr, operands) : expr;
}

static void rewrite_list(const Namer *n, CStmt *s) {
    for (; s; s = s->next) {
        if (s->expr)
            s->expr = rewrite(n, s->expr, s->kind == C_RETURN ? n->result : NULL);
        if (s->kind == C_FOR && s->step)
            s->step = rewrite(n, s->step, NULL);
        for (CStmt *arm = s->kind == C_SWITCH ? s->body : NULL; arm; arm = arm->next)
            for (uint32_t i = 0; i < arm->count; i++)
                arm->values[i] = named(n, arm->values[i], s->expr->type);
        rewrite_list(n, s->body);
        rewrite_list(n, s->other);
    }
}

void known_name_constants(CTree *tree, const Known *known, CFunction *function) {
    if (g_hash_table_size(known->enums))
        rewrite_list(&(Namer){tree, known, function->symbol->type->target}, function->body);
}
