// Reads and writes files as the commands do.
#pragma once

#include "assay/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// Sets `*text`, for free(), to a file of UTF-8 with no byte-order mark and "\n" for each line end.
AssayStatus assay_read_text(const char *path, char **text, AssayError *error);
// Whole or not at all, even if the disk fills or the process is killed.
AssayStatus assay_write_text(const char *path, const char *text, AssayError *error);
// Adds lines to a file in the same way. It keeps its kind of line ends, and is made if missing.
AssayStatus assay_add_text(const char *path, const char *lines, bool at_start, AssayError *error);

#ifdef __cplusplus
}
#endif
