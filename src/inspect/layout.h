// What the three executable formats have in common, as their headers state it. Unlike an Image it
// keeps offsets, permissions and raw names, and exists for processors whose code Assay can't read.
#pragma once

#include "base/reader.h"
#include "image/image.h"

#include <gelf.h>

typedef enum { LAYOUT_UNKNOWN, LAYOUT_ELF, LAYOUT_PE, LAYOUT_MACHO } LayoutFormat;

typedef struct {
    const char *name;
    uint64_t address, size;     // in memory; the size is 0 if it is not loaded
    uint64_t offset, file_size; // as claimed, so perhaps past the file's end
    bool readable, writable, executable;
    double entropy;
} Region;
typedef VEC(Region) Regions;

typedef struct {
    const char *name;    // NULL if it goes by ordinal
    const char *library; // for an export, what it is forwarded to; may be NULL
    uint64_t address;    // or 0
    uint32_t ordinal;
    bool delayed;
} Linkage;

typedef struct {
    LayoutFormat format; // by its magic number, even if nothing else could be read
    const char *machine, *kind;
    unsigned bits;
    uint64_t entry;   // or 0
    uint64_t end;     // of the last byte that the headers account for
    Regions sections; // as people know them
    Regions segments; // as the loader maps them
    VEC(Linkage) imports, exports;
    VEC(const char *) libraries, problems;
    const char *soname, *search_path, *interpreter, *build_id, *pdb_path;
    bool stripped;

    Image *image; // NULL for an ELF file until its code is wanted
    const struct PeFile *pe;
    const struct MachoFile *macho;
    Elf *elf;
    struct {
        GElf_Ehdr header;
        bool binds_now, has_relro, has_stack_header, executable_stack, is_dynamic;
        bool marks_branches, guards_returns;
    } elf_facts;
} Layout;

LayoutFormat layout_format(Reader file);
// These fill a layout whose format is set; those of PE and Mach-O need its image.
bool layout_read_elf(Layout *layout, const char *path, Reader file, Arena *arena, GError **error);
void layout_read_pe(Layout *layout, Reader file, Arena *arena);
void layout_read_macho(Layout *layout, Reader file, Arena *arena);

// These give NULL if there is none.
const Region *region_at_address(Regions regions, uint64_t address);
const Region *region_at_offset(Regions regions, uint64_t offset);
const Region *region_named(Regions regions, const char *name);
const Linkage *layout_import(const Layout *layout, const char *name);

// Calls `take` for each named symbol of an ELF file's first table of either type.
typedef void ElfSymbolTaker(void *context, const char *name, const GElf_Sym *symbol);
bool layout_elf_symbols(const Layout *layout, unsigned type, unsigned other_type,
                        ElfSymbolTaker *take, void *context);

// One of a PE file's Rich header: how many objects a tool made.
typedef struct {
    uint16_t product, build;
    uint32_t count;
} RichEntry;

typedef struct {
    Reader clear; // its bytes with the key taken off; empty if the file has none
    VEC(RichEntry) entries;
    bool intact; // its key is the checksum that it should be
} RichHeader;

RichHeader layout_rich_header(const Layout *layout, Reader file, Arena *arena);
