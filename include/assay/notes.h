// The user's own knowledge of a file: C headers and notes. docs/notes.md describes both.
//
// They change how results are spelled, and never what the C does. Add headers before the notes that
// use their types, and both before any result is made from the file.
#pragma once

#include "assay/file.h"

#ifdef __cplusplus
extern "C" {
#endif

// These fail only if the whole file is unusable. A single hint that is, becomes a problem.
AssayStatus assay_add_types(AssayFile *file, const char *path, AssayError *error);
AssayStatus assay_add_notes(AssayFile *file, const char *path, AssayError *error);

// Adds notes that can be taken back, as if `text` were the file at `path`. Each trial must be ended
// before the next.
AssayStatus assay_try_notes(AssayFile *file, const char *path, const char *text, AssayError *error);
// Unless it `keeps` them, the notes and the problems that were found since then are forgotten.
void assay_end_trial(AssayFile *file, bool keeps);

// The next hint that was not applied, as `PATH:LINE: reason` and safe to show on a terminal; or
// NULL when all have been taken. Decompiling finds more of them, and then returns ASSAY_PARTIAL.
// Release it with free().
char *assay_take_hint_problem(AssayFile *file);

#ifdef __cplusplus
}
#endif
