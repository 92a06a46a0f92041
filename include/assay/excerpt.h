// Single functions and names out of a decompilation, for a program that keeps one and is asked
// about it again and again. `index` is as for assay_decompilation_function.
#pragma once

#include "assay/decompile.h"

#ifdef __cplusplus
extern "C" {
#endif

// Finds the function that starts at `address`. A decompilation that was made with `is_editable`
// prints a function only here, so it has no text as a whole, and no function before this call.
bool assay_excerpt_find(AssayDecompilation *result, uint64_t address, size_t *index);
// Brings an editable decompilation up to date with the file's notes, at a small part of the cost of
// a new one. Its strings end. False if the notes change how a value is passed, which takes a new
// one; this one is then of no use unless they are taken back, and it follows again.
bool assay_excerpt_follow_notes(AssayDecompilation *result);

// A C file that compiles, with this function and the declarations that it needs. Release it with
// free().
char *assay_excerpt_text(const AssayDecompilation *result, size_t index);
// What the options' `dump` asked for, or NULL. It lasts as long as the decompilation.
const char *assay_excerpt_dump(const AssayDecompilation *result, size_t index);
// Finds the file's data that has this name in the C.
bool assay_excerpt_find_data(const AssayDecompilation *result, const char *name, uint64_t *address);

#ifdef __cplusplus
}
#endif
