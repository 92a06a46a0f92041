// Temporary folders that go however the run ends.
//
// Each has a keeper, a shell that removes it once this process is gone. If the keeper is killed
// too, as when a machine stops, the next run that makes one in the same place removes it.
#pragma once

#include "base/error.h"

typedef struct {
    char *path; // absolute; NULL in a zeroed Scratch
    int lock, line;
    GPid keeper;
} Scratch;

// Makes it in `parent`, or with NULL in $TMPDIR. Only this user can read it.
bool scratch_open(Scratch *scratch, const char *parent, GError **error);
// Removes it with all that it holds. A zeroed Scratch is ignored.
void scratch_close(Scratch *scratch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scratch, scratch_close)

// Follows no link, and stays on one file system.
void folder_remove(const char *path);
