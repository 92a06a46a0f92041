// The headers that `-include` forces on many units, which is how CMake and Meson name a precompiled
// header. gcc compiles them once for all the units that have the same flags, as in the project's
// own build.
#pragma once

#include "scan/inputs.h"

struct Prelude {
    const char *header; // what its units include in their place
    gint waiting;       // the units that may yet need it
    GMutex lock;        // for these two
    bool is_tried;
    Compiled made; // with no image
};

// Gives a prelude to each unit that shares one with enough others.
void preludes_plan(Inputs *inputs, const char *scratch);
// Called once for each unit. A prelude may take hundreds of megabytes, so the last deletes it.
void prelude_leave(Prelude *prelude);
