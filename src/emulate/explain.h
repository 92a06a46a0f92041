// Puts the last run, which ended in a difference, into a report's texts.
#pragma once

#include "emulate/compare.h"

void explain_difference(Machine *m, const Difference *difference, bool needs_leftovers,
                        Report *report);
