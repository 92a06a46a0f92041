// The functions that compilers call for arithmetic that the processor lacks, where they take and
// give all their numbers in the integer argument registers, floats included.
//
//     bl __aeabi_idivmod        r0, r1 = r0 / r1, r0 % r1
#pragma once

#include "arch/arch.h"

enum { ARITHMETIC_WORDS = 4 };

typedef struct Arithmetic {
    const char *name;
    uint8_t op, from, to; // an IrOp, and the sizes of its operands and of its result
    uint8_t second;       // an IrOp whose result follows
    uint8_t relations;    // of a comparison
    bool is_reversed;     // the operands change places
    bool builds_on_others;
} Arithmetic;

// Each comes before those that give only a part of its results. A NULL name ends it.
extern const Arithmetic arithmetic_table[];

// Whether the target passes numbers in that way.
bool arithmetic_applies(const Arch *arch);
// NULL if there is none.
const Arithmetic *arithmetic_named(const char *name);
// Replaces the first words with its results, and returns how many those take.
unsigned arithmetic_compute(IrFunc *f, const Arithmetic *arithmetic, IrRef words[ARITHMETIC_WORDS]);
