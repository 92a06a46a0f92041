// Which findings of `scan` and `quality` are new, and how many may pass. docs/gate.md tells how.
#pragma once

#include "assay/base.h"

// Zeroed options are the defaults: every finding is new, unless a comment in the source hides it.
typedef struct {
    const char *baseline;      // the file of known findings
    const char *changed_files; // a file that lists paths; only findings that touch them count
    const char *since;         // likewise for the files that git says differ from this revision
    const char *show;          // "new", "open" or "all"
    unsigned max_new_findings;
    bool update_baseline; // add the new findings to it, and mark those that are resolved
    bool prune_baseline;  // update it, and delete resolved entries with their reasons
    bool require_reasons; // fail on an unreviewed finding too
} AssayGateOptions;
