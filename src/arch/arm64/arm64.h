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
    ARM64_EXCLUSIVE, // two registers: what the last load-exclusive saw
    ARM64_REGISTER_COUNT = ARM64_EXCLUSIVE + 2,
};

#define ARM64_V(number) (ARM64_V0 + 2 * (number))

enum { ARM64_DWARF_COUNT = 96 };

extern const char *const arm64_names[ARM64_REGISTER_COUNT];
extern const uint8_t arm64_sizes[ARM64_REGISTER_COUNT], arm64_dwarf_registers[ARM64_DWARF_COUNT];
extern const Convention arm64_standard, arm64_apple, arm64_microsoft;

// The members of an Arch that no system changes.
#define ARM64_PROCESSOR                                                                            \
    .name = "AArch64", .machine = MACHINE_ARM64, .code_alignment = 4, .link_register = ARM64_LR,   \
    .register_count = ARM64_REGISTER_COUNT, .stack_pointer = ARM64_SP, .flags = ARM64_FLAGS,       \
    .register_names = arm64_names, .register_sizes = arm64_sizes,                                  \
    .dwarf_registers = arm64_dwarf_registers, .dwarf_register_count = ARM64_DWARF_COUNT,           \
    .decode = arm64_decode, .format = arm64_format, .enter = arm64_enter, .lift = arm64_lift

bool arm64_decode(const Image *image, uint64_t address, Instruction *instruction);
void arm64_format(const Image *image, uint64_t address, GString *out);
void arm64_enter(Lifter *lifter);
unsigned arm64_lift(Lifter *lifter, uint64_t address);
