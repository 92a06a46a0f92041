// Runs `assay bench` with a cache and a history of the test's own, and reads what it wrote.
#pragma once

#include "bench/json.h"
#include "shell.h"

#include <math.h>

#define BENCH "\"$ASSAY\" bench "
#define RUN BENCH "run "

static inline int runs_enter(void **state) {
    if (shell_enter(state) != 0)
        return -1;
    g_setenv("XDG_CACHE_HOME", *state, true);
    g_setenv("XDG_STATE_HOME", *state, true);
    return 0;
}

static inline void put(const char *path, const char *text) {
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

// Writes JSON that was typed with ' for ".
static inline void put_json(const char *path, const char *text) {
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    put(path, json);
}

// Checks a field of a run's row. A number is given as text, to six digits.
#define assert_row(run, tool, name, key, value)                                                    \
    do {                                                                                           \
        g_autofree char *field_ = row_field(run, tool, name, key);                                 \
        assert_string_equal(field_, value);                                                        \
    } while (0)

static inline char *row_field(const char *run, const char *tool, const char *name,
                              const char *key) {
    g_autofree char *path = g_build_filename(run, "rows.jsonl", NULL);
    json_auto_t *rows = lines_read(path, false, NULL);
    JSON_EACH (row, rows)
        if (field_is(row, "tool", tool) && field_is(row, "case", name))
            return json_is_number(json_object_get(row, key))
                       ? g_strdup_printf("%g", get_number(row, key))
                       : g_strdup(get_text(row, key) ? get_text(row, key) : "none");
    return g_strdup("no such row");
}

static inline void assert_schema(const char *file, const char *schema) {
    assert_shell(0, "/usr/bin/jsonschema -i %s \"$TESTS/../docs/schemas/bench-%s.schema.json\"",
                 file, schema);
}
