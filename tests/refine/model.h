// Runs `assay refine` on programs/sample.c, against a scripted model on loopback.
#pragma once

#include "bench/json.h"
#include "shell.h"

#define MODEL "python3 -S \"$TESTS/../bench/peers/scripted_model.py\" script.json "
#define REFINE MODEL "\"$ASSAY\" refine --model m --inputs 150 --retries 0 "
// For one server, and the report.
#define ASK REFINE "--endpoint {endpoint} --format json "
#define CODE(text) "```c\n" text "\n```"
#define ECHO CODE("{function}")
#define NEXT CODE("int next(int number) { return number + 1; }")

static inline int model_enter(void **state) {
    g_unsetenv("ASSAY_API_KEY");
    return shell_enter(state) ||
           shell("gcc -O1 -shared -fPIC -s \"$TESTS/refine/programs/sample.c\" -o sample.so");
}

static inline void put(const char *path, const char *text) {
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

// A step that starts with {' is JSON, typed with ' for ". Any other is what the model says.
#define script(...) write_script(LIST(__VA_ARGS__))

static inline void write_script(const char *const *steps) {
    json_auto_t *all = json_array();
    for (; *steps; steps++) {
        g_autofree char *json = g_strdelimit(g_strdup(*steps), "'", '"');
        json_t *step = g_str_has_prefix(*steps, "{'") ? json_loads(json, 0, NULL)
                                                      : json_pack("{s:s}", "say", *steps);
        assert_non_null(step);
        json_array_append_new(all, step);
    }
    assert_true(document_write("script.json", all, NULL));
}

// Each function of the last report, as "next: differs accepted = refined 2; ".
#define assert_report(expected)                                                                    \
    do {                                                                                           \
        g_autofree char *outline_ = outline_report();                                              \
        assert_string_equal(outline_, expected);                                                   \
    } while (0)

static inline char *outline_report(void) {
    json_auto_t *report = json_loads(shell_out, 0, NULL);
    GString *out = g_string_new(NULL);
    JSON_EACH (function, json_object_get(report, "functions")) {
        const char *name = get_text(function, "name");
        g_string_append_printf(out, "%s%s:", out->len ? "; " : "",
                               g_str_has_prefix(name, "fn_") ? "fn" : name);
        JSON_EACH (round, json_object_get(function, "rounds"))
            g_string_append_printf(out, " %s", get_text(round, "outcome"));
        g_string_append_printf(out, " = %s", get_text(function, "result"));
        if (get_number(function, "chosen_round"))
            g_string_append_printf(out, " %.0f", get_number(function, "chosen_round"));
    }
    return g_string_free(out, false);
}

static inline size_t request_count(void) {
    json_auto_t *all = lines_read("requests.jsonl", false, NULL);
    return json_array_size(all);
}

// A request as compact JSON, or its prompt alone. It lasts until the next call.
static inline const char *request(size_t index, bool only_prompt) {
    static char *text;
    json_auto_t *all = lines_read("requests.jsonl", false, NULL);
    const json_t *one = json_array_get(all, index);
    assert_non_null(one);
    g_free(text);
    text = only_prompt
               ? g_strdup(get_text(json_array_get(json_object_get(one, "messages"), 1), "content"))
               : json_dumps(one, JSON_COMPACT | JSON_REAL_PRECISION(6));
    return text;
}

static inline void assert_report_fits_schema(void) {
    put("report.json", shell_out);
    assert_shell(
        0, "/usr/bin/jsonschema -i report.json \"$TESTS/../docs/schemas/refine.schema.json\"");
}
