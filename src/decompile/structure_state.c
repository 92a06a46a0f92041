// Runs steps symbolically.
#include "decompile/structure_value.h"

enum { LONGEST_VALUE = 40, LONGEST_PATH = 4, MOST_STEPS = 24 };

State state_copy(const State *state) {
    State copy = *state;
    memset(&copy.assignments, 0, sizeof copy.assignments);
    VEC_EACH (assignment, state->assignments)
        VEC_PUSH(state->tree->arena, copy.assignments, *assignment);
    return copy;
}

static Assignment *find(const State *state, const CVariable *variable) {
    VEC_EACH (assignment, state->assignments)
        if (assignment->variable == variable)
            return assignment;
    return NULL;
}

bool state_has_assigned(const State *state, const CVariable *variable) {
    return find(state, variable) != NULL;
}

static const CExpr *assigned_value(const void *state, const CExpr *expr) {
    if (!expr->variables)
        return expr;
    if (expr->kind != C_VARIABLE)
        return NULL;
    const Assignment *assignment = find(state, expr->variable);
    return assignment ? assignment->value : expr;
}

const CExpr *state_value(const State *state, const CExpr *expr) {
    return tidy_map(state->tree, expr, assigned_value, state);
}

void state_assign(State *state, const CVariable *variable, const CExpr *value) {
    Assignment *known = find(state, variable);
    value = tidy_convert(state->tree, variable->type, value);
    if (known)
        known->value = value;
    else
        VEC_PUSH(state->tree->arena, state->assignments, (Assignment){variable, value});
}

const CExpr *state_unknown(const State *state, const Type *type) {
    CVariable *variable = ARENA_NEW(state->tree->arena, CVariable, 1);
    variable->type = type;
    return c_variable(state->tree, variable);
}

static void forget_assigned(State *state, const CExpr *expr) {
    if (!(expr->effects & C_ASSIGNS))
        return;
    const CVariable *variable = tidy_assigned(expr);
    if (variable)
        state_assign(state, variable, state_unknown(state, variable->type));
    for (uint32_t i = c_operand_count(expr); i--;)
        forget_assigned(state, c_operand(expr, i));
}

void state_run(State *state, const CExpr *step) {
    const CExpr *value = is_silent(step) ? state_value(state, step->b) : NULL;
    if (value && value->tokens <= LONGEST_VALUE)
        state_assign(state, step->a->variable, value);
    else
        forget_assigned(state, step);
}

void state_run_steps(State *state, const Node *node) {
    VEC_EACH (step, node->steps)
        state_run(state, step->expr);
}

void state_take(State *state, const Node *node, unsigned side) {
    forget_assigned(state, node->value);
    if (node->exit != C_EXIT_BRANCH || node->value->effects || node->value->tokens > LONGEST_VALUE)
        return;
    const CExpr *condition = side ? c_negate(state->tree, node->value) : node->value;
    Linear slack;
    if (!condition_slack(state, state_value(state, condition), &slack))
        return;
    state->fact_count -= state->fact_count == MOST_FACTS;
    state->facts[state->fact_count++] = slack;
}

State state_after(const Graph *graph, const Node *node) {
    const Node *path[LONGEST_PATH] = {node};
    uint32_t length = 1, steps = node->steps.count;
    for (; length < LONGEST_PATH && node->entries == 1 && steps < MOST_STEPS; length++) {
        node = path[length] = node->previous.at[0];
        steps += node->steps.count;
    }
    State state = {.tree = graph->tree};
    while (length--) {
        node = path[length];
        for (uint32_t i = 0; i < node->steps.count; i++)
            if (steps-- <= MOST_STEPS)
                state_run(&state, node->steps.at[i].expr);
        if (length && node->value)
            state_take(&state, node, node->next.at[0] != path[length - 1]);
    }
    return state;
}

bool find_rotated(Node *header, Rotated *loop) {
    if (!node_is_header(header) || header->is_irregular || header->entries != 2)
        return false;
    Node *start = header->previous.at[0], *latch = header->previous.at[1];
    if (latch->exit != C_EXIT_BRANCH || start->exit == C_EXIT_SWITCH ||
        start->steps.count > 2 * MOST_STEPS)
        return false;
    *loop = (Rotated){.start = start, .header = header, .latch = latch};
    loop->latch_side = latch->next.at[0] != header;
    Node *guard = start->exit == C_EXIT_GOTO && start->entries == 1 ? start->previous.at[0] : start;
    if (guard->exit == C_EXIT_BRANCH) {
        loop->guard = guard;
        loop->guard_side = guard->next.at[0] != (guard == start ? header : start);
    }
    return !loop_contains(header, latch->next.at[!loop->latch_side]) &&
           !(latch->value->effects & C_ASSIGNS);
}
