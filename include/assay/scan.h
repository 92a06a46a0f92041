// Finds bugs in binaries, in C and C++ source, and in both. docs/scan.md tells what and how.
//
//     AssayScan *scan;
//     if (assay_scan((const char *[]){"src", NULL}, &(AssayScanOptions){0}, &scan, &error) !=
//     ASSAY_ERROR) {
//         char *sarif = assay_scan_text(scan, ASSAY_SARIF, false);
//         ...
//         free(sarif);
//         assay_scan_free(scan);
//     }
#pragma once

#include "assay/file.h"
#include "assay/gate.h"
#include "assay/shard.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssayScan AssayScan;

// Zeroed options are the defaults. Lists end with NULL.
typedef struct {
    const char *mode;           // "binary", "source" or "hybrid"; by default the inputs decide
    const char *profile;        // "fast", "standard" or "deep"
    const char *detectors;      // rules and groups between commas; `-` before one takes it away
    const char *const *exclude; // globs of paths, which match at any depth
    const char *const *flags;   // more flags for each compiler
    AssayOpenOptions open;
    unsigned jobs;
    unsigned timeout; // seconds for each compiler
    bool confirm;     // replay each finding's input in the emulator
    bool timing;      // put the time of each stage in the JSON form
    AssayProgress *progress;
    void *context;
    const char *index; // the folder that makes rescans quick; by default one in the user's cache
    bool no_index;     // neither read nor write one
    AssayGateOptions gate;
    // See docs/reachability.md.
    const char *manifest;     // a file that lists the builds; `inputs` may then be empty
    const char *reachability; // the only labels to report, between commas
    bool functions;           // put each function's label in the text, JSON and SARIF forms
    AssayShards *shards;      // see shard.h. With a shard to make, the result is NULL
    bool run_build_scripts;   // let Cargo run those of a crate, and its procedural macros
    const char *features;     // for Cargo, between commas
    // If there are any: of a binary, only the functions that start here, and their nearest callees
    // and callers.
    const uint64_t *near;
    size_t near_count;
} AssayScanOptions;

// Its strings last as long as the scan.
typedef struct {
    const char *rule, *message, *fingerprint;
    unsigned cwe;
    const char *file, *function; // the function may be NULL
    unsigned line, column;       // 0 if they are not known
    uint64_t address;            // 0 in source
    const char *reachability;    // its label, such as "production"
} AssayScanFinding;

// `inputs` are binaries, source files, folders and compilation databases. The status is
// ASSAY_FINDINGS if the gate fails, and else ASSAY_PARTIAL if some unit was not scanned whole.
AssayStatus assay_scan(const char *const *inputs, const AssayScanOptions *options,
                       AssayScan **result, AssayError *error);
// NULL is ignored.
void assay_scan_free(AssayScan *scan);

// These give every finding, whatever the gate makes of it.
size_t assay_scan_count(const AssayScan *scan);
AssayScanFinding assay_scan_finding(const AssayScan *scan, size_t index);
// Whether the scan read this file as a unit.
bool assay_scan_has_read(const AssayScan *scan, const char *path);

// Release what these give with free().
// The report as ASSAY_TEXT, ASSAY_JSON, ASSAY_JSONL (only the findings) or ASSAY_SARIF; else NULL.
char *assay_scan_text(const AssayScan *scan, AssayFormat format, bool colour);
// A line for each unit that was not scanned whole, and the gate's remarks; and with `counts`, those
// of units and work.
char *assay_scan_remarks(const AssayScan *scan, bool counts);
// A table of the rules.
char *assay_scan_rules(void);

#ifdef __cplusplus
}
#endif
