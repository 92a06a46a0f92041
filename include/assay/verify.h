// Checks C against a file's machine code, by running both on the same inputs in an emulator. It
// needs clang, and the program assay-emulator: beside the running one, or where it was built.
//
//     AssayVerification *result;
//     AssayVerifyOptions options = {.candidate = "guess.c"};
//     if (assay_verify(file, &options, &result, &error) != ASSAY_ERROR) {
//         for (size_t i = 0; i < assay_verification_count(result); i++)
//             if (assay_verification_function(result, i)->verdict == ASSAY_DIFFERS)
//                 ...
//         assay_verification_free(result);
//     }
#pragma once

#include "assay/decompile.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssayVerification AssayVerification;

// Zeroed options check Assay's own C for every function.
typedef struct {
    AssaySelection selection;
    const char *candidate;      // the path of other C, whose functions are checked instead
    const char *candidate_text; // that C itself; `candidate` then only names it in errors
    uint32_t inputs;            // tried on each function; 0 suits the number to the function
    uint32_t steps;             // the most blocks that the original may run on one input, or 0
    uint32_t seed;
    AssayProgress *progress;
    void *context;
} AssayVerifyOptions;

typedef enum { ASSAY_AGREES, ASSAY_DIFFERS, ASSAY_UNCHECKED } AssayVerdict;

// Its strings last as long as the verification, and are NULL where they do not apply.
typedef struct {
    uint64_t address;
    const char *name;
    AssayVerdict verdict;
    uint32_t inputs, differing; // the inputs that both sides ran, and those on which they differ
    uint32_t blocks_reached, blocks_total;
    bool thin;          // it agrees, but fewer than half its blocks were reached
    const char *reason; // why it is unchecked
    // The counterexample: a call, a line for each further value that the function read, the first
    // place where the sides part, and what each has there. A wrong initialiser has only `where`.
    const char *call, *given, *where, *original, *candidate;
} AssayVerifiedFunction;

// ASSAY_FINDINGS if a function differs; else ASSAY_PARTIAL if one is unchecked.
AssayStatus assay_verify(AssayFile *file, const AssayVerifyOptions *options,
                         AssayVerification **result, AssayError *error);
// Checks a decompilation, whose text and JSON then carry each verdict. Of the options, the
// selection and the candidate are not used.
AssayStatus assay_decompilation_verify(AssayDecompilation *decompilation,
                                       const AssayVerifyOptions *options, AssayError *error);
// NULL is ignored.
void assay_verification_free(AssayVerification *result);

// The functions, in order of address.
size_t assay_verification_count(const AssayVerification *result);
const AssayVerifiedFunction *assay_verification_function(const AssayVerification *result,
                                                         size_t index);

// ASSAY_TEXT, ASSAY_JSON or ASSAY_JSONL; NULL for another format. Release it with free().
char *assay_verification_text(const AssayVerification *result, AssayFormat format);

#ifdef __cplusplus
}
#endif
