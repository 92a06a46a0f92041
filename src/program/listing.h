// A program as people browse it: cross-references, strings, instructions and calls.
// Names of data and imports, and the text of strings, are hostile text.
#pragma once

#include "program/program.h"

typedef enum {
    XREF_CALL,
    XREF_TAIL_CALL,
    XREF_READ,
    XREF_WRITE,
    XREF_ADDRESS, // code takes the address
    XREF_POINTER, // data holds the address
} XrefKind;

// "call", "tail-call", "read", "write", "address" or "pointer".
const char *xref_kind_name(XrefKind kind);

// A reference through a stub or a GOT slot is to what lies behind it. Jumps within a function are
// not references.
typedef struct {
    uint64_t to, from;
    const Function *function; // that holds `from`; NULL in data
    XrefKind kind;
} Xref;

typedef struct {
    const Xref *at;
    uint32_t count;
} Xrefs;

typedef struct {
    uint64_t address;
    const char *text; // valid UTF-8, which lives as long as the image
    Xrefs references; // to any of its bytes
} ListedString;

typedef struct {
    const Function *caller, *callee; // callee is NULL for an import
    uint64_t address;                // of the callee
    const char *name;                // of the callee
    uint32_t count;                  // of calls and tail calls
} CallEdge;

typedef struct {
    uint64_t address;
    const uint8_t *bytes;
    uint8_t length;
    bool starts_block;
    const char *text;
    // What it jumps to, calls or names, if target_name is not NULL.
    uint64_t target;
    const char *target_name;
    const char *string; // the text at the target, or NULL
} ListedInstruction;

typedef VEC(ListedString) ListedStrings;
typedef VEC(CallEdge) CallEdges;
typedef VEC(ListedInstruction) ListedInstructions;

typedef struct Listing Listing;

// Cheap: references are gathered, on `jobs` threads, when they are first needed. One thread uses a
// listing. Results live as long as it does, except where an arena is given.
Listing *listing_new(const Program *program, unsigned jobs);
void listing_free(Listing *listing);

// All references, sorted by `to` and then `from`.
Xrefs listing_references(Listing *listing);
// Those to the `size` bytes at `address`.
Xrefs listing_references_to(Listing *listing, uint64_t address, uint64_t size);
// Those that a function's code makes, cold parts included, sorted by `from`.
Xrefs listing_references_in(const Listing *listing, const Function *function, Arena *arena);

// The NUL-terminated text in the program's data, by address: each string that has at least
// `min_length` characters, or that is referred to and constant.
ListedStrings listing_strings(Listing *listing, unsigned min_length);
// Who calls whom directly, each pair once, by caller and then callee.
CallEdges listing_calls(Listing *listing);
// In address order.
ListedInstructions listing_instructions(Listing *listing, const Function *function, Arena *arena);

// The first function that has an instruction over `address`, or NULL.
const Function *listing_function_over(Listing *listing, uint64_t address);
// `main`, `main+0x1c`, `puts`, `table+0x8` or `.rodata+0x40`; NULL if the address is in no section.
const char *listing_name(Listing *listing, uint64_t address, Arena *arena);
