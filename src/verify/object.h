// The object file that clang made of the C, whatever its format. Each function and variable is a
// section of its own, so that it can be put anywhere.
#pragma once

#include "base/reader.h"
#include "verify/target.h"

typedef struct {
    const uint8_t *contents; // NULL if it is zero-filled
    uint64_t size;           // 0 if it is not loaded
    bool is_code, is_writable;
    uint8_t character; // the size of its string literals' characters, or 0
    uint8_t element;   // the size of each constant, if it is a pool of them; else 0
} ObjectSection;

typedef struct {
    const char *name; // as in the C
    uint32_t section; // 0 if it is undefined
    uint64_t value;
    bool is_named; // it is a function or a variable, not a label
    bool is_external;
} ObjectSymbol;

typedef struct {
    uint32_t section, symbol, type;
    uint64_t offset;
    int64_t addend;
    bool adds_field; // the field holds an addend too
} ObjectRelocation;

enum { DEBUG_INFO, DEBUG_ABBREV, DEBUG_STR, DEBUG_COUNT };

typedef struct {
    VEC(ObjectSection) sections; // the first is empty
    VEC(ObjectSymbol) symbols;
    VEC(ObjectRelocation) relocations;
    Reader debug[DEBUG_COUNT];
    Arena *arena;
} Object;

// The contents of its sections stay in `file`, which may be changed.
Object object_read(const Target *target, uint8_t *file, size_t size, Arena *arena);
extern const char *const object_debug_names[DEBUG_COUNT];
