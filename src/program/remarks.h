// What listings and the C both say of a function, beyond its code.
#pragma once

#include "program/program.h"

// Its name as C++, Rust or Go spells it, or NULL if that is no different from its symbol. Hostile
// text.
const char *remarks_source_name(const Function *function, Arena *arena);
// A line of plain ASCII for each of its exception handlers, and then NULL.
const char **remarks_handlers(const Program *program, const Function *function, Arena *arena);
// Both, as lines that are safe to print after `//`; or NULL.
const char *remarks_text(const Program *program, const Function *function, Arena *arena);
