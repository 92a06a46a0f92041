// What every part of Assay's public interface shares. The library never prints and never exits.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// These are also the command's exit statuses.
typedef enum {
    ASSAY_OK = 0,
    ASSAY_FINDINGS = 1, // findings, a difference or a failed gate; it wins over ASSAY_PARTIAL
    ASSAY_ERROR = 2,    // bad usage or unreadable input; the AssayError says which
    ASSAY_PARTIAL = 3,  // done in part
    ASSAY_SKIPPED = 77, // a benchmark lacks an optional tool
} AssayStatus;

// One line that names the file, the cause and what to do, safe to show on a terminal. Functions
// fill it only when they return ASSAY_ERROR, and accept NULL.
typedef struct {
    char message[1024];
} AssayError;

typedef enum {
    ASSAY_TEXT,
    ASSAY_JSON,
    ASSAY_JSONL,
    ASSAY_CSV,
    ASSAY_DOT,
    ASSAY_SARIF,
    ASSAY_HTML,
    ASSAY_STIX,
    ASSAY_MISP
} AssayFormat;

// Called from any thread, as work is done.
typedef void AssayProgress(void *context, uint32_t done, uint32_t total);

const char *assay_version(void);

// A copy of `text` with control characters and invalid UTF-8 escaped. Release it with free().
char *assay_printable(const char *text);

#ifdef __cplusplus
}
#endif
