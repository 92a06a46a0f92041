// The calling conventions of AArch64.
#include "arch/arm64/arm64.h"

#define FOUR_V(first) ARM64_V(first), ARM64_V(first + 1), ARM64_V(first + 2), ARM64_V(first + 3)
// A callee keeps only the low halves of v8 to v15.
#define UPPER_HALVES ((RegisterSet)0xaaaa << ARM64_V(8))

#define AAPCS64                                                                                    \
    .int_arguments = {8, {0, 1, 2, 3, 4, 5, 6, 7}},                                                \
    .float_arguments = {8, {FOUR_V(0), FOUR_V(4)}}, .int_results = {2, {0, 1}},                    \
    .float_results = {4, {FOUR_V(0)}},                                                             \
    .clobbered = REGISTER_RANGE(ARM64_X0, 19) | REGISTER_RANGE(ARM64_LR, 1) |                      \
                 REGISTER_RANGE(ARM64_V0, 16) | UPPER_HALVES | REGISTER_RANGE(ARM64_V(16), 35),    \
    .float_size = 8, .float_count = ARCH_NO_REGISTER, .result_address = 8, .stack_alignment = 16,  \
    .structs = STRUCTS_OF_FLOATS, .largest_argument = 16, .largest_result = 16,                    \
    .by_reference = true, .closes_registers = true, .passes_vectors = true

const Convention arm64_standard = {
    AAPCS64,
    .name = "AAPCS64",
    .static_chain = 18,
    .aligns_pairs = true,
    .va_list = {.size = 32, .stack_field = 0, .registers_field = 8, .float_stride = 16},
};

const Convention arm64_apple = {
    AAPCS64,
    .name = "Apple arm64",
    .static_chain = ARCH_NO_REGISTER,
    .red_zone = 128,
    .unnamed = UNNAMED_ON_STACK,
    .packs_stack = true,
    .extends_small = true,
    .va_list = {.size = 8},
};

const Convention arm64_microsoft = {
    AAPCS64,
    .name = "Microsoft ARM64",
    .static_chain = ARCH_NO_REGISTER,
    .unnamed = UNNAMED_AS_INTEGERS,
    .aligns_pairs = true,
    .va_list = {.size = 8},
};
