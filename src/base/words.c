#include "base/words.h"

void words_add(Arena *arena, Words *words, const char *const *list) {
    for (; list && *list; list++)
        VEC_PUSH(arena, *words, *list);
    VEC_PUSH(arena, *words, NULL);
    words->count--;
}

void words_append(Arena *arena, Words *words, const char *const *more, size_t count) {
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(arena, *words, more[i]);
}

bool words_hold(Words words, const char *word) {
    VEC_EACH (each, words)
        if (strcmp(*each, word) == 0)
            return true;
    return false;
}

int words_compare(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void words_sort(Words *words) {
    VEC_SORT(*words, words_compare);
}
