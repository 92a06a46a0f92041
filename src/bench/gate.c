// Runs manifests against their accepted rows, or accepts new ones.
#include "bench/run.h"
#include "bench/summary.h"

// The run's folder if there is one, and else the file of rows.
static const char *baseline_of(Arena *arena, const AssayBenchOptions *options, const char *name) {
    const char *folder = arena_printf(arena, "%s/%s", options->baseline, name);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ? folder
                                                   : arena_printf(arena, "%s.jsonl", folder);
}

// Only what a comparison reads, so that the file changes only when a result does.
static bool accept_rows(const char *run, const char *baseline, GError **error) {
    if (g_file_test(baseline, G_FILE_TEST_IS_DIR))
        return error_set(error, "%s: is a whole run, which --accept does not replace", baseline);
    json_auto_t *rows = rows_read(run, error), *kept = json_array();
    JSON_EACH (row, rows) {
        json_t *short_row = json_object();
        for (const char *const *key = LIST("tool", "case", "status", "score"); *key; key++)
            copy_field(short_row, row, *key);
        json_array_append_new(kept, short_row);
    }
    g_autofree char *folder = g_path_get_dirname(baseline);
    g_mkdir_with_parents(folder, 0777);
    return rows && lines_write(baseline, kept, error);
}

static json_t *line_new(const char *name, AssayStatus status) {
    return json_pack("{s:o,s:s}", "name", text_new(name), "gate",
                     status == ASSAY_OK        ? "passed"
                     : status == ASSAY_SKIPPED ? "skipped"
                                               : "failed");
}

// Whatever keeps a suite from being compared fails it. A run that skipped rows is not accepted.
static json_t *gate_manifest(Arena *arena, const char *manifest, const AssayBenchOptions *options) {
    const char *name = arena_take(arena, manifest_name(manifest));
    const char *baseline = baseline_of(arena, options, name);
    AssayBenchOptions own = *options;
    own.baseline = options->accept ? NULL : baseline;
    own.out = options->out ? arena_printf(arena, "%s/%s", options->out, name) : NULL;
    g_autoptr(GError) cause = NULL;
    json_auto_t *summary = run_manifest(manifest, &own, &cause);
    AssayStatus status = summary ? (AssayStatus)get_number(summary, "status") : ASSAY_FINDINGS;
    if (options->accept && !status && !accept_rows(get_text(summary, "folder"), baseline, &cause))
        status = ASSAY_FINDINGS;
    json_t *line = line_new(name, status);
    if (!options->accept)
        copy_field(line, json_object_get(summary, "comparison"), "outcome");
    else if (!status)
        set_text(line, "outcome", "accepted");
    copy_field(line, json_array_get(json_object_get(summary, "tools"), 0), "passed");
    copy_field(line, json_array_get(json_object_get(summary, "tools"), 0), "eligible");
    set_text(line, "detail", cause ? cause->message : get_text(summary, "folder"));
    return line;
}

// Those in the folder, and in the folders directly under it.
static void list_documents(Arena *arena, const char *folder, bool goes_down, Words *paths) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        const char *path = arena_take(arena, g_build_filename(folder, name, NULL));
        if (g_str_has_suffix(name, ".json"))
            VEC_PUSH(arena, *paths, path);
        else if (goes_down)
            list_documents(arena, path, false, paths);
    }
}

static void add_failure(json_t *lines, const char *name, const char *detail) {
    json_t *line = line_new(name, ASSAY_FINDINGS);
    set_text(line, "detail", detail);
    json_array_append_new(lines, line);
}

// Each smoke.json, and each other manifest that has a baseline. No suite may be left without one.
static void gate_folder(Arena *arena, const char *folder, const AssayBenchOptions *options,
                        json_t *lines) {
    Words paths = {0};
    json_auto_t *suites = json_object();
    list_documents(arena, folder, true, &paths);
    VEC_SORT(paths, words_compare);
    VEC_EACH (path, paths) {
        g_autoptr(GError) cause = NULL;
        json_auto_t *root = document_read(*path, &cause);
        const char *suite = get_text(root, "suite");
        if (cause)
            add_failure(lines, *path, cause->message);
        if (!suite || (options->stop && *options->stop))
            continue;
        const char *baseline = baseline_of(arena, options, arena_take(arena, manifest_name(*path)));
        bool is_gated =
            g_str_has_suffix(*path, "/smoke.json") || g_file_test(baseline, G_FILE_TEST_EXISTS);
        add_number(suites, suite, is_gated);
        if (is_gated)
            json_array_append_new(lines, gate_manifest(arena, *path, options));
    }
    JSON_FIELDS (suite, count, suites)
        if (!json_integer_value(count))
            add_failure(lines, suite, "none of its manifests has a baseline; --accept one");
    if (!json_object_size(suites))
        add_failure(lines, folder, "has no manifest");
}

json_t *run_gate(const char *const *manifests, const AssayBenchOptions *options, GError **error) {
    if (!options->baseline || !*manifests) {
        error_set(error, "a gate needs manifests, and --baselines with a run for each");
        return NULL;
    }
    Arena arena = {0};
    json_t *lines = json_array();
    for (; *manifests; manifests++) {
        if (g_file_test(*manifests, G_FILE_TEST_IS_DIR))
            gate_folder(&arena, *manifests, options, lines);
        else
            json_array_append_new(lines, gate_manifest(&arena, *manifests, options));
    }
    arena_free(&arena);
    AssayStatus status = find_by(lines, "gate", "failed")    ? ASSAY_FINDINGS
                         : find_by(lines, "gate", "skipped") ? ASSAY_SKIPPED
                                                             : ASSAY_OK;
    return json_pack("{s:i,s:i,s:o}", "schema_version", 1, "status", status, "suites", lines);
}
