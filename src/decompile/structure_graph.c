// The graph that structuring edits: its order, its loops and its dominators.
#include "decompile/structure.h"

Node *graph_add(Graph *graph, uint64_t address) {
    Node *node = ARENA_NEW(graph->arena, Node, 1);
    node->address = address;
    return node;
}

void node_set_goto(Graph *graph, Node *node, Node *target) {
    node->exit = C_EXIT_GOTO;
    node->value = NULL;
    node->next.count = node->cases.count = 0;
    VEC_PUSH(graph->arena, node->next, target);
}

void node_remove_step(Node *node, uint32_t index) {
    Step *step = &node->steps.at[index];
    memmove(step, step + 1, (--node->steps.count - index) * sizeof *step);
}

// Leaves `from` with no exit.
static void move_exit(Node *to, Node *from) {
    to->exit = from->exit;
    to->value = from->value;
    to->origin = from->origin;
    to->next = from->next;
    to->cases = from->cases;
    to->fallback = from->fallback;
    from->exit = C_EXIT_NONE;
    from->value = NULL;
    from->next = (Nodes){0};
    memset(&from->cases, 0, sizeof from->cases);
}

void node_absorb(Graph *graph, Node *node) {
    Node *next = node->next.at[0];
    VEC_EACH (step, next->steps)
        VEC_PUSH(graph->arena, node->steps, *step);
    move_exit(node, next);
    next->steps.count = next->entries = 0;
}

Node *node_split(Graph *graph, Node *node, uint32_t first) {
    Node *rest = graph_add(graph, node->address);
    for (uint32_t i = first; i < node->steps.count; i++)
        VEC_PUSH(graph->arena, rest->steps, node->steps.at[i]);
    node->steps.count = first;
    move_exit(rest, node);
    node_set_goto(graph, node, rest);
    rest->entries = 1;
    return rest;
}

uint32_t node_tokens(const Node *node) {
    uint32_t tokens = node->exit == C_EXIT_GOTO ? 0 : 2 + 5 * node->cases.count;
    VEC_EACH (step, node->steps)
        tokens += step->expr->tokens + 1;
    return tokens + (node->value ? node->value->tokens : 0);
}

bool node_same(const Node *a, const Node *b) {
    if (a == b)
        return true;
    if (a->exit != b->exit || a->steps.count != b->steps.count || a->next.count > 1 ||
        a->exit == C_EXIT_SWITCH || (a->next.count && a->next.at[0] != b->next.at[0]))
        return false;
    for (uint32_t i = 0; i < a->steps.count; i++)
        if (!c_equal(a->steps.at[i].expr, b->steps.at[i].expr))
            return false;
    return c_equal(a->value, b->value);
}

static bool is_empty(const Node *node) {
    return node->exit == C_EXIT_GOTO && !node->steps.count;
}

// The first node from here that does something, or one on a circle of empty nodes.
// The edges of nodes that the search has reached stay as they are.
static Node *skip_empty(const Graph *graph, Node *node) {
    while (is_empty(node) && node->mark != graph->mark && node->next.at[0] != node) {
        Node *next = node->next.at[0];
        if (is_empty(next))
            node->next.at[0] = next->next.at[0];
        node = next;
    }
    return node;
}

// Gives a switch each successor once, and no cases that go where the default does.
static void merge_successors(Graph *graph, Node *node) {
    Nodes old = node->next;
    node->next = (Nodes){0};
    VEC_EACH (next, old)
        (*next)->index = UINT32_MAX;
    if (node->fallback >= 0) {
        old.at[node->fallback]->index = 0;
        VEC_PUSH(graph->arena, node->next, old.at[node->fallback]);
        node->fallback = 0;
    }
    uint32_t kept = 0;
    VEC_EACH (label, node->cases) {
        Node *target = old.at[label->successor];
        if (target->index == UINT32_MAX) {
            target->index = node->next.count;
            VEC_PUSH(graph->arena, node->next, target);
        }
        if ((int32_t)target->index != node->fallback)
            node->cases.at[kept++] = (CCase){label->value, target->index};
    }
    node->cases.count = kept;
}

static void simplify_exit(Graph *graph, Node *node) {
    VEC_EACH (next, node->next)
        *next = skip_empty(graph, *next);
    if (node->exit == C_EXIT_SWITCH)
        merge_successors(graph, node);
    bool is_decided = node->exit == C_EXIT_SWITCH
                          ? node->next.count == 1
                          : node->exit == C_EXIT_BRANCH && node->next.at[0] == node->next.at[1];
    if (!is_decided)
        return;
    if (node->value->effects & C_CHANGES)
        VEC_PUSH(graph->arena, node->steps, (Step){node->value, node->origin});
    node_set_goto(graph, node, node->next.at[0]);
}

typedef struct {
    Node *node;
    uint32_t visited; // successors
} Visit;

// The successor that is visited last comes first in the order.
static Node *successor_at(const Node *node, uint32_t turn) {
    Node *const *next = node->next.at;
    if (node->next.count == 2 && next[0]->address > next[1]->address)
        return next[turn];
    return next[node->next.count - 1 - turn];
}

