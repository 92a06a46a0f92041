// A trial is a folder that exists only as names and digests, and the commands run in it so far.
//
// Each command runs in a real folder that holds its declared inputs and nothing else. So a tool
// cannot see the source or the twin, a result can be cached by content, and the same commands
// reproduce the trial in a folder that holds all its files.
#pragma once

#include "bench/store.h"

typedef struct {
    double wall, cpu; // seconds
    double memory;    // megabytes resident
} Limits;

typedef struct {
    Store *store;
    const char *launcher;
    Arena *arena;
    json_t *files; // name to digest
    json_t *steps; // the record of each command
} Trial;

typedef struct {
    const char *name; // its standard error goes to NAME.log
    const char *const *command, *const *inputs, *const *outputs;
    const char *out;     // names its standard output; NAME.out by default
    const char *salt;    // whatever else its result depends on
    const char *program; // runs in place of the command's first word; `salt` must cover it
    bool discards;       // its standard output
    Limits limits;       // generous ones by default
    bool fresh;          // never cached, since it is run for its time
    const char *folder;  // to run in, which keeps its files from step to step; by default a new one
} Step;

Trial trial_new(Store *store, const char *launcher, Arena *arena);
// A trial that starts with the files of another, and no steps.
Trial trial_fork(const Trial *from);
void trial_clear(Trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

void trial_put(Trial *trial, const char *name, const char *text);
// Adds a file from outside, or returns false.
bool trial_import(Trial *trial, const char *name, const char *path);
// A missing file reads as empty.
const char *trial_text(const Trial *trial, const char *name);
// Where the store has the file, for reading only.
const char *trial_path(const Trial *trial, const char *name);
void trial_link(Trial *trial, const char *name, const char *existing);

// Runs the step or recalls it. The trial owns the record, whose `end` is "exit N", "signal N",
// "over the ... limit" or "not installed".
const json_t *trial_run(Trial *trial, const Step *step);
double step_seconds(const json_t *record);
bool step_ok(const json_t *record);
// An absent program, or one that says so with status 77.
bool step_missing(const json_t *record);
// One line for people: the step, its end and the telling line of its log.
const char *step_reason(Arena *arena, const json_t *record);

// Writes the input and the text files into `folder`, with a script that runs `before` and then the
// trial's steps, and so makes the rest.
void trial_keep(const Trial *trial, const json_t *before, const char *folder);
