// Refines the selected functions of a decompilation, callees first, one at a time on each endpoint.
#pragma once

#include "base/shard.h"
#include "refine/loop.h"

typedef struct {
    const Settings *settings;
    const Decompilation *decompilation; // with its notes as the dump, for `names_only`
    const char *from;                   // another decompiler's text for the one function, or NULL
    bool names_only;
    const char *journal; // a file that keeps each finished function, for a later run; or NULL
    // These are called from any thread, one at a time, and may be NULL.
    void (*on_round)(void *context, const char *function, const json_t *round);
    void (*progress)(void *context, uint32_t done, uint32_t total);
    void *context;
    Shards *shards;
} RefineOptions;

// Fills `records`, by function, for those that were finished. False if the run had to stop; a
// server that stops while others work is only told in `notices`, whose lines go in `arena`. A shard
// gets the records too, and a merge takes them from the shards and asks no server.
bool refine(const RefineOptions *options, json_t **records, Texts *notices, Arena *arena,
            GError **error);

// assemble.c. Gives up each answer that clashes with another part of the file; its record says so.
void refine_settle(const RefineOptions *options, json_t **records);
// The C file, with each chosen answer in place of Assay's function.
void refine_print(GString *out, const RefineOptions *options, json_t *const *records);
// The round that the record's result is, or NULL if that is Assay's own C.
const json_t *refine_chosen(const json_t *record);
// NULL if it has no rounds.
const json_t *refine_last(const json_t *record);
