// Says of each finding and function whether it can run, and in which build. docs/reachability.md
// describes it for users.
//
//     manifest.c             the builds that the user lists
//     variants.c             scans each, and makes one scan of them with one label for each thing
//     graph.c, mentions.c    who can set off whom in one build
//     guards.c, entries.c    the tests that the build decides; where control comes in
//     explain.c, words.c     the evidence, and its forms as text and JSON
#pragma once

#include "scan/scan.h"

typedef enum {
    LABEL_PRODUCTION,
    LABEL_TEST,
    LABEL_INACTIVE,
    LABEL_INFEASIBLE,
    LABEL_UNKNOWN,
    LABEL_COUNT
} ReachLabel;

extern const char *const reach_labels[LABEL_COUNT + 1];
extern const char reach_unresolved[]; // the note of a step that is only a guess

struct Reach {
    ReachLabel label;
    const char *reason;
    const char *variant; // that the evidence is from; NULL without a manifest
    const char *binary;  // that holds the function's symbol, or NULL
    Places chain;        // from an entry point; the last is the function itself
    Place guard;         // its file is NULL if there is none
};

struct ReachFunction {
    Place place;
    Reach reach;
};

// Lists end with NULL, and paths are absolute.
typedef struct {
    const char *name;
    const char *const *inputs; // NULL for those of the command
    const char *const *flags, *const *exclude;
    bool is_test;
} Variant;

typedef struct {
    const char *path, *folder;
    VEC(Variant) variants;                     // the first is the default
    const char *const *entries, *const *tests; // NULL if it does not say
    bool is_complete;
} BuildManifest;

// manifest.c
bool build_manifest_parse(BuildManifest *manifest, const char *path, const char *text, Arena *arena,
                          GError **error);

typedef struct {
    const char *manifest; // its path, or NULL
    const char *labels;   // the only ones to show, between commas; or NULL
    bool lists_functions;
} ReachOptions;

// variants.c. As scan_run, with a label on each result.
Scan *reach_scan(const char *const *paths, const ScanOptions *options, const ReachOptions *reach,
                 GError **error);
// The linked binary that defines this symbol, or with `exports` that exports it; or NULL.
const char *scan_holder(const Scan *scan, const char *symbol, bool exports);

// mentions.c. It needs the unit's program and its routines' IR.
void unit_find_mentions(Unit *unit);

// words.c
// A bit for each label that the list names; all of them for NULL.
bool reach_read_labels(const char *list, unsigned *labels, GError **error);
void reach_describe(const Reach *reach, Finding *finding, Arena *arena);
json_t *reach_json(const Reach *reach);
// Adds the variants, if a manifest gave any.
void reach_summarise(const Scan *scan, json_t *summary);
// If they were asked for: as a table in `text`, or if that is NULL in the summary.
void reach_list_functions(const Scan *scan, json_t *summary, GString *text, bool colour);
