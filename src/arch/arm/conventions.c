// The calling conventions of 32-bit Arm.
#include "arch/arm/arm.h"

#define FOUR_S(first)                                                                              \
    ARM_S0 + (first), ARM_S0 + (first) + 1, ARM_S0 + (first) + 2, ARM_S0 + (first) + 3

#define AAPCS                                                                                      \
    .int_arguments = {4, {0, 1, 2, 3}}, .int_results = {2, {0, 1}},                                \
    .clobbered = REGISTER_RANGE(ARM_R0, 4) | REGISTER_RANGE(ARM_IP, 1) |                           \
                 REGISTER_RANGE(ARM_LR, 17) |                                                      \
                 REGISTER_RANGE(ARM_D16, ARM_REGISTER_COUNT - ARM_D16),                            \
    .float_size = 4, .float_count = ARCH_NO_REGISTER, .static_chain = ARM_IP,                      \
    .result_address = ARCH_NO_REGISTER, .stack_alignment = 8, .unnamed = UNNAMED_AS_INTEGERS,      \
    .largest_argument = 16, .largest_result = 4, .aligns_pairs = true, .closes_registers = true,   \
    .splits = true, .extends_small = true, .va_list = {.size = 4}

const Convention arm_hard_float = {
    AAPCS,
    .name = "AAPCS with VFP",
    .float_arguments = {16, {FOUR_S(0), FOUR_S(4), FOUR_S(8), FOUR_S(12)}},
    .float_results = {8, {FOUR_S(0), FOUR_S(4)}},
    .structs = STRUCTS_OF_FLOATS,
};

const Convention arm_soft_float = {AAPCS, .name = "AAPCS"};
