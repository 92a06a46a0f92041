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

// A loop with one way in, and one way round that starts at a test:
//
//     start: ...; for (;;) { header: ...; latch: ...; if (...) break; tail: ...; }
typedef struct {
    Node *start, *header, *latch;
    Node *tail;          // NULL if the test leads straight to the header
    unsigned latch_side; // for staying
} Rotated;

static bool find_rotated(Node *header, Rotated *loop) {
    if (!loop_is_simple(header))
        return false;
    Node *start = header->previous.at[0], *latch = header->previous.at[1], *tail = NULL;
    if (latch->exit == C_EXIT_GOTO && latch->entries == 1) {
        tail = latch;
        latch = tail->previous.at[0];
    }
    if (latch->exit != C_EXIT_BRANCH || (latch->value->effects & C_ASSIGNS))
        return false;
    *loop = (Rotated){start, header, latch, tail, latch->next.at[0] != (tail ? tail : header)};
    return !loop_contains(header, latch->next.at[!loop->latch_side]);
}

static bool is_exit_test(const Node *header) {
    return !header->steps.count && header->exit == C_EXIT_BRANCH &&
           !(loop_contains(header, header->next.at[0]) &&
             loop_contains(header, header->next.at[1]));
}

static bool can_rotate(Graph *graph, const Rotated *loop) {
    const CExpr *test = node_condition(graph, loop->latch, loop->latch_side);

    if ((test->effects & C_CHANGES) || (loop->latch == loop->header && !loop->latch->steps.count))
        return false;
    State state = state_on_edge(graph, loop->start, loop->header);
    test = state_value(&state, test);
    // A loop that starts with a test may end with a `break` that happens not to be taken at first.
    if (is_exit_test(loop->header) && !test->variables)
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

static const CExpr *name_result(const void *context, const CExpr *expr) {
    const CExpr *step = context;
    return c_equal(expr, step->b) && type_compatible(expr->type, step->type) ? step->a : NULL;
}

// The test as it must read with `step` before it instead of after it, or NULL.
static const CExpr *test_after(CTree *tree, const CExpr *test, const CExpr *step) {
    const CVariable *variable = step->a->variable;
    uint32_t mentions = tidy_mentions(test, variable);
    if (!mentions)
        return test;
    if (mentions > 1 || tidy_mentions(step->b, variable) != 1 || step->b->kind == C_VARIABLE)
        return NULL;
    const CExpr *named = tidy_map(tree, test, name_result, step);
    return named == test ? NULL : named;
}

// Moves the steps after a loop's last test to before it. `if (i + 1 >= n) break; i++;` gives
// `i++; if (i >= n) break;`. If `embeds`, `if (p == end) break; p++;` gives `p++ == end`.
static bool lift_tail(Graph *graph, Node *latch, unsigned side, bool embeds) {
    Node *tail = latch->next.at[side];
    const CExpr *test = latch->value;
    uint32_t embedded = UINT32_MAX;
    for (uint32_t i = 0; i < tail->steps.count; i++) {
        const CExpr *step = tail->steps.at[i].expr;
        if (!is_silent(step) || graph_is_live(graph, latch->next.at[!side], step->a->variable) ||
            (embedded < i && !tidy_commute(tail->steps.at[embedded].expr, step)))
            return false;
        const CExpr *after = test_after(graph->tree, test, step);
        if (!after && embeds && embedded > i && c_is_comparison(test->kind)) {
            const CExpr *increment = tidy_step(graph->tree, step);
            if (increment->kind == C_INCREMENT)
                after = tidy_embed(graph->tree, test, step->a->variable, increment);
            embedded = i;
        }
        if (!after)
            return false;
        test = after;
    }
    for (uint32_t i = 0; i < tail->steps.count; i++)
        if (i != embedded)
            VEC_PUSH(graph->arena, latch->steps, tail->steps.at[i]);
    latch->value = test;
    tail->steps.count = 0;
    return true;
}

// Whether the node's steps, if any, would fit in its test.
static bool only_tests(const Node *node) {
    return !node->steps.count ||
           (node->steps.count == 1 && tidy_disturbs(node->steps.at[0].expr, node->value));
}

static bool lift_tails(Graph *graph, bool embeds) {
    bool changed = false;
    VEC_EACH (each, graph->nodes) {
        const Node *tail = *each, *header = tail->loop;
        if (!header || tail->exit != C_EXIT_GOTO || tail->next.at[0] != header ||
            tail->entries != 1 || !tail->steps.count)
            continue;
        Node *latch = tail->previous.at[0];
        unsigned side = latch->next.at[0] != tail;
        if (latch->exit != C_EXIT_BRANCH || loop_contains(header, latch->next.at[!side]) ||
            (latch->value->effects & C_ASSIGNS) || (latch == header && only_tests(latch)))
            continue;
        // A loop that starts with its test is better left to end with its step.
        if (!is_exit_test(header) ||
            (!embeds && tidy_disturbs(tail->steps.at[tail->steps.count - 1].expr, latch->value)))
            changed |= lift_tail(graph, latch, side, embeds);
    }
    return changed;
}

bool graph_lift_tails(Graph *graph) {
    return lift_tails(graph, false);
}

bool graph_embed_tails(Graph *graph) {
    return lift_tails(graph, true);
}

// The reverse, in a loop that starts with its test: `i++; if (c) return;` gives
// `if (c) return; i++;`, where the step can join the heading.
static bool sink_step(Graph *graph, const Rotated *loop) {
    Node *latch = loop->latch;
    Step step = latch->steps.at[latch->steps.count - 1];
    if (!is_silent(step.expr) || !tidy_mentions(loop->header->value, step.expr->a->variable) ||
        !tidy_mentions(step.expr->b, step.expr->a->variable) ||
        !tidy_commute(step.expr, latch->value) ||
        graph_is_live(graph, latch->next.at[!loop->latch_side], step.expr->a->variable))
        return false;
    Node *tail = graph_add(graph, latch->address);
    VEC_PUSH(graph->arena, tail->steps, step);
    latch->steps.count--;
    node_set_goto(graph, tail, loop->header);
    graph_update_live(graph, tail);
    latch->next.at[loop->latch_side] = tail;
    return true;
}

bool graph_sink_steps(Graph *graph) {
    bool changed = false;
    VEC_EACH (node, graph->nodes) {
        Rotated loop;
        if (find_rotated(*node, &loop) && !loop.tail && loop.latch->steps.count &&
            is_exit_test(*node))
            changed |= sink_step(graph, &loop);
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
        if (node->is_unrotated && node->entries == 2 && node->exit == C_EXIT_BRANCH &&
            !node->steps.count && node->previous.at[1]->order > node->order)
            changed |= merge_fetch(graph, node);
    }
    return changed;
}
