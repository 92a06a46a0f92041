// Ways to change an input. None removes or reorders cells that it does not replace.
#pragma once

#include "emulate/machine.h"

enum { RECENT_CELLS = 24 };

// What a run had just read and compared at some point.
typedef struct {
    Comparison comparison;
    bool compared;
    bool is_switch; // any value up to the comparison's bound may lead somewhere new
    bool is_aim;    // the comparison's second value is just what the first should become
    uint8_t count;
    uint16_t cells[RECENT_CELLS]; // the latest first
} Moment;

// The moment of the last run at which it had made so many reads. It has no comparison.
Moment mutate_moment(const Machine *m, uint32_t reads);

// These change the supply's input, which must be the one that the moment came from.
// Tries to make the branch at a moment go another way.
void mutate_towards(Machine *m, Random *random, const Moment *moment);
void mutate_at_random(Machine *m, Random *random);
// Tries to remove the reason why the original did not finish the last run. False if it cannot.
bool mutate_repair(Machine *m, Random *random);
