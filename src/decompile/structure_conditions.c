// Turns branches into `&&`, `||` and `?:`.
#include "decompile/structure.h"

enum { LONGEST_CONDITION = 250, LONGEST_INLINED = 48 };

// Drops one edge into the node, and with its last, the node's own edge.
static void release(Node *node) {
    if (!--node->entries && node->exit == C_EXIT_GOTO) {
        node->next.at[0]->entries--;
        node->exit = C_EXIT_NONE;
        node->next.count = 0;
    }
}

static bool is_shared(const Graph *graph, const Node *a, const Node *b) {
    return a == b || (node_is_movable(graph, a) && node_is_movable(graph, b) && node_same(a, b));
}

// `if (a) { if (b) goto X; } goto Y;` gives `if (a && b) goto X; goto Y;`.
static bool merge_test(Graph *graph, Node *node, unsigned side) {
    Node *inner = node->next.at[side], *shared = node->next.at[!side];
    if (!node_is_test(inner) || inner == node ||
        node->value->tokens + inner->value->tokens > LONGEST_CONDITION)
        return false;
    unsigned own = is_shared(graph, inner->next.at[1], shared) ? 0 : 1;
    if (own && !is_shared(graph, inner->next.at[0], shared))
        return false;
    node->value = c_binary(graph->tree, C_AND, node_condition(graph, node, side),
                           node_condition(graph, inner, own));
    node->origin = c_join_origins(graph->tree, node->origin, inner->origin);
    node->next.at[0] = inner->next.at[own];
    node->next.at[1] = inner->next.at[!own];
    inner->entries = 0;
    release(shared);
    return true;
}

// `if (a) { if (b) goto X; } else if (c) goto X; goto Y;` gives `if (a ? b : c) goto X; goto Y;`.
static bool merge_alternatives(Graph *graph, Node *node) {
    Node *first = node->next.at[0], *second = node->next.at[1];
    if (!node_is_test(first) || !node_is_test(second) || first == node || second == node)
        return false;
    unsigned side = first->next.at[0] != second->next.at[0];
    const CExpr *a = first->value, *b = node_condition(graph, second, side);
    if (first->next.at[0] != second->next.at[side] || first->next.at[1] != second->next.at[!side] ||
        !c_is_boolean(a) || !c_is_boolean(b) || a->kind == C_CONDITIONAL ||
        b->kind == C_CONDITIONAL || node->value->tokens + a->tokens + b->tokens > LONGEST_INLINED)
        return false;
    CTree *tree = graph->tree;
    node->value = c_conditional(tree, node->value, a, b);
    node->origin =
        c_join_origins(tree, node->origin, c_join_origins(tree, first->origin, second->origin));
    first->entries = second->entries = 0;
    for (int i = 0; i < 2; i++) {
        node->next.at[i] = first->next.at[i];
        node->next.at[i]->entries--;
    }
    return true;
}

static const CExpr *sole_assignment(const Node *node) {
    if (node->entries != 1 || node->exit != C_EXIT_GOTO || node->steps.count != 1)
        return NULL;
    return tidy_defined(node->steps.at[0].expr) ? node->steps.at[0].expr : NULL;
}

// `if (c) v = a; else v = b;` gives `v = c ? a : b;`.
static bool merge_choice(Graph *graph, Node *node) {
    unsigned side = node->next.at[0]->address > node->next.at[1]->address;
    Node *first = node->next.at[side], *second = node->next.at[!side];
    const CExpr *a = sole_assignment(first), *b = sole_assignment(second);
    if (!a || !b || a->a->variable != b->a->variable || first->next.at[0] != second->next.at[0])
        return false;
    CTree *tree = graph->tree;
    const CExpr *choice = tidy_choice(tree, a->type, node_condition(graph, node, side), a->b, b->b);
    if (!choice)
        return false;
    const COrigin *arms =
        c_join_origins(tree, first->steps.at[0].origin, second->steps.at[0].origin);
    VEC_PUSH(
        graph->arena, node->steps,
        (Step){c_binary(tree, C_ASSIGN, a->a, choice), c_join_origins(tree, node->origin, arms)});
    Node *join = first->next.at[0];
    node_set_goto(graph, node, join);
    first->entries = second->entries = 0;
    if (--join->entries == 1 && join != node) {
        uint32_t index = node->steps.count - 1;
        node_absorb(graph, node);
        graph_inline_step(graph, node, index);
    }
    return true;
}

static bool merge(Graph *graph, Node *node) {
    return node->exit == C_EXIT_BRANCH && node->next.at[0] != node->next.at[1] &&
           (merge_test(graph, node, 0) || merge_test(graph, node, 1) ||
            merge_alternatives(graph, node) || merge_choice(graph, node));
}

bool graph_merge_conditions(Graph *graph) {
    bool changed = false;
    for (uint32_t i = graph->nodes.count; i--;)
        while ((!i || graph->nodes.at[i]->entries) && merge(graph, graph->nodes.at[i]))
            changed = true;
    return changed;
}
