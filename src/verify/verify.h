// Checks C against machine code, by running both on the same inputs.
//
// clang compiles the C. It is linked into the file's own address space, with its functions and
// objects bound to the file's, and the emulator's workers get the whole as a plan.
#pragma once

#include "emulate/blindness.h"
#include "program/program.h"

typedef struct {
    const Type *type;
    uint64_t unused; // a bit for each parameter that callers need not set; the check tests that too
    const PassedPiece *places; // where the original takes each parameter, if not as the C does
    bool private_result; // the original leaves its result in the first of the `private_floats`
} VerifyPrototype;

typedef struct {
    const char *path; // of the C, or what errors call it if `text` is given
    const char *text;
    // It was made from the machine code, call for call. Calls of the file's functions are then
    // compared instead of run.
    bool exact;
    // A model wrote it, so it must be strict C, with no assembly, which could read files. An
    // overrun of its arrays is never put down to the original.
    bool untrusted;
    // These may be NULL.
    GHashTable *addresses;             // by name, for what the file itself does not name so
    GHashTable *extents;               // by name: the ByteRange of an object that is not padding
    const VerifyPrototype *prototypes; // by function; else the C's own are used
    const bool *selected;              // by function; else all that the C defines are checked
} VerifyUnit;

// A counterexample, in the emulator's own form.
typedef struct {
    const uint8_t *bytes;
    uint32_t size;
} VerifyInput;

typedef struct {
    unsigned jobs;
    uint32_t inputs; // for each function; 0 suits the number to the function
    uint32_t steps;  // the most blocks that the original may run on one input; 0 for the default
    uint64_t seed;
    const VerifyInput *first; // tried before any others
    uint32_t first_count;
    uint8_t counterexamples; // the most to give for a function; 0 means 1
    uint8_t blindness;
    bool only_compiles; // the functions that it defines are then all unchecked
    void (*progress)(void *context, uint32_t done, uint32_t total); // from any thread; may be NULL
    void *context;
} VerifyOptions;

typedef enum { VERDICT_NONE, VERDICT_AGREES, VERDICT_DIFFERS, VERDICT_UNCHECKED } VerdictKind;

// Its texts are printable ASCII, and NULL where they do not apply.
typedef struct Verdict {
    VerdictKind kind;
    uint32_t inputs, differing, blocks_reached;
    const char *reason;
    const char *call, *given; // `given` has a line for each further value of the input
    const char *where, *original, *candidate;
    VerifyInput input;
    const struct Verdict *next; // has only another counterexample
    uint64_t result_size;       // as the candidate declares it
    bool returns_truth;
    uint64_t word_sizes; // likewise, by verify_word_sizes
} Verdict;

// A function that the C defines, or a variable that it can change and the file does not have.
typedef struct {
    const char *name;
    const Function *original; // or NULL
    bool is_variable, is_external;
} VerifyDefinition;

typedef struct {
    uint32_t line; // from 1
    const char *message;
} CompilerError;

// Zeroed means empty.
typedef struct {
    Verdict *verdicts;                 // by function
    VEC(const char *) helpers;         // the C's external functions that the file does not have
    VEC(VerifyDefinition) definitions; // only of an untrusted unit
    VEC(CompilerError) errors;         // in the C itself, if that is why it could not be checked
    bool was_compiled;                 // the compiler ran, so a failure is the fault of the C
    Arena arena;
} Verification;

// False if nothing could be checked. Either way, the caller frees `result->arena`.
bool verify(const Program *program, const VerifyUnit *unit, const VerifyOptions *options,
            Verification *result, GError **error);

// A byte for the size of each of the first integer and pointer parameters, from the lowest.
uint64_t verify_word_sizes(const Type *function);
// How many blocks of a function hold code.
uint32_t verify_block_count(const Function *function);
