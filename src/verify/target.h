// What checking needs to know of a processor, beyond its Arch. The emulator's own is in its Cpu.
#pragma once

#include "arch/arch.h"

// In the formulas S is the symbol, A the addend, P the place, and G a slot that holds S.
typedef enum {
    LINK_ABSOLUTE, // S + A
    LINK_RELATIVE, // S + A - P
    LINK_SLOT,     // G + A - P
    LINK_THREAD,   // S + A - the thread pointer
} LinkKind;

typedef struct {
    uint32_t type;
    LinkKind kind;
    uint8_t size; // 0 ends a table
} Relocation;

typedef struct {
    ImageMachine machine;
    const char *processor;    // the emulator's name for it
    const char *const *flags; // for clang; they limit it to `relocations`
    const Relocation *relocations;
    uint8_t frame_pointer, stack_pointer; // as DWARF numbers them
    uint8_t largest_in_registers;         // of the structs that are passed or returned
} Target;

// NULL if there is none.
const Target *target_for(const Image *image);
