// The x86 processor: its register numbers, and the entry points behind its Arch.
#pragma once

#include "arch/arch.h"

// The general registers are in the order of their encoding. 32-bit code has the same numbers, and
// leaves some unused.
enum {
    X86_RAX,
    X86_RCX,
    X86_RDX,
    X86_RBX,
    X86_RSP,
    X86_RBP,
    X86_RSI,
    X86_RDI,
    X86_R8,
    X86_R9,
    X86_R10,
    X86_R11,
    X86_XMM0 = 16, // two registers each
    X86_FLAGS = X86_XMM0 + 32,
    X86_ST0,                   // the top of the x87 stack, so a push renames all eight
    X86_CONTROL = X86_ST0 + 8, // the x87 control word
    X86_STATUS,                // the four condition bits of the x87 status word, in place
    X86_DIRECTION,             // a boolean
    X86_MM0,                   // apart from the x87 stack, as programs never mix the two
    X86_YMM0 = X86_MM0 + 8,    // the upper 16 bytes of each vector, as two more registers
    X86_REGISTER_COUNT = X86_YMM0 + 32,
};

enum { X86_DEFAULT_CONTROL = 0x37f }; // round to nearest, at full precision, with no traps

#define X86_XMM(number) (X86_XMM0 + 2 * (number))
enum { X86_64_DWARF_COUNT = 33, X86_32_DWARF_COUNT = 29 };

extern const char *const x86_64_names[X86_REGISTER_COUNT], *const x86_32_names[X86_REGISTER_COUNT];
extern const uint8_t x86_64_sizes[X86_REGISTER_COUNT], x86_64_dwarf_registers[X86_64_DWARF_COUNT];
extern const uint8_t x86_32_sizes[X86_REGISTER_COUNT], x86_32_dwarf_registers[X86_32_DWARF_COUNT];
extern const Convention x86_64_system_v, x86_64_microsoft, x86_32_system_v, x86_32_microsoft;

// The members of an Arch that no system changes.
#define X86_PROCESSOR(bits)                                                                        \
    .code_alignment = 1, .link_register = ARCH_NO_REGISTER, .register_count = X86_REGISTER_COUNT,  \
    .stack_pointer = X86_RSP, .flags = X86_FLAGS, .register_names = x86_##bits##_names,            \
    .register_sizes = x86_##bits##_sizes, .dwarf_registers = x86_##bits##_dwarf_registers,         \
    .dwarf_register_count = X86_##bits##_DWARF_COUNT, .decode = x86_decode, .format = x86_format,  \
    .enter = x86_enter, .lift = x86_lift
#define X86_64_PROCESSOR                                                                           \
    .name = "x86-64", .machine = MACHINE_X86_64, .skim = x86_skim, X86_PROCESSOR(64)
// Left to the x87, a float or a double would be computed at a precision that C does not fix.
#define X86_32_PROCESSOR                                                                           \
    .name = "x86", .machine = MACHINE_X86, .c_flags = "-msse2 -mfpmath=sse", X86_PROCESSOR(32)

// The image's pointer size tells these which kind of code they read.
bool x86_decode(const Image *image, uint64_t address, Instruction *instruction);
void x86_format(const Image *image, uint64_t address, GString *out);
uint32_t x86_skim(const Image *image, uint64_t address, const uint8_t *bytes, uint32_t size,
                  Sighting *found);
void x86_enter(Lifter *lifter);
unsigned x86_lift(Lifter *lifter, uint64_t address);
