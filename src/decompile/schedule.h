// Decides what becomes a statement and what is printed inside one, and which values share a
// variable. This is where a function leaves SSA.
#pragma once

#include "ir/graph.h"

enum {
    NODE_NAMED = 1 << 0, // has a variable
    // Computed last in its block, so that a loop's test can come after its steps. Uses before that
    // point, or that it does not dominate, repeat its expression.
    NODE_LATE = 1 << 1,
    NODE_NEVER_LATE = 1 << 2,
    NODE_READ_TWICE = 1 << 3,
};

// What debug data or a note says of a node.
typedef struct {
    IrRef first;   // of the nodes that are the same variable of the source, or 0
    bool is_named; // it should have a variable even if it is used once
} Kin;

typedef struct {
    IrFunc *f;       // only a block with one successor has a successor with phis
    uint8_t *marks;  // by node
    uint32_t *homes; // by node: the block that computes it
    IrRefs *steps;   // by block: the nodes that are statements, in order
    IrRef *webs;     // by node: the node whose variable it shares; often itself
    const Kin *kin;  // by node, or NULL
} Schedule;

// Where an expression is printed: in a step, or in what follows the block's steps.
typedef struct {
    uint32_t block;
    bool at_end;
} Point;

// Whether two nodes may share a variable.
typedef bool Shareable(const void *context, IrRef a, IrRef b);

// Adds blocks to `f`, but no nodes that have values.
Schedule schedule_new(IrFunc *f, const Kin *kin, Shareable *shareable, const void *context);
// Whether a use of the node here reads its variable.
bool schedule_is_variable(const Schedule *schedule, IrRef ref, Point point);

// coalesce.c: sets `webs`.
void schedule_coalesce(Schedule *schedule, Shareable *shareable, const void *context);
