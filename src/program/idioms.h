// What the C library's headers and the compiler expand in line, turned back into the call that the
// source made. A function that may not be among the file's imports becomes an intrinsic with no
// definition, which means the library's function of that name.
#pragma once

#include "program/analysis.h"

// va_arg(list), for any integer or pointer, and for a double.
extern const IrIntrinsic idiom_next_word, idiom_next_double;
// Writes `aux` bytes of text at its first operand. The others are constants of 8 bytes each.
extern const IrIntrinsic idiom_text;
// Its operand, a number of 128 bits.
extern const IrIntrinsic idiom_wide;

// Marks the calls that have no effect, and finds errno and the uses of <ctype.h>'s tables.
IrFunc *idioms_library(const Body *body, IrFunc *f);
IrFunc *idioms_streams(Body *body, IrFunc *f);
// Turns calls of the compiler's own functions for division into divisions.
IrFunc *idioms_division(const Body *body, IrFunc *f);
// Numbers that are twice as wide as a register. It must follow opt_narrow, which splits them.
IrFunc *idioms_remainder(IrFunc *f);
IrFunc *idioms_long_shift(IrFunc *f);
IrFunc *idioms_wide(IrFunc *f);
// Turns lookups in tables of distances to strings back into switches.
IrFunc *idioms_tables(IrFunc *f);
// Puts plain loops in the place of vectorised and unrolled ones.
IrFunc *idioms_reroll(const Body *body, IrFunc *f);
IrFunc *idioms_va_arg(const Convention *convention, IrFunc *f);
IrFunc *idioms_own_list(const Convention *convention, Body *body, IrFunc *f);
IrFunc *idioms_bank_list(const Convention *convention, IrFunc *f);
IrFunc *idioms_row_list(const Convention *convention, const Body *body, IrFunc *f);
// Gives a copy of a va_list that has just been started the same values, so that it is a start too.
// Returns whether there was one, and leaves the function to be tidied.
bool idioms_forward_lists(IrFunc *f);
// Whether `ref` is a FRAME that is used as a va_list.
bool idioms_is_list(const Body *body, const IrFunc *f, IrRef ref);
// Joins runs of stores into fills, copies and texts, each within one of the frame's objects if it
// is there. Returns whether there were any, and leaves the function to be tidied.
bool idioms_runs(const Body *body, IrFunc *f);
// Part of idioms_runs: gives fills and copies that align themselves their plain bounds.
bool idioms_unalign(IrFunc *f);
// Whether the `size` bytes at one address evidently lie apart from those at the other.
bool idioms_apart(const Body *body, const IrFunc *f, IrRef a, IrRef b, uint64_t size);

// Pins an intrinsic of one operand at this position of the current block.
static inline IrRef idioms_insert(IrFunc *f, uint32_t position, const IrIntrinsic *intrinsic,
                                  unsigned size, IrRef operand) {
    IrRef ref = ir_intrinsic(f, intrinsic, size, &operand, 1);
    IrRefs *pinned = &f->blocks.at[f->block].pinned;
    memmove(pinned->at + position + 1, pinned->at + position,
            (pinned->count - 1 - position) * sizeof ref);
    return pinned->at[position] = ref;
}

static inline bool idioms_is(const IrNode *node, const IrIntrinsic *intrinsic) {
    return node->op == IR_INTRINSIC && ir_intrinsic_of(node) == intrinsic;
}

// The name of the library's function that the node calls, or "".
static inline const char *idioms_callee(const Body *body, const IrNode *node) {
    const LibraryEntry *library = node->op == IR_CALL ? site_of(body, node)->library : NULL;
    return library ? library->name : "";
}
// Whether it is the function that gives errno's address, in glibc, Apple's library or Microsoft's.
bool idioms_finds_errno(const char *name);
