// Reports in other forms than their own JSON. Each writer reads only that JSON.
#pragma once

#include "inspect/inspect.h"
#include "report/colour.h"
#include "report/sarif.h"

// Zero all but the first four members. What is appended to `out` may be taken away between calls.
typedef struct {
    GString *out;
    bool colour, explains;
    bool is_many;   // a folder or several files were named
    unsigned count; // of the reports before this one
    unsigned by_severity[SEVERITY_COUNT], incomplete;
    Sarif *sarif;
    json_t *objects; // that are written at the end
} Output;

// Called for each report, and then with NULL.
typedef void OutputWriter(Output *output, json_t *report);
OutputWriter output_text, output_csv, output_sarif, output_html, output_stix, output_misp;
// These are called once, with their command's result.
OutputWriter output_cluster, output_diff;

// Appends formatted text as a terminal may show it.
void output_print(const Output *output, Colour colour, const char *format, ...) G_GNUC_PRINTF(3, 4);
void output_newline(const Output *output);
// A sentence that names the analyzers that did not finish, for g_free; NULL if all did.
char *output_shortfall(const json_t *report);

// The value at "file/path" and the like, or NULL.
static inline json_t *report_get(const json_t *report, const char *first, const char *second) {
    return json_object_get(json_object_get(report, first), second);
}

static inline const char *report_text(const json_t *report, const char *first, const char *second) {
    return json_string_value(report_get(report, first, second));
}
