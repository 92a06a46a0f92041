// Rewrites that hold only where they stand, by the ranges that branches and loops give to values.
#pragma once

#include "ir/ir.h"

// Gives counted loops one plain counter, and takes out the widening and the changes of sign that
// compilers add where they know a value's range. The function must be tidy. Returns whether it
// changed, and so needs tidying again.
bool ir_use_ranges(IrFunc *f);
