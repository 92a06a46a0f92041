// What registers and memory hold along one path through the code, as IR expressions.
//
// Other paths may bring other numbers, so a constant in a register is kept opaque: if it were
// folded, a switch whose first index is 0 would lose its table. Large constants and literals are
// left plain, as they are parts of addresses or the sizes of frames.
#pragma once

#include "arch/arch.h"

typedef struct {
    IrPlace place;
    IrRef value;
} Cell;

typedef struct {
    const Arch *arch;
    Lifter lifter;
    VEC(Cell) memory;
    IrRefs facts; // booleans that are true
    uint64_t unknowns;
    RegisterSet fixed;    // by the processor's `enter`
    bool shows_constants; // there is only one path
    bool takes_pairs;     // a callee may have left a second result, where an address was
    bool lost_pops;       // some callee may have taken arguments off the stack
} Values;

void values_start(Values *v, const Arch *arch, const Image *image, Arena *arena);
// Runs an instruction that is not a call. An indirect jump leaves its target in lifter.operand.
void values_run(Values *v, uint64_t address);
void values_call(Values *v);
void values_move_stack(Values *v, int64_t bytes);
void values_forget_register(Values *v, unsigned reg);
// Notes which way the branch just run went.
void values_assume(Values *v, bool taken);
// Keeps only the addresses: they are what compilers hoist, and so are alike on every path.
void values_forget(Values *v);

// The node that an integer argument of a call would be now, with its constant in plain view.
IrNode values_argument(Values *v, unsigned index, unsigned size);
// How far the stack pointer is from where it started, if that is known.
bool values_depth(const Values *v, int64_t *depth);
