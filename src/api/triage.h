// What the files that implement assay/inspect.h share.
#pragma once

#include "api/api.h"
#include "assay/inspect.h"
#include "inspect/batch.h"
#include "inspect/output/output.h"

// Adds the files that `paths` name. False if one is missing, unless `lenient`. Sets `*is_many`,
// which may be NULL, if they are a folder or several.
bool triage_list(GPtrArray *files, const char *const *paths, const AssayInspectOptions *options,
                 bool lenient, bool *is_many, GError **error);
// Inspects the files. The batch need have only its `take` and `context`.
bool triage_run(GPtrArray *files, Batch batch, const AssayInspectOptions *options,
                bool lists_functions, GError **error);
// Writes a result as JSON, or else with `write`. Returns `status`, or ASSAY_ERROR.
AssayStatus triage_write(json_t *result, OutputWriter *write, const AssayInspectOptions *options,
                         FILE *out, AssayStatus status, AssayError *error);
