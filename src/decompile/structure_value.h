// Reasons about values along a short path of the graph, to prove that a loop's guard and its test
// are one condition. Every answer is exact under C's conversions, with wrapping arithmetic.
#pragma once

#include "decompile/structure.h"

enum { MOST_ATOMS = 4, MOST_FACTS = 6 };

// A constant, plus multiples of the values of expressions. A pointer's value is its address.
typedef struct {
    Int128 constant;
    uint32_t count;
    struct {
        const CExpr *atom;
        int64_t factor;
    } terms[MOST_ATOMS];
} Linear;

typedef struct {
    CVariable *variable;
    const CExpr *value;
} Assignment;

// A condition that was found true. Few are ever needed, so each is read when it first is.
typedef struct {
    const CExpr *condition;
    bool is_read, has_slack;
    Linear slack; // which is not negative
} Fact;

// What is known at a point on the path, in terms of the values that variables had at its start.
typedef struct {
    CTree *tree;
    VEC(Assignment) assignments;
    Fact *facts[MOST_FACTS];
    uint32_t fact_count;
    const CExpr *known; // the last condition found true, until memory changes
} State;

// structure_linear.c. These take expressions in the terms of the path's start.
bool is_linear_type(const Type *type);
// Both must be evaluated with memory in the same state.
bool values_equal(const State *state, const CExpr *a, const CExpr *b);
bool conditions_equal(const State *state, const CExpr *a, const CExpr *b);
// 1 or 0, or -1 if it is not known.
int condition_decide(const State *state, const CExpr *condition);

// structure_state.c. These take expressions as they stand at the point in hand.
State state_copy(const State *state);
// `expr` must assign no variable.
const CExpr *state_value(const State *state, const CExpr *expr);
void state_assign(State *state, CVariable *variable, const CExpr *value);
// Stands for a value of which nothing is known.
const CExpr *state_unknown(const State *state, const Type *type);
void state_run(State *state, const CExpr *step);
// Evaluates a condition, and finds it true.
void state_assume(State *state, const CExpr *condition);
// The state after the node's steps, from what a few of its dominators do. It needs graph_loops.
State state_after(Graph *graph, Node *node);
State state_on_edge(Graph *graph, Node *from, const Node *to);

// Whether it assigns a variable, and can do nothing else and depends on nothing but variables.
static inline bool is_silent(const CExpr *step) {
    return tidy_defined(step) && !step->b->effects;
}

// A loop with one way in, and one way round that starts at a test:
//
//     start: ...; for (;;) { header: ...; latch: ...; if (...) break; tail: ...; }
typedef struct {
    Node *start, *header, *latch;
    Node *tail;          // NULL if the test leads straight to the header
    unsigned latch_side; // for staying
} Rotated;

bool find_rotated(Node *header, Rotated *loop);
bool loop_starts_with_test(const Node *header);
