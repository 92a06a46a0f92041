// Arithmetic on the lanes of vectors, which is the same for AArch64 and for Arm's NEON.
//
// An encoding names the operation on one lane, and has options for which lanes meet. The fields are
// q for all 16 bytes (or for the upper 8, where operands differ in size), l for the lowest lane
// alone, z or y for the lane's size, u for unsigned, r to round, and o to subtract.
#pragma once

#include "arch/aarch/lift.h"

enum {
    // The size of a lane is that of the narrower ones.
    WIDENS = 1ULL << 32,
    FIRST_IS_WIDE = 1ULL << 33,
    NARROWS = 1ULL << 34,
    PAIRS = 1ULL << 35,  // neighbours meet
    ACROSS = 1ULL << 36, // all lanes meet
    BY_ELEMENT = 1ULL << 37,
    ACCUMULATES = 1ULL << 38,
    SATURATES = 1ULL << 39,
    TO_UNSIGNED = 1ULL << 40, // from signed operands
    REVERSED = 1ULL << 41,    // the operands change places
    ON_MAGNITUDES = 1ULL << 42,
    IS_FUSED = 1ULL << 43,
};

// clang-format off
typedef enum {
    LANE_MOVE, LANE_NOT, LANE_NEGATE, LANE_ABSOLUTE,
    LANE_LEADING_SIGNS, LANE_LEADING_ZEROS, LANE_COUNT, LANE_REVERSE,
    LANE_AND, LANE_CLEAR, LANE_OR, LANE_OR_NOT, LANE_XOR, LANE_SELECT, LANE_IF_SET, LANE_IF_CLEAR,
    LANE_ADD, LANE_HALVE, LANE_HIGH_HALF, LANE_MAX, LANE_MIN, LANE_DISTANCE,
    LANE_MULTIPLY, LANE_POLYNOMIAL, LANE_DOUBLED, LANE_DOUBLED_HIGH, LANE_DOT,
    LANE_EQUAL, LANE_TEST, LANE_GREATER, LANE_NOT_LESS,
    LANE_SHIFT, LANE_LEFT, LANE_RIGHT, LANE_INSERT_LEFT, LANE_INSERT_RIGHT,
} LaneOp;
// clang-format on

// Lifters of whole instructions. What the op is, is after each.
void lanes_integers(Aarch *c);    // a LaneOp
void lanes_floats(Aarch *c);      // a FloatOp
void lanes_compare(Aarch *c);     // the relations between floats that give ones
void lanes_round(Aarch *c);       // a Rounding
void lanes_to_integers(Aarch *c); // a Rounding
void lanes_to_floats(Aarch *c);
void lanes_resize_floats(Aarch *c);

// crypto.c: the low 8 bytes of a product without carries, or the high 8.
IrRef aarch_carryless(IrFunc *f, IrRef a, IrRef b, bool high);
