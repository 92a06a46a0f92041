// The refine suite: each arm of `assay refine`, and each peer, against a held-out suite of inputs
// and outputs. docs/refine.md defines its figures.
#pragma once

#include "bench/job.h"

extern const Runner study_runner;

// The tool of the rows for Assay's own C with no model, and for the compiler arm's first answers.
// The rows of `assay` are the default settings, and those of an arm are `assay:ARM`.
#define STUDY_NO_MODEL "assay:no_model"
#define STUDY_ONE_SHOT "assay:one_shot"

// exebench.c. Makes an ExeBench record into a data set's, with a `symbol`; others stay as they are.
void exebench_convert(json_t *record, size_t number);

// pairs.c. Makes the suite for `function`, from the source's syntax, and sets "pairs" in the
// record.
bool pairs_prepare(Job *job, const json_t *syntax, const json_t *function);
// Builds a file of the trial and runs the suite on it, in a sandbox. Sets "compiles" and "passes"
// on `owner`, and a problem unless it passes. With no tool, it is built as a source.
bool pairs_try(Job *job, Trial *trial, const Tool *tool, const char *file, json_t *owner);

// tables.c. Adds to a row the figures of an arm, or of a peer's result.
void study_score(json_t *row, const json_t *record, const json_t *arm);
void study_summarise(json_t *summary, const json_t *rows);
