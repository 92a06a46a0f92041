// The detectors. The engine calls each where its kind of fault can happen. One that reports a fault
// leaves the path as if it had not happened, or ends it, so that one fault gives one finding.
// `by` names the library function that does the deed, or is NULL for the program's own code.
#pragma once

#include "scan/engine/explorer.h"

typedef enum {
    ACCESS_SCALAR,
    ACCESS_INDEXED, // an element, by an index
    ACCESS_BLOCK,
    ACCESS_TEXT
} AccessKind;

typedef struct {
    AccessKind kind;
    bool writes;
    Value address;
    Term length; // in bytes
    const char *by;
} Access;

// bounds.c. These make every check of the pointer, and give no object if the access can't be made.
Pointer detect_access(Explorer *x, const Access *access);
// Reads a string of at most `most` bytes, which may be 0 for no limit.
Text detect_text(Explorer *x, Value address, unsigned width, Term most, const char *by,
                 Pointer *at);
// `address` and `object` are those of the access that the index is for, and may be absent.
void detect_index(Explorer *x, const Check *check, Value index, Term fails, const Object *object,
                  bool writes);

// null.c
Pointer detect_null(Explorer *x, Value address, const char *by);

// lifetime.c
bool detect_alive(Explorer *x, Object *object, bool writes, const char *by);
// Frees what `address` points to, and returns its object if that was right.
Object *detect_release(Explorer *x, Value address, Family family, const char *by);
void detect_escape(Explorer *x, Value result);
// leaks.c
void detect_leaks(Explorer *x);

// uninitialised.c. `use` completes "is ... before it is set".
void detect_defined(Explorer *x, Term value, const char *use);

// arithmetic.c
void detect_divisor(Explorer *x, Value divisor);
void detect_float_divisor(Explorer *x, Value divisor);
// An operation that a sanitizer marked; `fails` is its condition.
void detect_checked(Explorer *x, const Check *check, Value a, Value b, Term fails);
// The arithmetic that makes this node, where no sanitizer has marked it.
void detect_unchecked(Explorer *x, IrRef ref);
// Returns whether it reported the size.
bool detect_size(Explorer *x, Term size, const char *by);

// injection.c
void detect_injection(Explorer *x, Rule rule, const Text *text, const char *by);

// credentials.c
void detect_credential(Explorer *x, const Text *text, const char *by);
void detect_password_test(Explorer *x, const Text *entered, const Text *expected, const char *by);

// "strcpy writes" or "write of", to be followed by what.
static inline const char *deed(Explorer *x, const char *by, bool writes) {
    return by       ? arena_printf(x->arena, "%s %s", by, writes ? "writes" : "reads")
           : writes ? "write of"
                    : "read of";
}

// Where the program made the constant, or no spot.
static inline Spot mark_of(const Explorer *x, Value value) {
    return value.mark ? x->marks.at[value.mark - 1] : (Spot){0};
}