// Leaves the reachable nodes in postorder.
static void search(Graph *graph) {
    VEC(Visit) stack = {0};
    uint32_t mark = ++graph->mark, preorder = 0;
    graph->nodes.count = 0;
    for (Node *found = graph->entry; found || stack.count;) {
        if (found && found->mark != mark) {
            found->mark = mark;
            found->preorder = preorder++;
            found->entries = found != graph->entry;
            simplify_exit(graph, found);
            VEC_PUSH(graph->arena, stack, (Visit){found, 0});
        } else if (found) {
            found->entries++;
        }
        Visit *top = &stack.at[stack.count - 1];
        found =
            top->visited < top->node->next.count ? successor_at(top->node, top->visited++) : NULL;
        if (!found)
            VEC_PUSH(graph->arena, graph->nodes, stack.at[--stack.count].node);
    }
}

void graph_order(Graph *graph) {
    search(graph);
    Node **nodes = graph->nodes.at;
    uint32_t count = graph->nodes.count, kept = 0;
    for (uint32_t i = 0; i < count / 2; i++) {
        Node *swapped = nodes[i];
        nodes[i] = nodes[count - 1 - i];
        nodes[count - 1 - i] = swapped;
    }
    for (uint32_t i = 0; i < count; i++) {
        Node *node = nodes[i];
        if (i && !node->entries)
            continue;
        while (node->exit == C_EXIT_GOTO && node->next.at[0]->entries == 1)
            node_absorb(graph, node);
        node->order = kept;
        node->previous.count = 0;
        nodes[kept++] = node;
    }
    graph->nodes.count = kept;
    graph->by_loop = NULL;
    graph->has_loops = false;
    VEC_EACH (node, graph->nodes) {
        VEC_EACH (next, (*node)->next) {
            VEC_PUSH(graph->arena, (*next)->previous, *node);
            graph->has_loops |= (*next)->order <= (*node)->order;
        }
    }
}

// In the tree of the search.
static bool is_descendant(const Node *node, const Node *ancestor) {
    return node->preorder >= ancestor->preorder && node->order >= ancestor->order;
}

// The header of the largest loop found so far around the node, or the node.
static Node *find_outermost(const Graph *graph, Node *node) {
    while (node->index != node->order) {
        node->index = graph->nodes.at[node->index]->index;
        node = graph->nodes.at[node->index];
    }
    return node;
}

static void cut(Graph *graph, Node *node, uint32_t index) {
    Node **edge = &node->previous.at[index], *from = *edge;
    memmove(edge, edge + 1, (--node->uncut - index) * sizeof *edge);
    node->previous.at[node->uncut] = from;
    node->forward--;
    graph->has_cuts = true;
}

static void include(Graph *graph, Node *header, Node *node, Nodes *pending) {
    node = find_outermost(graph, node);
    if (node == header)
        return;
    *(node_is_header(node) ? &node->outer : &node->loop) = header;
    node->index = header->order;
    header->size += node->size;
    header->is_irregular |= node->is_irregular;
    VEC_PUSH(graph->arena, *pending, node);
}

// Havlak's method: inner loops come first, and each collapses into its header.
static void find_loop(Graph *graph, Node *header, Nodes *pending) {
    header->loop = header;
    for (uint32_t i = header->forward; i < header->uncut; i++)
        include(graph, header, header->previous.at[i], pending);
    while (pending->count) {
        Node *node = pending->at[--pending->count];
        for (uint32_t i = node->forward; i--;) {
            if (is_descendant(node->previous.at[i], header)) {
                include(graph, header, node->previous.at[i], pending);
            } else {
                cut(graph, node, i);
                header->is_irregular = true;
            }
        }
    }
}

Node *graph_common_dominator(Node *a, Node *b) {
    while (a != b) {
        if (a->order > b->order)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

// Loops nested deeper than anyone writes them are left as gotos, which keeps later passes linear.
static void limit_depth(Node *node) {
    enum { DEEPEST = 40 };
    Node **around = node_is_header(node) ? &node->outer : &node->loop;
    if (*around && !node_is_header(*around))
        *around = (*around)->loop;
    node->depth = (*around ? (*around)->depth : 0) + node_is_header(node);
    if (node->depth > DEEPEST) {
        node->loop = node->outer;
        node->size = 1;
    }
}

void graph_loops(Graph *graph) {
    if (graph->by_loop)
        return;
    graph->has_cuts = false;
    Nodes pending = {0};
    VEC_EACH (each, graph->nodes) {
        Node *node = *each;
        node->loop = node->outer = NULL;
        node->is_irregular = false;
        node->size = 1;
        node->index = node->order;
        node->uncut = node->forward = node->previous.count;
        while (node->forward && node->previous.at[node->forward - 1]->order >= node->order)
            node->forward--;
    }
    for (uint32_t i = graph->nodes.count; i--;)
        if (graph->nodes.at[i]->forward < graph->nodes.at[i]->uncut)
            find_loop(graph, graph->nodes.at[i], &pending);

    graph->by_loop = arena_alloc(graph->arena, graph->nodes.count * sizeof *graph->by_loop);
    uint32_t outside = 0;
    VEC_EACH (each, graph->nodes) {
        limit_depth(*each);
        Node *node = *each, *around = node_is_header(node) ? node->outer : node->loop;
        uint32_t *vacant = around ? &around->index : &outside;
        node->place = *vacant;
        *vacant += node->size;
        node->index = node->place + 1;
        graph->by_loop[node->place] = node;
        // With its cut edges gone the graph is reducible, so one sweep is enough.
        node->dominator = NULL;
        for (uint32_t i = node->forward; i--;)
            node->dominator = node->dominator
                                  ? graph_common_dominator(node->dominator, node->previous.at[i])
                                  : node->previous.at[i];
    }
}
