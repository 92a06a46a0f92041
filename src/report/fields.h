// The short ways to read and write the fields of JSON values.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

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
