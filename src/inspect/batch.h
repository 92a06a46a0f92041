// Inspects many files in worker processes, so that a crash or a hang costs only the analyzer that
// it happens in: the file is tried again without that one.
#pragma once

#include "inspect/inspect.h"

// A report, and what the exit status needs of it.
typedef struct {
    const char *json; // one line
    Severity severity;
    bool has_findings, is_partial, is_unreadable;
} Outcome;

// As one line with no newline, for g_free.
char *outcome_line(const Outcome *outcome);
// Its `json` lies in the line. False if that is none of outcome_line's.
bool outcome_read(const char *line, Outcome *outcome);

typedef struct {
    const Inspector *inspector;
    const char *const *paths;
    uint32_t count;
    unsigned workers;
    double timeout;      // seconds, for each analyzer on each file
    const char *journal; // keeps each finished report, or NULL
    bool resumes;        // takes the journal's reports for files that have not changed
    // Called for each file, in order. False ends the run, which is no error.
    bool (*take)(void *context, const Outcome *outcome);
    void *context;
    void (*progress)(void *context, uint32_t done, uint32_t total); // may be NULL
    void *progress_context;
} Batch;

bool batch_run(const Batch *batch, GError **error);
