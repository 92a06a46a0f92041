// Looks for an input on which a candidate and its original differ.
#pragma once

#include "emulate/machine.h"

// The result depends only on the plan and the task.
enum { MAX_COUNTEREXAMPLES = 4 };

// Fills that many reports at most, as far as `has_next` goes.
void search_function(Machine *m, Task task, Report *reports);
