// Undoes loop rotation. A loop is entered at its test if that is sure to pass the first time. A
// guard then goes if, whenever it would skip the loop, not skipping it is proved to do the same.
//
//     if (n <= 0) return 0;                          s = 0; i = 0;
//     s = 0; i = 0;                                  while (i < n) { ...; i++; }
//     do { ...; i++; } while (i < n); return s;      return s;
#include "decompile/structure_value.h"

enum { MOST_MOVES = 80 };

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
    if (node->exit == C_EXIT_BRANCH && !(node->value->effects & C_CHANGES))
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
    a->state.known = b->state.known = NULL;
    a->index++;
    b->index++;
    return true;
}

// Whether each live variable that `a` has assigned holds the same in `b`.
static bool agrees(const Graph *graph, const Cursor *a, const Cursor *b) {
    VEC_EACH (assignment, a->state.assignments) {
        CVariable *variable = assignment->variable;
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

static bool run_alike(const Graph *graph, Cursor *a, Cursor *b, int *moves);

// Both stand at branches that nothing known decides.
static bool branch_alike(const Graph *graph, const Cursor *a, const Cursor *b, int *moves) {
    if ((a->node->value->effects | b->node->value->effects) & C_ASSIGNS)
        return false;
    const CExpr *test = state_value(&a->state, a->node->value);
    for (unsigned turn = 0; turn < 2; turn++) {
        if (!conditions_equal(&a->state, test,
                              state_value(&b->state, node_condition(graph, b->node, turn))))
            continue;
        for (unsigned side = 0; side < 2; side++) {
            Cursor x = {a->node->next.at[side], 0, state_copy(&a->state)};
            Cursor y = {b->node->next.at[side ^ turn], 0, state_copy(&b->state)};
            state_assume(&x.state, node_condition(graph, a->node, side));
            state_assume(&y.state, node_condition(graph, b->node, side ^ turn));
            if (!run_alike(graph, &x, &y, moves))
                return false;
        }
        return true;
    }
    return false;
}

static bool run_alike(const Graph *graph, Cursor *a, Cursor *b, int *moves) {
    while (--*moves > 0) {
        if (a->node == b->node && !a->index && !b->index && agrees(graph, a, b) &&
            agrees(graph, b, a))
            return true;
        Cursor *first = is_behind(a, b) ? a : b, *second = first == a ? b : a;
        if (move_silently(first) || move_silently(second) || move_together(a, b))
            continue;
        CExit exit = a->node->exit;
        if (next_step(a) || next_step(b) || exit != b->node->exit)
            return false;
        if (exit == C_EXIT_BRANCH)
            return branch_alike(graph, a, b, moves);
        return exit == C_EXIT_RETURN && convert_alike(a, a->node->value, b, b->node->value,
                                                      graph->function->symbol->type->target);
    }
    return false;
}

// Whether the path from `node` comes straight to a loop that was rotated back.
static bool leads_to_loop(const Node *node) {
    for (int i = 0; i < 3 && node->exit == C_EXIT_GOTO; i++)
        node = node->next.at[0];
    return node->is_unrotated;
}

static bool is_needless(Graph *graph, Node *guard, unsigned side) {
    const CExpr *skips = node_condition(graph, guard, !side);
    Cursor skipped = {guard->next.at[!side], 0, state_after(graph, guard)};
    state_assume(&skipped.state, skips);
    if (skips->kind == C_EQUAL && skips->a->kind == C_VARIABLE && !skips->a->effects &&
        is_linear_type(skips->a->type) && skips->b->kind == C_INTEGER)
        state_assign(&skipped.state, skips->a->variable, skips->b);
    Cursor entered = {guard->next.at[side], 0, state_copy(&skipped.state)};
    // Neither run may come back to the guard, whose going would change it.
    guard->exit = C_EXIT_SWITCH;
    bool is_alike = run_alike(graph, &skipped, &entered, &(int){MOST_MOVES});
    guard->exit = C_EXIT_BRANCH;
    return is_alike;
}

bool graph_drop_guards(Graph *graph) {
    bool changed = false;
    for (uint32_t i = graph->nodes.count; i--;) {
        Node *node = graph->nodes.at[i];
        for (unsigned side = 0; side < 2 && node->exit == C_EXIT_BRANCH; side++) {
            Node *next = node->next.at[side];
            if (next->order > i && !node->is_unrotated && !(node->value->effects & C_CHANGES) &&
                leads_to_loop(next) && is_needless(graph, node, side)) {
                node_set_goto(graph, node, next);
                changed = true;
            }
        }
    }
    return changed;
}

static bool can_rotate(Graph *graph, const Rotated *loop) {
    const CExpr *test = node_condition(graph, loop->latch, loop->latch_side);

    if ((test->effects & C_CHANGES) || (loop->latch == loop->header && !loop->latch->steps.count))
        return false;
    State state = state_on_edge(graph, loop->start, loop->header);
    test = state_value(&state, test);
    // A loop that starts with a test may end with a `break` that happens not to be taken at first.
    const Node *header = loop->header, *out = loop->latch->next.at[!loop->latch_side];
    if (loop_starts_with_test(header) && !test->variables &&
        !node_same(header->next.at[loop_contains(header, header->next.at[0])], out))
        return false;
    return condition_decide(&state, test) == 1;
}

bool graph_unrotate(Graph *graph) {
    VEC(Rotated) chosen = {0};
    VEC_EACH (node, graph->nodes) {
        Rotated loop;
        if (find_rotated(*node, &loop) && !loop.tail && can_rotate(graph, &loop))
            VEC_PUSH(graph->arena, chosen, loop);
    }
    // From the last, since one loop's latch may start the next.
    for (uint32_t i = chosen.count; i--;) {
        const Rotated *loop = &chosen.at[i];
        Node *test = node_split(graph, loop->latch, loop->latch->steps.count);
        test->is_unrotated = true;
        loop->start->next.at[loop->start->next.at[0] != loop->header] = test;
    }
    return chosen.count;
}
