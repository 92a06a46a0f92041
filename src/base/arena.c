#include "base/arena.h"
#include "base/snapshot.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_CHUNK = 16 << 10, LARGEST_CHUNK = 2 << 20 };

struct ArenaChunk {
    ArenaChunk *previous;
    size_t size;
    _Alignas(ARENA_ALIGNMENT) char bytes[];
};

void arena_add_chunk(Arena *arena, size_t needed) {
    size_t size = arena->chunks ? MIN(arena->chunks->size * 2, LARGEST_CHUNK) : FIRST_CHUNK;
    size = MAX(size, needed);
    ArenaChunk *chunk = g_malloc(sizeof *chunk + size);
    // The tables of a very large file would otherwise take a fifth of its time in page faults.
    if (size > LARGEST_CHUNK)
        madvise(chunk->bytes - (uintptr_t)chunk->bytes % getpagesize(), size, MADV_HUGEPAGE);
    chunk->previous = arena->chunks;
    chunk->size = size;
    *arena = (Arena){chunk->bytes, chunk->bytes + size, chunk};
}

void *arena_zeroed(Arena *arena, size_t size) {
    return memset(arena_alloc(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_text(Arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *copy = arena_copy(arena, text, strlen(text) + 1);
    g_free(text);
    return copy;
}

static void free_chunks(ArenaChunk *chunk) {
    while (chunk) {
        ArenaChunk *previous = chunk->previous;
        g_free(chunk);
        chunk = previous;
    }
}

void arena_reset(Arena *arena) {
    if (!arena->chunks)
        return;
    free_chunks(arena->chunks->previous);
    arena->chunks->previous = NULL;
    arena->next = arena->chunks->bytes;
}

void arena_free(Arena *arena) {
    free_chunks(arena->chunks);
    *arena = (Arena){0};
}

static size_t used_size(const Arena *arena, const ArenaChunk *chunk) {
    return chunk == arena->chunks ? (size_t)(arena->next - chunk->bytes) : chunk->size;
}

void arena_save(const Arena *arena, GString *snapshot) {
    g_string_truncate(snapshot, 0);
    for (const ArenaChunk *chunk = arena->chunks; chunk; chunk = chunk->previous)
        g_string_append_len(snapshot, chunk->bytes, (gssize)used_size(arena, chunk));
}

void arena_restore(Arena *arena, const GString *snapshot) {
    const char *bytes = snapshot->str;
    for (ArenaChunk *chunk = arena->chunks; chunk; chunk = chunk->previous) {
        memcpy(chunk->bytes, bytes, used_size(arena, chunk));
        bytes += used_size(arena, chunk);
    }
}

void *vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t size) {
    *capacity = count ? count * 2 : 4;
    void *grown = arena_alloc(arena, *capacity * size);
    return count ? memcpy(grown, items, count * size) : grown;
}
