// Rust and Swift, as the rest of the scanner meets them. docs/languages.md describes it for users.
//
//     rust/, swift/   each one's packages, compiler, names and library
//     managed/        what they share: both check at run time, and keep input in library types
#pragma once

#include "scan/inputs.h"

// Whether it is a Cargo.toml or a Package.swift.
bool path_is_package(const char *path);
void language_add_package(Inputs *inputs, const char *manifest);
// Adds the units that the files outside any package make, once all are known.
void language_add_files(Inputs *inputs, Words files);
// As compile_source. The findings of the token pass are among the warnings.
Compiled language_compile(const SourceFile *source, const char *scratch, uint32_t number,
                          unsigned seconds, Arena *arena);

// managed/debug.c: that of an object, by its debug data. A linked file counts as C.
Language language_of(const Image *image);
// managed/adapt.c: tells a loaded unit's own code from its libraries', and finds its checks.
void language_adapt(Unit *unit);
