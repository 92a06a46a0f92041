// Leaving SSA form puts a variable's first value on every edge that keeps it. This moves such
// copies back to where a person wrote them:
//
//     for (...) if (c) { found = 1; goto out; }       found = 0;
//     found = 0; out:                                 for (...) if (c) { found = 1; break; }
#include "decompile/structure.h"

enum { MOST_COPIES = 200, FARTHEST = 300 };

typedef struct {
    Node *node;
    const CExpr *step;
} Copy;

typedef VEC(Copy) Copies;

static bool is_copy(const CExpr *step) {
    if (!tidy_defined(step))
        return false;
    const CExpr *value = step->b->kind == C_CAST ? step->b->a : step->b;
    return value->kind <= C_VARIABLE && !value->effects && !tidy_mentions(value, step->a->variable);
}

static bool holds_only_copies(const Node *node) {
    VEC_EACH (step, node->steps)
        if (!is_copy(step->expr))
            return false;
    return true;
}

// Whether `copy` may be done before `other` instead of after it.
static bool passes(const CExpr *copy, const CExpr *other) {
    return !other || (!tidy_mentions(other, copy->a->variable) && !tidy_disturbs(other, copy));
}

static void gather(Graph *graph, Node *node, Copies *copies) {
    if (node->exit != C_EXIT_GOTO || node->steps.count > MOST_COPIES)
        return;
    for (uint32_t i = 0; i < node->steps.count && copies->count < MOST_COPIES; i++) {
        const CExpr *step = node->steps.at[i].expr;
        bool is_free = is_copy(step);
        for (uint32_t earlier = 0; is_free && earlier < i; earlier++)
            is_free = passes(step, node->steps.at[earlier].expr);
        if (is_free)
            VEC_PUSH(graph->arena, *copies, (Copy){node, step});
    }
}

// Adds to `between`, which starts with the nodes that hold the copy, every node on a path to them
// from `top`. Returns whether the copy can pass them all.
static bool find_between(Graph *graph, Nodes *between, const Node *top, const CExpr *copy) {
    uint32_t mark = ++graph->mark;
    for (uint32_t i = 0; i < between->count; i++) {
        VEC_EACH (each, between->at[i]->previous) {
            Node *node = *each;
            if (node == top || node->mark == mark)
                continue;
            if (node == graph->entry || between->count > FARTHEST || !passes(copy, node->value))
                return false;
            VEC_EACH (step, node->steps)
                if (!passes(copy, step->expr))
                    return false;
            node->mark = mark;
            VEC_PUSH(graph->arena, *between, node);
        }
    }
    return true;
}

// Whether one copy, on an edge from a branch, reads better before the branch than as an `else`.
static bool is_default(const Node *node, const Node *join, const CExpr *copy) {
    const Node *branch = node->previous.at[0];
    if (node->entries != 1 || branch->exit != C_EXIT_BRANCH || !holds_only_copies(node))
        return false;
    const Node *other = branch->next.at[branch->next.at[0] == node];
    if (join->order <= node->order)
        return true;
    return node->address == branch->address && !node_is_test(other) &&
           (copy->b->kind != C_INTEGER || !copy->b->value || join->entries > 2);
}

static Node *find_top(const Nodes *holders, const Node *join, const CExpr *copy) {
    Node *top = holders->at[0]->dominator;
    bool empties = false;
    VEC_EACH (node, *holders) {
        if (*node == (*node)->loop || !(*node)->dominator)
            return NULL;
        top = graph_common_dominator(top, (*node)->dominator);
        empties |= holds_only_copies(*node);
    }
    const Node *nearest = top;
    while (top->loop && !loop_contains(top->loop, join))
        top = top->loop->dominator;
    if (holders->count > 1)
        return top;
    // Of a loop's exits, only that of its own test holds a first value.
    const Node *loop = nearest->loop;
    if (top != nearest) {
        bool is_own = nearest == loop || nearest->next.at[0] == loop ||
                      nearest->next.at[nearest->next.count - 1] == loop;
        return empties && is_own ? top : NULL;
    }
    return is_default(holders->at[0], join, copy) ? top : NULL;
}

// The copy was done just before the branch that leads to the node.
static void drop_repeated(const Graph *graph, Node *node, const CExpr *copy) {
    for (uint32_t i = 0; node->entries == 1 && node->exit == C_EXIT_GOTO &&
                         node_is_header(node->next.at[0]) && i < node->steps.count;
         i++) {
        if (c_equal(node->steps.at[i].expr, copy)) {
            node_remove_step(node, i);
            graph_set_live(graph, node, copy->a->variable);
        }
        if (i < node->steps.count && !passes(copy, node->steps.at[i].expr))
            return;
    }
}

static bool hoist(Graph *graph, Nodes *holders, const Node *join, const CExpr *copy) {
    const CVariable *variable = copy->a->variable;
    Node *top = find_top(holders, join, copy);
    uint32_t count = holders->count;
    if (!top || !passes(copy, top->value) || graph_is_live_after(graph, top, variable) ||
        !find_between(graph, holders, top, copy))
        return false;
    Step moved = {copy, NULL};
    for (uint32_t i = 0; i < count; i++) {
        Node *node = holders->at[i];
        uint32_t index = 0;
        while (!c_equal(node->steps.at[index].expr, copy))
            index++;
        moved.origin = c_join_origins(graph->tree, moved.origin, node->steps.at[index].origin);
        node_remove_step(node, index);
    }
    VEC_EACH (node, *holders)
        graph_set_live(graph, *node, variable);
    VEC_PUSH(graph->arena, top->steps, moved);
    VEC_EACH (next, top->next)
        drop_repeated(graph, *next, copy);
    return true;
}

static uint32_t count_alike(const Copies *copies, const CExpr *step) {
    uint32_t count = 0;
    VEC_EACH (copy, *copies)
        count +=
            copy->step && copy->step->variables == step->variables && c_equal(copy->step, step);
    return count;
}

// Tries the commonest value of each variable first.
static bool hoist_into(Graph *graph, const Node *join, Copies *copies, Nodes *holders) {
    bool changed = false;
    for (uint32_t least = 2; least; least--) {
        VEC_EACH (first, *copies) {
            const CExpr *step = first->step;
            if (!step || count_alike(copies, step) < least)
                continue;
            holders->count = 0;
            VEC_EACH (copy, *copies) {
                if (copy->step && c_equal(copy->step, step)) {
                    VEC_PUSH(graph->arena, *holders, copy->node);
                    copy->step = NULL;
                }
            }
            changed |= hoist(graph, holders, join, step);
        }
    }
    return changed;
}

bool graph_hoist_copies(Graph *graph) {
    bool changed = false;
    Copies copies = {0};
    Nodes holders = {0};
    for (uint32_t i = graph->nodes.count; --i;) {
        const Node *join = graph->nodes.at[i];
        if (join->entries < 2)
            continue;
        copies.count = 0;
        VEC_EACH (from, join->previous)
            if (*from != graph->entry && (node_is_movable(graph, *from) || (*from)->entries > 1) &&
                (!node_is_header(join) || loop_contains(join, *from)))
                gather(graph, *from, &copies);
        changed |= hoist_into(graph, join, &copies, &holders);
    }
    return changed;
}
