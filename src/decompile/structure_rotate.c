// Undoes loop rotation: the loop is entered at its test, and a guard that did the same goes.
//
//     if (n <= 0) return 0;                          s = 0; i = 0;
//     s = 0; i = 0;                                  while (i < n) { ...; i++; }
//     do { ...; i++; } while (i < n); return s;      return s;
#include "decompile/structure_value.h"

enum { MOST_MOVES = 40 };

// A run of the function, before the step `index` of `node`.
typedef struct {
    const Node *node;
    uint32_t index;
    State state;
} Cursor;

static const CExpr *next_step(const Cursor *cursor) {
    return cursor->index < cursor->node->steps.count ? cursor->node->steps.at[cursor->index].expr
                                                     : NULL;
}

// Makes one move that nothing outside the function could see, if the next is such.
static bool move_silently(Cursor *cursor) {
    const Node *node = cursor->node;
    const CExpr *step = next_step(cursor);
    if (step) {
        if (!is_silent(step))
            return false;
        state_run(&cursor->state, step);
        cursor->index++;
        return true;
    }
    int is_true = node->exit == C_EXIT_GOTO ? 1 : -1;
    if (node->exit == C_EXIT_BRANCH && !node->value->effects)
        is_true = condition_decide(&cursor->state, state_value(&cursor->state, node->value));
    if (is_true < 0)
        return false;
    cursor->node = node->next.at[!is_true];
    cursor->index = 0;
    return true;
}

static bool evaluate_alike(const Cursor *a, const CExpr *x, const Cursor *b, const CExpr *y) {
    if (!x || !y)
        return x == y;
    return !((x->effects | y->effects) & C_ASSIGNS) &&
           values_equal(&a->state, state_value(&a->state, x), state_value(&b->state, y));
}

// The same, for values that are converted to `type`.
static bool convert_alike(const Cursor *a, const CExpr *x, const Cursor *b, const CExpr *y,
                          const Type *type) {
    CTree *tree = a->state.tree;
    return evaluate_alike(a, x ? tidy_convert(tree, type, x) : NULL, b,
                          y ? tidy_convert(tree, type, y) : NULL);
}

// Makes both take their next steps, if those do the same.
static bool move_together(Cursor *a, Cursor *b) {
    const CExpr *x = next_step(a), *y = next_step(b);
    if (!x || !y)
        return false;
    if (x->op == C_ASSIGN && y->op == C_ASSIGN) {
        if (x->type->plain != y->type->plain || !convert_alike(a, x->b, b, y->b, x->type))
            return false;
        if (tidy_defined(x) && tidy_defined(y)) {
            const CExpr *result = state_unknown(&a->state, x->type);
            state_assign(&a->state, x->a->variable, result);
            state_assign(&b->state, y->a->variable, result);
        } else if (tidy_defined(x) || tidy_defined(y) || !evaluate_alike(a, x->a, b, y->a)) {
            return false;
        }
    } else if (!evaluate_alike(a, x, b, y)) {
        return false;
    }
    a->index++;
    b->index++;
    return true;
}

// Whether each live variable that `a` has assigned holds the same in `b`.
static bool agrees(const Graph *graph, const Cursor *a, const Cursor *b) {
    VEC_EACH (assignment, a->state.assignments) {
        CVariable *variable = graph->function->variables.at[assignment->variable->index];
        if (graph_is_live(graph, a->node, variable) &&
            !values_equal(&a->state, assignment->value,
                          state_value(&b->state, c_variable(graph->tree, variable))))
            return false;
    }
    return true;
}

// Which to move first, so that neither runs past the place where they could meet.
static bool is_behind(const Cursor *a, const Cursor *b) {
    bool a_waits = !a->index && a->node->entries > 1, b_waits = !b->index && b->node->entries > 1;
    return a_waits != b_waits ? b_waits : a->node->order < b->node->order;
}

static bool run_alike(const Graph *graph, Cursor *a, Cursor *b) {
    for (int moves = 0; moves < MOST_MOVES; moves++) {
        if (a->node == b->node && !a->index && !b->index && agrees(graph, a, b) &&
            agrees(graph, b, a))
            return true;
        Cursor *first = is_behind(a, b) ? a : b, *second = first == a ? b : a;
        if (move_silently(first) || move_silently(second) || move_together(a, b))
            continue;
        return !next_step(a) && !next_step(b) && a->node->exit == C_EXIT_RETURN &&
               b->node->exit == C_EXIT_RETURN &&
               convert_alike(a, a->node->value, b, b->node->value,
                             graph->function->symbol->type->target);
    }
    return false;
}

// As state_take, and also learns that a variable equals a constant.
static void fail_guard(const Graph *graph, State *state, const Rotated *loop) {
    const CExpr *test = node_condition(graph, loop->guard, !loop->guard_side);
    state_take(state, loop->guard, !loop->guard_side);
    if (test->kind == C_EQUAL && test->a->kind == C_VARIABLE && !test->a->effects &&
        is_linear_type(test->a->type) && test->b->kind == C_INTEGER)
        state_assign(state, test->a->variable, test->b);
}

// Whether, with no guard, a loop that runs no times would do what the guard's other way does.
static bool exits_alike(const Graph *graph, const Rotated *loop, const State *at_guard) {
    Cursor skipped = {loop->guard->next.at[!loop->guard_side], 0, state_copy(at_guard)};
    fail_guard(graph, &skipped.state, loop);
    Cursor entered = {loop->latch->next.at[!loop->latch_side], 0, state_copy(&skipped.state)};
    if (loop->start != loop->guard)
        state_run_steps(&entered.state, loop->start);
    return run_alike(graph, &skipped, &entered);
}

