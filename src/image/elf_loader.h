// The state shared by the steps that load an ELF file. elf.c runs them in the order given here.
#pragma once

#include "image/build.h"
#include "image/code.h"
#include "image/elf_machine.h"

#include <gelf.h>

// What a relocation needs to know of one entry of the symbol table.
typedef struct {
    uint64_t address;
    uint32_t symbol; // 1 + its index among the image's symbols, or 0 if it is not one of them
    bool absolute;   // a number rather than an address
    bool is_function, is_got;
    uint64_t slot, thread_slot, descriptor,
        veneers[2]; // made up for a relocatable object, on first use
} ElfTarget;

typedef struct {
    GElf_Shdr header;
    Elf_Scn *scn;
    const char *name;
    uint64_t address; // in the image, or 0 if it is not loaded
    bool is_repeat;   // of a group that an earlier member of its archive has
} ElfSection;

typedef struct {
    const char *text;
    size_t size;
} ElfStrings;

typedef struct {
    uint64_t address;
    char kind; // the letter after the $
} ElfMapping;

typedef struct {
    uint64_t offset, addend;
    uint32_t type, symbol;
    bool has_addend; // if not, the field holds it
} ElfRelocation;

typedef struct {
    Builder b;
    Image *image;
    Elf *elf;
    GElf_Ehdr header;
    const ElfMachine *machine; // NULL if Assay does not read its code
    VEC(GElf_Phdr) segments;
    VEC(ElfSection) sections; // empty if the file has no usable section headers
    VEC(GElf_Dyn) dynamic;
    ElfStrings dynamic_strings;
    VEC(ElfTarget) targets;  // by index in the table that relocations refer to
    GElf_Phdr thread;        // the template of thread-local data in a linked file
    ImageRange got, veneers; // made up for a relocatable object, as far as they are used
    VEC(ElfMapping) mappings;
    Addresses slots;     // that GLOB_DAT, JUMP_SLOT and the like filled
    Addresses resolvers; // that IRELATIVE relocations name
    GHashTable *copies;  // the addresses that COPY relocations fill
    ImageRange frames;   // .eh_frame
} ElfLoader;

// Android's packed relocations; the tag after each gives the size.
enum { DT_ANDROID_REL = 0x6000000f, DT_ANDROID_RELA = 0x60000011, DT_ANDROID_RELR = 0x6fffe000 };

// elf.c
const GElf_Phdr *elf_segment(const ElfLoader *loader, uint32_t type);
const ElfSection *elf_section_of_type(const ElfLoader *loader, uint32_t type);
// The value of the first dynamic entry with this tag, or 0.
uint64_t elf_dynamic(const ElfLoader *loader, int64_t tag);
// The table that is loaded at `address`, cut to what the file holds there; NULL if that is nothing.
Elf_Data *elf_table(const ElfLoader *loader, uint64_t address, uint64_t size, Elf_Type type);
ElfStrings elf_section_strings(const ElfLoader *loader, size_t index);
// The string at `offset` in a table, or "".
const char *elf_string(ElfStrings strings, uint64_t offset);
bool elf_damaged(GError **error, const char *what);

// elf_layout.c
bool elf_lay_out(ElfLoader *loader, GError **error);
// Adds a constant section of zeros past everything else, and returns its address.
uint64_t elf_add_made_up(ElfLoader *loader, const char *name, uint64_t size, SectionKind kind);

// elf_debug.c: notes where the DWARF is, and returns that file if it is a separate one.
GBytes *elf_find_debug(ElfLoader *loader);

// elf_symbols.c
void elf_read_symbols(ElfLoader *loader);

// elf_relocate.c
void elf_relocate(ElfLoader *loader);
// Reads an entry of a REL or a RELA table. False past its end.
bool elf_relocation(Elf_Data *table, int index, ElfRelocation *relocation);
// The entries of a section, or NULL if it holds no relocations.
Elf_Data *elf_relocations(const ElfSection *section);
void elf_apply(ElfLoader *loader, const ElfRelocation *relocation);

// elf_dynamic.c: applies the relocations of a linked file.
void elf_relocate_linked(ElfLoader *loader);

// elf_unwind.c
void elf_read_unwind(ElfLoader *loader);

// elf_carve.c: finds the loader's tables, the GOT and the PLT when no section headers name them.
void elf_carve_segments(ElfLoader *loader);

// elf_arm.c
bool elf_arm_is_soft_float(const ElfLoader *loader);
// Keeps a mapping symbol, and returns false for any other.
bool elf_note_mapping(ElfLoader *loader, const char *name, uint64_t address);
void elf_apply_mappings(ElfLoader *loader);
// The address of the code that starts at this byte, with its mode bit.
uint64_t elf_code_address(const ElfLoader *loader, uint64_t address);
void elf_arm_read_index(ElfLoader *loader);
void elf_arm_reserve_veneers(ElfLoader *loader);
// Where the branch in `*word` must go to arrive at `target` in the right instruction set. It may
// change the instruction, and the place that its distance is counted from.
uint64_t elf_arm_branch(ElfLoader *loader, BranchKind kind, ElfTarget *target, uint64_t *place,
                        uint64_t *word);

// elf_module.c
bool elf_is_module_table(const char *name);
// Rewrites the branch whose distance is at `place`, if it goes to one of the kernel's thunks.
bool elf_replace_thunk(ElfLoader *loader, uint64_t place, const ElfTarget *target);
