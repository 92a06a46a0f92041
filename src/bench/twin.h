// Symbols and debug types from an ELF file. They are read with elfutils and not with `image`, so
// that no fault in Assay's loader can reach the oracle.
#pragma once

#include "bench/json.h"

// Each defined function: {"address"}.
json_t *twin_symbols(const char *path);
// By "0xADDRESS", each function that is no cold part, veneer or import thunk: {"names", "size"}.
json_t *twin_starts(const char *path);
// Each function: {"parameters": [shapes], "variables": [shapes]}, as in syntax/read.c.
json_t *twin_types(const char *path);
// The entry in one of those tables for a function that `file` defines.
json_t *twin_find(const json_t *table, const char *file, const char *name);
// Adds the flags that link a file of the same kind with the same libraries.
void twin_link_flags(Arena *arena, Words *flags, const char *path);
