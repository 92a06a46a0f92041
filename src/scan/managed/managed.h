// The engine's knowledge of Rust and Swift.
//
// Their libraries keep input in types whose layouts change with each release, so no layout is
// assumed. What a library gives back is a *carrier*: each of its words is an unknown that names a
// Source, and so is each word that those point to. A carrier can be moved, tested and taken apart
// by any code, and still says where it came from. Every text that is made from another gets a
// Source of its own, so a test of one part of the input says nothing of the rest.
//
// Small functions of the libraries are followed. A model stands for one that brings input, takes
// it, or must not be lost in; and call.c stands for all the others.
#pragma once

#include "scan/detect/detect.h"

// A Source's traits.
enum {
    TEXT_CARRIED = 1 << 0,
    TEXT_EXACT = 1 << 1,     // its bytes are the input's own
    TEXT_IN_FOLDER = 1 << 2, // it is a name that was put after a folder's
    TEXT_RAW = 1 << 3,       // it is all that was read, so it may be of any length
    TEXT_FALLIBLE = 1 << 4,  // input decides whether there is a value at all
    TEXT_MEASURED = 1 << 5,  // the path has asked for its length, or found something in it
    TEXT_FIELDS = 1 << 6,    // it is the list of a text's parts, so input says how many there are
    TEXT_TABLE = 1 << 7,     // it is a table whose values are input
    TEXT_DECODED = 1 << 8,   // it is a record, so input chooses whatever numbers it holds
    TEXT_UNSIZED = TEXT_RAW | TEXT_FIELDS,
    TEXT_INHERITED = TEXT_CARRIED | TEXT_EXACT | TEXT_IN_FOLDER,
};

typedef struct Model Model;

enum { MOST_WORDS = 8 };

// A call that Rust or Swift makes.
typedef struct {
    Explorer *x;
    const Entity *target; // NULL if it is not known
    const Model *model;
    const Call *call;
    const Value *arguments;
    Term words[MOST_WORDS]; // those of them that are no floats, nor either of the next two
    unsigned count;
    Term out;         // where the result goes, if not in registers; or 0
    Term self;        // Swift's, or 0
    bool is_followed; // unless its model stands for it
} Request;

// Returns false if the call is still to be followed, or treated as any unknown one.
typedef bool Act(Request *r);

enum {
    MODEL_FOLLOWS = 1 << 0, // its code is followed, even if it has loops
    MODEL_GIVES = 1 << 1,   // it has a result
    MODEL_IN_ANY_CRATE = 1 << 2,
    MODEL_ITERATES = 1 << 3, // its code is followed if that runs the program's closures
};

struct Model {
    const char *names; // between spaces
    Act *act;          // may be NULL
    const char *roles; // as its Act reads them
    uint8_t flags, detail;
};

// rust/table.c and swift/table.c. A number is 1 + the row, or 0.
extern const Model rust_models[], swift_models[];
uint16_t swift_model_for(const char *symbol);

// What the engine calls.
// call.c. Returns false if the engine is to make the call.
bool managed_call(Explorer *x, const Entity *target, const Call *call, const Value *arguments,
                  bool is_followed);
// values.c: the contents of a WRITE_CARRIED.
Value managed_read(Explorer *x, const Write *write, Term offset, unsigned size);
// traps.c. If one way of the branch only stops the program, judges that and gives the other; else
// -1.
int managed_branch(Explorer *x, const uint32_t *ways, Term condition);
// Whether a rule holds at this place, in the program's own code. Most of C's need unsafe code.
bool managed_allows(const Explorer *x, const Suspicion *suspicion, Spot at);

// values.c
// Makes a text that comes from `parent`, with these traits and those that it inherits.
Source *text_derive(Explorer *x, Source *parent, unsigned traits);
// Of a carrier's word, a pointer into one, or bytes that were read; else NULL.
Source *text_source(Explorer *x, Term a);
bool text_is_examined(const Source *source);
// Whether it is of the program's arguments, and no other reading of them can have been tested.
bool text_is_only_arguments(const Explorer *x, const Source *source);
// Whether it has the trait, or any that it was made from has.
bool text_has_trait(const Source *source, unsigned trait);
// A number that input chooses.
Term text_number(Explorer *x, Source *source, unsigned size);

typedef struct {
    Source *source;   // or NULL
    const char *text; // if it is constant
    bool is_first;    // in the array that holds it
    bool is_examined;
} Piece;
typedef VEC(Piece) Pieces;

// How many words are looked at behind a pointer.
enum { ONE_TEXT = 3, MANY_TEXTS = 24 };
// The input and the constant texts that a value leads to, in order. `length` is the word after it,
// or 0.
Pieces pieces_of(Explorer *x, Term value, Term length, unsigned reach);
// The first that has a source, or one with none.
Piece piece_from_input(Pieces pieces);
// Whether a text that starts or ends with these is known to have several parts.
bool pieces_may_part(Pieces sought);
// `source` may be NULL.
void text_note_measured(Explorer *x, Source *source);
void text_examine(Explorer *x, Term value, unsigned reach);
// The first heap block that a pointer leads to, or NULL.
Object *block_behind(Explorer *x, Term address);
// Code that we don't follow may have tested the value, and changed whatever it points to.
void value_give_away(Explorer *x, Term value, bool may_change);
// Bytes from a pointer to the end of its variable, or 0.
int64_t extent_of(Explorer *x, Pointer at);

// call.c
// What a result holds: a carrier, or with NULL anything.
const Write *result_new(Explorer *x, Source *source);
// The same each time that this function is given `key`, so that a test of one result holds for the
// next. `parent` may be NULL.
const Write *result_for(const Request *r, uint64_t key, Source *parent, unsigned traits);
// These return true, for an Act to return.
bool give(const Request *r, const Write *result);
bool give_words(const Request *r, Term first, Term second);
bool give_carrier(const Request *r, Source *parent, unsigned traits);
// A carrier of new input.
bool give_input(const Request *r, SourceKind kind, unsigned traits);
// A word that the call was not seen to pass is unknown.
Term request_word(const Request *r, unsigned index);
// The word in the place that the letter has in the model's roles, or 0.
Term request_role(const Request *r, char role);
const char *request_title(const Request *r);
bool request_is_own(const Request *r);
Act does_nothing, gives_first;

// traps.c
// An index or a length, `high`, must not stand in the order `op` after its limit `low`. Reports it
// if input can bring that about, and goes on as if it had not. `by` names an unsafe function, or is
// NULL.
void detect_order(Explorer *x, Rule rule, IrOp op, Term low, Term high, const char *by);
// The same for any condition. Returns whether it was reported.
bool detect_reachable(Explorer *x, Rule rule, Term fails, const char *message);

// secrets.c
// In place of a register in CalleeFacts: whichever argument is constant.
enum { ANY_REGISTER = UINT8_MAX };
void detect_constant_secrets(const Request *r);
