// Compares the two sides where they have both stopped: at a call, or at the end.
//
// Values are equal if their bits are, or if they point to things that stand for each other: objects
// on the stack, allocations, literals. Those are then compared in turn. Whatever the original
// leaves without a value matches anything.
#pragma once

#include "emulate/frame.h"

typedef enum {
    DIFFERENCE_NONE,
    DIFFERENCE_COURSE, // they do not stop in the same way, or at the same callee
    DIFFERENCE_RESULT,
    DIFFERENCE_ARGUMENT,
    DIFFERENCE_MEMORY,
    DIFFERENCE_OUTPUT,
} DifferenceKind;

typedef struct {
    DifferenceKind kind;
    const Place *via; // the argument or result that is at fault, or that points to what is
    Place place;      // room for `via`
    uint32_t shape;   // of the values or of the memory's elements, or 0
    unsigned size;
    uint64_t original, candidate; // values, or the addresses of the first bytes that differ
    uint64_t depth;               // how far those addresses are from the pointers that led there
} Difference;

// False if they differ, and `difference` then says how.
bool compare_sides(Machine *m, Difference *difference);

// The object at an address of the original's stack, or NULL. Only the candidate's variables show
// where objects end, so a run without it relies on earlier ones.
Escape *compare_escape(Machine *m, uint64_t address);

typedef struct {
    Place place;
    unsigned size; // 0 if nothing is passed there
} Argument;

// Lists the arguments of the call at which the sides have stopped: those of the callee's prototype,
// and where that does not tell all, those that the callers are seen to pass.
enum { MAX_ARGUMENTS = 128 };
unsigned compare_arguments(Machine *m, const Routine *callee, Argument *arguments);
