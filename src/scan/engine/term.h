// Symbolic values. A term is a node of a scratch IrFunc, so the IR's rules fold it and its
// evaluator defines it; a symbol is a PARAM. Each term knows where its value comes from, and the
// path narrows the range that it may have.
#pragma once

#include "scan/fault.h"

typedef struct Explorer Explorer;
typedef struct Activation Activation;
typedef struct Object Object;
typedef struct Decision Decision;
typedef IrRef Term;

enum {
    FROM_INPUT = 1 << 0,   // an attacker chooses it
    FROM_CHANCE = 1 << 1,  // a random number
    FROM_COUNT = 1 << 2,   // how often a loop has gone round
    FROM_NUMBER = 1 << 3,  // with one of the first two: it was read as a number, in its own type
    FROM_DERIVED = 1 << 4, // input decides it, in a way that we don't know
    FROM_SYSTEM = 1 << 5,  // the library's answer, which may be any that it allows
    FROM_CALLER = 1 << 6,  // an argument of the routine under scan
    FROM_STATE = 1 << 7,   // memory or a result that we did not follow, so invariants may bind it
    FROM_ADDRESS = 1 << 8,
    FROM_UNDEFINED = 1 << 9,
    FROM_FREE = FROM_INPUT | FROM_CHANCE | FROM_COUNT | FROM_NUMBER, // any value in range happens
};

// Both bounds hold at once. It is empty if either is.
typedef struct {
    int64_t low, high;
    uint64_t least, most;
} Range;

// A moment of the path.
typedef struct {
    const Activation *frame;
    IrRef node;
    uint32_t time;
} Spot;

// One reading of something untrusted.
typedef struct Source {
    const struct Source *next; // on the path
    SourceKind kind;
    const char *function, *variable; // that reads it; and of the environment
    uint32_t number;
    Spot spot;
    Term result, length;   // or 0
    bool is_examined;      // the path has tested what it holds
    uint16_t traits;       // of a text of Rust or Swift, as managed/managed.h has them; else 0
    struct Source *parent; // that such a text was made from
    Object *sample;        // of a list that a closure of Swift's filled: one element
} Source;

typedef struct {
    Range limits;
    Source *source;
    Term offset;                 // within the source's bytes, or 0
    Term from;                   // what a derived value was looked up by, or 0
    Spot spot;                   // where an undefined value was read
    const char *name;            // of the variable that it was read from,
    uint64_t identity;           // which this tells from others,
    uint32_t since;              // and when that was made
    const Decision *null_since;  // the test that found it null
    uint32_t parameters;         // of the routine under scan, through which it was reached
    bool is_loose;               // some condition that we can't see may limit it
    bool is_on_trial;            // a loop's count, whose limits are not all known yet
    bool is_signed, is_unsigned; // as it was read
    bool is_character;           // of a source
    bool is_classes;             // of the character `from`
    bool leads_to_text;          // it points to a text of its source
} Symbol;

typedef struct {
    const Range *fact; // what the path has assumed, or NULL
    Range range;       // good while `epoch` is the explorer's
    uint32_t epoch;
    uint16_t origin;
    uint8_t depth;
    uint64_t symbols; // a hash set
    Symbol *symbol;   // NULL unless it is one
    Object *object;   // that it is the address of
} TermInfo;

// A term and, if it is a constant, 1 + the index of the spot where the program made it.
typedef struct {
    Term term;
    uint32_t mark;
} Value;

enum { MOST_PARTS = 8 };

// A sum of whole numbers, with no wrapping.
typedef struct {
    Int128 constant;
    unsigned count;
    bool is_lost;    // it outgrew this form
    bool is_assumed; // values that we know nothing of were taken not to wrap
    struct LinearPart {
        Term term;
        bool is_signed;
        int64_t factor;
    } parts[MOST_PARTS];
} Linear;

// term.c
Term term_symbol(Explorer *x, unsigned size, unsigned origin);
Term term_between(Explorer *x, unsigned size, unsigned origin, int64_t low, int64_t high);
// The same symbol for the same key, on every path. `*is_new` may be NULL.
Term term_keyed(Explorer *x, uint64_t key, unsigned size, unsigned origin, bool *is_new);
Term term_make(Explorer *x, IrNode node);
Term term_const(Explorer *x, unsigned size, uint64_t value);
Term term_word(Explorer *x, int64_t value);
Term term_binary(Explorer *x, IrOp op, Term a, Term b);
Term term_plus(Explorer *x, Term a, int64_t b);
Term term_times(Explorer *x, Term a, int64_t b);
Term term_not(Explorer *x, Term condition);
Term term_is_zero(Explorer *x, Term a);
Term term_resize(Explorer *x, Term a, unsigned size, bool is_signed);
Term term_extract(Explorer *x, Term a, unsigned offset, unsigned size);
Term term_replace(Explorer *x, Term a, Term symbol, Term value);
// The origin of a value that depends on these in a way that we can't say.
unsigned origin_blurred(unsigned origin);
// Calls `visit` for each symbol in the term until it returns true, and returns that symbol or 0.
typedef bool SymbolVisit(Explorer *x, Term symbol, void *context);
Term term_find(Explorer *x, Term a, SymbolVisit *visit, void *context);
Term term_symbol_from(Explorer *x, Term a, unsigned origin);
Source *term_source(Explorer *x, Term a);
// Whether every value in its range can happen.
bool term_is_free(Explorer *x, Term a);
// Tests for overflow and for limits lead to paths on which a size that we know nothing of is vast,
// or has wrapped.
bool term_is_vast(Explorer *x, Term a);
void term_loosen(Explorer *x, Term a);

// range.c
Range range_full(unsigned size);
// The values from `low` to `high`, wrapped to the size.
Range range_wrapped(Int128 low, Int128 high, unsigned size);
Range range_meet(Range a, Range b, unsigned size);
Range range_of(Explorer *x, Term a);
// Whether the path leaves it one value, which is read as signed.
bool range_known(Explorer *x, Term a, int64_t *value);
// Returns false if no value is left.
bool range_narrow(Explorer *x, Term a, Range range);

static inline bool range_is_empty(Range range) {
    return range.low > range.high || range.least > range.most;
}

// linear.c
void linear_add(Explorer *x, Linear *sum, Term a, int64_t factor, bool is_signed);
// a - b, both read as signed.
Linear linear_difference(Explorer *x, Term a, Term b);
void linear_negate(Linear *sum);
int64_t linear_factor(const Linear *sum, Term a);
// Bounds by ranges and by the path's relations.
Int128 linear_most(Explorer *x, const Linear *sum);
Int128 linear_least(Explorer *x, const Linear *sum);
// Records that the sum is at most 0.
void linear_assume(Explorer *x, Linear sum);
// Whether free values can make the sum positive, whatever the others are.
bool linear_can_pass(Explorer *x, const Linear *sum);
