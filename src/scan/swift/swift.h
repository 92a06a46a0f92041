// Swift: files and packages. Each module is one unit.
#pragma once

#include "scan/managed/compiler.h"

struct Module {
    const char *name;
    const char *path; // its folder, or its one file
    Words files, flags, defined;
    bool has_entry;         // by the attribute @main
    Words imports;          // by name
    VEC(Module *) needs;    // those of them that are compiled here
    const char *interfaces; // the name of a folder, which the modules of one package share
    bool is_begun;          // its interface has been asked for
    Compiled interface;
};

// compile.c
void swift_add_files(Inputs *inputs, Words files);
// Reads the module's files for their imports and their entry point.
void swift_survey(Module *module, const Inputs *inputs);
void swift_add_module(Inputs *inputs, Module *module);
// Returns the object's path, or NULL.
const char *swift_compile(Compilation *job);

// package.c
void swift_add_package(Inputs *inputs, const char *manifest);
