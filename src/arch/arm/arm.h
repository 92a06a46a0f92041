// The 32-bit Arm processor: its register numbers, and the entry points behind its Arch.
//
// An address in Thumb code has its lowest bit set, everywhere, just as a pointer to it has.
#pragma once

#include "arch/arch.h"

enum {
    ARM_R0,
    ARM_IP = 12,
    ARM_SP,
    ARM_LR,
    ARM_S0,                // of 4 bytes, so that d0 is s0 and s1
    ARM_D16 = ARM_S0 + 32, // of 8 bytes, as these have no halves
    ARM_FLAGS = ARM_D16 + 16,
    ARM_FLOAT_FLAGS, // of the last VFP comparison
    ARM_LANE_FLAGS,  // the GE bits
    ARM_EXCLUSIVE,   // what the last load-exclusive saw
    ARM_REGISTER_COUNT,
};

extern const Convention arm_hard_float, arm_soft_float;
