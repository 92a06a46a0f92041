// Decides which loop statement each node stands in. A loop statement holds its natural loop, and
// every exit path that has not yet reached the loop's follow, the one place where `break` leads.
#include "decompile/structure.h"

enum {
    MOST_EXPLORED = 48,
    ENDLESS = 1000,     // tokens
    LONGEST_EXIT = 200, // tokens of an exit path that still reads well inside the loop
    LONGEST_LATCH = 24,
};

// A node that the loop's exits reach.
typedef struct {
    Node *node;
    uint64_t exits; // which of them
    uint32_t arrivals;
    int preference;
    bool is_explored;
} Candidate;

typedef struct {
    Graph *graph;
    Position *positions;
    VEC(Candidate) candidates;
} Search;

static Candidate *arrive(Search *search, Node *node, uint64_t exits) {
    if (node->mark != search->graph->mark) {
        node->mark = search->graph->mark;
        node->index = search->candidates.count;
        VEC_PUSH(search->graph->arena, search->candidates, (Candidate){.node = node});
    }
    Candidate *candidate = &search->candidates.at[node->index];
    candidate->exits |= exits;
    candidate->arrivals++;
    return candidate;
}

// An exit from the loop's own test makes the best follow.
static int rate_exit(const Node *header, const Node *from) {
    if (from == header && !from->steps.count)
        return 3;
    if (from->exit == C_EXIT_BRANCH && (from->next.at[0] == header || from->next.at[1] == header))
        return 2;
    return from == header;
}

static void find_exits(Search *search, const Node *header) {
    unsigned count = 0;
    search->graph->mark++;
    search->candidates.count = 0;
    for (uint32_t i = 0; i < header->size; i++) {
        const Node *from = search->graph->by_loop[header->place + i];
        VEC_EACH (next, from->next) {
            // No `break` reaches past an inner loop, except by way of that loop's follow.
            if (loop_contains(header, *next) ||
                (from->loop != header && search->positions[from->loop->order].follow != *next))
                continue;
            if (from->exit == C_EXIT_SWITCH &&
                search->positions[(*next)->order].dominated <= LONGEST_EXIT)
                continue;
            Candidate *candidate = arrive(search, *next, (uint64_t)1 << count++ % 64);
            int rating = from->loop == header ? 1 + rate_exit(header, from) : 0;
            candidate->preference = MAX(candidate->preference, rating);
        }
    }
}

// Whether only the loop's exits lead to it, so that it could stand inside the loop.
static bool is_private(const Candidate *candidate, const Node *header) {
    return candidate->node->order > header->order &&
           candidate->arrivals >= candidate->node->forward;
}

static bool is_long(const Search *search, const Candidate *candidate) {
    return search->positions[candidate->node->order].dominated > LONGEST_EXIT;
}

// Follows the exit paths in order, until only one is left.
static void explore(Search *search, const Node *header) {
    for (int turn = 0; turn < MOST_EXPLORED; turn++) {
        Candidate *first = NULL;
        uint32_t open = 0;
        VEC_EACH (candidate, search->candidates) {
            bool can_go = !candidate->is_explored && is_private(candidate, header) &&
                          !is_long(search, candidate);
            open += !candidate->is_explored;
            if (can_go && (!first || candidate->node->order < first->node->order))
                first = candidate;
        }
        if (!first || open == 1)
            return;
        first->is_explored = true;
        Candidate from = *first;
        VEC_EACH (next, from.node->next)
            if ((*next)->order > from.node->order || (*next)->order < header->order)
                arrive(search, *next, from.exits);
    }
}

// In gotos.
static int count_saved(const Search *search, const Candidate *candidate, const Node *header) {
    if (search->positions[candidate->node->order].is_copied)
        return 0;
    return __builtin_popcountll(candidate->exits) -
           (is_private(candidate, header) && !is_long(search, candidate));
}

