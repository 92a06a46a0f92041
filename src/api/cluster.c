// assay_cluster
#include "api/triage.h"

#include "inspect/cluster.h"

enum { MOST_MATCHES = 10 };
// A question is worth a looser answer than a group is.
#define QUERY_THRESHOLD 0.3

typedef struct {
    json_t *entries, *incomplete;
} Inputs;

static void take_report(Inputs *inputs, const json_t *report) {
    json_t *entry = cluster_entry(report);
    const char *detail = json_object_get(report, "similarity")
                             ? NULL
                             : "its report has no sketches; make it with --profile standard";
    JSON_EACH (analyzer, json_object_get(report, "analyzers"))
        if (field_is(analyzer, "name", "similarity") && inspect_fell_short(analyzer))
            detail = inspect_unreadable(report) ? inspect_unreadable(report)
                                                : get_text(analyzer, "detail");
    if (detail)
        json_array_append_new(
            inputs->incomplete,
            json_pack("{ss ss}", "path", report_text(report, "file", "path"), "detail", detail));
    if (entry)
        json_array_append_new(inputs->entries, entry);
}

static bool take_outcome(void *inputs, const Outcome *outcome) {
    json_auto_t *report = json_loads(outcome->json, 0, NULL);
    take_report(inputs, report);
    return true;
}

static bool is_report(const json_t *document) {
    return report_text(document, "file", "path") && json_object_get(document, "analyzers");
}

// Sets `*are_reports` unless the file is a sample. A file that starts as reports must go on so.
static bool read_reports(Inputs *inputs, const char *path, bool *are_reports, GError **error) {
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    const char *text = file ? g_mapped_file_get_contents(file) : NULL;
    size_t size = text ? g_mapped_file_get_length(file) : 0;
    bool is_named_so = g_str_has_suffix(path, ".json") || g_str_has_suffix(path, ".jsonl");
    if (is_named_so && size > 4 && memcmp(text, "\xff\xfe{", 4) == 0)
        return error_set(error, "%s: is UTF-16; save it as UTF-8", path);
    for (size_t at = size > 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; at < size; at++) {
        if (g_ascii_isspace(text[at]))
            continue;
        json_error_t fault = {.text = "expected a report"};
        json_auto_t *document =
            text[at] == '{' ? json_loadb(text + at, size - at, JSON_DISABLE_EOF_CHECK, &fault)
                            : NULL;
        const json_t *list = json_object_get(document, "reports");
        if (!is_report(document) && !(list && json_object_get(document, "schema_version"))) {
            bool looks_so = is_named_so && !document &&
                            g_strstr_len(text, (gssize)MIN(size, 256), "\"schema_version\"");
            return !(*are_reports || looks_so) ||
                   error_set(error, "%s: is damaged from byte %zu on; run `assay inspect` again",
                             path, at);
        }
        *are_reports = true;
        if (get_number(document, "schema_version") > INSPECT_SCHEMA_VERSION)
            return error_set(error, "%s: was made by a later Assay; use that one", path);
        if (!list)
            take_report(inputs, document);
        JSON_EACH (report, list)
            if (is_report(report))
                take_report(inputs, report);
        at += (size_t)fault.position - 1;
    }
    return true;
}

static bool read_inputs(Inputs *inputs, const char *const *paths,
                        const AssayInspectOptions *options, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free),
                         samples = g_ptr_array_new();
    if (!triage_list(files, paths, options, false, NULL, error))
        return false;
    for (unsigned i = 0; i < files->len; i++) {
        bool are_reports = false;
        if (!read_reports(inputs, files->pdata[i], &are_reports, error))
            return false;
        if (!are_reports)
            g_ptr_array_add(samples, files->pdata[i]);
    }
    return !samples->len || triage_run(samples, (Batch){.take = take_outcome, .context = inputs},
                                       options, false, error);
}

AssayStatus assay_cluster(const char *const *paths, const AssayClusterOptions *settings,
                          const AssayInspectOptions *options, FILE *out, AssayError *error) {
    bool adds = paths && *paths, asks = settings->like && *settings->like;
    if (!adds && !(asks && settings->index))
        return api_fail(error, "cluster needs files or reports, or else --index with --like");
    if (!adds && !g_file_test(settings->index, G_FILE_TEST_EXISTS))
        return api_fail(error, "%s: there is no such index; add files to make it", settings->index);
    double threshold = settings->threshold > 0 ? settings->threshold
                       : asks                  ? QUERY_THRESHOLD
                                               : CLUSTER_THRESHOLD;
    json_auto_t *entries = json_array(), *queries = json_array(), *incomplete = json_array();
    json_auto_t *result = json_pack("{si sf}", "schema_version", 1, "threshold", threshold);
    GError *cause = NULL;
    Cluster *cluster =
        read_inputs(&(Inputs){entries, incomplete}, paths, options, &cause) &&
                read_inputs(&(Inputs){queries, incomplete}, settings->like, options, &cause)
            ? cluster_open(settings->index, adds, threshold, &cause)
            : NULL;
    if (!cluster)
        return api_fail_with(error, cause);
    JSON_EACH (entry, entries)
        cluster_add(cluster, entry);
    if (!asks)
        cluster_groups(cluster, result);
    JSON_EACH (query, queries)
        json_array_append_new(get_or_make(result, "queries", json_array),
                              json_pack("{ss so}", "path", get_text(query, "path"), "matches",
                                        cluster_nearest(cluster, query, MOST_MATCHES)));
    json_object_set(result, "incomplete", incomplete);
    if (!cluster_close(cluster, &cause))
        return api_fail_with(error, cause);
    return triage_write(result, output_cluster, options, out,
                        json_array_size(incomplete) ? ASSAY_PARTIAL : ASSAY_OK, error);
}
