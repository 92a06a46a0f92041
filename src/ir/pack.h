// Functions that are kept between stages, and freed one by one.
#pragma once

#include "ir/ir.h"

// A copy in one block, for g_free. What it allocates later goes in `arena`.
IrFunc *ir_pack(const IrFunc *f, Arena *arena);