static uint8_t effects_after_guard(const Rotated *loop) {
    uint8_t effects = 0;
    if (loop->start != loop->guard)
        VEC_EACH (step, loop->start->steps)
            effects |= tidy_defined(step->expr) ? step->expr->b->effects : step->expr->effects;
    return effects;
}

typedef enum { ROTATE_NOT, ROTATE_UNDER_GUARD, ROTATE_WITHOUT_GUARD } Rotation;

static Rotation choose_rotation(const Graph *graph, const Rotated *loop) {
    const Node *guard = loop->guard;
    const CExpr *test = node_condition(graph, loop->latch, loop->latch_side);
    if (guard && (guard->value->effects & C_ASSIGNS))
        return ROTATE_NOT;
    State at_guard = state_after(graph, guard ? guard : loop->start),
          inside = state_copy(&at_guard);
    if (guard && guard != loop->start)
        state_run_steps(&inside, loop->start);
    const CExpr *first_test = state_value(&inside, test);
    uint8_t effects = effects_after_guard(loop);
    if (guard && !(test->effects && (effects & C_CHANGES))) {
        const CExpr *guarding =
            state_value(&at_guard, node_condition(graph, guard, loop->guard_side));
        if (conditions_equal(&at_guard, guarding, first_test)) {
            if (!effects && exits_alike(graph, loop, &at_guard))
                return ROTATE_WITHOUT_GUARD;
            return test->effects & C_CHANGES ? ROTATE_NOT : ROTATE_UNDER_GUARD;
        }
    }
    if (guard) {
        state_take(&at_guard, guard, loop->guard_side);
        at_guard.assignments = inside.assignments;
    }
    return !test->effects && condition_decide(&at_guard, first_test) == 1 ? ROTATE_UNDER_GUARD
                                                                          : ROTATE_NOT;
}

static void rotate(Graph *graph, const Rotated *loop, bool drops_guard) {
    Node *test = node_split(graph, loop->latch, loop->latch->steps.count), *guard = loop->guard;
    graph_update_live(graph, test);
    test->order = loop->latch->order;
    // Until the graph is ordered again, `previous` must not be trusted past these.
    test->entries++;
    test->next.at[!loop->latch_side]->entries++;
    loop->start->next.at[loop->start == guard ? loop->guard_side : 0] = test;
    if (drops_guard) {
        test->origin = c_join_origins(graph->tree, guard->origin, test->origin);
        guard->next.at[!loop->guard_side]->entries++;
        node_set_goto(graph, guard, guard->next.at[loop->guard_side]);
    }
}

bool graph_unrotate(Graph *graph) {
    bool changed = false;
    VEC_EACH (node, graph->nodes) {
        Rotated loop;
        if (!find_rotated(*node, &loop) || (loop.latch == *node && !loop.latch->steps.count))
            continue;
        Rotation rotation = choose_rotation(graph, &loop);
        if (rotation != ROTATE_NOT)
            rotate(graph, &loop, rotation == ROTATE_WITHOUT_GUARD);
        changed |= rotation != ROTATE_NOT;
    }
    return changed;
}

// The index of the node's last assignment to the variable, if it can move to the node's end.
static int32_t find_assignment(const Node *node, const CVariable *variable) {
    enum { FARTHEST = 8 };
    for (uint32_t i = node->steps.count; i-- && i + FARTHEST >= node->steps.count;) {
        if (tidy_defined(node->steps.at[i].expr) != variable)
            continue;
        for (uint32_t later = i + 1; later < node->steps.count; later++)
            if (!tidy_commute(node->steps.at[i].expr, node->steps.at[later].expr))
                return -1;
        return (int32_t)i;
    }
    return -1;
}

// `c = *s; i = 0; while (c) { ...; c = s[i]; }` gives `i = 0; while ((c = s[i])) ...`.
static bool merge_fetch(Graph *graph, Node *header) {
    Node *start = header->previous.at[0], *latch = header->previous.at[1];
    const CExpr *tested = header->value->a;
    if (start->exit != C_EXIT_GOTO || latch->exit != C_EXIT_GOTO || !tested ||
        tested->kind != C_VARIABLE)
        return false;
    int32_t first = find_assignment(start, tested->variable);
    int32_t again = find_assignment(latch, tested->variable);
    if (first < 0 || again < 0)
        return false;
    Step initial = start->steps.at[first], fetch = latch->steps.at[again];
    Cursor entry = {.state = state_after(graph, start)};
    if (tidy_mentions(initial.expr->b, tested->variable) ||
        tidy_mentions(fetch.expr->b, tested->variable) ||
        !convert_alike(&entry, initial.expr->b, &entry, fetch.expr->b, tested->type))
        return false;
    node_remove_step(start, first);
    node_remove_step(latch, again);
    fetch.origin = c_join_origins(graph->tree, initial.origin, fetch.origin);
    VEC_PUSH(graph->arena, header->steps, fetch);
    return true;
}

bool graph_merge_fetches(Graph *graph) {
    bool changed = false;
    VEC_EACH (each, graph->nodes) {
        Node *node = *each;
        if (node->entries == 2 && node->exit == C_EXIT_BRANCH && !node->steps.count &&
            node->previous.at[1]->order > node->order)
            changed |= merge_fetch(graph, node);
    }
    return changed;
}
