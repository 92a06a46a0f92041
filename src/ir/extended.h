// Floats that the x87 holds in 10 bytes, though a float or a double would do.
#pragma once

#include "ir/ir.h"

// phi(widen a, widen b) = widen phi(a, b), through whole webs of phis. Returns whether it changed a
// tidy function, and leaves it to be simplified.
bool ir_narrow_extended(IrFunc *f);
