// Triage: what a file is, what it can do, and what it is like. docs/inspect.md describes the
// reports. Files are read in forked worker processes, and are never run.
//
//     AssayInspectOptions options = {.format = ASSAY_JSONL};
//     assay_inspect((const char *[]){"samples", NULL}, &options, stdout, &error);
#pragma once

#include "assay/shard.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

// Zeroed options are the defaults. Lists end with NULL.
typedef struct {
    const char *profile;         // "fast", "standard" (the default) or "deep"
    const char *const *rules;    // files and folders of rules in capa's format
    const char *const *yara;     // the same, of YARA rules
    const char *fail_on;         // the least severity that gives ASSAY_FINDINGS; "high", or "none"
    double timeout;              // seconds for each analyzer on each file; 60
    const char *journal;         // a file that keeps each finished report; the caller removes it
    bool resume;                 // reuses the journal's reports
    const char *const *left_out; // files in the folders that are no input, such as the output
    AssayShards *shards;         // for assay_inspect; see shard.h
    AssayFormat format;
    bool colour, explain; // in text
    unsigned jobs;
    AssayProgress *progress;
    void *context;
} AssayInspectOptions;

// Writes a report for each file, and each file under a folder, in order and as they finish.
// ASSAY_PARTIAL if an analyzer did not finish or, among several files, one could not be read.
AssayStatus assay_inspect(const char *const *paths, const AssayInspectOptions *options, FILE *out,
                          AssayError *error);

typedef struct {
    const char *index;       // an SQLite file that the inputs are added to, or NULL
    const char *const *like; // lists what is most like these, in place of groups
    double threshold;        // the least score that counts, up to 1; 0 is the default
} AssayClusterOptions;

// `paths` and `like` name files, folders, and reports in JSON or JSON Lines. The format is text or
// JSON.
AssayStatus assay_cluster(const char *const *paths, const AssayClusterOptions *settings,
                          const AssayInspectOptions *options, FILE *out, AssayError *error);

// ASSAY_FINDINGS if a function, import, export or finding differs. The format is text or JSON.
AssayStatus assay_diff(const char *before, const char *after, const AssayInspectOptions *options,
                       FILE *out, AssayError *error);

#ifdef __cplusplus
}
#endif
