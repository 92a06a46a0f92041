// Writes the C that calls a source's functions, for bench/support/driver.c to run.
#pragma once

#include "bench/json.h"

// `functions` are the source's, and `settings` the manifest's for them by name. Entry N of a
// subject's table is function N; the observed globals follow, and are added to `globals`.
// A function that can have no cases gets a "problem".
char *cases_write(Arena *arena, json_t *functions, const json_t *settings, Words *globals);
