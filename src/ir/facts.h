// What is known of integers at one place in a function. Private to this folder.
//
// A Form is a sum of multiples of nodes, taken as true integers that never wrap. A fact is a form
// that is at least 0. Under `if (n > 0)` the fact is n - 1, which proves that zext(n - 1) + 1 is n.
#pragma once

#include "ir/fold.h"
#include "ir/graph.h"

enum { FORM_ATOMS = 5 };

// A way to read bits as a number.
typedef struct {
    uint8_t size;
    bool is_unsigned;
} Reading;

static const Reading AS_INT = {4, false};

typedef struct {
    IrRef ref;
    int32_t factor;
    bool is_unsigned;
} Atom;

typedef struct {
    Int128 constant;
    unsigned count;
    bool failed;            // it grew too large, and nothing can be proved of it
    Atom atoms[FORM_ATOMS]; // the latest to be computed is last
} Form;

typedef struct {
    IrRef latest;    // the last phi or pinned node that it is computed from
    IrRef rewritten; // the same value, while `now` is below `until`
    uint32_t until;
    uint32_t fact;        // 1 + the newest fact whose last atom this is
    IrRef stand_in;       // itself plus a constant, which has been tested
    bool may_be_negative; // a phi, on some edge that has been seen
    bool steps;           // a phi that each turn of its loop moves by a constant
    bool is_address;      // something is loaded or stored at it, or at a constant from it
    bool is_left;         // it, or it plus a constant, is returned or goes on past a loop
} Note;

typedef struct {
    Form form;
    uint32_t until, next;
} Fact;

// Blocks are visited in preorder of the dominator tree. `now` counts them, and what is learned in
// a block holds until the end of its subtree.
typedef struct {
    IrFunc *f;
    uint32_t now, until;
    VEC(Note) notes; // by node
    VEC(Fact) facts;
} Facts;

// facts.c
// The pointer is good until the next call.
Note *facts_note(Facts *facts, IrRef ref);
Form form_plus(Facts *facts, Form form, const Form *other, int64_t factor);
// A form that agrees with the low `size` bytes of `ref`.
Form form_congruent(Facts *facts, IrRef ref, unsigned size);
// A form that is the value of `ref`.
Form form_exact(Facts *facts, IrRef ref, bool is_unsigned);
// Divides exactly, or fails the form.
Form form_divided(Form form, int64_t divisor);
IrRef form_build(IrFunc *f, const Form *form, unsigned size);

// Whether the form is surely at least 0.
bool facts_prove(Facts *facts, const Form *form);
// Whether the form is surely among the numbers that `reading` gives.
bool facts_fit(Facts *facts, const Form *form, Reading reading);
void facts_add(Facts *facts, const Form *form);
void facts_assume(Facts *facts, IrRef condition, bool truth);

// range_loops.c
// Learns the range of the counter of the loop that starts at `header`, if it is a counted one.
// Returns whether it also rewrote the loop. `uses` counts for the nodes that f had at first.
bool range_loop(Facts *facts, uint32_t header, const uint32_t *uses);

static inline Form form_offset(Form form, Int128 constant) {
    form.constant += constant;
    return form;
}

static inline Form form_atom(IrRef ref, bool is_unsigned) {
    return (Form){.count = 1, .atoms = {{ref, 1, is_unsigned}}};
}

static inline Int128 reading_least(Reading reading) {
    return reading.is_unsigned ? 0 : -(Int128)bits_sign(reading.size);
}

static inline Int128 reading_most(Reading reading) {
    return bits_mask(reading.size) >> !reading.is_unsigned;
}
