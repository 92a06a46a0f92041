// Simplification of a node as it is made. Private to this folder.
#pragma once

#include "ir/ir.h"

// A ref with the value of `node`, or 0 if the node is already in its simplest form.
IrRef ir_fold(IrFunc *f, IrNode node);
// The bits of the node's low 64 that are 0 whatever its operands hold. It may set bits past the
// node's size.
uint64_t ir_known_zeros(const IrFunc *f, const IrNode *node);
