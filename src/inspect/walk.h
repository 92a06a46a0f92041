// The files under a folder.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Adds `path` to `files`, or if it is a folder the regular files under it, in order of name, and
// any folder that can't be read. Links within a folder are not followed, as they may lead anywhere.
// Returns whether it is a folder.
bool walk_add(GPtrArray *files, const char *path, bool with_hidden);
// Text, for g_free, that changes when the file does.
char *walk_stamp(const char *path);
