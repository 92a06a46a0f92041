// The models of Rust's library.
#pragma once

#include "scan/managed/managed.h"
#include "scan/rust/rust.h"

// table.c
uint16_t rust_model_for(const RustName *name);
Trap rust_trap_for(const RustName *name);
// Whether it is what a user of a hash or a cipher calls first.
bool rust_starts_algorithm(const RustName *name);

// texts.c
const RustName *rust_callee(const Request *r);
// The input that the method's own value leads to, or NULL.
Source *rust_receiver(const Request *r);
Act derives, halves, finds_part, matches_end, spells, cleans, examines, examines_all, equates,
    parses, wraps_argument, formats, joins, appends_text, inserts_entry;
Act replaces, takes_item, collects, appends_format, checks_range, checks_position;

// system.c
Act takes_input, reads_into, reads_all, reads_lazily, opens_path, starts_command, adds_words,
    keeps_command;
Act takes_options, deserialises, stops_verifying;

// unsafe.c
Act allocates_block, moves_block, frees_block, drops, grows, skips_check, makes_slice, sets_length,
    trusts_text;
