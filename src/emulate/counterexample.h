// Makes sure of a difference, shrinks its input, and puts it in words.
#pragma once

#include "emulate/trial.h"

// Zeroed means that there is none yet.
typedef struct {
    bool found, doubtful;
    uint64_t steps;
    Input input;
} Counterexample;

// Whether in the last run the candidate overran an array, as the original too may have done, each
// over other variables.
bool counterexample_is_doubtful(Machine *m, uint64_t steps);
// Whether some number of the last input, once it is large, makes the original overrun its frame. If
// none does, the original checks its indices, and stayed within bounds.
bool counterexample_is_unguarded(Machine *m, uint64_t steps);
// Whether the difference of the last run is the candidate's fault. The first that is, is kept.
bool counterexample_offer(Counterexample *counterexample, Machine *m, uint64_t steps);
void counterexample_explain(Counterexample *counterexample, Machine *m, Report *report);
