// A manifest says what to measure. Loading checks it and expands it into units.
#pragma once

#include "bench/targets.h"
#include "bench/trial.h"

typedef enum {
    SUITE_DECOMPILE,
    SUITE_PROGRAMS,
    SUITE_VERIFY,
    SUITE_SPEED,
    SUITE_STARTS,
    SUITE_INSPECT,
    SUITE_SCAN,
    SUITE_REFINE,
    SUITE_PROJECT,
    SUITE_REACH,
    SUITE_COUNT
} SuiteKind;

extern const char *const suite_names[SUITE_COUNT + 1];

// One input in one cell of the matrix: a binary to make and hand to each tool.
typedef struct {
    const char *id;     // "humaneval/12/gcc-O2"; safe as a relative path
    const json_t *spec; // the manifest's case
    // Where it comes from: a file, a data set's record, or else the case's generator.
    const char *path;
    const json_t *record;
    json_int_t seed;
    // Its cell. A binary that is not built has no compiler or level, and counts as native.
    const char *compiler, *level;
    const BenchTarget *target;
    bool stripped;
    int jobs;
} Unit;

typedef struct {
    const char *path, *name;
    SuiteKind suite;
    json_t *root; // with variables filled in
    Limits budget;
    double oracle_seconds;
    VEC(Unit) units;
    VEC(const BenchTarget *) targets;
    json_t *records;
    Arena arena;
} Manifest;

// The suite and the file's name, as in "decompile-smoke", for g_free.
char *manifest_name(const char *path);
// `settings` are NAME=VALUE, and end in NULL. Free the manifest even if this fails.
bool manifest_load(Manifest *manifest, const char *path, const char *const *settings,
                   GError **error);
// Keeps the units whose ids match `filter`, and of those a seeded `sample` if that is not 0.
bool manifest_select(Manifest *manifest, const char *filter, uint32_t sample, uint32_t seed,
                     GError **error);
void manifest_free(Manifest *manifest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Manifest, manifest_free)

// Whether the document has the fields of a manifest; the error names the first that is wrong.
bool manifest_check(json_t *root, GError **error);
// Whether the text can be one part of an id, and so a file's name.
bool is_plain_name(const char *text);
