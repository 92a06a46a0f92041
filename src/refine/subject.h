// One function that is being refined, and the C that it stands in.
#pragma once

#include "decompile/decompile.h"

typedef struct {
    const Decompilation *decompilation;
    uint32_t function;
    const char *name;
    const char *start;   // the text that the model begins with
    const char *context; // the declarations and data that `start` needs; NULL for another tool's C
    const char *own;     // Assay's C with its context, as one file
    bool shares_file;    // with other functions, so its prototype must stay
    GHashTable *addresses, *extents; // as in VerifyUnit
} Subject;

// `from` is another decompiler's text, or NULL.
Subject subject_new(const Decompilation *decompilation, uint32_t function, const char *from,
                    Arena *arena);
void subject_free(Subject *subject);
// The context as a model needs it, without the contents of long tables.
const char *subject_declarations(const Subject *subject, Arena *arena);

// A copy of the decompilation that selects only `function`, or what it did if that is UINT32_MAX.
Decompilation subject_draft(const Decompilation *decompilation, uint32_t function, Arena *arena);
// Puts an answer in place of a function of a draft.
void subject_replace(Decompilation *draft, uint32_t function, const char *answer, Arena *arena);
