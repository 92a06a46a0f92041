// One unit being measured, and the steps that the suites' runners share.
//
// A runner only runs and records. It prepares the unit's oracle once, then gives each tool a trial
// that starts from those files. What went wrong is a "problem" in the record or in the tool's
// result; score.c decides what that is worth.
#pragma once

#include "bench/bench.h"

typedef struct {
    Bench *bench;
    const Unit *unit;
    Arena *arena;
    Trial trial;       // "input" is the binary for the tools, and "twin" its unstripped form
    json_t *record;    // all that the scorer will know
    Words sources;     // "source.c" and the files that it includes, or a project's files
    Words compiled;    // those that the compiler is given
    Limits patience;   // for a candidate, from the oracle's time
    const void *state; // the runner's own, in the arena
} Job;

typedef struct {
    bool (*prepare)(Job *job);
    void (*try_tool)(Job *job, const Tool *tool, Trial *trial, json_t *result);
} Runner;

extern const Runner function_runner, program_runner, verify_runner, speed_runner, starts_runner;

Job job_new(Bench *bench, const Unit *unit, Arena *arena);
void job_clear(Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

// Prepares the job with its suite's runner.
bool job_prepare(Job *job);
// Measures the unit with each tool, and returns the record. The files of a tool that fails a row
// go under `folder`.
json_t *job_run(Job *job, const char *folder);

// These set "problem" on `owner`, unless it has one, and return false.
bool note_problem(json_t *owner, const char *reason);
bool note_skip(json_t *owner, const char *reason);
bool note_step(Trial *trial, const json_t *step, json_t *owner);
// Runs the step, and notes it if it fails.
bool attempt(Trial *trial, const Step *step, json_t *owner);

// Commands for the unit's compiler and target.
const char *job_toolchain(const Job *job);
// The name of a linked file, which on Windows needs an ending.
const char *job_linked(const Job *job, const char *name);
Words job_compiler(const Job *job, const char *const *arguments);
Words job_runner(const Job *job, const char *const *command);
// A compiler's command with the unit's level, the case's flags, `arguments` and the libraries.
Words job_build_command(const Job *job, const char *const *arguments);
// The same for a tool's output, in the dialect that decompiled code needs.
Words job_rebuild_command(const Job *job, const Tool *tool, const char *const *arguments);

// Makes "source.c" from the unit's file, record or generator.
bool job_source(Job *job);
// Makes "input": the unit's binary, or a build of its source with these further flags.
bool job_input(Job *job, const char *const *flags);
// Makes sure that "twin" is an ELF file, whatever the input's format.
bool job_twin(Job *job);

// The step that runs a tool on "input". Assay's `arguments` come before it.
Step job_tool_step(const Job *job, const Tool *tool, const char *const *arguments);
// Makes "signatures.json" from the archives that the unit's compiler has under these names.
bool job_signatures(Job *job, const Tool *tool, Trial *trial, const char *const *archives,
                    json_t *owner);
// Makes "output.c", and "candidate.c", which has the header that a peer's output may need.
bool job_decompile(Job *job, const Tool *tool, Trial *trial, json_t *result, bool fresh);

// Compiles "candidate.c" without linking it, and sets "compiles".
void job_compile(Job *job, const Tool *tool, Trial *trial, json_t *result);

// Adds a file of bench/support to the trial.
void job_import_support(Job *job, Trial *trial, const char *name);
// What libclang reads in a file of the trial, as syntax/syntax.h describes it.
json_t *job_syntax(Job *job, const Trial *trial, const char *name);

// Limits for a run of the original, and from such a run those for a candidate.
Limits job_oracle_limits(const Job *job);
void job_allow(Job *job, double oracle_seconds);
// How a run ended and what it printed, in one line that is equal only for equal runs.
json_t *outcome_of(const Trial *trial, const json_t *step);

// For a data set's record: builds "test.o", given the function's syntax, and sets "expected" on
// the function by running the test on the original.
bool dataset_prepare(Job *job, json_t *function);
// Links `file` with the test, runs it and returns the outcome; or notes a problem and returns NULL.
// With no tool, the file is built as a source. The owner's "name", if any, is the function's there.
json_t *dataset_test(Job *job, Trial *trial, const Tool *tool, const char *file, json_t *owner);

// For a project: adds its files to the trial.
bool project_import(Job *job);
// The same, and adds their functions to the record.
bool project_read(Job *job);

// The decompile suite's preparation, which the verify suite shares.
bool functions_prepare(Job *job);
// The functions that `assay verify` reports for a candidate file, or with none for Assay's own C.
// If it fails, notes a problem and returns NULL.
json_t *verdicts_of(Job *job, Trial *trial, const char *candidate, json_t *owner);
