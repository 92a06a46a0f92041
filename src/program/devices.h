// A fixed address outside the file may be a device's register, where each access counts, at its own
// width and in its own order. As an intrinsic it is safe from our passes and from the next
// compiler.
#pragma once

#include "ir/ir.h"

// Changes the function in place, and returns it.
IrFunc *devices_mark(IrFunc *f);