static int rate(const Search *search, const Candidate *candidate, const Node *header) {
    int saved = count_saved(search, candidate, header);
    // It serves as well as any place to which only it leads.
    if (candidate->is_explored)
        for (const Candidate *later = candidate;
             later < search->candidates.at + search->candidates.count; later++)
            if (later->exits == candidate->exits)
                saved = MAX(saved, count_saved(search, later, header));
    // Unoptimised code has the source's loops, which end where their tests lead.
    if (search->graph->function->is_unoptimised && candidate->preference > 2)
        saved += MOST_EXPLORED;
    return 8 * saved + candidate->preference + (__builtin_popcountll(candidate->exits) > 1);
}

static Node *choose_follow(Search *search, const Node *header) {
    find_exits(search, header);
    explore(search, header);
    Node *best = NULL;
    int highest = -1;
    VEC_EACH (candidate, search->candidates) {
        int rating = rate(search, candidate, header);
        if (rating > highest) {
            highest = rating;
            best = candidate->node;
        }
    }
    return best;
}

// The node that ends every pass of the loop, if it would fit in the loop's heading.
static Node *find_latch(const Node *header, const Node *follow) {
    Node *latch = header->previous.at[header->forward];
    if (header->uncut - header->forward != 1 || latch->loop != header || latch == header ||
        latch->entries == 1 || latch->steps.count > 3 || node_tokens(latch) > LONGEST_LATCH)
        return NULL;
    bool is_test = latch->exit == C_EXIT_BRANCH &&
                   (latch->next.at[0] == follow || latch->next.at[1] == follow);
    return is_test || latch->exit == C_EXIT_GOTO ? latch : NULL;
}

static void measure(const Graph *graph, Position *positions) {
    for (uint32_t i = graph->nodes.count; i--;) {
        const Node *node = graph->nodes.at[i];
        uint32_t tokens = node_tokens(node), tail = tokens;
        VEC_EACH (next, node->next)
            tail += (*next)->order > i ? positions[(*next)->order].tail : ENDLESS;
        positions[i].tail = node->exit == C_EXIT_SWITCH ? ENDLESS : MIN(tail, ENDLESS);
        positions[i].is_copied = positions[i].tail <= node_copy_limit(graph, node);
        positions[i].dominated += tokens;
        if (i)
            positions[node->dominator->order].dominated += positions[i].dominated;
    }
}

static Node *common_scope(const Position *positions, Node *a, Node *b) {
    while (a && b && a != b) {
        if (a->order > b->order)
            a = positions[a->order].outer;
        else
            b = positions[b->order].outer;
    }
    return a == b ? a : NULL;
}

static Node *find_scope(const Position *positions, const Node *node) {
    Node *scope = positions[node->previous.at[0]->order].scope;
    for (uint32_t i = 1; i < node->forward; i++)
        scope = common_scope(positions, scope, positions[node->previous.at[i]->order].scope);
    for (const Node *loop = scope; loop && !loop_contains(loop, node);
         loop = positions[loop->order].outer)
        if (positions[loop->order].follow == node)
            scope = positions[loop->order].outer;
    return scope;
}

Position *graph_positions(Graph *graph) {
    Position *positions = ARENA_NEW(graph->arena, Position, graph->nodes.count);
    Search search = {.graph = graph, .positions = positions};
    measure(graph, positions);
    for (uint32_t i = graph->nodes.count; i--;) {
        if (node_is_header(graph->nodes.at[i])) {
            positions[i].follow = choose_follow(&search, graph->nodes.at[i]);
            positions[i].latch = find_latch(graph->nodes.at[i], positions[i].follow);
        }
    }
    for (uint32_t i = 1; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.at[i], *scope = find_scope(positions, node);
        Position *anchor = &positions[node->dominator->order], *own = &positions[i];
        if (anchor->scope == scope) {
            VEC_PUSH(graph->arena, anchor->inside, node);
        } else {
            anchor = &positions[anchor->scope->order];
            while (anchor->outer != scope)
                anchor = &positions[anchor->outer->order];
            VEC_PUSH(graph->arena, anchor->after, node);
        }
        own->scope = own->outer = scope;
        if (node_is_header(node))
            own->scope = node;
    }
    return positions;
}
