// The inside of a TypeTable, shared by the files of this folder.
#pragma once

#include "types/type.h"

typedef struct LibraryCache LibraryCache;

enum { TYPE_WIDTHS = 5 }; // 1, 2, 4, 8 and 16 bytes

struct TypeTable {
    // Made with the table, so that reading them needs no lock.
    TypeModel model;
    const Type *void_type, *bool_type, *floats[3], *vector;
    const Type *ints[2][TYPE_WIDTHS]; // unsigned, then signed
    const Type *long_longs[2], *chars[2];
    const Type *size_type, *difference_type, *wide_char, *va_list_type,
        *va_list_object; // as declarations have it, and as a variable does
    _Atomic(LibraryCache *) library;

    GRecMutex lock; // guards the rest, and the parsing of library declarations
    GHashTable *interned;
    Arena arena;
};
