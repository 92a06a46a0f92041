#include "bench/run.h"

static char *history_path(const AssayBenchOptions *options) {
    return options->history
               ? g_strdup(options->history)
               : g_build_filename(g_get_user_state_dir(), "assay", "bench-history.jsonl", NULL);
}

// A line that was cut short costs only itself.
json_t *history_read(const AssayBenchOptions *options) {
    g_autofree char *path = history_path(options), *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    json_t *runs = json_array();
    for (char **line = lines; *line; line++) {
        json_auto_t *run = json_loads(*line, 0, NULL);
        if (get_text(run, "folder"))
            json_array_append(runs, run);
    }
    return runs;
}

char *history_find(const AssayBenchOptions *options, const char *identity) {
    json_auto_t *runs = history_read(options);
    for (size_t i = json_array_size(runs); i-- > 0;) {
        const json_t *run = json_array_get(runs, i);
        if (!field_is(run, "identity", identity))
            continue;
        // The folder may have been removed, and even used again for another run.
        g_autofree char *path = g_build_filename(get_text(run, "folder"), "summary.json", NULL);
        json_auto_t *summary = document_read(path, NULL);
        if (field_is(summary, "identity", identity))
            return g_strdup(get_text(run, "folder"));
    }
    return NULL;
}

// Triage is measured every night, so each of its manifests keeps a year of runs.
static bool drop_oldest(const AssayBenchOptions *options, const char *name, GError **error) {
    enum { KEPT_RUNS = 365 };
    g_autofree char *path = history_path(options);
    json_auto_t *runs = history_read(options);
    size_t count = 0;
    for (size_t i = json_array_size(runs); i-- > 0;)
        if (field_is(json_array_get(runs, i), "name", name) && ++count > KEPT_RUNS)
            json_array_remove(runs, i);
    return count <= KEPT_RUNS || lines_write(path, runs, error);
}

bool history_add(const AssayBenchOptions *options, const json_t *run, const json_t *summary,
                 const char *identity, GError **error) {
    g_autofree char *path = history_path(options), *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    json_auto_t *line = json_pack("{s:i,s:s}", "schema_version", 1, "identity", identity);
    copy_field(line, json_object_get(run, "timing"), "started");
    copy_field(line, run, "name");
    copy_field(line, summary, "folder");
    for (const char *const *key = LIST("rows", "passed", "score"); *key; key++)
        copy_field(line, json_array_get(json_object_get(summary, "tools"), 0), *key);
    json_t *figures =
        json_array_get(json_object_get(json_object_get(summary, "inspect"), "headline"), 0);
    if (!figures)
        return line_append(path, line, error);
    json_object_update(line, figures);
    for (const char *const *key = LIST("p95_ms", "peak_mb"); *key; key++)
        copy_field(
            line, json_array_get(json_object_get(json_object_get(summary, "timing"), "latency"), 0),
            *key);
    set_text(line, "version", ASSAY_VERSION);
    set_text(line, "host", get_text(json_object_get(run, "machine"), "processor"));
    return line_append(path, line, error) && drop_oldest(options, get_text(run, "name"), error);
}
