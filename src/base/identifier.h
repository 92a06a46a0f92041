// Turns names from a binary, which are hostile text, into C identifiers that differ from each
// other.
#pragma once

#include "base/arena.h"

#include <glib.h>

// The names of one scope. They live in `arena`, and outlast the set.
typedef struct {
    Arena *arena;
    GHashTable *taken; // to the last number that was put after the name
} Identifiers;

Identifiers identifiers_new(Arena *arena);
void identifiers_free(Identifiers *set);

// Keeps `name`, which must outlast the set, from being given out. False if it was already taken.
bool identifiers_reserve(Identifiers *set, const char *name);
// Takes the free identifier that is most like `text`: `foo.part.0` gives foo_part_0, `int` gives
// int_, and a second `init` gives init_2.
const char *identifiers_add(Identifiers *set, const char *text);

// The identifier that is most like `text`, or like what it demangles to.
const char *identifier_made_valid(Arena *arena, const char *text);
// Whether `text` can be declared as it is: it is well formed, and neither the language, the
// compiler nor a freestanding header has a meaning for it.
bool identifier_is_valid(const char *text);
