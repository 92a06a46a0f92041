// What the loader of each file format shares with the rest of this folder.
#pragma once

#include "base/sorted.h"
#include "image/image.h"

// The addresses that belong to one symbol.
typedef struct {
    uint64_t address, size;
    uint32_t symbol;
} Extent;

typedef struct {
    const char *name;
    const uint8_t *bytes;
    size_t size;
} DwarfSection;

// Where the exception table of the code that starts at `address` lies.
typedef struct {
    uint64_t address, data;
} HandlerTable;

// How an object is laid out as a member of an archive.
typedef struct {
    uint64_t base, end; // of its own sections; its loader may set the second
    uint64_t anchor;
    GHashTable *groups; // from the name of each group of sections to the first member that has it
    // The rest are 0 while the archive is first read.
    GHashTable *addresses;                              // from each shared name to a uint64_t
    uint64_t thread_pointer, thread_start, thread_data; // the archive's, and this member's part
} ImageMember;

struct ImageIndex {
    GBytes *file;
    ImageOptions options;
    GBytes *debug; // the file that holds its DWARF, which may be itself; or NULL
    const char *debug_path;
    Addresses section_addresses; // by the file's own index, if it holds DWARF
    uint64_t thread_start;       // of SECTION_THREAD, or where it would be
    GHashTable *names;           // to the best ImageSymbol of each
    VEC(Extent) extents;         // sorted, and no two overlap
    VEC(ImageRange) rooms;       // sorted: the part of SECTION_IMPORTS that each import has
    VEC(ImageRange) fields;      // sorted: what an object's relocations wrote in its code
    ImageMember *member;         // NULL unless it is being loaded as one
    Arena members;               // what an archive's sections and names point into
    const struct PeFile *pe;
    const struct MachoFile *macho;
    const struct Pdb *pdb;
    VEC(DwarfSection) dwarf_sections; // of a file that is not ELF
    VEC(HandlerTable) handler_tables; // sorted
    bool has_go_registers;
    VEC(GBytes *) kept; // what the image points into, beyond its file and its arena
};

// As SORTED_RANK, for items whose address need not be their first member.
#define COUNT_UP_TO(vec, key)                                                                      \
    ((vec).count ? sorted_rank(&(vec).at->address, (vec).count, sizeof *(vec).at, key) : 0)

// Adds a line to the image's problems, unless it is there already.
void image_add_problem(Image *image, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Takes `bytes`, and keeps them until the image is closed.
void image_keep(Image *image, GBytes *bytes);
// Maps a file that may go with an image, or gives NULL if it is no regular file. Takes `path`.
GBytes *image_map_beside(char *path);
// An ELF file that holds nothing but `dwarf_sections`.
GBytes *image_wrap_dwarf(const Image *image);
// Sorts the sections, and returns false if two overlap.
bool image_sort_sections(Image *image);
// Gives the parts of sections that lie in [address, address + size) a new name, kind and constancy.
void image_carve(Image *image, uint64_t address, uint64_t size, const char *name, SectionKind kind,
                 bool constant);
// Sorts the symbols, pointers and unwind ranges, and drops repeats. Their lookups work after this.
void image_build_index(Image *image);
// Adds the pointers that a fixed-address file has no relocations for. It needs the index.
void image_guess_pointers(Image *image);
void image_sort_pointers(Image *image);
// Adds a symbol for each function, if it is a Go program.
void image_read_go(Image *image);
// Adds symbols for vtables, and says whether it did. It needs the index, which is then out of date.
bool image_name_vtables(Image *image);

bool elf_load(Image *image, const uint8_t *bytes, size_t size, GError **error);
bool pe_load(Image *image, const uint8_t *bytes, size_t size, GError **error);
bool coff_is_import(const uint8_t *bytes, size_t size);
bool coff_is_object(const uint8_t *bytes, size_t size);
bool coff_load(Image *image, const uint8_t *bytes, size_t size, GError **error);
bool macho_is_file(const uint8_t *bytes, size_t size);
bool macho_load(Image *image, const uint8_t *bytes, size_t size, GError **error);
bool archive_is_file(const uint8_t *bytes, size_t size);
bool archive_load(Image *image, const uint8_t *bytes, size_t size, GError **error);
bool raw_load(Image *image, const uint8_t *bytes, size_t size, GError **error);
// Whether `arch`, as a user gives it, means that processor.
bool raw_names_machine(const char *arch, ImageMachine machine);
// Loads a member of an archive.
bool image_load_object(Image *image, const uint8_t *bytes, size_t size, GError **error);
