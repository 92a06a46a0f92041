// What the rest of Assay knows of a processor: how to decode, how to lift, and its conventions.
#pragma once

#include "arch/convention.h"
#include "ir/ir.h"

typedef enum {
    FLOW_NEXT,
    FLOW_JUMP,
    FLOW_BRANCH, // to `target` or to the next instruction
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_TRAP,
} Flow;

typedef enum { REFERENCE_ADDRESS, REFERENCE_READ, REFERENCE_WRITE } ReferenceKind;

// An address that an instruction names, other than a direct target.
typedef struct {
    uint64_t address;
    ReferenceKind kind;
} Reference;

// As much of an instruction as discovery needs.
typedef struct {
    uint8_t length;
    Flow flow;
    bool indirect; // the target is computed; if it is read from a fixed slot, references[0] is that
    bool padding;  // does nothing, or is of a kind that fills the gaps between functions
    uint16_t pops; // bytes of arguments that a return takes off the stack
    uint8_t context; // for decoding whichever instruction follows it: see arch_within
    uint64_t target;
    RegisterSet writes; // in whole or in part
    uint8_t reference_count;
    Reference references[2];
} Instruction;

// An instruction may change the meaning of the next few, as Thumb's `it` does. It then gives them a
// context other than 0, which `decode` and `format` take as part of the address. Without it they
// still find the right length and references.
static inline uint64_t arch_within(uint64_t address, uint8_t context) {
    return address | (uint64_t)context << 56;
}

// The machine's state part way through a block.
typedef struct {
    IrFunc *f;
    IrRef registers[ARCH_MAX_REGISTERS];
    RegisterSet read, written; // by this instruction; `xor eax, eax` and the like read nothing
    uint8_t context;           // in, and out for the next instruction: see arch_within
    Flow flow;                 // out
    IrRef operand;             // out: a branch's condition, a call's or an indirect jump's target
    const char *unsupported;   // out: the mnemonic, when lifting fails
} Lifter;

static inline IrRef lifter_get(Lifter *lifter, unsigned reg) {
    lifter->read |= register_bit(reg);
    return lifter->registers[reg];
}

static inline void lifter_set(Lifter *lifter, unsigned reg, IrRef value) {
    lifter->written |= register_bit(reg);
    lifter->registers[reg] = value;
}

// Bytes of code that look as if they referred to an address.
typedef struct {
    uint64_t target; // may fall short by the size of an immediate
    uint32_t offset;
    bool is_call, is_jump;
} Sighting;

typedef struct {
    const char *name; // of the processor
    ImageMachine machine;
    ImageSystem system;
    bool soft_float;
    const char *triple;      // for clang
    const char *c_flags;     // what compilers need beyond the dialect to build its C, or NULL
    const char *gcc_options; // and what only gcc needs, as its pragma spells that; or NULL
    uint8_t code_alignment;  // of every instruction
    uint8_t link_register;   // where a call leaves its return address, or ARCH_NO_REGISTER
    TypeModel model;
    uint8_t register_count, stack_pointer, flags;
    const char *const *register_names;
    const uint8_t *register_sizes;
    const uint8_t *dwarf_registers; // ours, by DWARF's number
    uint8_t dwarf_register_count;
    const Convention *convention;

    // False if the bytes at `address` are no instruction.
    bool (*decode)(const Image *image, uint64_t address, Instruction *instruction);
    // Appends the instruction as assembly text.
    void (*format)(const Image *image, uint64_t address, GString *out);
    // Sets the registers whose value at entry is fixed, such as a rounding mode.
    void (*enter)(Lifter *lifter);
    // Lifts one instruction and returns its length, or 0 if it has no lifting. Control flow is left
    // to the caller: a call or return only sets `operand`, and moves no return address.
    unsigned (*lift)(Lifter *lifter, uint64_t address);
    // Finds the references in `size` bytes of code, other than short jumps, along with some false
    // ones. `found` has room for two a byte. Returns their number. May be NULL.
    uint32_t (*skim)(const Image *image, uint64_t address, const uint8_t *bytes, uint32_t size,
                     Sighting *found);
} Arch;

// NULL if Assay does not read its code.
const Arch *arch_for(const Image *image);

static inline uint8_t arch_dwarf_register(const Arch *arch, uint64_t number) {
    return number < arch->dwarf_register_count ? arch->dwarf_registers[number] : ARCH_NO_REGISTER;
}
