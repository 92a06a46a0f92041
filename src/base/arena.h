// Memory owned by lifetime: everything in an arena is freed at once. One thread uses an arena.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ARENA_ALIGNMENT = 16 };

typedef struct ArenaChunk ArenaChunk;

// A zeroed Arena is empty and ready for use.
typedef struct {
    char *next, *end;
    ArenaChunk *chunks;
} Arena;

void arena_add_chunk(Arena *arena, size_t needed);

// Uninitialised memory, aligned for any type. Like GLib, it aborts when the system has none left.
static inline __attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t size) {
    size = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (!arena->next || size > (size_t)(arena->end - arena->next))
        arena_add_chunk(arena, size);
    void *memory = arena->next;
    arena->next += size;
    return memory;
}
void *arena_zeroed(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
// A copy of `text`, which may be NULL.
char *arena_text(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Forgets every allocation, and keeps the newest chunk for the next ones.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed(arena, sizeof(type) * (size_t)(count)))

// A growing array in an arena; zeroed means empty. Growth moves it, so hold indices.
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *at;                                                                                  \
        uint32_t count, capacity;                                                                  \
    }

void *vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t size)
    __attribute__((returns_nonnull));

// The item is evaluated first, so it may itself push onto the same array.
#define VEC_PUSH(arena, vec, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(vec).at) pushed_ = __VA_ARGS__;                                               \
        if ((vec).count == (vec).capacity)                                                         \
            (vec).at = vec_grow(arena, (vec).at, (vec).count, &(vec).capacity, sizeof pushed_);    \
        (vec).at[(vec).count++] = pushed_;                                                         \
    } while (0)

// Moves the array to a copy in `arena`, with no room to spare. Even if empty, it is not NULL.
#define VEC_COPY(arena, vec)                                                                       \
    ((vec).at = arena_copy(arena, (vec).at, (vec).count * sizeof *(vec).at),                       \
     (vec).capacity = (vec).count)

// qsort may not be given an empty array's NULL.
#define VEC_SORT(vec, compare)                                                                     \
    ((vec).count ? qsort((void *)(vec).at, (vec).count, sizeof(__typeof__(*(vec).at)), compare)    \
                 : (void)0)

// Loops with `item` pointing at each element. The body must not grow the array.
#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(&*(vec).at) item = (vec).at, item##_end = item ? item + (vec).count : item;    \
         item != item##_end; item++)

typedef VEC(uint32_t) Indices;
typedef VEC(uint64_t) Addresses;
