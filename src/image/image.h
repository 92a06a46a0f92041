// An executable file as it would lie in memory, whatever its format. Read-only once loaded.
//
// Everything that code can name has an address. Imports and thread-local data get theirs in
// made-up sections past the file's own, and relocations are applied, so a GOT slot holds its
// import's address. A position-independent file keeps its own addresses (base 0); the sections of
// a relocatable object are laid out one after another.
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef enum { IMAGE_EXECUTABLE, IMAGE_LIBRARY, IMAGE_OBJECT } ImageKind;
typedef enum { IMAGE_ELF, IMAGE_PE, IMAGE_MACHO, IMAGE_RAW } ImageFormat; // COFF counts as PE
typedef enum {
    MACHINE_X86_64,
    MACHINE_X86,
    MACHINE_ARM64,
    MACHINE_ARM,
    MACHINE_OTHER
} ImageMachine;
typedef enum { SYSTEM_LINUX, SYSTEM_WINDOWS, SYSTEM_APPLE } ImageSystem; // firmware counts as Linux

typedef enum {
    SECTION_CODE,
    SECTION_STUBS,   // linker-made jumps to imports: the PLT in all its forms
    SECTION_DATA,    // the program's own data, zero-filled or not
    SECTION_THREAD,  // made up: one thread's copy of the thread-local data
    SECTION_IMPORTS, // made up: no bytes, and room for each import (megabytes for data)
    SECTION_LOADER,  // headers, the GOT, constructor lists, unwind data and the like
} SectionKind;

typedef struct {
    const char *name;
    uint64_t address, size, align;
    const uint8_t *bytes; // NULL when zero-filled
    SectionKind kind;
    bool constant; // never written once the program runs; true of RELRO data and the GOT
} ImageSection;

typedef enum { SYMBOL_UNKNOWN, SYMBOL_FUNCTION, SYMBOL_OBJECT } SymbolKind;

typedef struct {
    const char *name;    // hostile text, without its version
    const char *version; // NULL if it has none
    const char *library; // that an import comes from, where the file says
    const char *forward; // what an export stands for in another library, or NULL
    uint64_t address, size;
    uint32_t ordinal; // of an import or an export, or 0
    uint16_t pops;    // bytes of arguments that it takes off the stack, if its name says
    SymbolKind kind;
    bool imported; // defined elsewhere; a copy relocation gives an import an address in .bss
    bool exported, weak, thread_local;
    bool resolver; // an indirect function: the code at `address` returns the real one
} ImageSymbol;

// A place that holds an address. It is in code only where a relocation says so.
typedef struct {
    uint64_t address, target;
    uint8_t size; // less than a pointer's only in code and tables of relocatable objects
} ImagePointer;

typedef struct {
    uint64_t address, size; // an unwind range has size 0 if only its start is known
    bool mid_frame; // it starts with a frame already set up, as the cold part of a function does
} ImageRange;

typedef struct ImageIndex ImageIndex;

typedef struct Image {
    const char *path;
    ImageKind kind;
    ImageFormat format;
    ImageMachine machine;
    ImageSystem system;
    const char *machine_name; // for people, whether or not Assay reads its code
    const char *slices;       // a universal file's processors, between commas; else NULL
    bool soft_float;          // floats are passed as integers
    uint8_t pointer_size;
    uint8_t mode_bit;    // of a code address, which picks the instruction set (Thumb's is 1); or 0
    bool fixed;          // linked for one address, so pointers have no relocations and are guessed
    bool is_static;      // an executable that holds its own C library
    bool has_debug_data; // its own, or in a file that was found for it
    uint64_t entry;      // 0 if there is none
    uint64_t anchor;     // what code adds offsets to, as to the GOT or a PE file's base; or 0
    uint64_t init, fini; // what the loader calls before and after the lists below, or 0
    uint64_t thread_pointer; // where the thread register points, given SECTION_THREAD's address
    // These four are sorted by address.
    VEC(ImageSection) sections;
    VEC(ImageSymbol) symbols;
    VEC(ImagePointer) pointers;
    VEC(ImageRange) unwind;
    VEC(ImageRange) literals;            // sorted: data among the code, where the file marks it
    VEC(const char *) problems;          // a line for each damaged table that was passed over
    Addresses constructors, destructors; // in the order of their lists
    VEC(const char *) libraries;         // needed at run time
    const char *soname;
    const char *search_path; // for its libraries: folders between colons, or NULL
    ImageIndex *index;       // private to this folder
    Arena arena;
} Image;

// What a file can't say for itself. Zeroed means the defaults.
typedef struct {
    const char *arch; // picks from a universal file, or makes any other bytes a raw image
    uint64_t base;    // of a raw image
    bool has_base;
} ImageOptions;

Image *image_open(const char *path, GError **error);
Image *image_open_as(const char *path, const ImageOptions *options, GError **error);
// As image_open, on a copy of `bytes`; `path` only names it in errors.
Image *image_parse(const char *path, const void *bytes, size_t size, GError **error);
void image_close(Image *image);
// The bytes of the whole file.
GBytes *image_file(const Image *image);

// These give NULL or false when there is no such thing.
const ImageSection *image_section(const Image *image, uint64_t address);
// The bytes from `address` to the end of its section, whose number goes in `*available`.
const uint8_t *image_bytes(const Image *image, uint64_t address, size_t *available);
// An unsigned integer of up to 8 bytes, in the file's byte order.
bool image_read(const Image *image, uint64_t address, unsigned size, uint64_t *value);
// The NUL-terminated string at `address`, if its section is constant.
const char *image_string(const Image *image, uint64_t address);
// The best symbol that starts at `address`: imported or exported before local, strong before weak.
const ImageSymbol *image_symbol_at(const Image *image, uint64_t address);
// The symbol whose extent holds `address`. An import's extent is its room, which starts before it.
const ImageSymbol *image_symbol_over(const Image *image, uint64_t address);
const ImageSymbol *image_symbol_named(const Image *image, const char *name);
// The first pointer that overlaps [address, address + size).
const ImagePointer *image_pointer(const Image *image, uint64_t address, uint64_t size);
// Whether `value`, an immediate or displacement stored at `field` in code, is an address.
bool image_is_address(const Image *image, uint64_t field, uint64_t value);
// The address that __tls_get_addr returns for the GOT entry at `descriptor`, or 0.
uint64_t image_thread_address(const Image *image, uint64_t descriptor);
