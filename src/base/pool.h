// Runs independent tasks on several threads.
#pragma once

#include "base/arena.h"

// `scratch` is reset after each task. `worker` is below `jobs`, and names per-thread state.
typedef void PoolTask(void *context, uint32_t index, Arena *scratch, unsigned worker);

// Calls `task` once for each index below `count`, and returns when all are done. Tasks run on
// large stacks, so they may recurse in proportion to a function of the largest size we accept.
void pool_for(unsigned jobs, uint32_t count, PoolTask *task, void *context);
