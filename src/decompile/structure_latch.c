// Moves steps across a loop's tests, to where `for`, `while` and `do` can take them.
#include "decompile/structure_value.h"

bool find_rotated(Node *header, Rotated *loop) {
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

bool loop_starts_with_test(const Node *header) {
    return !header->steps.count && header->exit == C_EXIT_BRANCH &&
           !(loop_contains(header, header->next.at[0]) &&
             loop_contains(header, header->next.at[1]));
}

static const CExpr *name_result(const void *context, const CExpr *expr) {
    const CExpr *step = context;
    return c_equal(expr, step->b) && type_compatible(expr->type, step->type) ? step->a : NULL;
}

typedef struct {
    CTree *tree;
    const CExpr *step, *stand_in;
} Renaming;

// As name_result, with `p[1]` for `*(p + 1)` too.
static const CExpr *rename_result(const void *context, const CExpr *expr) {
    const Renaming *r = context;
    const CExpr *sum = r->step->b;
    if (expr->kind == C_INDEX && sum->kind == C_ADD && c_equal(expr->a, sum->a) &&
        c_equal(expr->b, sum->b) && type_compatible(sum->type, r->step->type))
        return c_unary(r->tree, C_DEREFERENCE, r->stand_in);
    return name_result(r->step, expr) ? r->stand_in : NULL;
}

// A comparison of a variable with a constant, after the variable is moved or divided by another:
// `n == 1` before `n--` is `n == 0`, and `n < 10` before `n /= 10` is `n < 1`.
static const CExpr *bound_after(CTree *tree, const CExpr *test, const CExpr *step) {
    const CExpr *variable = step->a, *value = step->b;
    const Type *type = variable->type;
    if (!c_is_comparison(test->kind) || test->b->kind != C_INTEGER || type->kind != TYPE_INT ||
        type->size < 4 || type->size > 8 || !value->b || value->b->kind != C_INTEGER ||
        !c_equal(test->a, variable) || !c_equal(value->a, variable) ||
        value->type->plain != type->plain ||
        type_common(tree->types, type, test->b->type) != type->plain)
        return NULL;
    Int128 limit = c_integer_value(test->b), by = c_integer_value(value->b);
    if (test->kind >= C_EQUAL) {
        bool reaches_zero = value->kind == C_SUBTRACT && limit == by;
        return reaches_zero
                   ? c_binary(tree, test->kind, variable, c_integer(tree, type, 0, C_ANY_BASE))
                   : NULL;
    }
    bool below = test->kind == C_LESS || test->kind == C_LESS_EQUAL;
    limit += test->kind == C_LESS_EQUAL || test->kind == C_GREATER;
    by = value->kind == C_SHIFT_RIGHT && by < 64 ? (Int128)1 << by
         : value->kind == C_DIVIDE               ? by
                                                 : 0;
    if (by < 2 || limit < by || limit % by)
        return NULL;
    const Type *number = test->b->type;
    if (limit > by)
        return c_binary(tree, below ? C_LESS : C_GREATER_EQUAL, variable,
                        c_integer(tree, number, limit / by, C_ANY_BASE));
    CKind kind = type->is_signed ? (below ? C_LESS_EQUAL : C_GREATER)
                 : below         ? C_EQUAL
                                 : C_NOT_EQUAL;
    return c_binary(tree, kind, variable, c_integer(tree, number, 0, C_ANY_BASE));
}

static const CExpr *drop_result(const void *context, const CExpr *expr) {
    return name_result(context, expr) ? expr->b : NULL;
}

// The test as it must read with `step` before it instead of after it, or NULL.
static const CExpr *test_after(CTree *tree, const CExpr *test, const CExpr *step) {
    const CVariable *variable = step->a->variable;
    if (!tidy_mentions(test, variable))
        return test;
    if (tidy_mentions(step->b, variable) != 1 || step->b->kind == C_VARIABLE)
        return NULL;
    Renaming renaming = {tree, step, c_variable(tree, &(CVariable){.type = step->type})};
    if (tidy_mentions(tidy_map(tree, test, rename_result, &renaming), variable))
        return bound_after(tree, test, step);
    renaming.stand_in = step->a;
    return tidy_map(tree, test, rename_result, &renaming);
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
        if (!loop_starts_with_test(header) ||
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
            loop_starts_with_test(*node))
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
    State state = state_after(graph, start);
    if (tidy_mentions(initial.expr->b, tested->variable) ||
        tidy_mentions(fetch.expr->b, tested->variable) ||
        ((initial.expr->b->effects | fetch.expr->b->effects) & C_ASSIGNS) ||
        !values_equal(&state,
                      state_value(&state, tidy_convert(graph->tree, tested->type, initial.expr->b)),
                      state_value(&state, tidy_convert(graph->tree, tested->type, fetch.expr->b))))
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

// `i = 2; while (f(i + 1)) { i++; ... }` gives `i = 3; while (f(i)) { ...; i++; }`.
static bool shift_counter(Graph *graph, Node *header) {
    unsigned side = !loop_contains(header, header->next.at[0]);
    Node *start = header->previous.at[0], *body = header->next.at[side];
    if (body->entries != 1 || !body->steps.count || header->forward != 1 || header->is_irregular ||
        start->exit != C_EXIT_GOTO || (header->value->effects & C_ASSIGNS))
        return false;
    Step step = body->steps.at[0];
    const CExpr *sum = step.expr->b;
    if (!is_silent(step.expr) || sum->kind != C_ADD || !c_equal(sum->a, step.expr->a) ||
        sum->b->kind != C_INTEGER || sum->type->kind != TYPE_INT)
        return false;
    const CVariable *counter = step.expr->a->variable;
    int32_t index = find_assignment(start, counter);
    if (index < 0 || start->steps.at[index].expr->b->kind != C_INTEGER ||
        start->steps.at[index].expr->b->type->kind != TYPE_INT ||
        !tidy_mentions(header->value, counter) ||
        tidy_mentions(tidy_map(graph->tree, header->value, drop_result, step.expr), counter) ||
        graph_is_live(graph, header->next.at[!side], counter))
        return false;
    header->value = tidy_map(graph->tree, header->value, name_result, step.expr);
    const CExpr **first = &start->steps.at[index].expr;
    Uint128 value = (Uint128)c_integer_value((*first)->b) + (Uint128)c_integer_value(sum->b);
    *first = c_binary(graph->tree, C_ASSIGN, step.expr->a,
                      c_integer(graph->tree, counter->type, value, C_ANY_BASE));
    node_remove_step(body, 0);
    Node *tail = graph_add(graph, header->address);
    VEC_PUSH(graph->arena, tail->steps, step);
    node_set_goto(graph, tail, header);
    tail->live = header->live;
    for (uint32_t i = 1; i < header->previous.count; i++)
        VEC_EACH (next, header->previous.at[i]->next)
            *next = *next == header ? tail : *next;
    return true;
}

bool graph_shift_counters(Graph *graph) {
    bool changed = false;
    VEC_EACH (node, graph->nodes)
        if (node_is_header(*node) && loop_starts_with_test(*node))
            changed |= shift_counter(graph, *node);
    return changed;
}
