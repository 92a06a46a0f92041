// What the engine hands back: faults, with the steps that lead to them and an input that takes
// them.
#pragma once

#include "scan/rules.h"
#include "scan/world.h"

typedef struct {
    const Routine *routine;
    uint64_t address;
    const char *note;
} Step;

typedef enum {
    SOURCE_ARGUMENT,
    SOURCE_ENVIRONMENT,
    SOURCE_FILE,
    SOURCE_SOCKET,
    SOURCE_CALLER, // the bytes that an entry point of a library is given
    SOURCE_CHANCE,
    SOURCE_COUNT
} SourceKind;

// What one source gives on the path.
typedef struct {
    SourceKind kind;
    const char *function; // that reads it, or NULL
    const char *variable; // of the environment, or NULL
    uint32_t number;      // of an argument or a parameter
    bool has_result;
    int64_t result;
    uint64_t length;      // of the text or the bytes
    VEC(uint8_t) bytes;   // the first of them; the rest are WITNESS_FILLER
    VEC(int64_t) numbers; // that the program reads out of it, in order
} WitnessInput;

enum { WITNESS_FILLER = 'A' };

typedef struct {
    const Routine *entry;
    Addresses arguments; // by parameter, where the path needs a number
    uint64_t given;      // a bit for each of those
    VEC(WitnessInput) inputs;
    Indices failures; // which of the allocations, counted from 0, give NULL
} Witness;

typedef enum { LEVEL_LOCAL, LEVEL_SUMMARY, LEVEL_UNITS } Level;

typedef struct {
    Rule rule;
    const char *message;
    const char *subject; // what it is about, in words that outlast edits elsewhere
    uint64_t key;        // the same wherever this fault is met
    Step at, origin;     // `origin` has no routine unless it tells this fault from others at `at`
    Step instruction;    // the one that goes wrong, which may be in the system's code
    Step test;           // if it has a routine, the only sign that the pointer may be null
    // The buffer that it leaves: in the frame of `owner`, or the global `variable`; or neither.
    const Routine *owner;
    const char *variable;
    Stretch buffer;
    VEC(Step) trace;
    bool is_late; // it shows only after `at`, where the trace goes on to
    Level level;
    uint32_t doubts;
    Witness witness;
} Fault;
typedef VEC(Fault) Faults;

typedef struct {
    uint64_t functions, functions_cut, steps, paths;
    uint64_t queries, solver_queries, refuted, solver_cutoffs;
    uint64_t recalled; // the functions that the index had
} ScanCounts;

// What one routine gave, as the start of paths.
typedef struct {
    Faults faults;
    ScanCounts counts;
} Exploration;

typedef struct Memo Memo;

// Explores each routine, callees first. The faults are in `arenas`, of which each job has one, and
// come in an order that does not depend on the jobs. `memo` may be NULL.
Faults world_explore(const World *world, const ScanProfile *profile, Memo *memo, unsigned jobs,
                     Arena *arenas, ScanCounts *counts);
// All that the choice to follow a call takes from the callee's size and weight.
unsigned call_bulk(const Summary *summary);
// NULL if Z3 can't be loaded. Then each path that needs it counts as cut off.
const char *prover_version(void);
