// What library functions do, as a table. A row names a kind of behaviour and gives each argument a
// role, by one letter:
//
//     d  is written          s, t  are read as the behaviour says   r  is read as a string
//     n  a count             z     the size of what is counted      l  the room that fortifying
//     found f  a format            v     its va_list                      e  gets a pointer x  is
//     released         F     an open stream                   h  a character or a number p  a path
//     c     a command                        q  a query k  a password or key   T     a string that
//     it tests           -  anything else
//
// A function with no row, or a row with no behaviour, does what its declaration in data/ allows.
#pragma once

#include "scan/detect/detect.h"

typedef struct {
    Explorer *x;
    const Behaviour *behaviour;
    const char *name;
    const Call *call;
    const Value *arguments;
    unsigned width; // of its characters
    unsigned size;  // of its result, or 0 if that is not used
} Invocation;

typedef Term Behave(const Invocation *call);

enum {
    IS_WIDE = 1 << 0,
    NEVER_FAILS = 1 << 1,
    CLEARS = 1 << 2,
    GIVES_END = 1 << 3,
    IS_SIGNED = 1 << 4,
    IS_UNSIGNED = 1 << 5,
    IS_REVERSED = 1 << 6, // it searches from the end, or spans what is not in its set
    IS_SET = 1 << 7,      // it searches for any of some characters
};

struct Behaviour {
    const char *names; // between spaces
    Behave *run;
    const char *roles;
    uint16_t flags;
    uint8_t detail; // a Family, a SourceKind or an IrOp
};

// table.c
const Behaviour *behaviour_find(const char *name);
uint8_t behaviour_effects(const Entity *import);

// invoke.c
Value behaviour_run(Explorer *x, const Entity *import, const Call *call, const Value *arguments,
                    unsigned size);
bool has_role(const Invocation *call, char role);
// An argument that the call was not seen to pass is unknown.
Value argument(const Invocation *call, char role);
// The count, in bytes; or 0 if the function takes none.
Term counted_bytes(const Invocation *call);
Pointer destination(const Invocation *call, AccessKind kind, Term length);
Text string_argument(const Invocation *call, char role, Term most, Pointer *at);
// A result that is the same each time the key is, and that depends on values of this origin.
Term outcome(const Invocation *call, uint64_t key, unsigned size, unsigned origin, int64_t low,
             int64_t high);
void examine(Explorer *x, const Text *text);

static inline bool has_flag(const Invocation *call, unsigned flag) {
    return call->behaviour->flags & flag;
}

Behave allocates, allocates_stack, reallocates, releases, duplicates, opens;
Behave measures, copies_bytes, fills, copies_text, copies_padded, copies_bounded, appends;
Behave compares, compares_bytes, searches, searches_bytes, spans, splits;
Behave reads_bytes, reads_line, reads_new_line, reads_character, reads_environment, reads_options,
    draws, converts;
Behave prints, scans;
Behave runs_program, passes_on, computes, classifies, gives_zero, gives_anything, reports_check;
// A number that is read out of a text, or out of a source if the text is NULL.
Term number_from(const Invocation *call, Source *source, const Text *text, unsigned size,
                 unsigned flags);
