// Finds clones, unused functions, uses after moves and overgrown code in C and C++ source.
// docs/quality.md tells what and how.
//
//     AssayQuality *quality;
//     AssayQualityOptions options = {.max_function_lines = 60};
//     if (assay_quality((const char *[]){"src", NULL}, &options, &quality, &error) != ASSAY_ERROR)
//     {
//         for (size_t i = 0; i < assay_quality_count(quality); i++)
//             puts(assay_quality_finding(quality, i).message);
//         assay_quality_free(quality);
//     }
#pragma once

#include "assay/gate.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssayQuality AssayQuality;

// Zeroed options are the defaults. Lists end with NULL.
typedef struct {
    const char *detectors;             // rules and groups between commas; `-` takes one away
    const char *const *exclude;        // globs of paths, which match at any depth
    const char *const *public_headers; // globs too: what these files declare, other projects call
    const char *const *flags;          // more flags for each unit
    unsigned min_clone_tokens;
    unsigned max_function_lines, max_nesting, max_complexity, max_parameters, max_file_lines;
    unsigned jobs;
    unsigned timeout; // seconds for each unit
    bool timing;      // put the time of each stage in the JSON form
    AssayGateOptions gate;
    AssayProgress *progress;
    void *context;
} AssayQualityOptions;

// Its strings last as long as the result.
typedef struct {
    const char *rule, *message, *fingerprint;
    const char *file, *function; // the function may be NULL
    unsigned line, column;
    unsigned value; // what passes its limit, or a clone's tokens; else 0
} AssayQualityFinding;

// `inputs` are source files, folders and compilation databases. The status is ASSAY_FINDINGS if the
// gate fails, and else ASSAY_PARTIAL if some unit was not read whole.
AssayStatus assay_quality(const char *const *inputs, const AssayQualityOptions *options,
                          AssayQuality **result, AssayError *error);
// NULL is ignored.
void assay_quality_free(AssayQuality *quality);

// All findings, new or not: by rule, and the largest first.
size_t assay_quality_count(const AssayQuality *quality);
AssayQualityFinding assay_quality_finding(const AssayQuality *quality, size_t index);
// Whether this file was read, as source or as a database.
bool assay_quality_has_read(const AssayQuality *quality, const char *path);

// Release what these give with free().
// The report as ASSAY_TEXT, ASSAY_JSON, ASSAY_JSONL (only the findings) or ASSAY_SARIF; else NULL.
char *assay_quality_text(const AssayQuality *quality, AssayFormat format, bool colour);
// A line for each thing that was not checked whole; and with `counts`, those of units and time.
char *assay_quality_remarks(const AssayQuality *quality, bool counts);
// A table of the rules.
char *assay_quality_rules(void);

#ifdef __cplusplus
}
#endif
