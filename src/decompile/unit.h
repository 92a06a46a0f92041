// What a decompilation's C declares and defines, for the single file and for the project.
#pragma once

#include "decompile/decompile.h"

typedef VEC(const Global *) GlobalList;

// Each list holds only what the selected functions need, directly or through pointers in data.
typedef struct {
    const Decompilation *decompilation;
    const Image *image;
    GlobalList imports;           // by name
    GlobalList objects;           // by address
    VEC(const CSymbol *) helpers; // by name
    VEC(const char *) headers;    // likewise
    VEC(const Type *) types;
    bool *is_used, *is_used_early; // by function; early is before its definition
    GHashTable *seen;              // names
    GHashTable *early_objects;     // those that an object before them points to
    Arena arena;
} Unit;

void unit_collect(Unit *unit, const Decompilation *decompilation);
void unit_free(Unit *unit);
// A selection only declares a large object, since its other users are missing too.
bool unit_defines_object(const Unit *unit, const Global *object);

// By the name of each function, import and object that the file defines or names: where the
// original has it; and for an object, the ByteRange that is not padding.
GHashTable *unit_addresses(const Decompilation *decompilation);
GHashTable *unit_extents(const Decompilation *decompilation);

// In a project, several files share what a single file keeps static.
typedef enum { UNIT_ALONE, UNIT_SHARED } UnitScope;

// unit_print.c. Each part starts with an empty line, unless it is empty.
void unit_print_dialect(GString *out, const Unit *unit, bool has_floats);
// Whole lines, as a comment. It may be NULL.
void unit_print_remark(GString *out, const char *remark);
// The dialect, includes, types, imports and helpers.
void unit_print_preamble(GString *out, const Unit *unit);
void unit_print_declarations(GString *out, const Unit *unit, UnitScope scope);
void unit_print_objects(GString *out, const Unit *unit, UnitScope scope);
void unit_print_function(GString *out, const Unit *unit, uint32_t index, UnitScope scope);

// unit_build.c. These append words that a shell, a Makefile and a comment all take as they are.
// `text`, with every other character replaced.
void unit_print_word(GString *out, const char *text);
// The name of the file that was decompiled.
void unit_print_name(GString *out, const Unit *unit);
// These three put a space before each word.
void unit_print_compile_flags(GString *out, const Unit *unit);
void unit_print_link_flags(GString *out, const Unit *unit);
void unit_print_libraries(GString *out, const Unit *unit);
// The file's first comment.
void unit_print_build_line(GString *out, const Unit *unit);
// Whether an assembler and a linker script take `name` as one symbol.
bool unit_is_link_name(const char *name);
