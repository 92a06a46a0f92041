// What we know of library functions and objects, from the C declarations in data/. The table's
// model picks the target's.
#pragma once

#include "types/type.h"

typedef enum { FORMAT_NONE, FORMAT_PRINTF, FORMAT_SCANF } FormatKind;

// How far a function may go from a pointer that it is given.
typedef enum {
    REACH_UNKNOWN, // anywhere in the object, and it may keep the pointer; or it is no pointer
    REACH_STRING,  // up to a NUL; it only reads
    REACH_BYTES,   // `bytes`, times the arguments that `factors` name
} ReachKind;

// Unless the kind is REACH_UNKNOWN, the function keeps no copy of the pointer.
typedef struct {
    ReachKind kind;
    bool returned; // the result, or a pointer stored through another argument, may derive from it
    uint8_t factor_count;
    uint8_t factors[2]; // parameters, from 0
    uint32_t bytes;
} LibraryReach;

typedef struct {
    const char *name;
    const Type *type;
    bool no_return, returns_twice;
    bool is_pure, is_const; // it has no effect; and it reads no memory either
    bool translates;        // it returns its `format_index` argument, or a translation of that
    FormatKind format;
    uint8_t format_index;        // the parameter that holds the format, from 0
    const LibraryReach *reaches; // one for each parameter of a function
} LibraryEntry;

// NULL for an unknown name. Declarations are parsed when first asked for, by any thread.
const LibraryEntry *library_find(TypeTable *table, const char *name);
// A typedef by name (`size_t`, `FILE`, `va_list`), or NULL.
const Type *library_type(TypeTable *table, const char *name);
// The struct with this tag, if the declarations give its members; else NULL.
const Type *library_struct(TypeTable *table, const char *tag);

// How many functions and objects there are, and the name of each.
uint32_t library_count(const TypeTable *table);
const char *library_name(const TypeTable *table, uint32_t index);

// The promoted types of the arguments that a format takes. Returns their number, or -1 if the
// format is malformed or takes more than `capacity`.
int format_arguments(TypeTable *table, FormatKind kind, const char *format, const Type **types,
                     unsigned capacity);
