// What the table says of one function, tied to its IR.
//
// Passes renumber nodes, but each node keeps the address of the instruction that made it. So a
// variable's values are remembered as labels on instructions, and no pass need know of them.
#pragma once

#include "program/known/known.h"
#include "program/solver.h"

typedef struct {
    uint64_t address;
    const KnownVariable *variable;
    uint32_t part;
    uint8_t op;    // of the node, as it was lifted
    bool is_read;  // the instruction loads the variable, so a phi that is made for it is one too
    bool in_frame; // the value is only stored or loaded, at `slot`
    int32_t slot;
} KnownLabel;

// Where a parameter, or part of one, is seen to arrive.
typedef struct {
    uint8_t reg;
    uint32_t offset; // as in Location
    const KnownVariable *variable;
    uint32_t part;
} KnownArgument;

// The registers before an instruction.
typedef struct {
    uint64_t address;
    const IrRef *registers;
    RegisterSet read, written; // by the instruction; empty for the last that was lifted
} Snapshot;

struct KnownBody {
    const KnownFunction *facts;
    VEC(KnownLabel) labels; // sorted
    VEC(KnownArgument) arguments;
    Prototype declared;
    bool is_placed;  // `declared` is where the code takes its parameters
    bool is_certain; // on the compiler's word
    bool fits;       // the code needs nothing more

    const IrFunc *lifted; // these two last only until known_find_places
    VEC(Snapshot) snapshots;
};

// NULL if nothing is known of the function.
KnownBody *known_body_new(const Program *program, uint32_t function, Arena *arena);
// Lifting calls this before each instruction.
void known_watch(KnownBody *known, const Lifter *lifter, unsigned register_count, uint64_t address);
// `f` is the lifted function once simplified. Sets the labels and the frame's declared variables.
void known_find_places(const Analysis *analysis, Body *body, const IrFunc *f, Arena *arena);

// The name for the `size` bytes at `part` of a variable, such as `point_x`; and their type or NULL.
const char *known_part(const KnownVariable *variable, uint32_t part, unsigned size,
                       const Type **type, Arena *arena);

// prototypes.c, in the order in which the solver calls them.
// Replaces the guesses about each function whose prototype the compiler gave.
void known_replace_guesses(Solver *solver);
// Once demand has settled: finds which declarations cover it.
void known_check_prototypes(Solver *solver);
// Once the prototypes are made: gives them what is declared, as far as that fits.
void known_apply_prototypes(Solver *solver);
// Gives a finished function's parameters and result the names and types that are now declared, in
// the copy `prototype`, which was solved for the type `solved`. False if they would be passed in
// other ways.
bool known_respell(Analysis *analysis, uint32_t function, const Type *solved, Prototype *prototype);
// Copies the names and types of as many locations as `into` has.
void known_take_spelling(Locations *into, const Locations *from);

// follow.c
// A function as it was analysed, before any change to what is known of it.
typedef struct KnownOriginal KnownOriginal;
// Makes a finished function agree with what is now known of it. `seen` is what it last agreed with,
// and `*original` is NULL at first. False, with nothing changed, if that takes a new analysis.
bool known_follow(Analysis *analysis, uint32_t function, const KnownFunction *seen,
                  KnownOriginal **original);
