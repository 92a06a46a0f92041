// An instruction as assembly text would show it, for rules that are written in those terms.
#pragma once

#include "arch/arch.h"

typedef enum {
    TRAIT_XOR = 1 << 0,           // that does not just clear a register
    TRAIT_XOR_REGISTER = 1 << 1,  // with a register that is no stack pointer, so not of a cookie
    TRAIT_COMPUTED_CALL = 1 << 2, // through a register, or memory that one points to
    TRAIT_CALL_NEXT = 1 << 3,     // of the next instruction, to learn its address
    TRAIT_PROCESS_BLOCK = 1 << 4, // reads the address of Windows' process environment block
} InstructionTrait;

// A number that is no address: an immediate, or what is added to a pointer.
typedef struct {
    uint64_t value;
    uint8_t operand;
    bool is_offset;
} OperandValue;

typedef struct {
    const char *mnemonic;
    const char *segment; // that overrides the usual one, or NULL
    unsigned traits;
    uint8_t stack_text; // printable characters that it stores in the frame
    uint8_t count;
    OperandValue values[4];
} Operands;

typedef bool OperandReader(const Image *image, uint64_t address, Operands *operands);
OperandReader x86_operands;

// NULL for a processor that builds its constants in several steps, so that only its IR shows them.
static inline OperandReader *arch_operand_reader(const Arch *arch) {
    return arch->machine == MACHINE_X86_64 || arch->machine == MACHINE_X86 ? x86_operands : NULL;
}

// What rules call the processor.
static inline const char *arch_rule_name(ImageMachine machine) {
    static const char *const names[MACHINE_OTHER + 1] = {[MACHINE_X86_64] = "amd64",
                                                         [MACHINE_X86] = "i386",
                                                         [MACHINE_ARM64] = "aarch64",
                                                         [MACHINE_ARM] = "arm",
                                                         [MACHINE_OTHER] = "other"};
    return names[machine];
}
