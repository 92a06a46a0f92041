// From machine code to C.
//
//     AssayDecompilation *result;
//     if (assay_decompile(file, &(AssayDecompileOptions){0}, &result, &error) != ASSAY_ERROR) {
//         char *c = assay_decompilation_text(result, ASSAY_TEXT, false);
//         ...
//         free(c);
//         assay_decompilation_free(result);
//     }
#pragma once

#include "assay/file.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssayDecompilation AssayDecompilation;

// The IR after a stage, or notes that name each function and variable as the C does.
typedef enum { ASSAY_DUMP_NONE, ASSAY_DUMP_LIFT, ASSAY_DUMP_SIMPLIFY, ASSAY_DUMP_NOTES } AssayDump;

// Zeroed options decompile the whole file.
typedef struct {
    AssaySelection selection;
    AssayDump dump; // the text form shows this in place of the C
    bool timing;    // put the time of each stage in the JSON form
    AssayProgress *progress;
    void *context;
    bool is_editable; // see assay/excerpt.h
} AssayDecompileOptions;

// Its strings last as long as the decompilation.
typedef struct {
    uint64_t address, size;
    const char *name;
    const char *prototype, *c;          // NULL if it failed
    const char *failed_stage, *failure; // NULL if it did not
    unsigned intrinsics;                // instructions that have no meaning in plain C
} AssayDecompiledFunction;

typedef struct {
    const char *name;
    double seconds;
} AssayStageTime;

// ASSAY_PARTIAL if some functions failed or some hints were not applied; the result holds the rest.
AssayStatus assay_decompile(AssayFile *file, const AssayDecompileOptions *options,
                            AssayDecompilation **result, AssayError *error);
// NULL is ignored.
void assay_decompilation_free(AssayDecompilation *result);

// The functions that were asked for, in order of address.
size_t assay_decompilation_count(const AssayDecompilation *result);
AssayDecompiledFunction assay_decompilation_function(const AssayDecompilation *result,
                                                     size_t index);

// The C file (ASSAY_TEXT), or its description (ASSAY_JSON, ASSAY_JSONL); NULL for another format.
// `colour` marks text with a terminal's escape codes. Release it with free().
char *assay_decompilation_text(AssayDecompilation *result, AssayFormat format, bool colour);

// Writes a header, sources and a Makefile that builds them, all or none, in a new or empty folder.
// The decompilation must be of a whole file.
AssayStatus assay_decompilation_project(const AssayDecompilation *result, const char *folder,
                                        AssayError *error);

// The time spent so far in each stage, in order, ending with a NULL name.
const AssayStageTime *assay_decompilation_times(const AssayDecompilation *result);

#ifdef __cplusplus
}
#endif
