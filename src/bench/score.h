// The one scorer: from the records of a run to its rows. It runs nothing and reads no files.
#pragma once

#include "bench/json.h"

#define BEHAVIOUR_WEIGHT 0.65

// The stages that a row passes, in order. A row's `stage` is the first that it fails.
extern const char *const funnel_stages[];

// Appends the rows of one tool's result in the record, or of every tool's.
void score_result(json_t *rows, const json_t *record, const json_t *result);
void score_record(json_t *rows, const json_t *record);
// Adds what rows know only of each other: a peer's standing, and the gain from more jobs.
void score_across(json_t *rows);

// Adds the similarity, size and types of function `index` of the record, as `printed` has it.
void score_likeness(json_t *row, const json_t *record, const json_t *result, size_t index,
                    const json_t *printed);
// Stores a figure to six places, so that it reads back from a file as it was.
// Over the result's steps of that name; NaN if there are none.
double median_timing(const json_t *result, const char *step, const char *key);
void set_figure(json_t *object, const char *key, double value);
// The rows by "TOOL CASE".
json_t *rows_index(const json_t *rows);
json_t *rows_find(const json_t *index, const char *tool, const char *name);
// Whether a record from a file has the strings that the scorer counts on.
bool record_is_sound(const json_t *record);
