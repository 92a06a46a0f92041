#include "ir/pack.h"

#include "ir/graph.h"

#include <assert.h>

static size_t room(size_t count, size_t size) {
    return (count * size + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
}

#define ROOM(vec) room((vec).count, sizeof *(vec).at)

IrFunc *ir_pack(const IrFunc *f, Arena *arena) {
    size_t size = room(1, sizeof *f) + room(f->count, sizeof *f->nodes) +
                  room(f->count, sizeof *f->sites) + room(f->count, sizeof *f->zeros) +
                  ROOM(f->lists) + ROOM(f->blocks);
    VEC_EACH (block, f->blocks)
        size += ROOM(block->phis) + ROOM(block->pinned) + ROOM(block->predecessors) +
                ROOM(block->successors) + ROOM(block->cases);
    char *bytes = g_malloc(size);
    Arena exact = {bytes, bytes + size, NULL};
    IrFunc *copy = ir_clone(&exact, f);
    assert((char *)copy == bytes && !exact.chunks);
    copy->arena = arena;
    return copy;
}
