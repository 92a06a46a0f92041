// Makes sure of a difference, shrinks its input, and puts it in words.
#pragma once

#include "emulate/trial.h"

// Zeroed means that there is none yet.
typedef struct {
    bool found;
    uint64_t steps;
    Input input;
} Counterexample;

// Whether in the last run the candidate overran an array, and the original had no room for a larger
// one. Both may then have overrun, each over other variables.
bool counterexample_is_doubtful(const Machine *m);
// Whether the difference of the last run is the candidate's fault. The first that is, is kept.
bool counterexample_offer(Counterexample *counterexample, Machine *m, uint64_t steps);
void counterexample_explain(Counterexample *counterexample, Machine *m, Report *report);
