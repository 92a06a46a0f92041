// The models of Swift's library. Its calling convention and its mangled names are stable.
#pragma once

#include "scan/managed/managed.h"

// table.c
bool swift_is_standard(const char *symbol);
// Whether the library's function has an optional result, which what it is given can make nil.
bool swift_may_fail(const char *symbol);
// Whether it is one of the functions that stop the program, and what a call of one is for.
bool swift_is_failure(const char *symbol);
Trap swift_trap_for(const IrFunc *f, const IrBlock *block, IrRef call);
// The first words that a library function's name spells out.
const char *swift_title(const char *symbol, Arena *arena);

typedef struct {
    unsigned size; // from one element to the next, or 0 if it is not known
    bool is_integer, is_signed;
} SwiftType;

// input.c
// The input that a value leads to. Strings are passed whole, and generic values by their addresses.
Piece swift_input_in(const Request *r, Term value);
// The input that `self` or any argument leads to.
Piece swift_first_input(const Request *r);
// The same for a call that no model stands for, or NULL.
Source *swift_receiver(const Request *r);
// Gives the result of such a call its traits.
void swift_note_result(const Request *r, Source *result);
// The address that is called.
Term swift_callee(const Request *r);
Act gives_input, gives_arguments, gives_files, gives_decodable, decodes, copies_any, casts;

// values.c
// By its metadata, or with 0 by the type that the callee is specialised for.
SwiftType swift_type(const Request *r, Term metadata);
// Empty if it is not known.
const char *swift_metadata_name(Explorer *x, Term metadata);
// The carrier, with a byte of its input as its first.
const Write *swift_with_byte(Explorer *x, const Write *carrier);
Act keeps_bytes, may_give_nil, looks_up, measures_text, tests_text, tests_end, finds_range,
    makes_literal, parses_integer, converts_integer, gives_role, runs_once, throws_error,
    runs_on_value, takes_end, splits_text, picks_integer, lends_text;

// lists.c
// An element of a list of input. The same key gives the same one.
const Write *swift_element(const Request *r, Source *list, uint64_t key);
Act keeps_elements, starts_range, steps_range, runs_on_elements, reduces, picks_element;

// memory.c
Act makes_object, makes_array, counts_array, reads_element, changes_element, lends_array,
    reads_byte;
Act allocates_memory, deallocates, accesses_memory, makes_buffer, counts_data, lends_data,
    loads_from_buffer;
// Stands for a call of what changes_element gave to end its access.
bool swift_resumes(const Request *r);
// Follows a closure with these two arguments. Returns false if it is not known, or too deep.
bool swift_call_closure(const Request *r, Term out, Term first, Term second);
