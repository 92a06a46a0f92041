// The state shared by the steps that load a Mach-O file.
#pragma once

#include "image/build.h"
#include "image/macho.h"

// The low byte of a section's flags.
enum {
    MACHO_ZEROS = 0x1,
    MACHO_SLOTS = 0x6,
    MACHO_LAZY_SLOTS = 0x7,
    MACHO_STUBS = 0x8,
    MACHO_CONSTRUCTORS = 0x9,
    MACHO_DESTRUCTORS = 0xa,
    MACHO_LARGE_ZEROS = 0xc,
    MACHO_THREAD_DATA = 0x11,
    MACHO_THREAD_ZEROS = 0x12,
    MACHO_THREAD_VARIABLES = 0x13,
    MACHO_THREAD_SLOTS = 0x14,
    MACHO_CONSTRUCTOR_OFFSETS = 0x16,
};

// What a relocation needs to know of one entry of the symbol table.
typedef struct {
    uint64_t address;
    uint32_t symbol; // 1 + its index among the image's symbols, or 0 if it is not one of them
    uint64_t slot;   // made up for an object, on first use
} MachoTarget;

typedef struct {
    Builder b;
    Image *image;
    MachoFile *file;
    uint64_t base; // of the header, which the tables' offsets count from
    uint64_t bias; // what is added to an object's addresses
    uint64_t headers_size, main_offset, mapped;
    GString *search_path;
    Indices first_sections;        // of each segment
    Addresses rebased;             // words that hold their pointers already
    VEC(MachoTarget) targets;      // by index in the symbol table
    GHashTable *imports, *defined; // from the file's spelling to 1 + the index of a symbol
    uint64_t budget;               // of work, since a few bytes can ask for any amount

    // The tables that load commands point to; each is empty if there is none.
    Reader symbols, strings, indirect, external_relocations, local_relocations;
    Reader rebases, binds, weak_binds, lazy_binds, exports, chains, starts, data_in_code;
    bool has_fixups; // of either modern kind
} MachoLoader;

static inline unsigned macho_section_type(const MachoSection *section) {
    return section->flags & 0xff;
}

static inline bool macho_is_debug(const MachoSection *section) {
    return g_str_equal(section->segment, "__DWARF");
}

// Takes `cost` from the budget; false once that is spent.
static inline bool macho_spend(MachoLoader *l, uint64_t cost) {
    l->budget -= MIN(l->budget, cost);
    return l->budget;
}

// macho.c
// The slice of a universal file for `arch`, or the default one if that is NULL; `failed` if it has
// none. A thin file is its own slice. `names`, unless NULL, gets those of all the slices.
Reader macho_slice(Reader file, const char *arch, GString *names);
bool macho_read_header(MachoLoader *l, GError **error);

// macho_symbols.c
void macho_read_symbols(MachoLoader *l);
void macho_read_exports(MachoLoader *l);
// The index of the symbol that a fixup names; it becomes an import if it is not known.
uint32_t macho_symbol(MachoLoader *l, const char *name, int64_t ordinal, bool weak);

// macho_fixups.c
void macho_read_fixups(MachoLoader *l);

// macho_relocate.c
bool macho_relocate(MachoLoader *l, GError **error);

// macho_tables.c
void macho_read_functions(MachoLoader *l);
void macho_add_thread(MachoLoader *l);
