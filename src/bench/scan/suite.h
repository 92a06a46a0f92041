// The scan suite, in which a source's first comment says what to expect of it, and the project
// suite. docs/bench.md describes both.
#pragma once

#include "bench/job.h"

extern const Runner scan_runner, project_runner;

// The lines `// NAME: VALUE` at the top of a source, as lists of values by name.
json_t *scan_directives(const char *text);
// Judges one of a result's checks. Returns why it fails, for g_free, or NULL.
char *scan_score(json_t *row, const json_t *record, const json_t *result, const json_t *check);
char *project_score(json_t *row, const json_t *record, const json_t *result, const json_t *check);

// The findings of a scan's JSON report, as flat objects.
json_t *scan_findings(const json_t *report);
// A pattern is words such as `rule=double-free message="already freed"`. A message or a path need
// only hold its value, and `*` is any value.
bool scan_matches(const json_t *finding, const char *pattern);
// The rule that a pattern starts with, for g_free; or NULL.
char *scan_pattern_rule(const char *pattern);
// NULL if there is no such rule.
const char *scan_rule_group(const char *rule);
// `outcome` is "right", "false" or "missed".
void rule_count(json_t *row, const char *rule, const char *outcome);
// Adds the tables of Assay's `rows`, and what falls short of the manifest's thresholds.
void scan_summarise(json_t *summary, const json_t *run, const json_t *rows);
