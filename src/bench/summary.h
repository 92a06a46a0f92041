// From rows to a summary: a JSON object whose arrays are tables of flat objects.
#pragma once

#include "bench/json.h"

// `run` is the content of run.json.
json_t *summary_make(const json_t *run, const json_t *rows);
// The first `count` of `rows` in order of `rank`, lowest first.
json_t *rows_lowest(const json_t *rows, double (*rank)(const json_t *row), size_t count);
// The fields that tell a reader which row this is, and a command that runs it again.
json_t *row_mention(const json_t *run, const json_t *row);

// The table's line for the tool `first`, and the group `second` if that is given; made if it is
// new.
json_t *table_line(json_t *table, const char *first, const char *second);

// A run's rows, from its folder or its rows.jsonl.
json_t *rows_read(const char *path, GError **error);
// Adds "comparison" and its tables to the summary. `run` may be NULL.
void summary_compare(json_t *summary, const json_t *run, const char *baseline, const json_t *before,
                     const json_t *after);
// Whether the comparison has a regressed row, or rows that only one side has.
bool summary_lost_ground(const json_t *summary);
