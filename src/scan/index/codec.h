// Writes values as bytes, or reads them back. One function describes a structure for both ways, so
// the two can't disagree. The bytes are this build's own: no other is ever given them.
#pragma once

#include "base/arena.h"
#include "base/reader.h"

#include <glib.h>

typedef struct {
    GString *out; // NULL when reading
    Reader in;
    Arena *arena; // for what is read
} Codec;

void code_bytes(Codec *c, void *bytes, size_t size);
void code_number(Codec *c, uint32_t *number);
// It may be NULL.
void code_text(Codec *c, const char **text);
// These two return `items` when writing. When reading, the first returns zeroed room for that many.
void *code_room(Codec *c, void *items, uint32_t *count, size_t size);
void *code_array(Codec *c, void *items, uint32_t *count, size_t size);

#define CODE(c, place) code_bytes(c, &(place), sizeof(place))
// For items with no pointers and no padding.
#define CODE_ARRAY(c, at, count) ((at) = code_array(c, at, &(count), sizeof *(at)))
#define CODE_VEC(c, vec)                                                                           \
    (code_number(c, &(vec).count), CODE_ARRAY(c, (vec).at, (vec).count),                           \
     (vec).capacity = (vec).count)
// Codes the count, and then loops as VEC_EACH does.
#define CODE_EACH(c, item, vec)                                                                    \
    code_number(c, &(vec).count);                                                                  \
    (vec).at = code_room(c, (vec).at, &(vec).count, sizeof *(vec).at);                             \
    (vec).capacity = (vec).count;                                                                  \
    VEC_EACH (item, vec)

// Stops the build when a structure gains a field, which then needs a line in its code_ function.
#define CODED_SIZE(type, size)                                                                     \
    _Static_assert(sizeof(void *) != 8 || sizeof(type) == (size), #type " has a field to store")
