// The form of a jump through a table: its target is `base + scale * entry`, where the entry is
// loaded from `address + size * index`, and the index is below `bound`.
#pragma once

#include "program/discover/values.h"

enum { MAX_ENTRIES = 1 << 16 };

typedef struct {
    uint64_t address, base, scale, bound;
    unsigned size;
    bool is_signed, is_relative, is_checked;
    bool is_hoisted; // the address was loaded before the chain
    bool is_indexed; // some load with a scaled index is in the target, even if the rest is unknown
} Shape;

// Reads the target of the jump just run. The address stays 0 unless the whole form is there.
Shape shape_find(Values *v);
