// Records, rows and summaries are JSON throughout. These are the short ways to use them.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <jansson.h>

// A missing field reads as NULL, 0 or false.
static inline const char *get_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static inline double get_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static inline bool get_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static inline bool field_is(const json_t *object, const char *key, const char *text) {
    return g_strcmp0(get_text(object, key), text) == 0;
}

// A string from any bytes, or null from NULL.
json_t *text_new(const char *text);
void set_text(json_t *object, const char *key, const char *text);
// Whole numbers are stored as integers, and those that are not finite as null.
void set_number(json_t *object, const char *key, double value);
void add_number(json_t *object, const char *key, double amount);
// Copies a field, if `from` has it.
void copy_field(json_t *to, const json_t *from, const char *key);
// The field, made by `make` first if it is missing.
json_t *get_or_make(json_t *object, const char *key, json_t *(*make)(void));
// The first object in the array whose `key` is `text`.
json_t *find_by(const json_t *array, const char *key, const char *text);

// Loops over an array, or over nothing if it is NULL.
#define JSON_EACH(item, array)                                                                     \
    for (size_t item##_index = 0, item##_go = 1; item##_go; item##_go = 0)                         \
        for (json_t * item; (item = json_array_get(array, item##_index)); item##_index++)

// Loops over an object's fields in their order.
#define JSON_FIELDS(key, value, object)                                                            \
    for (void *key##_at = json_object_iter(object); key##_at;                                      \
         key##_at = json_object_iter_next(object, key##_at))                                       \
        for (const char *key = json_object_iter_key(key##_at); key; key = NULL)                    \
            for (json_t *value = json_object_iter_value(key##_at); value; value = NULL)

json_t *document_read(const char *path, GError **error);
bool document_write(const char *path, const json_t *document, GError **error);
// An array from a file with one object a line. With `torn`, an unfinished last line is dropped.
json_t *lines_read(const char *path, bool torn, GError **error);
bool lines_write(const char *path, const json_t *array, GError **error);
bool line_append(const char *path, const json_t *value, GError **error);
bool text_append(const char *path, const char *text, GError **error);
void json_append_to(GString *out, const json_t *value, size_t flags);

// Command lines and lists of names.
typedef VEC(const char *) Words;

// A list that ends in NULL.
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

// These keep a NULL past the last word.
void words_add(Arena *arena, Words *words, const char *const *list);
void words_add_array(Arena *arena, Words *words, const json_t *array);
json_t *words_to_json(const char *const *list);
// Appends a word as a shell would need it.
void shell_append(GString *out, const char *word);

// Moves a string that GLib allocated into the arena.
char *arena_take(Arena *arena, char *text);
