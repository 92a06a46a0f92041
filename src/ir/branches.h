// Operations that a compiler spells as a branch with two arms.
#pragma once

#include "ir/ir.h"

// Gives both arms of each such branch the one operation, which leaves the branch nothing to choose.
// The function must be tidy. Returns whether it changed, and so needs simplifying again.
bool ir_undo_branches(IrFunc *f);
