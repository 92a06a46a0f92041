// What the model is asked. A round's prompt holds all that it needs, so nothing is remembered.
#pragma once

#include "refine/chat.h"
#include "refine/subject.h"

// The answer before, and what was wrong with it. Either may be NULL.
typedef struct {
    const char *candidate, *feedback;
} Attempt;

// `callees` tells what has been learned of them, a line for each; it may be empty.
Prompt prompt_for_code(const Settings *settings, const Subject *subject, const char *callees,
                       Attempt last, Arena *arena);
// `names` has a JSON field to fill in for each that may change.
Prompt prompt_for_names(const Subject *subject, const char *callees, const char *names,
                        const char *feedback, Arena *arena);
