// The AArch64 processor: its register numbers, and the entry points behind its Arch.
#pragma once

#include "arch/arch.h"

enum {
    ARM64_X0,
    ARM64_FP = 29,
    ARM64_LR,
    ARM64_SP,
    ARM64_V0, // two registers each
    ARM64_FLAGS = ARM64_V0 + 64,
    ARM64_REGISTER_COUNT,
};

#define ARM64_V(number) (ARM64_V0 + 2 * (number))

extern const Convention arm64_standard, arm64_apple, arm64_microsoft;
