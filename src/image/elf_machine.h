// What ELF says of each processor, as tables. A relocation stores `target - origin` in a field.
#pragma once

#include "image/image.h"

// S is the symbol and A the addend.
typedef enum {
    TO_NOTHING,
    TO_SYMBOL,      // S + A
    TO_ADDEND,      // A, since the file lies at its own addresses
    TO_RESOLVER,    // the same, and it names an indirect function
    TO_THREAD,      // S + A, where no symbol means the start of the thread-local data
    TO_GOT,         // the GOT + A
    TO_SLOT,        // A + a slot of the GOT that holds S
    TO_THREAD_SLOT, // A + a slot that holds S's distance from the thread pointer
    TO_DESCRIPTOR,  // A + a descriptor of S; see image_thread_address
    TO_MODULE,      // A + a descriptor of the start of the thread-local data
    // The dynamic loader's own.
    FILL_SLOT,
    FILL_MODULE,
    FILL_DESCRIPTOR,
    FILL_COPY,
} RelocationTarget;

typedef enum {
    FROM_ZERO,
    FROM_PLACE,
    FROM_PAGE, // of the place, to the target's page
    FROM_GOT,
    FROM_GOT_IF_BASED, // or from zero, in an i386 instruction with no base register
    FROM_GOT_PAGE,
    FROM_THREAD_POINTER,
    BACK_FROM_THREAD_POINTER, // the same distance, negated
    FROM_THREAD_START,
} RelocationOrigin;

typedef enum {
    BRANCH_NONE,
    BRANCH_PLAIN,
    BRANCH_ARM_JUMP,
    BRANCH_ARM_CALL, // calls can change to the other instruction set; jumps need a veneer
    BRANCH_THUMB_JUMP,
    BRANCH_THUMB_CONDITION,
    BRANCH_THUMB_CALL,
} BranchKind;

// Where the bits of a value lie in a little-endian word.
typedef struct {
    uint8_t size;
    struct {
        uint8_t from, width, to;
    } pieces[5];
    uint8_t shift;   // of the value before it is stored; an addend in the field is not shifted
    uint8_t branch;  // a BranchKind
    bool is_partial; // the low bits of an address whose page is found by another instruction
    bool flips; // bits 22 and 23 are inverted unless bit 24 is set, as in Thumb's long branches
} RelocationField;

typedef struct {
    uint16_t type;
    uint8_t target, origin;
    const RelocationField *field;
} RelocationRule;

typedef struct {
    uint16_t number; // e_machine
    uint8_t pointer_size;
    ImageMachine machine;
    uint8_t mode_bit;
    bool thread_data_above;   // the thread pointer and two words; else just below it
    bool has_mapping_symbols; // $d marks data among the code
    uint8_t stack_pointer,
        return_address; // DWARF's number for it, and the bytes that a call pushes
    const RelocationRule *rules;
    unsigned rule_count;
} ElfMachine;

// NULL if Assay does not read its code.
const ElfMachine *elf_machine(unsigned number, unsigned pointer_size);
const ElfMachine *elf_machine_of(const Image *image);
// NULL if it is not a well-known one.
const char *elf_machine_name(unsigned number);
// NULL if the type is unknown.
const RelocationRule *elf_rule(const ElfMachine *machine, unsigned type);

// The addend that `bits` hold.
uint64_t field_read(const RelocationField *field, uint64_t bits);
uint64_t field_write(const RelocationField *field, uint64_t bits, uint64_t value);
