// Puts an arena's bytes back as they were. Nothing moves, so pointers among them stay good.
#pragma once

#include "base/arena.h"

#include <glib.h>

// Replaces what the snapshot held.
void arena_save(const Arena *arena, GString *snapshot);
// Nothing may have been allocated since.
void arena_restore(Arena *arena, const GString *snapshot);
