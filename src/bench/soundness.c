// Records come back from files that people copy and edit, so they are checked before scoring.
#include "bench/score.h"

static bool all_text(const json_t *array) {
    JSON_EACH (item, array)
        if (!json_is_string(item))
            return false;
    return true;
}

static bool all_have(const json_t *array, const char *key) {
    JSON_EACH (item, array)
        if (!get_text(item, key))
            return false;
    return true;
}

static bool functions_are_sound(const json_t *functions) {
    JSON_EACH (function, functions) {
        const json_t *debug = json_object_get(function, "debug");
        if (!all_have(json_object_get(function, "parameters"), "shape") ||
            !json_object_size(json_object_get(function, "features")))
            return false;
        for (const char *const *key = LIST("expected", "variables", "tags"); *key; key++)
            if (!all_text(json_object_get(function, *key)) ||
                !all_text(json_object_get(debug, *key)))
                return false;
    }
    return all_have(functions, "name");
}

bool record_is_sound(const json_t *record) {
    const json_t *tools = json_object_get(record, "tools");
    JSON_EACH (result, tools)
        if (!functions_are_sound(json_object_get(result, "printed")))
            return false;
    JSON_FIELDS (name, arm, json_object_get(json_array_get(tools, 0), "arms"))
        if (!functions_are_sound(json_object_get(arm, "printed")))
            return false;
    return get_text(record, "unit") && json_array_size(tools) && all_have(tools, "name") &&
           all_text(json_object_get(record, "expected")) &&
           all_text(json_object_get(json_object_get(record, "facts"), "tags")) &&
           functions_are_sound(json_object_get(record, "functions"));
}
