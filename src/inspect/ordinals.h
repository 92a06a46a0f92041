// The names that imphash gives to imports by ordinal.
#pragma once

#include "base/arena.h"

const char *imphash_ordinal_name(Arena *arena, const char *library, unsigned ordinal);
