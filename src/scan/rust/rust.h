// Rust: files and Cargo packages, and the names in their objects.
#pragma once

#include "scan/managed/compiler.h"

struct RustTools {
    const char *rustc, *cargo; // absolute; the latter may be NULL
    const char *version, *host;
    const char *problem; // why there is no rustc, or NULL
    Words flags, settings;
    Words defined; // the user's -D options
};

// compile.c
const RustTools *rust_tools(Inputs *inputs);
void rust_add_files(Inputs *inputs, Words files);
// Returns the object's path, or NULL.
const char *rust_compile(Compilation *job);
// The files that one of rustc's dependency lists names.
Words rust_read_list(const char *list, const char *folder, Arena *arena);

// cargo.c
void rust_add_package(Inputs *inputs, const char *manifest);
// Builds the whole package once. Returns the unit's files, without their endings; or NULL.
const char *cargo_build(Compilation *job);

// The short parts of a function's name. For `<alloc::vec::Vec<u8> as core::clone::Clone>::clone`
// they are Vec, Clone and clone; and for `std::env::var::<&str>`, env, nothing and var.
typedef struct {
    const char *whole;
    const char *owner, *trait, *method;
    const char *arguments; // the function's own generic ones, from after the `<`; or ""
    bool is_standard;      // all that it names at its top is from Rust's own library
    bool is_outermost;     // its owner is a crate
} RustName;

// names.c. A name that is not mangled is only a method.
RustName rust_name(const char *symbol, Arena *arena);
// `Parser::next`, `main` or `main::{closure}`.
const char *rust_title(const RustName *name, Arena *arena);
// Of the number that a type's name starts with, or 0.
unsigned rust_integer_size(const char *type);
