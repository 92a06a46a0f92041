// The calling conventions of x86.
#include "arch/x86/x86.h"

#define FOUR_XMM(first) X86_XMM(first), X86_XMM(first + 1), X86_XMM(first + 2), X86_XMM(first + 3)
// What every convention lets a call change.
#define SCRATCH                                                                                    \
    (REGISTER_RANGE(X86_RAX, 3) | REGISTER_RANGE(X86_FLAGS, 1) | REGISTER_RANGE(X86_ST0, 8) |      \
     REGISTER_RANGE(X86_STATUS, 1) | REGISTER_RANGE(X86_MM0, X86_REGISTER_COUNT - X86_MM0))

const Convention x86_64_system_v = {
    .name = "System V",
    .int_arguments = {6, {X86_RDI, X86_RSI, X86_RDX, X86_RCX, X86_R8, X86_R9}},
    .float_arguments = {8, {FOUR_XMM(0), FOUR_XMM(4)}},
    .int_results = {2, {X86_RAX, X86_RDX}},
    .float_results = {2, {X86_XMM(0), X86_XMM(1)}},
    .long_double_results = {2, {X86_ST0, X86_ST0 + 1}},
    .clobbered = SCRATCH | REGISTER_RANGE(X86_RSI, 6) | REGISTER_RANGE(X86_XMM0, 32),
    .float_size = 8,
    .float_count = X86_RAX,
    .static_chain = X86_R10,
    .result_address = ARCH_NO_REGISTER,
    .return_address = 8,
    .stack_alignment = 16,
    .red_zone = 128,
    .structs = STRUCTS_BY_WORD,
    .largest_argument = 16,
    .largest_result = 16,
    .extends_small = true,
    .passes_vectors = true,
    .va_list = {.size = 24, .stack_field = 8, .registers_field = 16, .float_stride = 16},
};

const Convention x86_64_microsoft = {
    .name = "Microsoft x64",
    .int_arguments = {4, {X86_RCX, X86_RDX, X86_R8, X86_R9}},
    .float_arguments = {4, {FOUR_XMM(0)}},
    .int_results = {1, {X86_RAX}},
    .float_results = {1, {X86_XMM(0)}},
    .long_double_results = {1, {X86_ST0}},
    .clobbered = SCRATCH | REGISTER_RANGE(X86_R8, 4) | REGISTER_RANGE(X86_XMM0, 12),
    .float_size = 8,
    .float_count = ARCH_NO_REGISTER,
    .static_chain = ARCH_NO_REGISTER,
    .result_address = ARCH_NO_REGISTER,
    .return_address = 8,
    .home_bytes = 32,
    .stack_alignment = 16,
    .unnamed = UNNAMED_TWICE,
    .largest_argument = 8,
    .largest_result = 8,
    .powers_of_two = true,
    .by_reference = true,
    .shares_positions = true,
    .va_list = {.size = 8},
};

// The registers are those of `regparm`, which include those of `fastcall` and `thiscall`.
#define CDECL                                                                                      \
    .name = "cdecl", .int_arguments = {3, {X86_RAX, X86_RDX, X86_RCX}},                            \
    .int_results = {2, {X86_RAX, X86_RDX}}, .long_double_results = {1, {X86_ST0}},                 \
    .clobbered = SCRATCH | REGISTER_RANGE(X86_XMM0, 32), .float_size = 8,                          \
    .float_count = ARCH_NO_REGISTER, .static_chain = ARCH_NO_REGISTER,                             \
    .result_address = ARCH_NO_REGISTER, .return_address = 4, .extends_small = true,                \
    .registers_optional = true, .va_list = {.size = 4}

const Convention x86_32_system_v = {CDECL, .stack_alignment = 16, .pops_result_address = true};
const Convention x86_32_microsoft = {CDECL,
                                     .private_arguments = {3, {X86_RBX, X86_RSI, X86_RDI}},
                                     .private_floats = {6, {FOUR_XMM(0), X86_XMM(4), X86_XMM(5)}},
                                     .stack_alignment = 4,
                                     .largest_result = 8,
                                     .powers_of_two = true};
