// Where variables are declared: just before the first statement that mentions them, in the
// narrowest scope that holds every mention, and by their first assignment if possible. That needs
// proof that no value is carried in from an earlier pass through the scope. Variables that lack it,
// and those in memory, to which pointers may outlive any scope, stand at the top of the function.
#include "decompile/tidy.h"

#include "base/sorted.h"

#include <stdlib.h>

// The most statements that are searched to find whether one variable is assigned before it is read.
enum { LONGEST_SEARCH = 200 };

// Positions count the statements in the order of the text, from 1.
typedef struct {
    uint64_t position; // first, for sorted_rank
    CStmt *statement;
    uint32_t end; // the position of the last statement within it
} Item;

// A list of statements.
typedef struct Scope Scope;
struct Scope {
    Scope *outer;
    VEC(Item) items;
    uint32_t start;
    bool is_in_loop;
};

typedef struct {
    const CExpr *expr; // NULL if it is never mentioned
    Scope *scope;      // the narrowest that holds every mention
    uint32_t first, last;
    uint32_t group; // the same for variables of one type
} Use;

typedef struct {
    uint64_t position;
    CLabel *label;
} Landing;

typedef struct {
    Arena *arena;
    Use *uses;               // by variable
    VEC(CVariable *) locals; // in the order of their first mentions
    VEC(Landing) landings;
    Scope *scope;
    uint32_t position;
    bool jumps_back;
} Survey;

static void note_mentions(Survey *survey, const CExpr *expr) {
    if (!expr || !expr->variables)
        return;
    if (expr->kind != C_VARIABLE) {
        for (uint32_t i = 0, count = c_operand_count(expr); i < count; i++)
            note_mentions(survey, c_operand(expr, i));
        return;
    }
    Use *use = &survey->uses[expr->variable->index];
    if (!use->expr) {
        *use = (Use){.expr = expr, .first = survey->position, .scope = survey->scope};
        if (!expr->variable->is_parameter)
            VEC_PUSH(survey->arena, survey->locals, expr->variable);
    }
    if (use->scope != survey->scope)
        for (use->scope = survey->scope; use->scope->start > use->first;)
            use->scope = use->scope->outer;
    use->last = survey->position;
}

static void survey_list(Survey *survey, CStmt *list, bool is_loop);

static void survey_statement(Survey *survey, CStmt *s) {
    switch (s->kind) {
    case C_FOR:
        note_mentions(survey, s->other ? s->other->expr : NULL);
        note_mentions(survey, s->expr);
        note_mentions(survey, s->step);
        survey_list(survey, s->body, true);
        break;
    case C_DO:
        survey_list(survey, s->body, true);
        survey->position++;
        note_mentions(survey, s->expr);
        break;
    case C_SWITCH:
        note_mentions(survey, s->expr);
        for (CStmt *arm = s->body; arm; arm = arm->next)
            survey_list(survey, arm->body, false);
        break;
    case C_LABEL:
        VEC_PUSH(survey->arena, survey->landings, (Landing){survey->position, s->label});
        s->label->number = survey->landings.count;
        break;
    case C_GOTO:
        survey->jumps_back |= s->label->number != 0;
        s->label->first_use = s->label->first_use ? s->label->first_use : survey->position;
        s->label->last_use = survey->position;
        break;
    default:
        note_mentions(survey, s->expr);
        survey_list(survey, s->body, false);
        // An `else if` is no scope of its own.
        if (s->other && s->other->kind == C_IF && !s->other->next) {
            survey->position++;
            survey_statement(survey, s->other);
        } else {
            survey_list(survey, s->other, false);
        }
    }
}

static void survey_list(Survey *survey, CStmt *list, bool is_loop) {
    if (!list)
        return;
    Scope *scope = ARENA_NEW(survey->arena, Scope, 1), *outer = survey->scope;
    *scope = (Scope){outer, {0}, survey->position + 1, is_loop || (outer && outer->is_in_loop)};
    survey->scope = scope;
    for (CStmt *s = list; s; s = s->next) {
        uint32_t position = ++survey->position;
        survey_statement(survey, s);
        VEC_PUSH(survey->arena, scope->items, (Item){position, s, survey->position});
    }
    survey->scope = outer;
}

// Whether a goto from outside these positions lands among them.
static bool is_entered(const Survey *survey, uint32_t start, uint32_t end) {
    for (uint32_t i = SORTED_RANK(survey->landings, start);
         i < survey->landings.count && survey->landings.at[i].position <= end; i++) {
        const CLabel *label = survey->landings.at[i].label;
        if (label->first_use < start || label->last_use > end)
            return true;
    }
    return false;
}

static bool defines(const CExpr *step, const CVariable *variable) {
    return step->kind == C_ASSIGN && step->a->kind == C_VARIABLE && step->a->variable == variable &&
           !tidy_mentions(step->b, variable);
}

// What running statements does first with a variable. Paths that leave count as assigning it.
typedef enum { ASSIGNS, IGNORES, MAY_READ } Access;

