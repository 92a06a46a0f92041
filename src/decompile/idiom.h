// The last rewriting of a structured function, into the forms and names that C programmers use.
// Each form is longer for the structurer to reason about than the one that it replaces, so all wait
// until here. Each is exactly equivalent by C's own rules.
#pragma once

#include "decompile/globals.h"
#include "decompile/tidy.h"

// What kind of number a value is: a character, or one of a library's sets of constants.
typedef struct Meaning Meaning;

// What is done with a variable.
enum {
    ROLE_RETURNED = 1 << 0,
    ROLE_SET = 1 << 1,      // to a constant
    ROLE_SET_WIDE = 1 << 2, // to one other than 0 and 1
    ROLE_COMPUTED = 1 << 3, // assigned in a way that no other role describes
    ROLE_COUNTS = 1 << 4,   // by one, upward
    ROLE_SUMS = 1 << 5,
    ROLE_MULTIPLIES = 1 << 6,
    ROLE_SUBSCRIPT = 1 << 7,
    ROLE_DRIVES = 1 << 8,   // a loop's condition compares it
    ROLE_BOUNDS = 1 << 9,   // a loop's counter
    ROLE_INDEXED = 1 << 10, // by a variable
    ROLE_WRITTEN = 1 << 11, // `*p = x`
    ROLE_TESTED = 1 << 12,  // given a truth value
    ROLE_PLACES = 1 << 13,  // the subscript of what is assigned
};

typedef struct {
    const Meaning *meaning;
    const char *stem; // from the strongest evidence so far
    uint8_t strength;
    uint8_t computations; // how often it is assigned other than a constant
    const char *extreme;  // "min" or "max", if some assignment makes it that
    uint16_t roles;
} VariableUse;

typedef struct {
    CTree *tree;
    const Globals *globals;
    const Program *program;
    CFunction *function;
    VariableUse *uses; // by variable
    uint32_t use_count;
    bool has_learnt;            // a variable has been given a meaning since the survey
    VEC(const char *) borrowed; // the names that it uses and the program does not have
} Idioms;

// `returns_twice` says that a call may, so that no statement is sure to run only once.
Idioms idiom_rewrite(CTree *tree, const Program *program, const Globals *globals,
                     CFunction *function, bool returns_twice);

// idiom_symbols.c. These give NULL if the program has something else of that name.
const CExpr *idiom_library(CTree *tree, const Globals *globals, const char *name);
// A macro of ours. `needs` is a function of the library that its definition calls, or NULL.
const CExpr *idiom_macro(CTree *tree, const Globals *globals, const char *name, const Type *type,
                         const char *definition, const char *needs);
// The name of the library's function that is called, or "".
const char *idiom_callee(const CExpr *call);
void idiom_borrow(Idioms *idioms, const CExpr *symbol);

// idiom_survey.c: sets `uses`.
void idiom_survey(Idioms *idioms);

// idiom_constants.c
extern const Meaning idiom_characters;
const Meaning *idiom_meaning(const Idioms *idioms, const CExpr *expr);
// These name the constants among the operands, or spell them as characters.
const CExpr *idiom_name_arguments(Idioms *idioms, const CExpr *call);
const CExpr *idiom_name_operands(Idioms *idioms, const CExpr *expr);
const CExpr *idiom_name_handler(Idioms *idioms, const CExpr *cast);
void idiom_name_cases(Idioms *idioms, CStmt *choice);
// A variable that is tested for a range of letters or digits holds characters.
void idiom_note_letters(Idioms *idioms, const CExpr *range);

// idiom_tests.c: a test of a range or a set, spelt out; or NULL. `as_truth` says that any value
// other than 0 will do for true.
const CExpr *idiom_test(Idioms *idioms, const CExpr *expr, bool as_truth);
// `n < 2` for `n <= 1`, and `n > 5` for `n >= 6`, as people mostly write them; or `expr`.
const CExpr *idiom_strict(const Idioms *idioms, const CExpr *expr);
// Where `v = c - low` only serves the test of a set that follows it, v becomes c.
void idiom_unbias(Idioms *idioms, CStmt *declaration);

// idiom_macros.c. The first two give their argument if it is no such thing.
const CExpr *idiom_choice(Idioms *idioms, const CExpr *expr);
const CExpr *idiom_call(Idioms *idioms, const CExpr *call, const Type *wanted);
// NULL if the test of equality is not one.
const CExpr *idiom_file_test(Idioms *idioms, const CExpr *expr);
void idiom_assertion(Idioms *idioms, CStmt *test);

// idiom_initialisers.c
void idiom_initialisers(Idioms *idioms);
// Whether any needed byte lies in no member, so that C need not set or copy it. NULL needs all.
bool idiom_needs_padding(const Type *type, const bool *needed);

// In the statement's own expressions.
static inline bool idiom_mentions(const CStmt *s, const CVariable *variable) {
    return (s->expr && tidy_mentions(s->expr, variable)) ||
           (s->kind == C_FOR && s->step && tidy_mentions(s->step, variable));
}

static inline const CExpr *idiom_uncast(const CExpr *expr) {
    while (expr->kind == C_CAST)
        expr = expr->a;
    return expr;
}

enum { MOST_NAMED_ARGUMENTS = 10 };
