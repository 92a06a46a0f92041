// Command lines and lists of names.
#pragma once

#include "base/arena.h"

typedef VEC(const char *) Words;

// A list that ends in NULL.
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

// Keeps a NULL past the last word. `list` may itself be NULL.
void words_add(Arena *arena, Words *words, const char *const *list);
void words_append(Arena *arena, Words *words, const char *const *more, size_t count);
#define WORDS_ADD(arena, words, ...)                                                               \
    words_append(arena, &(words), (const char *const[]){__VA_ARGS__},                              \
                 sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))

bool words_hold(Words words, const char *word);
// Orders two pointers to strings, for any sort.
int words_compare(const void *left, const void *right);
void words_sort(Words *words);
