// An executable, shared library or object that is open for analysis. One thread uses a file at a
// time; the work itself runs on as many threads as the file was opened with.
#pragma once

#include "assay/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssayFile AssayFile;

// Functions, each given by its name or as 0xADDRESS. A count of 0 means all of them.
typedef struct {
    const char *const *functions;
    size_t count;
} AssaySelection;

// `jobs` is the number of threads, or 0 for one on each core. No result depends on it.
AssayStatus assay_open(const char *path, unsigned jobs, AssayFile **file, AssayError *error);

// What a file can't say for itself. Zeroed means the defaults.
typedef struct {
    unsigned jobs;
    // "x86-64", "x86", "arm64", "arm" or "thumb". It picks a part of a universal Mach-O file, and
    // makes a file of no known format a raw image.
    const char *arch;
    uint64_t base; // where a raw image lies in memory
    bool has_base;
    const char *const *signatures; // the paths of signature files, and then NULL; or NULL
    bool omits_library;            // code that they recognise becomes imports
    // If it is not empty, only these functions will be decompiled, checked or disassembled, and
    // nothing else will be listed. Most of a very large file is then never read.
    AssaySelection focus;
} AssayOpenOptions;

AssayStatus assay_open_as(const char *path, const AssayOpenOptions *options, AssayFile **file,
                          AssayError *error);
// One line for each damaged table that was passed over, and NULL after the last. Results then hold
// only what the rest of the file says. It is hostile text; see assay_printable.
const char *assay_file_problem(const AssayFile *file, size_t index);
uint64_t assay_file_code_bytes(const AssayFile *file);
// The processors of a universal file, between commas, or NULL. `*chosen` is the one that was read.
const char *assay_file_slices(const AssayFile *file, const char **chosen);
// Everything that was made from the file must be freed first. NULL is ignored.
void assay_close(AssayFile *file);

#ifdef __cplusplus
}
#endif
