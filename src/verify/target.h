// What checking needs to know of a target, beyond its Arch. The emulator's own is in its Cpu.
#pragma once

#include "arch/arch.h"

// What a relocation refers to: the symbol, a slot that holds its address, or a jump to it.
typedef enum { LINK_DIRECT, LINK_SLOT, LINK_VENEER } LinkRoute;

// What it writes of that address.
typedef enum {
    LINK_NONE,
    LINK_WORD,
    LINK_DISTANCE, // from the place, in 4 bytes
    LINK_ARM64_BRANCH,
    LINK_ARM64_PAGE,
    LINK_ARM64_OFFSET, // within the page
    LINK_ARM_BRANCH,
    LINK_ARM_LOW,
    LINK_ARM_HIGH,
} LinkField;

typedef struct {
    uint32_t type;
    LinkField field; // LINK_NONE ends a table
    LinkRoute route;
} Relocation;

typedef struct {
    ImageMachine machine;
    uint8_t systems; // a bit for each
    bool soft_float;
    const char *triple;  // if not the Arch's: one with the same ABI, for which clang makes ELF
    const char *flags;   // for clang; they limit it to `relocations`
    const char *headers; // where Debian puts the C library's, if clang does not look there
    ImageFormat format;  // of the object that clang makes
    const Relocation *relocations;
    uint64_t veneer;                      // code that jumps to the address in the 8 bytes after it
    uint8_t frame_pointer, stack_pointer; // as DWARF numbers them
} Target;

// NULL if there is none.
const Target *target_for(const Arch *arch);
// NULL if the target has no such type.
const Relocation *target_relocation(const Target *target, uint32_t type);
// The addend that an object keeps in the field itself.
int64_t target_addend(const Relocation *how, const uint8_t *field);
// Writes an address into the field, which will lie at `place`. False if it does not fit.
bool target_patch(const Relocation *how, uint8_t *field, uint64_t place, uint64_t address,
                  unsigned word);
