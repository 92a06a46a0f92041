// Turns an analysed function into a Routine.
#pragma once

#include "program/analysis.h"
#include "scan/world.h"

typedef struct {
    Routine *routine;
    const Body *body;
    const IrFunc *f; // a copy in the scratch arena
    const uint32_t *uses;
    Arena *arena; // the unit's
} Preparation;

void routine_prepare(Routine *routine, const Body *body, Arena *arena, Arena *scratch);
// Divides the frame into scalars and regions. It needs the routine's calls.
void routine_lay_out(const Preparation *p);
