// A Model Context Protocol server, which gives a language model Assay's analyses as tools.
// docs/mcp.md describes them.
#pragma once

#include "assay/file.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

// Zeroed options serve whichever file each call names. Lists end with NULL, or are NULL.
typedef struct {
    const char *path; // the only file to serve
    AssayOpenOptions open;
    const char *const *headers;
    const char *const *notes; // edits go to the last, which need not exist yet
} AssayMcpOptions;

// Answers the messages of `in`, one a line, until it ends. It fails only if `path` and its hints
// can't be read at the start, or `out` can't be written.
AssayStatus assay_mcp_serve(const AssayMcpOptions *options, FILE *in, FILE *out, AssayError *error);

#ifdef __cplusplus
}
#endif
