// The reachability suite. Comments in a project's files say what to expect; docs/bench.md has them.
#pragma once

#include "bench/job.h"

extern const Runner reach_runner;

// Judges one of a result's checks. Returns why it fails, for g_free, or NULL.
char *reach_score(json_t *row, const json_t *record, const json_t *result, const json_t *check);
