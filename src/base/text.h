// The text files that people write: UTF-8, as any system or editor saves it.
#pragma once

#include "base/error.h"

// docs/limits.md lists the limits.
enum { TEXT_LARGEST = 256 << 20, TEXT_LARGEST_DATA = INT_MAX };

// The text of a file or a pipe, for g_free, with no byte-order mark and with "\n" for each line
// end. NULL if it can't be read, is not text, or has more than `most` bytes.
char *text_read(const char *path, size_t most, GError **error);

// Adds lines at the start or the end of a file, which is made if it is missing. The file keeps its
// byte-order mark and its kind of line ends.
bool text_add(const char *path, const char *lines, bool at_start, GError **error);
// The same, in place of all its lines.
bool text_replace(const char *path, const char *lines, GError **error);
