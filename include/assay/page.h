// A decompilation as one web page that works offline. docs/report.md describes it.
#pragma once

#include "assay/decompile.h"
#include "assay/scan.h"

#ifdef __cplusplus
extern "C" {
#endif

// What else the page shows. Each may be NULL.
enum { ASSAY_PAGE_CODE_BYTES = 8 << 20 }; // the most that a page holds

typedef struct {
    const AssayScan *scan; // of the same file
    const char *triage;    // assay_inspect's text
} AssayPageOptions;

// An error if these functions have more code than a browser could open as a page. It is quick, so
// ask before decompiling them.
AssayStatus assay_page_check(AssayFile *file, AssaySelection selection, AssayError *error);

// The page has verdicts if the decompilation was verified. Release it with free().
char *assay_page(const AssayDecompilation *result, const AssayPageOptions *options);

#ifdef __cplusplus
}
#endif
