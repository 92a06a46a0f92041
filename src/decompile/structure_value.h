// Reasons about values along a short path of the graph, to prove that a loop's guard and its test
// are one condition. Every answer is exact under C's conversions, with wrapping arithmetic.
#pragma once

#include "decompile/structure.h"

enum { MOST_ATOMS = 4, MOST_FACTS = 4 };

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
    Int128 low, high; // both included
} Bounds;

typedef struct {
    const CVariable *variable;
    const CExpr *value;
} Assignment;

// What is known at a point on the path, in terms of the values that variables had at its start.
typedef struct {
    CTree *tree;
    VEC(Assignment) assignments;
    Linear facts[MOST_FACTS]; // none is negative
    uint32_t fact_count;
} State;

// structure_linear.c. These take expressions in the terms of the path's start.
bool is_linear_type(const Type *type);
Bounds bounds_of_type(const Type *type);
// The value, modulo the width of its type.
Linear linear_wrapped(const State *state, const CExpr *expr);
Linear linear_exact(const State *state, const CExpr *expr);
// Adds `factor` times `more`. Returns false if there are too many atoms.
bool linear_add(const State *state, Linear *sum, const Linear *more, int64_t factor);
// Whether it is a constant modulo the width `size`, which it then is with the least magnitude.
bool linear_is_constant(Linear *linear, unsigned size);
Bounds linear_bounds(const State *state, const Linear *linear);
// Both must be evaluated with memory in the same state.
bool values_equal(const State *state, const CExpr *a, const CExpr *b);
bool conditions_equal(const State *state, const CExpr *a, const CExpr *b);
// Finds a sum that is not negative exactly when the condition holds.
bool condition_slack(const State *state, const CExpr *condition, Linear *slack);
// 1 or 0, or -1 if it is not known.
int condition_decide(const State *state, const CExpr *condition);

// structure_state.c. These take expressions as they stand at the point in hand.
State state_copy(const State *state);
// `expr` must assign no variable.
const CExpr *state_value(const State *state, const CExpr *expr);
bool state_has_assigned(const State *state, const CVariable *variable);
void state_assign(State *state, const CVariable *variable, const CExpr *value);
// Stands for a value of which nothing is known.
const CExpr *state_unknown(const State *state, const Type *type);
void state_run(State *state, const CExpr *step);
void state_run_steps(State *state, const Node *node);
// Evaluates a branch's condition, and takes the successor `side`.
void state_take(State *state, const Node *node, unsigned side);
// The state after the node's steps, from a few nodes back along the only path to it.
State state_after(const Graph *graph, const Node *node);

// Whether it assigns a variable, and can do nothing else and depends on nothing but variables.
static inline bool is_silent(const CExpr *step) {
    return tidy_defined(step) && !step->b->effects;
}

// The way into a loop that has one, and its one way round:
//
//     guard: if (...) { start: ...; do { header: ...; latch: ... } while (...); }
typedef struct {
    Node *guard; // NULL if no branch comes just before
    Node *start; // the header's predecessor, which may be the guard
    Node *header, *latch;
    unsigned guard_side, latch_side; // toward the header
} Rotated;

bool find_rotated(Node *header, Rotated *loop);
