// ExeBench gives a function apart from what it needs, which is either the real headers or made-up
// declarations. Its archives and its loader name and nest those fields differently.
#include "bench/refine/study.h"

static const char *text_or_empty(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

static const json_t *field_of(const json_t *record, const char *kind, const char *name) {
    g_autofree char *key = g_strjoin("_", kind, name, NULL);
    const json_t *value = json_object_get(record, key);
    return json_is_null(value) ? NULL : value;
}

// The kind of dependencies that the record was run with, or else the first that it has.
static const char *kind_of(const json_t *record) {
    static const char *const kinds[] = {"real", "synth", "angha"};
    for (const char *const *name = LIST("exe_wrapper", "deps"); *name; name++)
        for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
            if (*text_or_empty(field_of(record, kinds[i], *name)))
                return kinds[i];
    return kinds[0];
}

void exebench_convert(json_t *record, size_t number) {
    json_auto_t *own = json_copy(
        json_is_object(json_object_get(record, "text")) ? json_object_get(record, "text") : record);
    const char *definition = get_text(own, "func_def"), *name = get_text(own, "fname"),
               *kind = kind_of(own);
    if (!definition || !name)
        return;
    const json_t *pairs = field_of(own, kind, "io_pairs");
    const json_t *callees = json_is_array(pairs)
                                ? json_object_get(json_array_get(pairs, 0), "dummy_funcs")
                                : json_array_get(json_object_get(pairs, "dummy_funcs"), 0);
    // The suite calls it from outside.
    g_autofree char *head = g_strndup(definition, strcspn(definition, "{"));
    g_auto(GStrv) parts =
        g_regex_split_simple("\\b(?:static|inline|__inline|__inline__)\\b", head, G_REGEX_RAW, 0);
    g_autofree char *external = g_strjoinv("", parts);
    g_autoptr(GString) inputs = g_string_new(NULL);
    JSON_EACH (pair, pairs)
        json_append_to(inputs, json_object_get(pair, "input"), JSON_COMPACT);
    JSON_EACH (input, json_object_get(pairs, "input"))
        JSON_EACH (value, json_object_get(input, "value"))
            g_string_append_printf(inputs, "%s\n", text_or_empty(value));
    json_object_clear(record);
    set_number(record, "id", (double)number);
    set_text(record, "symbol", name);
    set_text(record, "test", inputs->str);
    json_object_set_new(record, "function",
                        json_sprintf("%s\n%s\n%s%s\n", text_or_empty(field_of(own, kind, "deps")),
                                     text_or_empty(callees), external, definition + strlen(head)));
}
