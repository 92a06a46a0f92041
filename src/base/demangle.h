// The names that C++, Rust and Go give their functions and data. All of them are hostile text.
#pragma once

#include "base/arena.h"

// The name as its language spells it, or NULL if it is not mangled. Of Microsoft's names this gives
// only the scopes and the name.
const char *demangle(Arena *arena, const char *name);
// The same without parameters, template arguments and tags: `ns::List::add`.
const char *demangle_brief(Arena *arena, const char *name);
// The words of a mangled or qualified name between underscores, without parameters and template
// arguments: `ns::List<int>::~List()` gives ns_List_destructor. Any other name is returned as it
// is.
const char *demangle_words(Arena *arena, const char *name);
// How many parameters of a C++ function are a float or a double; 0 if its name does not say.
unsigned demangle_count_floats(const char *name);

// demangle_microsoft.c
const char *demangle_microsoft(Arena *arena, const char *name);
