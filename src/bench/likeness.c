// How like its source a printed function is, without running either.
#include "bench/score.h"
#include "bench/statistics.h"

enum { DEEPEST_INLINING = 8, MOST_FEATURES = 5000 };

// The function of the caller's own file that a feature calls, if any.
static const json_t *helper_of(const json_t *functions, const json_t *caller, const char *feature) {
    JSON_EACH (function, g_str_has_prefix(feature, "calls ") ? functions : NULL)
        if (field_is(function, "name", strchr(feature, ' ') + 1) &&
            field_is(function, "file", get_text(caller, "file")))
            return function;
    return NULL;
}

// Adds a function's features to `features`, with calls to the others in `functions` replaced by
// their bodies. `open` holds the functions being expanded, whose calls are recursion and stay.
static void add_inlined(json_t *features, const json_t *functions, const json_t *function,
                        double times, json_t *open) {
    bool helper = json_object_size(open);
    json_object_set(open, get_text(function, "name"), json_true());
    JSON_FIELDS (feature, value, json_object_get(function, "features")) {
        double count = json_number_value(value) * times;
        const json_t *callee = helper_of(functions, function, feature);
        if (callee && !json_object_get(open, get_text(callee, "name")) &&
            json_object_size(open) < DEEPEST_INLINING && multiset_size(features) < MOST_FEATURES)
            add_inlined(features, functions, callee, count, open);
        else if (!helper || (!g_str_has_prefix(feature, "signature") &&
                             strcmp(feature, "control return") != 0))
            add_number(features, feature, count);
    }
    json_object_del(open, get_text(function, "name"));
}

// The source's name for a function of the output, or NULL if the source has no such function.
static const char *source_name(const json_t *record, const json_t *result, const char *printed) {
    JSON_EACH (found, json_object_get(result, "functions"))
        if (field_is(found, "name", printed))
            return get_text(json_array_get(json_object_get(record, "functions"), found_index),
                            "name");
    return NULL;
}

static json_t *renamed_features(const json_t *record, const json_t *result, const json_t *printed) {
    json_t *features = json_object();
    JSON_FIELDS (feature, count, json_object_get(printed, "features")) {
        const char *name = g_str_has_prefix(feature, "calls ")
                               ? source_name(record, result, strchr(feature, ' ') + 1)
                               : NULL;
        g_autofree char *call = name ? g_strconcat("calls ", name, NULL) : NULL;
        add_number(features, call ? call : feature, json_number_value(count));
    }
    return features;
}

// Sets the similarity, and what it lacks, unless the row has a better one.
static void try_similarity(json_t *row, json_t *source, json_t *output) {
    json_auto_t *missing = json_object(), *extra = json_object(), *families = json_object();
    double pairs = multiset_match(source, output, missing, extra);
    double all = pairs + multiset_size(missing) + multiset_size(extra);
    if (json_object_get(row, "missing") && pairs / all <= get_number(row, "similarity"))
        return;
    set_figure(row, "similarity", pairs / all);
    json_object_set(row, "missing", missing);
    json_object_set(row, "extra", extra);
    json_auto_t *both = json_copy(missing);
    multiset_add(both, extra, 1);
    JSON_FIELDS (feature, count, both) {
        g_autofree char *family = g_strndup(feature, strcspn(feature, " "));
        add_number(families, family, json_number_value(count));
    }
    double weight = json_object_get(row, "behaviour") ? 1 - BEHAVIOUR_WEIGHT : 1;
    JSON_FIELDS (family, count, families)
        set_figure(families, family, weight * json_number_value(count) / all);
    json_object_set(row, "family", families);
}

// Code that a tool moves into helpers of its own still counts toward the function's size.
static void add_size(json_t *row, const json_t *record, const json_t *result, const json_t *printed,
                     json_t *counted) {
    json_object_set(counted, get_text(printed, "name"), json_true());
    for (const char *const *key = LIST("tokens", "gotos", "casts"); *key; key++)
        add_number(row, *key, get_number(printed, *key));
    JSON_FIELDS (name, used, json_object_get(printed, "uses")) {
        const json_t *helper = find_by(json_object_get(result, "printed"), "name", name);
        if (helper && !json_object_get(counted, name) && !source_name(record, result, name))
            add_size(row, record, result, helper, counted);
    }
}

// Whether two shapes are both pointers, both structs, or integers or floats of one width.
static bool same_kind(const char *a, const char *b) {
    if (!b || g_str_has_suffix(a, "*") || g_str_has_suffix(b, "*"))
        return b && g_str_has_suffix(a, "*") && g_str_has_suffix(b, "*");
    return (*a == 'i' || *a == 'u') && (*b == 'i' || *b == 'u') ? strcmp(a + 1, b + 1) == 0
                                                                : strcmp(a, b) == 0;
}

// Parameters pair by position. Variables pair by type, since no output says which one it means.
static void add_types(json_t *row, const json_t *debug, const json_t *printed) {
    const json_t *wanted = json_object_get(debug, "parameters");
    const json_t *given = json_object_get(printed, "parameters");
    double right = 0;
    JSON_EACH (shape, wanted)
        right += field_is(json_array_get(given, shape_index), "shape", json_string_value(shape));
    set_number(row, "parameters", (double)MAX(json_array_size(wanted), json_array_size(given)));
    set_number(row, "parameters_right", right);
    bool kinds = json_array_size(wanted) == json_array_size(given);
    JSON_EACH (shape, wanted)
        kinds &= same_kind(json_string_value(shape),
                           get_text(json_array_get(given, shape_index), "shape"));
    set_number(row, "parameter_kinds", kinds);
    json_auto_t *expected = multiset_of(json_object_get(debug, "variables"));
    json_auto_t *found = multiset_of(json_object_get(printed, "variables"));
    set_number(row, "expected", multiset_size(expected));
    set_number(row, "found", multiset_size(found));
    set_number(row, "matched", multiset_match(expected, found, NULL, NULL));
}

void score_likeness(json_t *row, const json_t *record, const json_t *result, size_t index,
                    const json_t *printed) {
    const json_t *functions = json_object_get(record, "functions");
    const json_t *source = json_array_get(functions, index);
    json_auto_t *output = renamed_features(record, result, printed);
    json_auto_t *inlined = json_object(), *open = json_object(), *counted = json_object();
    try_similarity(row, json_object_get(source, "features"), output);
    bool lost_a_call = false;
    JSON_FIELDS (feature, count, json_object_get(row, "missing"))
        lost_a_call |= helper_of(functions, source, feature) != NULL;
    if (lost_a_call) {
        add_inlined(inlined, functions, source, 1, open);
        try_similarity(row, inlined, output);
    }
    add_size(row, record, result, printed, counted);
    set_number(row, "source_tokens", get_number(source, "tokens"));
    set_number(row, "same_flow", field_is(printed, "flow", get_text(source, "flow")));
    if (json_object_get(source, "debug"))
        add_types(row, json_object_get(source, "debug"), printed);
}
