#include "report/fields.h"

#include "report/escape.h"

#include <math.h>

json_t *text_new(const char *text) {
    return escape_json(text);
}

void set_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, text_new(text));
}

void set_number(json_t *object, const char *key, double value) {
    bool whole = fabs(value) < 1e15 && value == floor(value);
    json_object_set_new(object, key,
                        whole             ? json_integer((json_int_t)value)
                        : isfinite(value) ? json_real(value)
                                          : json_null());
}

void add_number(json_t *object, const char *key, double amount) {
    set_number(object, key, get_number(object, key) + amount);
}

void copy_field(json_t *to, const json_t *from, const char *key) {
    json_t *value = json_object_get(from, key);
    if (value)
        json_object_set(to, key, value);
}

json_t *get_or_make(json_t *object, const char *key, json_t *(*make)(void)) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

json_t *find_by(const json_t *array, const char *key, const char *text) {
    JSON_EACH (item, array)
        if (field_is(item, key, text))
            return item;
    return NULL;
}
