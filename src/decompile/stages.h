// What the stages of a decompilation hand on to each other. decompile.c runs them, and edit.c runs
// the later ones again.
#pragma once

#include "decompile/decompile.h"
#include "decompile/known.h"

typedef struct Stages {
    Decompilation *result;
    DecompileOptions options;
    Analysis *analysis;
    Evidence *evidence; // by function
    Arena *classes;     // by worker
    Arena joined;       // what joining the classes adds to them, and `uses`
    DataUses uses;
    const Indices *inferred; // during stages_infer
    double *printing;        // by worker: seconds
    uint32_t selected;
    _Atomic uint32_t ticks;
    struct Edits *edits; // of an editable one
} Stages;

// Each replaces what it found before.
void stages_infer(Stages *run, const Indices *functions);
void stages_join(Stages *run);
void stages_find_data(Stages *run);
void stages_print(Stages *run, uint32_t number, Arena *scratch, unsigned worker);

// edit.c: notes what is known, and the classes before they are joined.
void stages_watch(Stages *run);
void stages_unwatch(Stages *run);
