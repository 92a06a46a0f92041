// Takes the code out of a model's answer, and makes sure that compiling it reads no file of the
// user's.
#pragma once

#include "base/arena.h"

#include <stdbool.h>

// Models that reason aloud do so first, and quote drafts as they go.
const char *answer_after_thinking(const char *answer);
// The last long fenced block that defines the function `name`, or failing that another; or the
// whole answer if it is plainly C; else NULL.
const char *answer_code(Arena *arena, const char *answer, const char *name);

typedef struct {
    const char *code;    // what may be compiled
    const char *refusal; // why nothing may, in words for the model; or NULL
} Screened;

// Code that shares a file with other functions must leave nothing defined for them, so it loses its
// includes, apart from those of freestanding headers, and may have no other directive.
Screened answer_screen(Arena *arena, const char *code, bool shares_file);
