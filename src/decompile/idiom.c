// Walks a structured function, and offers each part to the idioms of its kind.
#include "decompile/idiom.h"

// How an expression's value is used.
typedef struct {
    bool as_truth;
    bool in_range;    // it is one end of a range, and reads best like the other
    const Type *type; // that it is converted to; void if it is unused; NULL if not known
} Context;

static Context context_of(const CExpr *expr, uint32_t index) {
    CKind kind = expr->kind;
    if (kind == C_CAST || (expr->op == C_ASSIGN && index))
        return (Context){.type = expr->type};
    return (Context){.as_truth = kind == C_NOT || kind == C_AND || kind == C_OR ||
                                 (kind == C_CONDITIONAL && !index),
                     .in_range =
                         (kind == C_AND || kind == C_OR) && c_is_comparison(expr->b->kind) &&
                         c_equal((expr->a->kind == kind ? expr->a->b : expr->a)->a, expr->b->a)};
}

static const CExpr *rewrite(Idioms *idioms, const CExpr *expr, Context context);

static const CExpr *with_operands(Idioms *idioms, const CExpr *expr) {
    const CExpr **operands = NULL;
    for (uint32_t i = 0, count = c_operand_count(expr); i < count; i++) {
        const CExpr *old = c_operand(expr, i);
        const CExpr *operand = old->kind < C_CAST ? old : rewrite(idioms, old, context_of(expr, i));
        if (operand != old && !operands) {
            operands = arena_alloc(idioms->tree->arena, count * sizeof *operands);
            for (uint32_t j = 0; j < count; j++)
                operands[j] = c_operand(expr, j);
        }
        if (operands)
            operands[i] = operand;
    }
    return operands ? c_rebuild(idioms->tree, expr, operands) : expr;
}

static const CExpr *rewrite(Idioms *idioms, const CExpr *expr, Context context) {
    CKind kind = expr->kind;
    if (kind < C_CAST)
        return expr;
    // A test is read whole, before its parts change.
    const CExpr *test = kind == C_NOT || (kind >= C_LESS && kind <= C_OR)
                            ? idiom_test(idioms, expr, context.as_truth)
                            : NULL;
    if (!test && (kind == C_EQUAL || kind == C_NOT_EQUAL))
        test = idiom_file_test(idioms, expr);
    if (test)
        return rewrite(idioms, test, context);
    expr = with_operands(idioms, context.in_range ? expr : idiom_strict(idioms, expr));
    switch (kind) {
    case C_CALL: return idiom_name_arguments(idioms, idiom_call(idioms, expr, context.type));
    case C_AND:
    case C_OR: idiom_note_letters(idioms, expr); return expr;
    case C_CONDITIONAL: return idiom_choice(idioms, expr);
    case C_CAST:
        return expr->a->type == expr->type && expr->a->kind == C_CALL
                   ? expr->a
                   : idiom_name_handler(idioms, expr);
    default: return kind >= C_ADD && kind <= C_ASSIGN ? idiom_name_operands(idioms, expr) : expr;
    }
}

static void rewrite_list(Idioms *idioms, CStmt *list) {
    Context unused = {.type = type_void(idioms->tree->types)};
    Context returned = {.type = idioms->function->symbol->type->target};
    for (CStmt *s = list; s; s = s->next) {
        bool tests = s->kind == C_IF || s->kind == C_FOR || s->kind == C_DO;
        if (s->kind == C_DECLARE)
            idiom_unbias(idioms, s);
        if (s->kind == C_SWITCH)
            idiom_name_cases(idioms, s);
        if (s->expr)
            s->expr = rewrite(idioms, s->expr,
                              s->kind == C_STEP     ? unused
                              : s->kind == C_RETURN ? returned
                                                    : (Context){.as_truth = tests});
        if (s->kind == C_FOR && s->step)
            s->step = rewrite(idioms, s->step, unused);
        if (s->kind == C_IF)
            idiom_assertion(idioms, s);
        if (s->body)
            rewrite_list(idioms, s->body);
        if (s->other)
            rewrite_list(idioms, s->other);
    }
}

Idioms idiom_rewrite(CTree *tree, const Program *program, const Globals *globals,
                     CFunction *function, bool returns_twice) {
    Idioms idioms = {.tree = tree, .program = program, .globals = globals, .function = function};
    VEC_EACH (variable, function->variables)
        idioms.use_count = MAX(idioms.use_count, (*variable)->index + 1);
    idioms.uses = ARENA_NEW(tree->arena, VariableUse, idioms.use_count);
    idiom_survey(&idioms);
    rewrite_list(&idioms, function->body);
    if (idioms.has_learnt)
        rewrite_list(&idioms, function->body);
    if (!returns_twice)
        idiom_initialisers(&idioms);
    return idioms;
}
