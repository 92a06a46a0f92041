// What the gate's files share.
#pragma once

#include "report/baseline.h"
#include "report/changes.h"
#include "report/comments.h"
#include "report/gate.h"

typedef enum { SHOW_USUAL, SHOW_NEW, SHOW_OPEN, SHOW_ALL } GateShow;

typedef struct {
    const char *path;
    bool is_checked, has_failed; // by some unit, and in some unit
    bool is_changed;             // true for all, unless the run is narrowed
    bool is_loaded;
    uint32_t lines;
    Suppressions suppressions;
} GateFile;

typedef struct {
    const char *path, *cause;
} GateUnit;

typedef struct {
    const Finding *finding;
    BaselineEntry seen;     // as a baseline would hold it
    BaselineEntry *entry;   // as the baseline does, or NULL
    bool is_new, is_hidden; // the latter if the run is narrowed to others
    Disposition disposition;
    const char *reason; // empty if there is none
} Review;

struct Gate {
    const char *command, *profile;
    GateOptions options;
    GateShow show;
    Changes *changes; // NULL unless the run is narrowed
    VEC(const FindingRule *) rules;
    VEC(GateUnit) units;
    VEC(GateFile *) files;
    GHashTable *files_by_path; // as given, and resolved
    Baseline baseline;
    const char *root; // of the baseline's paths, resolved and with a slash
    VEC(Review) reviews;
    VEC(BaselineEntry) resolved;
    uint32_t unchecked;      // entries that this run could not look for
    uint32_t added, removed; // by an update
    uint64_t lines;
    Arena arena;
};

// gate.c
GateFile *gate_file(Gate *gate, const char *path);
const FindingRule *gate_rule(const Gate *gate, const char *id);
// gate_match.c
bool gate_read_baseline(Gate *gate, GError **error);
bool gate_match_baseline(Gate *gate, GError **error);
