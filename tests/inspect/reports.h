// Builds fixtures, and reads reports of them.
#pragma once

#include "cli/sample.h"
#include "inspect/inspect.h"

#define FIXTURES "\"$TESTS/../bench/inspect\""
#define TOOL "\"$TESTS/inspect/programs/tool.c\""
#define ASSAY "\"$ASSAY\" "

// In this process, so that the sanitizers see any leak. `rules` may be NULL.
static inline json_t *report_of(const char *path, Profile profile, const char *rules) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Inspector) inspector =
        inspector_new(profile, (const char *[]){rules, NULL}, NULL, &error);
    if (!inspector)
        fail_msg("%s", error->message);
    return inspect_path(inspector, path, NULL);
}

// The value at "findings/0/rule_id", as JSON, or "none"; for g_free.
static inline char *value_at(const json_t *value, const char *path) {
    g_auto(GStrv) keys = g_strsplit(path, "/", -1);
    for (char **key = keys; *key; key++)
        value = json_is_array(value) ? json_array_get(value, strtoul(*key, NULL, 10))
                                     : json_object_get(value, *key);
    return value ? json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT) : g_strdup("none");
}

// Write ' for " in what is expected.
#define assert_value(document, path, expected)                                                     \
    do {                                                                                           \
        g_autofree char *found_ = g_strdelimit(value_at(document, path), "\"", '\'');              \
        assert_string_equal(found_, expected);                                                     \
    } while (0)

static inline bool has_finding(const json_t *report, const char *rule) {
    return find_by(json_object_get(report, "findings"), "rule_id", rule);
}

static inline const char *status_of(const json_t *report, const char *analyzer) {
    return get_text(find_by(json_object_get(report, "analyzers"), "name", analyzer), "status");
}

static inline void put_file(const char *path, const char *text) {
    assert_true(g_file_set_contents(path, text, -1, NULL));
}
