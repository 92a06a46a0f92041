// The functions that compilers call to divide: see idioms_division.c.
#pragma once

#include "base/identifier.h"

// A function that had one of their names would call itself to divide, once it was compiled again.
void dividers_reserve_names(Identifiers *names);
