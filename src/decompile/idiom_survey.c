// Finds what each variable is for, from what is done with it.
#include "decompile/idiom_meanings.h"

#include "decompile/tidy.h"

// How good a reason for a name is.
enum { BY_LOAD = 1, BY_PARAMETER, BY_RESULT, BY_PATTERN };

static VariableUse *use_of(const Idioms *idioms, const CExpr *expr) {
    expr = idiom_uncast(expr);
    if (expr->kind == C_ASSIGN || expr->kind == C_INCREMENT)
        expr = expr->a;
    return expr->kind == C_VARIABLE ? &idioms->uses[expr->variable->index] : NULL;
}

static void add_role(const Idioms *idioms, const CExpr *expr, unsigned role) {
    VariableUse *use = use_of(idioms, expr);
    if (use)
        use->roles |= role;
}

static void suggest(VariableUse *use, const char *stem, unsigned strength) {
    if (use && stem && strength > use->strength) {
        use->stem = stem;
        use->strength = strength;
    }
}

static void mean(VariableUse *use, const Meaning *meaning) {
    if (use && !use->meaning)
        use->meaning = meaning;
}

// `value` replaces `target` if `test` holds.
static void note_extreme(VariableUse *use, const CExpr *test, const CExpr *target,
                         const CExpr *value) {
    if (test->kind < C_LESS || test->kind > C_GREATER_EQUAL)
        return;
    bool rises = test->kind <= C_LESS_EQUAL;
    if (c_equal(test->a, target) && c_equal(test->b, value))
        use->extreme = rises ? "max" : "min";
    else if (c_equal(test->b, target) && c_equal(test->a, value))
        use->extreme = rises ? "min" : "max";
}

// `st_size` gives `size`. Names that we made up give NULL.
static const char *member_stem(const char *name) {
    const char *mark = strchr(name, '_');
    if (!mark)
        return strcmp(name, "first") != 0 && strcmp(name, "second") != 0 ? name : NULL;
    bool has_prefix = mark > name && mark - name <= 2 && !g_str_has_prefix(name, "at_") &&
                      g_ascii_isalpha(mark[1]);
    return has_prefix ? mark + 1 : NULL;
}

static void note_value(const Idioms *idioms, VariableUse *use, const CExpr *target,
                       const CExpr *value) {
    const CExpr *plain = idiom_uncast(value);
    if (plain->kind == C_INTEGER || plain->kind == C_FLOAT) {
        use->roles |= ROLE_SET | (plain->value > 1 ? ROLE_SET_WIDE : 0);
        return;
    }
    use->computations += use->computations < UINT8_MAX;
    use->roles |= c_is_boolean(value) ? ROLE_TESTED : ROLE_COMPUTED;
    const Meaning *meaning = idiom_meaning(idioms, value);
    mean(use, meaning);
    const FunctionMeanings *function = idiom_function_meanings(idiom_callee(plain));
    if (function)
        suggest(use, function->result_name, BY_RESULT);
    else if (meaning == &idiom_errors)
        suggest(use, "saved_errno", BY_RESULT);
    else if (meaning == &idiom_characters)
        suggest(use, "c", BY_LOAD);
    else if (plain->kind == C_MEMBER)
        suggest(use, member_stem(plain->field->name), BY_LOAD);
    else if (plain->kind == C_CONDITIONAL && c_equal(plain->c, target) &&
             plain->b->kind != C_INTEGER)
        note_extreme(use, plain->a, target, plain->b);
}

static void note_assignment(const Idioms *idioms, const CExpr *expr) {
    const CExpr *target = expr->a;
    if (target->kind == C_DEREFERENCE && expr->op == C_ASSIGN)
        add_role(idioms, target->a, ROLE_WRITTEN);
    if (target->kind != C_VARIABLE) {
        if (target->kind == C_SYMBOL && expr->op == C_ASSIGN)
            mean(use_of(idioms, expr->b), idiom_meaning(idioms, target));
        return;
    }
    VariableUse *use = use_of(idioms, target);
    if (expr->op == C_ASSIGN)
        note_value(idioms, use, target, expr->b);
    else if (expr->op == C_ADD)
        use->roles |= !expr->b || c_is_integer(expr->b, 1) || c_is_boolean(expr->b) ? ROLE_COUNTS
                      : expr->b->kind == C_INTEGER                                  ? ROLE_COMPUTED
                                                                                    : ROLE_SUMS;
    else
        use->roles |=
            expr->op == C_MULTIPLY && expr->b->kind != C_INTEGER ? ROLE_MULTIPLIES : ROLE_COMPUTED;
}

static bool is_telling(const char *parameter) {
    return parameter && parameter[1] && strcmp(parameter, "block") != 0;
}

