// Writes files so that a kill or a full disk leaves no part of one.
#pragma once

#include "base/error.h"

// The file appears whole, or the old one stays. An old one's mode is kept, a symbolic link stays a
// link, and a device or a pipe is simply written to.
bool disk_write(const char *path, const void *data, size_t size, int mode, GError **error);
// Adds whole lines, which do not mix with those of other threads and runs.
bool disk_append(const char *path, const char *lines, GError **error);

// Has `fill` write files in a temporary folder, and then puts them at `path`, which is new or an
// empty folder.
typedef bool DiskFill(void *context, const char *folder, GError **error);
bool disk_write_folder(const char *path, DiskFill *fill, void *context, GError **error);
