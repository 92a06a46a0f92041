// The scan suite. A source's first comment says what to expect of it; docs/bench.md has the lines.
#pragma once

#include "bench/job.h"

extern const Runner scan_runner;

// The lines `// NAME: VALUE` at the top of a source, as lists of values by name.
json_t *scan_directives(const char *text);
// Judges one of a result's checks. Returns why it fails, for g_free, or NULL.
char *scan_score(json_t *row, const json_t *record, const json_t *result, const json_t *check);
