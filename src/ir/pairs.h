// Numbers of 8 bytes on a processor whose registers hold 4, made whole again.
//
//     low = a0 * b0;  high = umulh(a0, b0) + a0 * b1 + a1 * b0        whole = a * b
#pragma once

#include "ir/ir.h"

// For a lifter: an addition or subtraction of a and b with the carry of `flags`, as the upper half
// of one operation. It applies where `flags` is the FLAGS_ADD or FLAGS_SUB of the lower halves.
typedef struct {
    IrRef flags; // carry, sign and overflow are the instruction's; 0 if this does not apply
    IrRef value; // 0 too after a mere comparison, whose carry is more likely a number to add
} IrCarry;
IrCarry ir_carry_on(IrFunc *f, IrOp op, IrRef flags, IrRef a, IrRef b);

// The half of a shift by up to 63 that depends on one half alone: the lower for IR_SHL, else the
// upper.
IrRef pair_shifted_alone(IrFunc *f, IrOp op, IrRef half, IrRef count);

// Joins the halves of values, phis, loads, stores and comparisons, wherever something shows that
// they belong together. What it joins may show more. Returns whether it changed a tidy function,
// and leaves it to be simplified.
bool ir_join_pairs(IrFunc *f);
// Turns what is done to an upper half alone into operations on the whole. This comes last, as it
// hides halves.
bool ir_widen_halves(IrFunc *f);
