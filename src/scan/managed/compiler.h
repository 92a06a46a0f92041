// What running rustc, cargo and swiftc have in common.
#pragma once

#include "scan/inputs.h"

typedef struct {
    const SourceFile *source;
    const char *scratch;
    const char *stem; // a path in the scratch folder, without an ending, that is this unit's own
    unsigned seconds;
    Arena *arena;
    Compiled result;
} Compilation;

// Runs a command, and returns all that it printed. If it fails, the job's result says why.
const char *compiler_run(Compilation *job, Words command, const char *folder, Words settings);
// The absolute path of the program that the variable names, or else of `usual`; or NULL.
const char *compiler_find(const char *variable, const char *usual, Arena *arena);
// The user's -D options, as NAME or NAME=VALUE.
Words compiler_defines(const Inputs *inputs);

// `folder` is NULL for the working one.
const char *path_absolute(Arena *arena, const char *file, const char *folder);
const char *path_folder(Arena *arena, const char *file);
// The file's name without its ending, and with `_` for all that can't be in an identifier.
const char *path_stem(Arena *arena, const char *file);
bool path_is_within(const char *path, const char *folder);
