// A whole scan, from its inputs to its findings. docs/scan.md describes it for users.
//
//     inputs.c, compile.c   what to read, and the objects of sources
//     unit.c, link.c        the world: routines as IR, joined by their symbols
//     engine/               explores paths, and calls detect/ and library/
//     index/                keeps units and what exploring gave, for the next scan
//     findings.c            faults as findings, in order and each once
//     reach/                scans each build variant, and says what can run
#pragma once

#include "base/shard.h"
#include "report/gate.h"
#include "scan/fault.h"
#include "scan/inputs.h"

typedef struct {
    Mode mode;
    ScanProfile profile;
    const char *const *exclude, *const *flags;
    ImageOptions image;
    unsigned jobs, seconds; // the latter for each compiler
    bool confirms, runs_build_scripts;
    const char *features;                                           // for Cargo, or NULL
    void (*progress)(void *context, uint32_t done, uint32_t total); // may be NULL
    void *context;
    bool uses_index;
    const char *index; // its folder, or NULL for the usual one
    Shards *shards;
    Addresses near; // as for unit_load, in each binary
} ScanOptions;

typedef enum { UNIT_COMPLETED, UNIT_PARTIAL, UNIT_FAILED, UNIT_TIMED_OUT, UNIT_STATES } UnitState;

typedef struct {
    const char *path, *cause;
    UnitState state;
    bool is_source;
    bool is_recalled; // from the index
    Unit *unit;       // or NULL
    Warnings warnings;
} UnitReport;

// What running the witness showed; see docs/scan.md.
typedef struct {
    bool reached, triggered, detected, replayed;
    const char *note;
} Confirmation;

typedef struct Reach Reach;
typedef struct ReachFunction ReachFunction;

typedef struct Result Result;
struct Result {
    Finding finding;
    Rule rule;
    Level level;
    bool is_source;
    const char *finder;  // "engine", "compiler" or "text"
    const Fault *fault;  // NULL unless the engine found it
    const Result *other; // the binary's finding of the same fault, or NULL
    Confirmation *confirmation;
    VEC(const Routine *) starts; // of each path that was found to it
    const Reach *reach;          // NULL until reach/ has labelled it
};

typedef struct Scan {
    Mode mode;
    ScanProfile profile;
    uint32_t excluded;
    Words databases;
    VEC(UnitReport) units;
    VEC(Result) results;
    ScanCounts counts;
    double load_seconds, explore_seconds;
    const char *index_problem; // why something could not be stored, or NULL
    const char *repeated;      // as in Inputs
    // These are from reach/.
    Words variants;
    VEC(ReachFunction) functions;
    bool lists_functions, is_complete;
    struct Scan *next; // another variant's, which some of the results point into
    VEC(Arena) arenas;
    Arena arena;
} Scan;

Scan *scan_run(const char *const *paths, const ScanOptions *options, GError **error);
void scan_free(Scan *scan);

// share.c. Leaves a shard only its own inputs; in a merge, checks that the shards had the same.
bool scan_share(Inputs *inputs, Shards *shards, GError **error);
// findings.c
void results_add_faults(Scan *scan, Faults faults, unsigned jobs);
void results_add_warnings(Scan *scan, const UnitReport *report);
Result *results_add(Scan *scan, Rule rule, const char *message, Place place, bool is_source,
                    const char *finder);
// Sorts them, drops repeats, joins those of source and binary, and gives them their code and
// fingerprints.
void results_finish(Scan *scan);
// secrets.c: credentials that their names or their shapes give away.
void secrets_find(Scan *scan, const Unit *unit);
// confirm.c
void results_confirm(Scan *scan, const World *world, uint32_t first);
// describe.c
json_t *witness_json(const Witness *witness);
json_t *result_details(const void *context);
void result_describe(Result *result, Arena *arena);
json_t *scan_summary(const Scan *scan, bool has_timing);
// Tells the gate what was looked for, where, and what was found.
bool scan_judge(Scan *scan, Gate *gate, GError **error);
