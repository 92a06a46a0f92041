// The models of Swift's library. Its calling convention and its mangled names are stable.
#pragma once

#include "scan/managed/managed.h"

// table.c
bool swift_is_standard(const char *symbol);
// Whether it is one of the functions that stop the program, and what a call of one is for.
bool swift_is_failure(const char *symbol);
Trap swift_trap_for(const IrFunc *f, const IrBlock *block, IrRef call);
// The first words that a library function's name spells out.
const char *swift_title(const char *symbol, Arena *arena);

typedef struct {
    unsigned size; // from one element to the next, or 0 if it is not known
    bool is_integer, is_signed;
} SwiftType;

// values.c
// By its metadata, or with 0 by the type that the callee is specialised for.
SwiftType swift_type(const Request *r, Term metadata);
// The input that any argument leads to, or NULL.
Source *swift_receiver(const Request *r);
// The address that is called.
Term swift_callee(const Request *r);
Act gives_input, keeps_bytes, may_give_nil, looks_up, measures_text, tests_text, tests_end,
    makes_literal, parses_integer, converts_integer, gives_role, starts_range, steps_range,
    runs_once, throws_error, runs_on_elements, runs_on_value, takes_end, splits_text, picks_integer;

// memory.c
Act makes_object, makes_array, counts_array, reads_element, changes_element, lends_array,
    reads_byte;
Act allocates_memory, deallocates, accesses_memory, makes_buffer;
// Stands for a call of what changes_element gave to end its access.
bool swift_resumes(const Request *r);
// Follows a closure with these two arguments. Returns false if it is not known, or too deep.
bool swift_call_closure(const Request *r, Term out, Term first, Term second);
