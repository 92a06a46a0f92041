// Shared by the files that lift a function.
#pragma once

#include "program/analysis.h"

typedef struct {
    IrRef *registers; // at the block's end; NULL until it is lifted
    IrRef *phis;      // by register
    IrRef entry_stack;
    uint32_t turn; // in the order of lifting
    Usage usage;
    RegisterSet inputs, outputs; // read before they are written; and written
    RegisterSet stack_copies;
    uint32_t last_guess;
} BlockState;

// What a block does toward touching each page of a large frame or allocation.
typedef struct {
    RegisterSet written;
    RegisterSet limit; // what it compares the stack pointer with
    bool exactly;      // and whether for equality
    bool descends;     // by a page
    bool is_step;      // it is the body of a loop that does nothing else
} Probe;

// The stack pointer before an allocation, and the same address as that allocation's end.
typedef struct {
    IrRef before, above;
} Ceiling;

// What a callee that we can't see is taken to pop.
typedef struct {
    uint64_t address; // just after the call
    int64_t pops, most;
    uint32_t previous; // 1 + the guess before it on a path from the entry, or 0
    bool corrected;
} PopGuess;

typedef struct {
    const Analysis *analysis;
    const Arch *arch;
    const Function *function;
    Body *body;
    Arena *arena;
    IrFunc *f;
    Lifter lifter;
    Usage usage;
    BlockState *states;        // by IR block: the entry, and then the function's blocks
    IrRef block_start;         // the first node made in this block
    RegisterSet varying;       // written by some instruction, or by calls as results
    unsigned register_count;   // the later ones keep what they have at entry
    RegisterSet frame_pointer; // only with `keeps_frame`
    RegisterSet tested;        // written together with the flags
    RegisterSet stack_copies;  // last written with the stack pointer's value
    IrRef stack_spill;         // the last store of such a copy in the frame
    Probe *probes;             // by IR block; kept from one lifting to the next
    IrRef probed;              // an allocation's whole pages, which its remainder joins
    Indices order;
    Extents saves;         // the slots of saved registers
    VEC(PopGuess) guesses; // kept from one lifting to the next
    uint32_t last_guess;
    int64_t first_room; // where the stack pointer first went
    IrRefs allocations;
    VEC(Ceiling) ceilings;
    uint32_t based; // 1 more than the frame's alignment when a register last became its base
    bool padded;
    bool inlines; // the instructions in hand are a helper's
    bool dynamic; // constant moves of the stack pointer are allocations too
} Lifting;

static inline IrRef *stack_pointer(Lifting *l) {
    return &l->lifter.registers[l->arch->stack_pointer];
}

static inline void forget(Usage *usage, RegisterSet registers) {
    usage->fresh &= ~registers;
    usage->maybe_fresh &= ~registers;
}

// lift.c
bool lift_instructions(Lifting *l, const CodeBlock *code);

// lift_call.c. `next` is where the call returns to, or 0 for a tail call.
// False if it needs an instruction that has no lifting.
bool lift_call(Lifting *l, IrRef target, uint64_t next);
// Where a block that has just been lifted jumps, in place of a call.
IrRef lift_tail_target(Lifting *l, const CodeBlock *block);
void lift_return(Lifting *l);

// lift_pops.c
unsigned pops_of_call(Lifting *l, IrRef target, uint64_t next);
// Returns whether it changed a guess.
bool pops_correct(Lifting *l, const Indices *order);

// lift_stack.c. The last instruction's pinned nodes are those of the block from `first` on.
// Drops its stores of registers that hold nothing, and returns whether there were any.
bool stack_drop_saves(Lifting *l, uint32_t first, bool moves);
// Works out what it meant by moving the stack pointer.
void stack_moved(Lifting *l, IrRef before, uint32_t first, bool saves);
// Sets the frame's top and homes from where the registers were saved.
void stack_find_top(Lifting *l);
// Whether the last instruction took the address of room that is reserved and not yet allocated.
bool stack_takes_reserved(const Lifting *l, IrRef access);
void stack_allocate(Lifting *l, IrRef size);
// Notes what the last instruction did with the stack pointer, which was `before`.
void stack_watch(Lifting *l, IrRef before, IrRef effect);
// A loop that only touches each page is the same as one move of the stack pointer. Marks the steps
// of such loops, which the next lifting leaves out, and tells whether there are any.
bool stack_find_probes(const Lifting *l);
// Makes that move, in place of the branch that ends the block.
void stack_skip_probes(Lifting *l);
// Marks the allocations that every loop frees before it goes round.
void stack_find_scopes(const Lifting *l);
// Whether some loop moves the stack pointer by a constant, which its header assumed it did not.
bool stack_drifts(const Lifting *l);
