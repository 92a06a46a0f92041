// One run on the supply's input.
//
// The sides run in step from one call to the next. At each call that has no model they are
// compared, and both get the same answer from the input.
#pragma once

#include "emulate/compare.h"

typedef enum {
    OUTCOME_SAME,
    OUTCOME_DIFFERENT,
    OUTCOME_DROPPED, // the original did not finish, or a side met what cannot be emulated
} Outcome;

// `steps` limits the original's blocks. Alone it is several times as fast, and is never different.
Outcome trial_alone(Machine *m, uint64_t steps);
// `patience` limits the candidate's blocks, beyond those that the original's own work allows it.
Outcome trial_paired(Machine *m, uint64_t steps, uint64_t patience, Difference *difference);
// Whether an exact candidate goes outside one of its arrays.
bool trial_overruns(Machine *m, uint64_t steps);
// Whether the original finishes, and does the same whatever is in memory that has no value and
// wherever the stack is. If not, the input is outside its contract.
bool trial_is_defined(Machine *m, uint64_t steps);
// Whether the original depends on registers that a prototype leaves out.
bool trial_needs_leftovers(Machine *m, uint64_t steps);
