// The file of findings that a project has seen, and what its reviewers said of each.
//
//     assay-baseline: 1
//     root: .
//
//     [scan memory-leak 3f2a9c0d1e2b4a5c3f2a9c0d1e2b4a5c]
//     file: src/table.c
//     function: table_add
//     message: the block from malloc is never freed
//     disposition: false-positive
//     reason: The table owns the block.
//
// People edit it, so it is kept as its lines, and written back with only Assay's own ones changed.
#pragma once

#include "base/arena.h"

#include <glib.h>

typedef enum {
    DISPOSITION_UNREVIEWED,
    DISPOSITION_TO_FIX,
    DISPOSITION_ACCEPTED,
    DISPOSITION_FALSE_POSITIVE,
    DISPOSITION_IGNORED, // by a comment in the source, and never in a baseline
    DISPOSITION_COUNT
} Disposition;

extern const char *const disposition_names[DISPOSITION_COUNT];

// Whether the reviewers want no more said of it.
static inline bool disposition_dismisses(Disposition disposition) {
    return disposition >= DISPOSITION_ACCEPTED;
}

// Its texts are as baseline_spell gives them, and empty where it has none.
typedef struct {
    const char *command, *rule, *fingerprint;
    const char *file, *function, *message, *code, *profile;
    VEC(const char *) units; // all that it depends on, unless that is only its file
    bool is_resolved;
    Disposition disposition;
    const char *reason;
    bool has_words;      // a reviewer's: a disposition, a reason or a comment
    uint32_t first, end; // its lines; equal for one that is to be added
    bool is_changed, is_dropped;
} BaselineEntry;

typedef struct BaselineLine BaselineLine;

typedef struct {
    const char *root; // what its paths start from, seen from its own folder; or NULL
    VEC(BaselineEntry) entries;
    VEC(BaselineLine) lines;
} Baseline;

// The text is as text_read gives it, and an empty one is an empty baseline. `name` is for messages.
bool baseline_parse(Baseline *baseline, const char *name, const char *text, Arena *arena,
                    GError **error);
// Entries that were pushed after parsing are put in order among the others.
void baseline_write(const Baseline *baseline, GString *out);
// Any text, or NULL, as one line that reads back the same.
const char *baseline_spell(Arena *arena, const char *text);
