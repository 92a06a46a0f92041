// The inspect suite: `assay inspect` against labels that come from how each file was made, and
// beside other tools. docs/inspect.md defines its figures.
#pragma once

#include "bench/job.h"

extern const Runner inspect_runner;

// A private corpus is downloaded into the run's scratch folder, and no file of the run names its
// samples.
static inline bool corpus_is_private(const json_t *manifest) {
    return json_object_get(manifest, "corpus");
}
// Checks the settings, and fetches the archive if there is one.
bool corpus_open(Bench *bench, GError **error);
// Makes "input" from the unit's sample.
bool corpus_fetch(Job *job);

// Completes a row that has no problem. Returns why it fails, for g_free, or NULL.
char *inspect_score(json_t *row, const json_t *record, const json_t *result);
// Adds the suite's tables, and a note for each of the manifest's floors that is missed.
void inspect_summarise(json_t *summary, const json_t *run, const json_t *rows);
// Fits thresholds on the calibration rows, and scores them on the holdout ones.
void inspect_fit(json_t *tables, const json_t *rows);

// A page of the history's trends, for g_free.
char *history_dashboard(const json_t *summary);
// The spread of each manifest's figures, by version and by host.
json_t *history_versions(const json_t *runs);
