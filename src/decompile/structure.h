// What the parts of structuring share. The goto form becomes a graph, on which passes undo what
// compilers do. Layout then nests the nodes, ending every path in an explicit jump, so that any
// choice it makes is correct. Last, jumps become `break`, `continue`, copies or nothing.
#pragma once

#include "decompile/tidy.h"

// Code is repeated if that saves a goto: up to the first number of tokens, and as many more as
// the copies can share of the second.
enum { COPY_TOKENS = 30, SHARED_TOKENS = 50 };

// The tokens of a returned value that is repeated in any case.
enum { LONGEST_RETURN = 5 };

typedef struct {
    const CExpr *expr;
    const COrigin *origin;
} Step;

typedef struct Node Node;
typedef VEC(Node *) Nodes;

struct Node {
    CLabel label; // first, so that a label leads back to its node
    uint64_t address;
    bool is_edge; // made for an edge, and not by the compiler
    VEC(Step) steps;
    CExit exit;
    int32_t fallback;
    const CExpr *value;
    const COrigin *origin; // of the exit
    Nodes next;
    VEC(CCase) cases;

    // Set by graph_order. Passes that move edges keep `entries` from falling below the truth.
    Nodes previous;
    uint32_t entries, order, preorder;

    // Set by graph_loops. An edge into the middle of a loop is cut: it is always a goto.
    uint32_t uncut, forward; // how many of `previous` are not cut, and are not back edges either
    Node *dominator;         // with no regard to cut edges
    Node *loop;              // the header of the innermost loop; a header's is itself
    Node *outer;             // a header's enclosing loop
    uint32_t place, size;    // a header's loop is this range of the graph's `by_loop`
    uint32_t depth;          // of loops
    bool is_irregular;       // a header whose loop has cut edges

    bool is_unrotated; // the test of a loop, which now starts it

    uint64_t *live; // the variables whose values on entry may be read

    // For any one pass. A node is marked if `mark` is the graph's.
    uint32_t mark, index;
};

typedef struct {
    CTree *tree;
    Arena *arena;
    CFunction *function;
    Node *entry; // which no edge enters
    Nodes nodes; // in reverse postorder
    Node **by_loop;
    bool has_loops, has_cuts;
    uint32_t mark;
    uint32_t live_words;
    uint32_t *live_bits; // each variable's place in the `live` sets
} Graph;

static inline bool node_is_header(const Node *node) {
    return node->loop == node;
}

static inline bool loop_contains(const Node *header, const Node *node) {
    return node->place - header->place < header->size;
}

// Whether the node heads a loop with one way in and one way round, neither from a switch.
static inline bool loop_is_simple(const Node *node) {
    return node_is_header(node) && !node->is_irregular && node->entries == 2 &&
           node->previous.at[0]->exit != C_EXIT_SWITCH &&
           node->previous.at[1]->exit != C_EXIT_SWITCH;
}

// Whether its steps may join those of other nodes. In unoptimised code only copies on edges do.
static inline bool node_is_movable(const Graph *graph, const Node *node) {
    return !graph->function->is_unoptimised || node->is_edge;
}

// How many tokens may be repeated to save a goto to the node. The gotos of unoptimised code are the
// source's own, but for those to its one `return`.
static inline uint32_t node_copy_limit(const Graph *graph, const Node *node) {
    return graph->function->is_unoptimised
               ? 3
               : COPY_TOKENS + SHARED_TOKENS / MAX(node->entries - 1, 1U);
}

// Whether the node only decides where to go, for one predecessor.
static inline bool node_is_test(const Node *node) {
    return node->exit == C_EXIT_BRANCH && !node->steps.count && node->entries == 1;
}

// The condition on which a branch takes the successor `side`.
static inline const CExpr *node_condition(const Graph *graph, const Node *node, unsigned side) {
    return side ? c_negate(graph->tree, node->value) : node->value;
}

// structure_graph.c
Node *graph_add(Graph *graph, uint64_t address);
void node_set_goto(Graph *graph, Node *node, Node *target);
void node_remove_step(Node *node, uint32_t index);
// Appends the only successor, which has no other predecessor.
void node_absorb(Graph *graph, Node *node);
// Moves the exit, and the steps from `first` on, to a new node.
Node *node_split(Graph *graph, Node *node, uint32_t first);
uint32_t node_tokens(const Node *node);
// Whether the two are one, or do the same and go to the same place.
bool node_same(const Node *a, const Node *b);
// Drops empty and unreachable nodes, joins straight lines, and numbers what is left.
void graph_order(Graph *graph);
// Finds the loops and dominators of an ordered graph.
void graph_loops(Graph *graph);
Node *graph_common_dominator(Node *a, Node *b);

// structure_live.c
// Also drops assignments that nothing reads, and returns whether that emptied a node.
bool graph_liveness(Graph *graph);
bool graph_is_live(const Graph *graph, const Node *node, const CVariable *variable);
bool graph_is_live_after(const Graph *graph, const Node *node, const CVariable *variable);
void graph_set_live(const Graph *graph, Node *node, const CVariable *variable);
// Works out a node's set again from its successors'.
void graph_update_live(Graph *graph, Node *node);

// These move no edge. The first merges away copies within nodes. The others put the value that a
// step assigns into what follows, if nothing else reads it.
void graph_drop_copies(Graph *graph);
bool graph_inline_step(Graph *graph, Node *node, uint32_t index);
void graph_inline_steps(Graph *graph);

// The passes. Each takes an ordered graph, and returns whether it must be ordered again.
// structure_tails.c; the last needs graph_loops.
bool graph_sink_returns(Graph *graph);
void graph_settle_returns(Graph *graph);
bool graph_merge_twins(Graph *graph);
bool graph_merge_tails(Graph *graph);
bool graph_merge_heads(Graph *graph);
bool graph_copy_entrances(Graph *graph);
// structure_switch.c
bool graph_find_switches(Graph *graph);
// structure_conditions.c; it needs liveness.
bool graph_merge_conditions(Graph *graph);
// The rest need liveness and loops. structure_hoist.c:
bool graph_hoist_copies(Graph *graph);
// structure_rotate.c; liveness must be found again after the first.
bool graph_unrotate(Graph *graph);
bool graph_drop_guards(Graph *graph);
// structure_latch.c; likewise after the first.
bool graph_merge_fetches(Graph *graph);
bool graph_lift_tails(Graph *graph);
bool graph_embed_tails(Graph *graph);
bool graph_sink_steps(Graph *graph);
bool graph_shift_counters(Graph *graph);

// Where a node stands among the statements.
typedef struct {
    Node *scope;        // the header of the innermost loop statement around it, or its own
    Node *outer;        // for a header, the scope around its loop statement
    Node *follow;       // for a header, where `break` leads
    Node *latch;        // for a header, where `continue` may lead instead of to the header
    Nodes inside;       // the nodes that it dominates directly, within its scope
    Nodes after;        // for a header, those that come after its loop statement
    uint32_t tail;      // the tokens of all that may run from here on, if that is few
    bool is_copied;     // a jump to it will become a copy of that tail
    uint32_t dominated; // the tokens of all that it dominates
} Position;

// structure_position.c: by node, in order.
Position *graph_positions(Graph *graph);
// structure_layout.c: a label may hold, as its body, statements that belong after it.
CStmt *graph_layout(Graph *graph, const Position *positions);
// structure_jumps.c
void graph_resolve_jumps(Graph *graph, const Position *positions, CStmt **list);
