// Runs steps symbolically.
#include "decompile/structure_value.h"

enum { LONGEST_VALUE = 40, LONGEST_PATH = 8, MOST_STEPS = 80 };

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

void state_assign(State *state, CVariable *variable, const CExpr *value) {
    Assignment *known = find(state, variable);
    value = tidy_convert(state->tree, variable->type, value);
    if (known)
        known->value = value;
    else
        VEC_PUSH(state->tree->arena, state->assignments, (Assignment){variable, value});
}

const CExpr *state_unknown(const State *state, const Type *type) {
    CVariable *variable = ARENA_NEW(state->tree->arena, CVariable, 1);
    *variable = (CVariable){.name = "unknown", .type = type};
    return c_variable(state->tree, variable);
}

static void forget_assigned(State *state, const CExpr *expr) {
    if (expr->effects & C_WRITES)
        state->known = NULL;
    if (!(expr->effects & C_ASSIGNS))
        return;
    CVariable *variable = tidy_assigned(expr);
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

void state_assume(State *state, const CExpr *condition) {
    forget_assigned(state, condition);
    if ((condition->effects & C_CHANGES) || condition->tokens > LONGEST_VALUE)
        return;
    state->known = state_value(state, condition);
    if (condition->effects || !c_is_comparison(condition->kind))
        return;
    if (state->fact_count == MOST_FACTS)
        memmove(state->facts, state->facts + 1, --state->fact_count * sizeof *state->facts);
    Fact *fact = state->facts[state->fact_count++] = arena_alloc(state->tree->arena, sizeof *fact);
    fact->condition = state->known;
    fact->is_read = false;
}

static void take_edge(const Graph *graph, State *state, const Node *from, const Node *to) {
    if (from->exit == C_EXIT_BRANCH && from->next.at[0] != from->next.at[1])
        state_assume(state, node_condition(graph, from, from->next.at[0] != to));
    else if (from->value)
        forget_assigned(state, from->value);
}

// One node of the path, and the range of those that may run between the last one and it.
typedef struct {
    Node *node;
    uint32_t first, end;
} Leg;

// Adds the nodes on paths from `top` to `node`. Returns false if that overspends the budget.
static bool find_between(Graph *graph, Nodes *between, const Node *top, Node *node, int *budget) {
    uint32_t mark = ++graph->mark;
    for (uint32_t i = between->count; node; node = i < between->count ? between->at[i++] : NULL) {
        VEC_EACH (from, node->previous) {
            if (*from == top || (*from)->mark == mark)
                continue;
            *budget -= 1 + (int)(*from)->steps.count;
            if (*budget < 0 || *from == graph->entry)
                return false;
            (*from)->mark = mark;
            VEC_PUSH(graph->arena, *between, *from);
        }
    }
    return true;
}

static void forget_node(State *state, const Node *node) {
    VEC_EACH (step, node->steps)
        forget_assigned(state, step->expr);
    if (node->value)
        forget_assigned(state, node->value);
}

State state_after(Graph *graph, Node *node) {
    Leg path[LONGEST_PATH] = {{node, 0, 0}};
    Nodes between = {0};
    uint32_t length = 1;
    int budget = MOST_STEPS - (int)node->steps.count;
    for (; length < LONGEST_PATH && node != graph->entry && budget > 0; length++) {
        Node *top = node->forward == 1 ? node->previous.at[0] : node->dominator;
        uint32_t first = between.count;
        if (!find_between(graph, &between, top, node, &budget))
            break;
        path[length - 1] = (Leg){node, first, between.count};
        path[length].node = node = top;
        budget -= (int)node->steps.count;
    }
    State state = {.tree = graph->tree};
    for (uint32_t skipped = MAX(-budget, 0), k = length; k--; skipped = 0) {
        node = path[k].node;
        // A cut edge lets control come in some other way.
        if (k + 1 < length && node->forward == 1 && node->uncut == node->previous.count &&
            !node->is_irregular)
            take_edge(graph, &state, path[k + 1].node, node);
        else if (k + 1 < length && path[k + 1].node->value)
            forget_assigned(&state, path[k + 1].node->value);
        for (uint32_t i = path[k].first; i < path[k].end; i++)
            forget_node(&state, between.at[i]);
        for (uint32_t i = skipped; i < node->steps.count; i++)
            state_run(&state, node->steps.at[i].expr);
    }
    return state;
}

State state_on_edge(Graph *graph, Node *from, const Node *to) {
    State state = state_after(graph, from);
    take_edge(graph, &state, from, to);
    return state;
}
