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
    ARM_LANE_FLAGS,  // the GE bits, each as a byte of ones or zeros
    ARM_EXCLUSIVE,   // what the last load-exclusive saw
    ARM_REGISTER_COUNT,
};

enum { ARM_DWARF_COUNT = 96 };

extern const char *const arm_names[ARM_REGISTER_COUNT];
extern const uint8_t arm_sizes[ARM_REGISTER_COUNT], arm_dwarf_registers[ARM_DWARF_COUNT];
extern const Convention arm_hard_float, arm_soft_float;

// The members of an Arch that no system changes. gcc would join two loads of a word, which may be
// out of line, into one that may not.
#define ARM_PROCESSOR                                                                              \
    .name = "Arm", .machine = MACHINE_ARM, .c_flags = "-mthumb",                                   \
    .gcc_options = "no-peephole2,no-schedule-fusion", .code_alignment = 2,                         \
    .link_register = ARM_LR, .register_count = ARM_REGISTER_COUNT, .stack_pointer = ARM_SP,        \
    .flags = ARM_FLAGS, .register_names = arm_names, .register_sizes = arm_sizes,                  \
    .dwarf_registers = arm_dwarf_registers, .dwarf_register_count = ARM_DWARF_COUNT,               \
    .decode = arm_decode, .format = arm_format, .enter = arm_enter, .lift = arm_lift

bool arm_decode(const Image *image, uint64_t address, Instruction *instruction);
void arm_format(const Image *image, uint64_t address, GString *out);
void arm_enter(Lifter *lifter);
unsigned arm_lift(Lifter *lifter, uint64_t address);
