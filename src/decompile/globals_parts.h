// What the stages of globals_new share. In order, they find:
//
//   anchors   the addresses that code and data use, and which of them are string literals;
//   regions   the stretches between true edges: symbols, jump tables, the linker's string pools;
//   pieces    the bytes that each anchor may reach, joined where they overlap;
//   layouts   a C type for each piece.
//
// An anchor of unknown extent may reach all of its region, forwards and backwards.
#pragma once

#include "base/identifier.h"
#include "base/sorted.h"
#include "decompile/globals.h"

typedef struct {
    Global global;       // its symbol's address is `start`, less any padding that aligns it
    uint64_t start, end; // these and the rest are only for a C_GLOBAL
    const uint8_t *bytes;
    uint64_t byte_count; // the bytes after these are zero
    uint32_t align;      // 0 if its type's is enough
    bool is_constant;
    bool is_group; // a struct of what may be several variables
    const ImageSection *section;
} Piece;

// Folding adds constants to the addresses that instructions name, and the sum may lie in another
// object. It was made from `nearest`, or else from another address in [low, high].
typedef struct {
    uint64_t nearest, low, high;
} Source;

// All uses of one kind at one address. A pointer in data counts as a USE_ESCAPES.
typedef struct {
    uint64_t address;
    UseKind kind;
    bool is_open;           // some use has no known extent
    bool is_literal;        // of `length` bytes before its final NUL
    bool is_pinned;         // it would be a literal, but its users need one address
    bool may_end, must_end; // some use is an end, or every one is
    uint32_t length;
    uint64_t extent;  // the longest that is known
    uint64_t partner; // 0 unless every use has one
    Source source;    // `nearest` is 0 unless every use has one
    const Type *type;
    uint64_t home; // an address within the piece that is meant
    Piece *piece;  // NULL for a literal, and for what is not data
} Anchor;

typedef enum {
    REGION_EXPORTED,
    REGION_IMPORTED, // by a copy relocation
    REGION_RUNTIME,  // the start-up code's own variables
    REGION_SYMBOL,
    REGION_FILLER, // a jump table or a pool of string literals: no object crosses it
    REGION_UNNAMED,
    REGION_PADDING,
} RegionKind;

typedef struct {
    uint64_t start, end;
    RegionKind kind;
    const ImageSection *section;
    const ImageSymbol *symbol;
    Piece *piece;    // of a region that is never joined to another
    bool has_slot;   // an export that its library finds through the loader
    bool is_reached; // by an open anchor that reads or writes
} Region;

struct Globals {
    const Program *program;
    const Image *image;
    TypeTable *types;
    const CSymbol *functions;
    // These four are sorted by address. Regions cover every section of data.
    Addresses references; // all that any code or data names, analysed or not
    VEC(Anchor) anchors;
    VEC(Region) regions;
    VEC(Piece *) pieces; // other than those of single regions
    GHashTable *imports; // from ImageSymbol to Piece
    GHashTable *named;   // from C name to Piece
    GHashTable *tags;    // the set of those that layouts have
    Identifiers names;
    Arena arena;
};

// The index of the first item whose leading uint64_t is at least `address`.
#define FIRST_FROM(vec, address) first_from((vec).at, (vec).count, sizeof *(vec).at, address)

static inline uint32_t first_from(const void *items, uint32_t count, size_t size,
                                  uint64_t address) {
    return address ? sorted_rank(items, count, size, address - 1) : 0;
}

enum { FARTHEST_SOURCE = 2048 };

static inline uint64_t lowest_bit(uint64_t value) {
    return value ? value & -value : (uint64_t)1 << 63;
}

static inline bool section_has_data(const ImageSection *section) {
    return section && (section->kind == SECTION_DATA || section->kind == SECTION_THREAD ||
                       section->kind == SECTION_LOADER);
}

// globals_anchors.c
void globals_find_anchors(Globals *g, const DataUse *uses, size_t count);
const Anchor *globals_anchor(const Globals *g, uint64_t address, UseKind kind);
// Whether an anchor in [start, end) needs an object there.
bool globals_is_anchored(const Globals *g, uint64_t start, uint64_t end);

// globals_text.c
void globals_find_literals(Globals *g);
// The length of the readable text at `bytes`, if a NUL ends it; else -1.
int64_t globals_text_length(const uint8_t *bytes, size_t available);
// clang keeps a table of strings as their distances from the table. This gives the string of the
// entry at `at`, or 0.
uint64_t globals_relative_string(const Image *image, uint64_t table, uint64_t at);
bool globals_are_zeros(const ImageSection *section, uint64_t start, uint64_t end);
// The end of the strings from `start` that follow each other closely, are each referred to, and
// need no object. `*pool` is the first that is too unevenly spaced to be an array's row, or 0.
uint64_t globals_skip_strings(const Globals *g, const ImageSection *section, uint64_t start,
                              uint64_t *pool);

// globals_regions.c
void globals_find_regions(Globals *g);
Region *globals_region(const Globals *g, uint64_t address);

// globals_pieces.c
void globals_find_pieces(Globals *g);
// The piece or import that holds `address`, or NULL.
Piece *globals_piece(const Globals *g, uint64_t address);

// globals_layout.c
void globals_lay_out(Globals *g, Piece *piece);
// For a piece that nothing will print.
void globals_lay_out_bytes(Globals *g, Piece *piece);
// Up to 8 bytes of the piece as an unsigned integer.
uint64_t globals_read(const Piece *piece, uint64_t address, unsigned size);

bool globals_is_writable_float(const Piece *piece, uint64_t address, unsigned size);

// globals_known.c: what debug data and the user say.
const char *globals_known_name(const Globals *g, uint64_t address, const char *otherwise);
// The type of the object at `start`, if it can stand for those bytes and ends by `end`; else NULL.
const Type *globals_known_type(const Globals *g, const Piece *piece, uint64_t start, uint64_t end,
                               bool is_symbol);
// The first address in [start, end) that has a name, or `end`.
uint64_t globals_next_known(const Globals *g, uint64_t start, uint64_t end);
// The first member that can give all of a union's bytes, or NULL.
const TypeField *globals_union_member(const Globals *g, const Piece *piece, const Type *type,
                                      uint64_t address);
// The type that the user's header gives an import, or NULL.
const Type *globals_known_import(const Globals *g, const ImageSymbol *symbol);
// Reports the notes that name what is printed as a string literal.
void globals_report_literals(const Globals *g);
void globals_reserve_typedefs(Globals *g);

// globals_names.c
void globals_name_imports(Globals *g);
void globals_name_pieces(Globals *g);
// An object that the linker or the start-up code defines.
Piece *globals_add_external(Globals *g, const char *name, uint64_t address, const Type *type);

// globals.c
// The last field of the struct that starts at or before `offset`.
const TypeField *globals_field(const Type *type, uint64_t offset);
