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
// Everything that was made from the file must be freed first. NULL is ignored.
void assay_close(AssayFile *file);

#ifdef __cplusplus
}
#endif
