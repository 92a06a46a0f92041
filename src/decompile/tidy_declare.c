// Where variables are declared. One is declared by its first assignment if every other mention
// comes later in that scope, and no goto from elsewhere lands there; for then no value can be
// carried in from an earlier pass through the scope. The others stand at the top of the function.
#include "decompile/tidy.h"

#include <stdlib.h>

// Positions count the statements in the order of the text, from 1.
typedef struct {
    uint32_t end; // the position of the last statement within
} Scope;

typedef struct {
    const CExpr *expr; // NULL if it is never mentioned
    CStmt *definition; // its first mention, if that could declare it
    const Scope *scope;
    uint32_t first, last;
    uint32_t group; // the same for variables of one type
} Use;

typedef struct {
    uint32_t position;
    CLabel *label;
} Landing;

typedef struct {
    Arena *arena;
    Use *uses; // by variable
    VEC(Landing) landings;
    VEC(CVariable *) locals; // in the order of their first mentions
    uint32_t position;
} Survey;

static void note_mentions(Survey *survey, const CExpr *expr) {
    if (!expr || !expr->variables)
        return;
    if (expr->kind == C_VARIABLE) {
        Use *use = &survey->uses[expr->variable->index];
        if (!use->expr) {
            *use = (Use){.expr = expr, .first = survey->position};
            if (!expr->variable->is_parameter)
                VEC_PUSH(survey->arena, survey->locals, expr->variable);
        }
        use->last = survey->position;
    }
    for (uint32_t i = 0, count = c_operand_count(expr); i < count; i++)
        note_mentions(survey, c_operand(expr, i));
}

static void note_step(Survey *survey, CStmt *s, const Scope *scope, bool follows_label) {
    const CVariable *variable = tidy_defined(s->expr);
    bool defines = variable && !follows_label && !survey->uses[variable->index].expr &&
                   !tidy_mentions(s->expr->b, variable);
    note_mentions(survey, s->expr);
    if (defines) {
        survey->uses[variable->index].definition = s;
        survey->uses[variable->index].scope = scope;
    }
}

static void survey_list(Survey *survey, CStmt *list);

static void survey_loop(Survey *survey, CStmt *s) {
    Scope *scope = ARENA_NEW(survey->arena, Scope, 1);
    if (s->other)
        note_step(survey, s->other, scope, false);
    note_mentions(survey, s->expr);
    note_mentions(survey, s->step);
    survey_list(survey, s->body);
    scope->end = survey->position;
}

static void survey_list(Survey *survey, CStmt *list) {
    if (!list)
        return;
    Scope *scope = ARENA_NEW(survey->arena, Scope, 1);
    bool follows_label = false;
    for (CStmt *s = list; s; follows_label = s->kind == C_LABEL, s = s->next) {
        survey->position++;
        switch (s->kind) {
        case C_STEP: note_step(survey, s, scope, follows_label); break;
        case C_FOR: survey_loop(survey, s); break;
        case C_DO:
            survey_list(survey, s->body);
            survey->position++;
            note_mentions(survey, s->expr);
            break;
        case C_LABEL:
            VEC_PUSH(survey->arena, survey->landings, (Landing){survey->position, s->label});
            s->label->number = survey->landings.count;
            break;
        case C_GOTO:
            s->label->first_use = s->label->first_use ? s->label->first_use : survey->position;
            s->label->last_use = survey->position;
            break;
        default:
            note_mentions(survey, s->expr);
            survey_list(survey, s->body);
            survey_list(survey, s->other);
        }
    }
    scope->end = survey->position;
}

// Whether a goto from outside the positions after `start` up to `end` lands among them.
static bool is_entered(const Survey *survey, uint32_t start, uint32_t end) {
    uint32_t low = 0, high = survey->landings.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (survey->landings.at[middle].position < start)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < survey->landings.count && survey->landings.at[low].position <= end; low++) {
        const CLabel *label = survey->landings.at[low].label;
        if (label->first_use < start || label->last_use > end)
            return true;
    }
    return false;
}

static int compare_uses(const void *left, const void *right) {
    const Use *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

static void declare_at_top(CTree *tree, CFunction *function, Use *uses, uint32_t count) {
    VEC(const Type *) types = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t group = 0;
        while (group < types.count && types.at[group] != uses[i].expr->type)
            group++;
        if (group == types.count)
            VEC_PUSH(tree->arena, types, uses[i].expr->type);
        uses[i].group = group;
        uses[i].first = i;
    }
    qsort(uses, count, sizeof *uses, compare_uses);
    while (count--) {
        CStmt *declaration = c_statement(tree, C_DECLARE, uses[count].expr, NULL);
        declaration->next = function->body;
        function->body = declaration;
    }
}

void tidy_declare(CTree *tree, CFunction *function) {
    Use *uses = ARENA_NEW(tree->arena, Use, function->variables.count);
    Survey survey = {.arena = tree->arena, .uses = uses};
    survey_list(&survey, function->body);
    VEC(Use) remaining = {0};
    while (function->variables.count &&
           !function->variables.at[function->variables.count - 1]->is_parameter)
        function->variables.count--;
    VEC_EACH (variable, survey.locals) {
        const Use *use = &uses[(*variable)->index];
        VEC_PUSH(tree->arena, function->variables, *variable);
        if (use->definition && use->last <= use->scope->end &&
            !is_entered(&survey, use->first, use->scope->end))
            use->definition->kind = C_DECLARE;
        else
            VEC_PUSH(tree->arena, remaining, *use);
    }
    if (remaining.count)
        declare_at_top(tree, function, remaining.at, remaining.count);
}