static void note_call(const Idioms *idioms, const CExpr *call) {
    const char *name = idiom_callee(call);
    const Type *type = call->a->type;
    for (uint32_t i = 0; *name && i < MIN(call->count, type->count); i++)
        if (call->items[i]->kind == C_VARIABLE && is_telling(type->fields[i].name))
            suggest(use_of(idioms, call->items[i]), type->fields[i].name, BY_PARAMETER);
    const FunctionMeanings *function = idiom_function_meanings(name);
    for (uint32_t i = 0; function && i < MIN(call->count, MOST_NAMED_ARGUMENTS); i++) {
        const Meaning *meaning = function->parameters[i];
        // A variable that may be 1 or 2 is seldom meant as a standard stream.
        if (meaning && !(meaning->count && strcmp(meaning->constants->name, "STDIN_FILENO") == 0))
            mean(use_of(idioms, call->items[i]), meaning);
    }
}

static void note(Idioms *idioms, const CExpr *expr, bool is_assigned) {
    switch (expr->kind) {
    case C_SYMBOL:
        if (!expr->symbol->address && expr->symbol->kind != C_BUILTIN)
            idiom_borrow(idioms, expr);
        return;
    case C_ASSIGN:
    case C_INCREMENT: note_assignment(idioms, expr); break;
    case C_CALL: note_call(idioms, expr); break;
    case C_INDEX:
        add_role(idioms, expr->b, is_assigned ? ROLE_PLACES : ROLE_SUBSCRIPT);
        if (expr->b->variables)
            add_role(idioms, expr->a, ROLE_INDEXED);
        if (expr->b->kind == C_ADD && expr->b->b->kind == C_INTEGER && !is_assigned)
            add_role(idioms, expr->b->a, ROLE_SUBSCRIPT);
        break;
    case C_EQUAL:
    case C_NOT_EQUAL:
        if (expr->b->style == C_CHARACTER)
            mean(use_of(idioms, expr->a), &idiom_characters);
        break;
    default: break;
    }
    for (uint32_t i = 0, count = c_operand_count(expr); i < count; i++)
        if (c_operand(expr, i)->kind >= C_SYMBOL)
            note(idioms, c_operand(expr, i), expr->op == C_ASSIGN && !i);
}

static void note_loop(const Idioms *idioms, const CStmt *loop) {
    const CExpr *test = loop->expr;
    while (test->kind == C_AND)
        test = test->a;
    if (!c_is_comparison(test->kind))
        return;
    const CVariable *counter = loop->kind == C_FOR && loop->step ? tidy_assigned(loop->step) : NULL;
    bool leads = !counter || tidy_mentions(test->a, counter);
    const CExpr *limit = leads ? test->b : test->a;
    add_role(idioms, leads ? test->a : test->b, ROLE_DRIVES);
    if (limit->kind == C_SUBTRACT && limit->b->kind == C_INTEGER)
        limit = limit->a;
    if (counter && counter->type->kind == TYPE_INT)
        add_role(idioms, limit, ROLE_BOUNDS);
}

// `if (x > v) v = x;`
static void note_if(const Idioms *idioms, const CStmt *s) {
    for (const CStmt *step = s->body; step && step->kind == C_STEP; step = step->next)
        if (tidy_defined(step->expr) && step->expr->b->kind != C_INTEGER &&
            step->expr->type->kind != TYPE_POINTER)
            note_extreme(use_of(idioms, step->expr), s->expr, step->expr->a, step->expr->b);
}

static bool assigns(const CStmt *s) {
    return s && (s->kind == C_STEP || s->kind == C_DECLARE) && s->expr->op == C_ASSIGN;
}

// `t = a; a = b; b = t;`
static void note_swap(const Idioms *idioms, const CStmt *s) {
    if (assigns(s->next) && assigns(s->next->next) && c_equal(s->expr->a, s->next->next->expr->b) &&
        c_equal(s->expr->b, s->next->expr->a))
        suggest(use_of(idioms, s->expr), "tmp", BY_PATTERN);
}

static void note_list(Idioms *idioms, const CStmt *list, bool in_loop) {
    for (const CStmt *s = list; s; s = s->next) {
        bool loops = s->kind == C_FOR || s->kind == C_DO;
        if (s->expr)
            note(idioms, s->expr, false);
        if (s->kind == C_FOR && s->step) {
            note(idioms, s->step, false);
            add_role(idioms, s->step, s->body ? ROLE_DRIVES : 0);
        }
        if (loops && s->expr)
            note_loop(idioms, s);
        else if (s->kind == C_IF && in_loop)
            note_if(idioms, s);
        else if (s->kind == C_RETURN && s->expr)
            add_role(idioms, s->expr, ROLE_RETURNED);
        else if (assigns(s))
            note_swap(idioms, s);
        if (s->body)
            note_list(idioms, s->body, in_loop || loops);
        if (s->other)
            note_list(idioms, s->other, in_loop);
    }
}

void idiom_survey(Idioms *idioms) {
    note_list(idioms, idioms->function->body, false);
}
