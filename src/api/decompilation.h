// What lies behind an AssayDecompilation.
#pragma once

#include "api/api.h"
#include "assay/verify.h"
#include "decompile/decompile.h"

// Loading and discovery come before the decompiler's own stages.
enum { TIME_LOAD, TIME_DISCOVER, TIME_FIRST_STAGE, TIME_COUNT = TIME_FIRST_STAGE + STAGE_COUNT };

struct AssayDecompilation {
    AssayFile *file;
    Decompilation *decompilation;
    AssayVerification *verification; // NULL until it is checked
    Indices selected;                // functions, in order of address
    bool dump, timing;
    AssayStageTime times[TIME_COUNT + 1];
    Arena arena;
};
