// What lies behind an AssayVerification.
#pragma once

#include "api/api.h"
#include "assay/verify.h"
#include "verify/verify.h"

#include <jansson.h>

struct AssayVerification {
    const AssayFile *file;
    const char *candidate; // NULL for our own C
    uint32_t seed;
    Verification found;
    VEC(AssayVerifiedFunction) functions; // in the arena of `found`
};

// Lists the functions that have a verdict, and returns the status that they make.
AssayStatus verification_collect(AssayVerification *result);
VerifyOptions verification_options(const AssayFile *file, const AssayVerifyOptions *options);

// Appends a verdict as lines of text. The first follows `head`, and the others `indent`.
void verification_print(GString *out, const AssayVerifiedFunction *function, const char *head,
                        const char *indent);
// Adds a verdict's fields to `object`, and returns it.
json_t *verification_describe(json_t *object, const AssayVerifiedFunction *function);
