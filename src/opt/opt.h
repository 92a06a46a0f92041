// Passes over one function. Those that return a function have copied it within its arena, and the
// copy is tidy: blocks in reverse postorder, no aliases, and operands before their users.
#pragma once

#include "ir/graph.h"

typedef enum {
    OPT_KEEP_UNDEFINED, // a register's being undefined on some path is still evidence
    OPT_USE_UNDEFINED,
} OptMode;

// Folds, and removes dead code, needless phis and needless blocks, until nothing changes.
IrFunc *opt_simplify(IrFunc *f, OptMode mode);
// A tidy copy, and no more than that.
IrFunc *opt_copy(IrFunc *f);
// Gives each value the width that its users need, and splits vectors into their lanes.
IrFunc *opt_narrow(IrFunc *f);

// The parts of opt_narrow that deal with vectors. Each returns whether it changed a tidy function.
bool opt_split_lanes(IrFunc *f, const uint32_t *uses, uint32_t count);
bool opt_join_halves(IrFunc *f, const uint32_t *uses, uint32_t count);
// A phi of `size` bytes from `offset` of each input of `phi`.
IrRef opt_slice_phi(IrFunc *f, IrRef phi, unsigned offset, unsigned size);

// Left unfolded, a node still names its operand when that is replaced in turn.
static inline IrRef opt_unfolded(IrFunc *f, IrOp op, unsigned size, unsigned aux, IrRef a) {
    return ir_add(f, (IrNode){.op = op, .size = size, .aux = aux, .a = a}, NULL, 0);
}

// Judges a function whose stack slots are still in memory.
bool opt_is_unoptimised(const IrFunc *f);

// Replaces the phis that only carry round a loop what its counter gives.
IrFunc *opt_reload(IrFunc *f);

// Makes each pointer that a tidy function's loops step before they use it point to what is used.
IrFunc *opt_move_ahead(IrFunc *f);

// Gives LOAD_POLLS as their aux to the loads that a tidy function's loops wait on.
void opt_mark_polls(IrFunc *f);
enum { LOAD_POLLS = 2 };

// The parts of opt_simplify. Each edits in place, and returns whether it changed anything.
bool opt_flow(IrFunc *f, const uint32_t *uses, OptMode mode);
// The part of opt_flow that needs no tidy function, and so saves a copy.
void opt_straighten(IrFunc *f);
// A SWITCH whose imm is not 0 is still on a jump's target, and is left alone.
bool opt_switch(IrFunc *f, uint32_t block);
bool opt_phis(IrFunc *f, OptMode mode);
bool opt_flag_phis(IrFunc *f, const uint32_t *uses);

// Which bits of each value matter. Past 8 bytes, all do or none.
typedef struct {
    const IrFunc *f;
    uint64_t *bits;
    IrRefs pending;
    Arena *arena;
} Demand;

// Starts from the effects and exits. Unless `across_calls`, it leaves out the lists of calls and
// returns, and the values of stores with an aux, for the caller to add.
Demand demand_new(Arena *arena, const IrFunc *f, bool across_calls);
// Returns whether any of the bits are new.
bool demand_add(Demand *demand, IrRef ref, uint64_t bits);

// The aux of a push, which may only be there to align the stack, and of a pop that only frees it.
// And that of a store which matters only if its loads do.
enum { STORE_OPTIONAL = 1, LOAD_FREES = 1, STORE_SPILLS = 2 };
