// The form of a jump through a table: its target is `base + scale * entry`, where the entry is
// loaded from `address + size * index`, and the index is below `bound`.
#pragma once

#include "program/discover/values.h"

enum { MAX_ENTRIES = 1 << 16 };

typedef struct {
    uint64_t address, base, scale, bound;
    unsigned size;
    uint8_t mode; // the bit that the jump sets in its target, as labels lack it
    // Microsoft's compiler may put a table of bytes first, which picks from the entries here.
    uint64_t cases;
    unsigned case_size;
    bool is_signed, is_relative, is_checked;
    bool is_hoisted; // the address was loaded before the chain
    bool is_indexed; // some load with a scaled index is in the target, even if the rest is unknown
} Shape;

// Reads the target of the jump just run. The address stays 0 unless the whole form is there.
Shape shape_find(Values *v);
// The same for a table of distances from the image's anchor, whose register is not known.
Shape shape_find_anchored(Values *v);
// A jump with no table, into a row of pieces of code of one size: it goes to `base + scale *
// index`. The scale is 0 if the jump is not of that form.
Shape shape_find_row(Values *v);
// False past the end of the table's section.
bool shape_target(const Image *image, const Shape *shape, uint64_t index, uint64_t *target);
// The bytes of `cases` that the first `count` indices lead to.
uint64_t shape_cases_size(const Image *image, const Shape *shape, uint64_t count);
