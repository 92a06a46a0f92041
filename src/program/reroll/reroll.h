// Puts one plain loop in the place of all that a compiler makes of it: the vector loop, its
// unrolled copies, the tests for overlap, and the code for the elements that are left.
//
//     i = 0;                                                    i = 0;
//     if (n >= 4) { do a[i..i + 3]++; while (...); }            do a[i]++; while (++i != n);
//     if (n & 3) { a[i]++; if (i + 1 < n) ... }
//
// The plain loop is guessed from the path that one element takes, and then proved. Both forms are
// run on unknown data, for each count until well after the last that takes a new edge, for a few
// large ones, and for each way in which the arrays may overlap. Their results and stores must be
// the same expressions. The branches may only add, mask and compare the count with small constants,
// so larger counts repeat what has been seen.
#pragma once

#include "program/idioms.h"
#include "program/reroll/symbol.h"

enum { MOST_BASES = 6, LARGEST_COUNT = 400 };

// The blocks between a branch and the next place where all its paths meet.
typedef struct {
    const Body *body;
    IrFunc *f;
    uint32_t entry; // whose branch leads in
    uint32_t main;  // the widened loop
    uint32_t exit;  // 0 if every path returns
    Indices blocks;
    bool *is_inside; // by block
    uint32_t block_count;
    IrRef count;    // all that the branches depend on, but for the addresses
    IrRefs bases;   // what addresses are computed from; one FRAME or ADDR stands for all
    IrRefs results; // what later code computes from the region's values, apart from the exit's phis
    int64_t horizon; // the largest constant that steers it
    bool stores;
    int64_t *budget; // of operations
} Region;

typedef struct {
    uint64_t address;
    Symbol value;
    uint32_t earlier; // 1 + the one before it in its bucket, or 0
} Access;

// In order, and in buckets by the word where each starts.
typedef struct {
    Access *at;
    uint32_t count, capacity;
    uint32_t *buckets; // 1 + the last of each, or 0
    uint64_t zones;    // a bit for each that they start in, which spares most searches
    unsigned widest;
} Accesses;

// The number that `count` has, and how one base lies from another.
typedef struct {
    int64_t count;
    unsigned moved, fixed; // equal if all lie far apart
    int64_t distance;
    bool is_straight; // it is of no use if it takes a block twice
} Trial;

typedef struct {
    Symbol value;
    uint32_t time;
    bool is_fixed; // nothing that the run does can change it
} Memo;

typedef struct {
    const Region *region;
    Trial trial;
    VEC(Memo) memos; // by node
    uint32_t start, now;
    Indices path;
    Accesses loads, stores;
    VEC(Symbol) inputs;
    Arena *scratch;
    bool is_endless;
} Run;

// Whether a pinned node's value depends on its operands alone.
static inline bool is_computation(const IrFunc *f, const IrNode *node) {
    return ir_is_division(node->op) || (node->op == IR_CALL && node->size &&
                                        !(ir_properties(f, node) & (IR_READS | IR_WRITES)));
}

// region.c
// Lets the region take in blocks until its paths meet again. Returns false if it can't.
bool region_grow(Region *region);
// Sets the bases, results and horizon. Returns false if the region is not of the kind that is
// proved.
bool region_survey(Region *region);
// What the region gives when it is left from the block `last`.
IrRefs region_outputs(const Region *region, uint32_t last);
// Makes later code use `outputs`, which are as region_outputs lists them, and leave from `last`.
void region_replace(const Region *region, uint32_t first, uint32_t last, IrRefs outputs);

// run.c
void run_start(Run *run, Trial trial);
Symbol run_value(Run *run, IrRef ref);
// Whether the branches before the region let the trial's count in.
bool run_enters(Run *run, int64_t count);
// Runs from the branch of `block` to the region's exit, or to a block with no successor.
bool run_blocks(Run *run, Trial trial, uint32_t block);
// Whether they left the same in memory, and `plain` read nothing more.
bool run_same_memory(Run *original, Run *plain);
// The place among the bases of the one that an address was computed from alone, or their count.
unsigned run_base_of(const Run *run, uint64_t address);

// prove.c
// Whether the blocks from `first` to `last` do what the region does, for the counts from `least`.
bool region_prove(const Region *region, Run runs[2], uint32_t first, IrRefs outputs, int64_t least);
