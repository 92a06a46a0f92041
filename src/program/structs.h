// Structs that are passed and returned by value. Prototypes are solved register by register, so the
// members of one show only once functions are simplified. Each member then gets a location of its
// own, and the IR sees nothing but scalars.
#pragma once

#include "program/analysis.h"

enum { MOST_MEMBERS = MOST_RESULT_REGISTERS };

// Where a parameter or result of the new prototype lies in one of the old.
typedef struct {
    uint32_t old;
    uint8_t shift; // in bytes
} Cut;

// What becomes of a function's parameters, or of its results.
typedef struct {
    Locations locations;
    VEC(Cut) cuts; // one for each
} Division;

struct Regrouping {
    Division parameters, results;
    bool splits; // some location became several, or another size
};

// What the code shows of one parameter or result.
typedef struct {
    uint32_t shape; // the same for all that pass a value between them; never 0
    uint8_t cuts;   // a bit for each byte that starts a member; 0 if it is one scalar
    bool continues; // it is a further word of the struct that the one before it is in
} Word;

// structs_evidence.c: by function, its parameters and then its results.
Word **structs_survey(const Analysis *analysis, Arena *arena);

// structs.c: sets the `regrouping` of each function that has such a struct.
void structs_find(Analysis *analysis);
// Makes the `packed` words the members of a struct.
void structs_make_words(Analysis *analysis, Prototype *prototype);
// The struct with these members, each where C would put it. It has no tag and is in no table.
Type structs_lay_out(TypeField *fields, uint32_t count);

// structs_split.c: gives the function and its calls their new prototypes. Returns a copy to match,
// or NULL if it needs no change.
IrFunc *structs_split(const Analysis *analysis, Body *body, Arena *scratch);
