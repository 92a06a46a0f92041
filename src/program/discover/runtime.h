// What the files that tell start-up code from the user's share. They run on published functions.
#pragma once

#include "program/discover/discovery.h"

static inline Function *runtime_function(const Discovery *d, uint64_t address) {
    return SORTED_FIND(d->program->functions, address);
}

bool runtime_calls(const Function *function, uint32_t callee);
// Marks what only the runtime calls.
void runtime_spread(const Discovery *d);
// Unmarks what the user's code needs, whoever wrote it. Returns how many are in use.
uint32_t runtime_keep_used(const Discovery *d);

void runtime_mark_windows(Discovery *d);
