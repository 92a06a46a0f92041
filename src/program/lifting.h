// Shared by the files that lift a function.
#pragma once

#include "program/analysis.h"

typedef struct {
    IrRef *registers; // at the block's end; NULL until it is lifted
    IrRef *phis;      // by register
    IrRef entry_stack;
    uint32_t turn; // in the order of lifting
    Usage usage;
} BlockState;

typedef struct {
    const Analysis *analysis;
    const Arch *arch;
    const Function *function;
    Body *body;
    Arena *arena;
    IrFunc *f;
    Lifter lifter;
    Usage usage;
    BlockState *states;  // by IR block: the entry, and then the function's blocks
    IrRef block_start;   // the first node made in this block
    RegisterSet varying; // written by some instruction, or by calls as results
    RegisterSet tested;  // written together with the flags
    IrRefs allocations;
    IrRef before_allocation,
        above; // the stack pointer before the last one, and the same as its end
    bool padded;
    bool dynamic; // constant moves of the stack pointer are allocations too
} Lifting;

static inline IrRef *stack_pointer(Lifting *l) {
    return &l->lifter.registers[l->arch->stack_pointer];
}

static inline void forget(Usage *usage, RegisterSet registers) {
    usage->fresh &= ~registers;
    usage->maybe_fresh &= ~registers;
}

// lift_stack.c
// Works out what the last instruction meant by moving the stack pointer. `access` is its last
// pinned node, or 0.
void stack_moved(Lifting *l, IrRef before, IrRef access);
// Whether the last instruction took the address of room that is reserved and not yet allocated.
bool stack_takes_reserved(const Lifting *l, IrRef access);
void stack_allocate(Lifting *l, IrRef size);
// A loop that only touches each page of a large frame is the same as one move of the stack pointer.
bool stack_skip_probes(Lifting *l);
// Marks the allocations that every loop frees before it goes round.
void stack_find_scopes(const Lifting *l);
// Whether some loop moves the stack pointer by a constant, which its header assumed it did not.
bool stack_drifts(const Lifting *l);