static Access first_in_expr(const CExpr *expr, const CVariable *variable) {
    if (!expr || !tidy_mentions(expr, variable))
        return IGNORES;
    if (defines(expr, variable))
        return ASSIGNS;
    Access first = expr->a && expr->kind != C_CALL ? first_in_expr(expr->a, variable) : MAY_READ;
    return first == ASSIGNS ? ASSIGNS : MAY_READ;
}

// `*breaks` is set if a `break` or `continue` may be taken with the variable not yet assigned.
static Access first_in_list(const CStmt *s, const CStmt *end, const CVariable *variable,
                            bool *breaks);

static Access first_in_statement(const CStmt *s, const CVariable *variable, bool *breaks) {
    bool is_loop = s->kind == C_FOR || s->kind == C_DO, inner_breaks = false;
    if (s->kind == C_DECLARE && s->expr->kind == C_VARIABLE)
        return IGNORES;
    Access access = s->kind == C_FOR ? first_in_list(s->other, NULL, variable, breaks) : IGNORES;
    if (access == IGNORES && s->kind != C_DO)
        access = first_in_expr(s->expr, variable);
    if (access != IGNORES)
        return access;
    if (s->kind == C_SWITCH) {
        bool has_default = false;
        access = ASSIGNS;
        for (const CStmt *arm = s->body; arm; arm = arm->next) {
            Access own = first_in_list(arm->body, NULL, variable, &inner_breaks);
            access = MAX(access, own);
            has_default |= !arm->count;
        }
        *breaks |= inner_breaks;
        return has_default && !inner_breaks ? access : MAX(access, IGNORES);
    }
    access = first_in_list(s->body, NULL, variable, is_loop ? &inner_breaks : breaks);
    if (s->kind == C_IF) {
        Access other = first_in_list(s->other, NULL, variable, breaks);
        return MAX(access, other);
    }
    if (is_loop && access == ASSIGNS && !inner_breaks)
        return s->kind == C_DO || !s->expr ? ASSIGNS : IGNORES;
    if (is_loop) {
        Access last = first_in_expr(s->kind == C_DO ? s->expr : s->step, variable);
        return MAX(IGNORES, MAX(access, last));
    }
    *breaks |= s->kind == C_BREAK || s->kind == C_CONTINUE;
    return s->kind >= C_GOTO ? ASSIGNS : IGNORES;
}

static Access first_in_list(const CStmt *s, const CStmt *end, const CVariable *variable,
                            bool *breaks) {
    Access access = IGNORES;
    for (; s && s != end && access == IGNORES; s = s->next)
        access = first_in_statement(s, variable, breaks);
    return access;
}

// Whether no value comes into the statements from `first` to `last`.
static bool starts_afresh(const Survey *survey, const Use *use, const Item *first,
                          const Item *last) {
    if (!use->scope->is_in_loop && !survey->jumps_back)
        return true;
    bool has_labels =
        SORTED_RANK(survey->landings, first->position) != SORTED_RANK(survey->landings, last->end);
    return !has_labels && last->end - first->position <= LONGEST_SEARCH &&
           first_in_list(first->statement, last->statement->next, use->expr->variable,
                         &(bool){false}) != MAY_READ;
}

// Returns false if the variable must stand at the top.
static bool declare(CTree *tree, const Survey *survey, const Use *use) {
    const CVariable *variable = use->expr->variable;
    Item *first = &use->scope->items.at[SORTED_RANK(use->scope->items, use->first) - 1];
    const Item *last = &use->scope->items.at[SORTED_RANK(use->scope->items, use->last) - 1];
    // A struct that is not in memory is only ever assigned whole.
    if ((variable->type->kind == TYPE_STRUCT ? variable->in_memory : use->expr->effects) ||
        is_entered(survey, first->position, last->end))
        return false;
    CStmt *s = first->statement, *opening = s->kind == C_FOR && first == last ? s->other : s;
    if (opening && opening->kind == C_STEP && defines(opening->expr, variable)) {
        opening->kind = C_DECLARE;
        return true;
    }
    bool opens_loop = s->kind == C_FOR && s->other && defines(s->other->expr, variable);
    if (!opens_loop && !starts_afresh(survey, use, first, last))
        return false;
    // The statement moves to new memory, so that the link to it can stay.
    first->statement = arena_copy(tree->arena, s, sizeof *s);
    *s = (CStmt){.kind = C_DECLARE, .expr = use->expr, .next = first->statement};
    return true;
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
    Survey survey = {.arena = tree->arena,
                     .uses = ARENA_NEW(tree->arena, Use, function->variables.count)};
    survey_list(&survey, function->body, false);
    while (function->variables.count &&
           !function->variables.at[function->variables.count - 1]->is_parameter)
        function->variables.count--;
    VEC(Use) remaining = {0};
    VEC_EACH (variable, survey.locals) {
        const Use *use = &survey.uses[(*variable)->index];
        VEC_PUSH(tree->arena, function->variables, *variable);
        if (!declare(tree, &survey, use))
            VEC_PUSH(tree->arena, remaining, *use);
    }
    if (remaining.count)
        declare_at_top(tree, function, remaining.at, remaining.count);
}
