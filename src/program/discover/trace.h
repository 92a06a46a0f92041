// One routine's instructions as a graph, while it is being traced.
#pragma once

#include "program/discover/discovery.h"
#include "program/discover/values.h"

// An instruction; or, with no length, a trap or tail call that an edge leads to.
typedef struct {
    uint64_t address, target;
    uint32_t parent;      // the step before it on a shortest path from the entry
    uint32_t next, taken; // taken is a branch's target, or the site of an indirect jump
    uint32_t predecessors, block;
    uint8_t length;
    uint8_t flow;     // a Flow
    uint8_t exit;     // a BlockExit
    uint8_t edge;     // the EdgeKind by which it was first reached
    bool framed;      // the path has moved the stack pointer, up to and including this step
    bool moves_stack; // by itself
    bool padding, indirect;
    bool names_address;
    bool pushes;                   // or does something else that changes only the stack pointer
    bool restores;                 // it pops a register that calls preserve
    bool is_built;                 // its target comes from earlier instructions
    uint8_t context, next_context; // its own, and its successors'; see arch_within
} Step;

// A step whose successors depend on values: an indirect jump or call, or a call that may exit.
typedef struct {
    uint32_t step;
    uint32_t chain; // the length of the chain that it was judged by
    uint32_t ways;  // into that chain, if they were judged too
    uint64_t table;
    uint8_t entry_size;
    bool checked;    // a comparison bounds the index
    bool loose;      // it has no one table
    bool hoisted;    // the table's address was loaded before the chain
    bool relative;   // its target is a sum with a loaded offset, as only a table's is
    uint32_t judged; // changes with the facts by which it was judged as loose; at first 0
    Indices targets;
} Site;

typedef struct {
    const Discovery *d;
    Routine *routine;
    Arena *arena, *values;
    VEC(Step) steps; // step 0 is the entry
    uint32_t *index; // a hash table from addresses to steps, plus 1
    uint32_t index_mask;
    VEC(Site) sites;
    Addresses references;
    VEC(ByteRange) data;   // literals in the code
    Addresses maybe_data;  // or labels
    Addresses stops;       // sorted: calls that an earlier try found to have data after them
    VEC(ByteRange) shared; // the tables of loose jumps
    Addresses swept;       // the instructions of the home in a row, as far as was needed
    Addresses cuts;        // sorted: other data, which an earlier try read as part of a table
    const Extent *own_part, *foreign_part; // the last of each kind that was seen
    Indices departures;                    // jumps to unknown code away from home
    uint64_t evaluated;                    // steps, against the budget
} Trace;

enum { MAX_PATH_CHAINS = 4 };

// Chains of steps (see trace_chain) that run one after the other.
typedef struct {
    uint32_t ends[MAX_PATH_CHAINS], count; // the last step of each, latest first
    bool from_entry; // it starts with the addresses that a path from the entry leaves
    bool whole;      // and with all else that that path leaves
} Path;

static inline Path trace_path_to(uint32_t last) {
    return (Path){.ends = {last}, .count = 1};
}

static inline Path trace_whole_path(uint32_t last) {
    return (Path){.ends = {last}, .count = 1, .from_entry = true, .whole = true};
}

// The step that an edge from `from` to `address` leads to. It is made if it is new.
uint32_t trace_follow(Trace *t, uint32_t from, EdgeKind edge, uint64_t address);
void trace_fail(Trace *t, const char *reason, uint64_t address);
// The first address from `address` on that holds no padding, or else one at or past `end`.
uint64_t trace_skip_padding(const Trace *t, uint64_t address, uint64_t end);
// Whether the cold part jumps back into another function.
bool trace_is_foreign(Trace *t, const Extent *part);
bool trace_has_computed_jump(const Trace *t, const Extent *extent);

// paths.c: what holds along the ways through the graph.
// The number of steps, ending with `last`, that can only run one after the other.
uint32_t trace_chain(const Trace *t, uint32_t last);
uint32_t trace_chain_head(const Trace *t, uint32_t last);
// Makes the paths from the entry those that take the fewest branches. A shorter one may go aside to
// call an import that never returns, and run on from there if we do not know that import.
void trace_prefer_straight(Trace *t);
// Runs a path, short of a final call. It ends the life of earlier Values.
void trace_evaluate(Trace *t, Path way, Values *v);
// How far the stack pointer has moved after `step`, if that is known.
bool trace_depth(Trace *t, uint32_t step, int64_t *depth);
// Whether the stack pointer after `step` is surely as it was at entry.
bool trace_is_balanced(Trace *t, uint32_t step);
// Where an indirect call or jump goes, if the instructions just before it decide that; else 0.
uint64_t trace_built_target(Trace *t, uint32_t step);

// literals.c: data among the code.
void literals_note(Trace *t, uint64_t address, const Instruction *instruction);
// Notes the calls that the trace followed into data. True if there are any.
bool literals_add_stops(Trace *t);
// Whether the code at `address` saves a return address, so that no call can return to it.
bool literals_starts_function(Trace *t, uint64_t address);

static inline bool trace_is_home(const Trace *t, uint64_t address) {
    return address >= t->routine->function.address && address < t->routine->end &&
           !((address ^ t->routine->end) & t->d->image->mode_bit);
}

// tables.c: gives an indirect jump the entries of its table, or marks it as loose.
void tables_resolve(Trace *t, uint32_t index);
// Makes each loose jump a tail call, or a jump to any label. True if that adds edges.
bool tables_resolve_loose(Trace *t);
// Notes the data that the routine names inside its unchecked tables. True if there is any.
bool tables_add_cuts(Trace *t);

// blocks.c: fills in the routine from the finished graph.
void blocks_build(Trace *t, Arena *blocks, Arena *notes);
