// From a program to C.
#pragma once

#include "decompile/globals.h"

// Ends the name of the function that chooses an indirect function's code.
#define RESOLVER_SUFFIX "_resolver"

typedef enum {
    STAGE_DECODE,
    STAGE_LIFT,
    STAGE_PROTOTYPES,
    STAGE_SIMPLIFY,
    STAGE_TYPES,
    STAGE_STRUCTURE,
    STAGE_PRINT,
    STAGE_COUNT
} Stage;

extern const char *const stage_names[STAGE_COUNT];

typedef struct {
    unsigned jobs;
    const bool *selected; // by function; NULL selects all but the runtime's
    // STAGE_LIFT or STAGE_SIMPLIFY keeps the IR's text; STAGE_PRINT, notes; STAGE_DECODE, nothing.
    Stage dump;
    void (*progress)(void *context, uint32_t done, uint32_t total); // from any thread; may be NULL
    void *context;
    // Keeps the analysis, and leaves printing to edit.h. The program must have its `known`.
    bool is_editable;
} DecompileOptions;

typedef struct {
    bool selected;
    const char *failure; // NULL if it was printed
    Stage failed_stage;
    CText c;
    const char *dump;
    const char *remark; // whole lines for a comment above it, or NULL
    uint32_t intrinsics;
    // Where the original takes each parameter, if the C takes them elsewhere.
    const PassedPiece *places;
    bool private_result; // it leaves its result in the first of the convention's `private_floats`
    uint64_t unused_parameters; // a bit for each that only holds a place for later ones
} DecompiledFunction;

typedef struct {
    const Program *program;
    // By function. Each has a type, even if it failed or is not selected.
    CSymbol *symbols;
    DecompiledFunction *functions;
    bool whole; // no selection was made, so functions that are not exported are static
    Globals *globals;
    double seconds[STAGE_COUNT];
    struct Stages *stages; // NULL unless it is editable
    VEC(Arena) arenas;
    Arena arena;
} Decompilation;

Decompilation *decompile(const Program *program, const DecompileOptions *options);
void decompilation_free(Decompilation *decompilation);

// Appends the self-contained C file.
void unit_print(GString *out, const Decompilation *decompilation);
