// The reports of an unfinished run: a line for each, with a key for the file and the options.
#pragma once

#include "inspect/batch.h"

typedef struct {
    const Batch *batch;
    GMappedFile *old;
    GHashTable *lines; // from key to the rest of its line, within `old`
    int file;
} Journal;

// With no journal in the batch, it keeps and recalls nothing. Close it even if this fails.
bool journal_open(Journal *journal, const Batch *batch, GError **error);
void journal_close(Journal *journal);
// For g_free. Take it before the file is read.
char *journal_key(const Journal *journal, uint32_t index);
// The outcome's `json` is for g_free.
bool journal_recall(const Journal *journal, const char *key, Outcome *outcome);
bool journal_add(Journal *journal, const char *key, const Outcome *outcome, GError **error);
