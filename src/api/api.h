// What the files that implement include/assay share.
#pragma once

#include "assay/file.h"
#include "signatures/signatures.h"

struct AssayFile {
    Image *image;
    Program *program;        // NULL until api_program is called
    struct Listing *listing; // NULL until a listing of references or instructions is made
    char **focus;            // or NULL
    Signatures signatures;
    bool omits_library;
    unsigned jobs; // at least 1
    double load_seconds, discover_seconds;
};

// An error that names the processor, unless Assay reads its code.
AssayStatus api_need_code(const AssayFile *file, AssayError *error);
// The file's functions, discovered on first use. For any other processor there are none, and the
// program has no `arch` or `types`.
const Program *api_program(AssayFile *file);

// The same, with what its debug data and the user's hints say.
const Program *api_known_program(AssayFile *file);
bool api_has_hint_problems(const AssayFile *file);

// The program as far as the file's focus needs it; or NULL if all of it must be discovered.
Program *api_discover_focus(const AssayFile *file);

// Reads 0xADDRESS.
bool api_parse_address(const char *text, uint64_t *address);
// The function that `name` means: its name in the output, a symbol, or 0xADDRESS of any of its
// instructions. NULL, with an error that suggests a name, if there is none.
const Function *api_find_function(AssayFile *file, const char *name, AssayError *error);
// Sets `*selected` to a flag for each function, for g_free; or to NULL for an empty selection.
AssayStatus api_select(AssayFile *file, AssaySelection selection, bool **selected,
                       AssayError *error);

// These fill `error` and return ASSAY_ERROR. The second frees `cause`.
AssayStatus api_fail(AssayError *error, const char *format, ...) G_GNUC_PRINTF(2, 3);
AssayStatus api_fail_with(AssayError *error, GError *cause);

// Seconds on a clock that only goes forward.
double api_now(void);
