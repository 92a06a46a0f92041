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
    Int128 low, high; // both included
} Bounds;

typedef struct {
    CVariable *variable;
    const CExpr *value;
} Assignment;

// What is known at a point on the path, in terms of the values that variables had at its start.
typedef struct {
    CTree *tree;
    VEC(Assignment) assignments;
    Linear facts[MOST_FACTS]; // none is negative
    uint32_t fact_count;
    const CExpr *known; // the last condition found true, until memory changes
} State;

static inline Linear linear_atom(const CExpr *expr) {
    return (Linear){.count = 1, .terms = {{expr, 1}}};
}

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
// Changes nothing unless every factor and the constant divide evenly.
bool linear_divide(Linear *linear, int64_t divisor);
Bounds linear_bounds(const State *state, const Linear *linear);
// Both must be evaluated with memory in the same state.
bool values_equal(const State *state, const CExpr *a, const CExpr *b);
bool conditions_equal(const State *state, const CExpr *a, const CExpr *b);
// Finds a sum that is not negative exactly when the condition holds.
bool condition_slack(const State *state, const CExpr *condition, Linear *slack);
// 1 or 0, or -1 if it is not known.
int condition_decide(const State *state, const CExpr *condition);

// structure_write.c. Unless `is_wide`, these compute in the atoms' own types, which may overflow.
const CExpr *linear_write(CTree *tree, const Linear *linear, bool is_wide);
const CExpr *linear_write_as(CTree *tree, const Linear *linear, const Type *type, bool is_wide);
// Gathers like terms in the sums and addresses that mention `variable`.
const CExpr *linear_shorten(const State *state, const CExpr *expr, const CVariable *variable);

// structure_state.c. These take expressions as they stand at the point in hand.
State state_copy(const State *state);
// `expr` must assign no variable.
const CExpr *state_value(const State *state, const CExpr *expr);
// The reverse: an expression that has `value` here, or NULL. It uses no variable whose entry in
// `stamps`, unless that is NULL, is `stamp`.
const CExpr *state_name(const State *state, const CExpr *value, const uint32_t *stamps,
                        uint32_t stamp);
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
