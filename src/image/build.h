// The steps that loaders have in common: laying out made-up sections, writing relocated words, and
// giving imports their addresses.
#pragma once

#include "base/reader.h"
#include "image/loader.h"

// A word that is to hold a symbol's address, once the imports have theirs.
typedef struct {
    uint64_t place, addend;
    uint32_t symbol;
} Binding;

typedef struct {
    Image *image;
    const uint8_t *bytes; // the file, or the slice of it that is being loaded
    size_t size;
    uint64_t end; // the first address past everything laid out so far
    VEC(Binding) bindings;
    VEC(ImageSymbol) implied;
    Arena scratch;
} Builder;

enum {
    BUILDER_OBJECT_BASE = 0x100000,
    BUILDER_LONGEST_NAME = 16384,
    BUILDER_MAX_THREAD_DATA = 256 << 20
};

// These limits keep sums of addresses and sizes from wrapping.
#define BUILDER_MAX_SIZE ((uint64_t)1 << 36)
#define BUILDER_MAX_ADDRESS (UINT64_MAX - ((uint64_t)1 << 40))

// Over as much of [offset, offset + size) as the file holds; `failed` if that is not all of it.
Reader builder_file(const Builder *b, uint64_t offset, uint64_t size);

// `align` if it is a sound alignment, and else one that is.
uint64_t builder_alignment(uint64_t align);
// Where an object's sections start.
uint64_t builder_object_base(const Builder *b);
// Reserves made-up addresses past everything else.
uint64_t builder_reserve(Builder *b, uint64_t size, uint64_t align);
// Adds a section, unless it is empty. Lookups need them in order.
void builder_add_section(Builder *b, ImageSection section);
// Adds a constant section of zeros past everything else, for words that a loader would fill.
uint64_t builder_add_slots(Builder *b, const char *name, uint64_t size);
// Zeros that last as long as the image, and cost nothing until they are touched.
uint8_t *builder_zeros(Builder *b, size_t size);

// These do nothing if the file has no bytes at `place`.
bool builder_put(Builder *b, uint64_t place, unsigned size, uint64_t value);
void builder_put_pointer(Builder *b, uint64_t place, unsigned size, uint64_t target);
// Notes that the word at `place` already holds an address.
void builder_keep_pointer(Builder *b, uint64_t place, unsigned size);

// Returns the symbol's index.
uint32_t builder_add_symbol(Builder *b, ImageSymbol symbol);
// Notes a symbol that the format implies.
void builder_name(Builder *b, uint64_t address, const char *name, SymbolKind kind, uint64_t size);
// Adds those, except where the file has its own for the address.
void builder_add_implied(Builder *b);
// What an archive makes of a name that its member uses, or 0.
uint64_t builder_linked_address(const Builder *b, const char *name);
// Gives every import an address and its room, then fills the bindings.
void builder_place_imports(Builder *b);
// Makes a thread's copy of the template at `address`, with `zeros` more bytes. Pointers are copied
// and symbols are moved, so this comes after both.
void builder_add_thread_data(Builder *b, uint64_t address, uint64_t size, uint64_t zeros,
                             uint64_t align);
// Adds the functions that the words in [address, address + size) point to.
void builder_add_list(Builder *b, Addresses *list, uint64_t address, uint64_t size);
void builder_add_start(Builder *b, uint64_t address);
// Notes a section, if its name is one of DWARF's.
void builder_add_dwarf(Builder *b, const char *name, Reader bytes);

bool image_is_code(const Image *image, uint64_t address);
// From `address` to the end of its section.
Reader image_reader(const Image *image, uint64_t address);
// Steps over a NUL-terminated name and returns it, or NULL.
const char *reader_name(Reader *reader);
// Over the rest of `reader` from `offset` on.
Reader reader_from(Reader reader, uint64_t offset);
// Steps over `size` bytes, and returns a reader of them.
Reader reader_part(Reader *reader, uint64_t size);

// Makes the AArch64 instruction at `place` name `target`: a branch or an adr all of it, an adrp its
// page, and an add, a load or a store its place in the page.
void builder_put_arm64(Builder *b, uint64_t place, uint64_t target);
// The number of bytes that such an instruction's field holds.
uint64_t builder_arm64_addend(const Builder *b, uint64_t place);

// Adds an ELF file's thread-local data, sets its thread pointer, and returns the bytes. They start
// `skew` bytes past a multiple of `align`.
uint8_t *elf_add_thread_data(Builder *b, uint64_t size, uint64_t align, uint64_t skew);
