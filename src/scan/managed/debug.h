// What the debug data of Rust or Swift says of each function.
#pragma once

#include "scan/world.h"

typedef struct {
    const char *name, *type; // either may be ""
    Passing *passing;        // of its first word, or NULL
} Parameter;

typedef struct {
    const char *name; // without its scopes; NULL if the function is not described
    bool is_own;      // it is written in the project, and not by the compiler
    bool is_public;
    uint64_t result_size;
    VEC(Parameter) parameters;
} Description;

// By routine.
Description *descriptions_read(const Unit *unit, Arena *arena);
