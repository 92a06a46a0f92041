// What we know of library functions and objects, from the C declarations in data/.
#pragma once

#include "types/type.h"

typedef enum { FORMAT_NONE, FORMAT_PRINTF, FORMAT_SCANF } FormatKind;

typedef struct {
    const char *name;
    const Type *type;
    bool no_return, returns_twice;
    FormatKind format;
    uint8_t format_index; // the parameter that holds the format, from 0
} LibraryEntry;

// NULL for an unknown name. Declarations are parsed when first asked for, by any thread.
const LibraryEntry *library_find(TypeTable *table, const char *name);
// A typedef by name (`size_t`, `FILE`, `va_list`), or NULL.
const Type *library_type(TypeTable *table, const char *name);

// The promoted types of the arguments that a format takes. Returns their number, or -1 if the
// format is malformed or takes more than `capacity`.
int format_arguments(TypeTable *table, FormatKind kind, const char *format, const Type **types,
                     unsigned capacity);
