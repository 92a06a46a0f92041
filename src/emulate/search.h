// Looks for an input on which a candidate and its original differ.
#pragma once

#include "emulate/machine.h"

// The result depends only on the plan and the task.
void search_function(Machine *m, Task task, Report *report);
