// A file as people browse it. Each listing is text to read, JSON, JSON Lines or CSV; the schemas of
// the JSON are in docs/schemas.
//
//     char *json;
//     if (assay_list_strings(file, &(AssayListOptions){.format = ASSAY_JSON}, &json, &error) ==
//     ASSAY_OK)
//         free(json);
#pragma once

#include "assay/file.h"

#ifdef __cplusplus
extern "C" {
#endif

// Zeroed options list everything, as plain text.
typedef struct {
    AssayFormat format; // ASSAY_DOT is only for the call graph
    bool colour;        // marks text with a terminal's escape codes
    AssaySelection selection;
    const char *target;  // xrefs: only those to this function, symbol or 0xADDRESS
    unsigned min_length; // strings: of those that nothing refers to, in characters; 0 means 4
    unsigned depth;      // call graph: how many calls deep to go from the selection; 0 is no limit
} AssayListOptions;

// Unless it returns ASSAY_ERROR, it sets `*text`. Release that with free().
typedef AssayStatus AssayLister(AssayFile *file, const AssayListOptions *options, char **text,
                                AssayError *error);

AssayLister assay_list_functions;
// ASSAY_PARTIAL if the code of some function could not be followed to its end.
AssayLister assay_list_instructions;
// With a selection, these two list what those functions refer to.
AssayLister assay_list_xrefs;
AssayLister assay_list_strings;
// With a selection, the calls that can be reached from those functions.
AssayLister assay_list_calls;

#ifdef __cplusplus
}
#endif
