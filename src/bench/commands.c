// Implements include/assay/bench.h.
#include "api/api.h"
#include "bench/inspect/suite.h"
#include "bench/render.h"
#include "bench/run.h"
#include "bench/summary.h"

// Takes the summary, or the cause of there being none.
static AssayStatus deliver(json_t *summary, GError **cause, const AssayBenchOptions *options,
                           char **report, AssayError *error) {
    *report = NULL;
    if (!summary)
        return api_fail_with(error, *cause);
    GString *text = g_string_new(NULL);
    if (options->format == ASSAY_JSON) {
        json_append_to(text, summary, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    } else {
        g_autofree char *tables = options->format == ASSAY_HTML
                                      ? history_dashboard(summary)
                                      : summary_render(summary, FORM_TEXT);
        g_string_append(text, tables);
    }
    *report = g_string_free(text, false);
    AssayStatus status = (AssayStatus)get_number(summary, "status");
    json_decref(summary);
    return status;
}

AssayStatus assay_bench_run(const char *manifest, const AssayBenchOptions *options, char **report,
                            AssayError *error) {
    GError *cause = NULL;
    return deliver(run_manifest(manifest, options, &cause), &cause, options, report, error);
}

AssayStatus assay_bench_score(const char *run, const AssayBenchOptions *options, char **report,
                              AssayError *error) {
    GError *cause = NULL;
    return deliver(run_rescore(run, options, &cause), &cause, options, report, error);
}

AssayStatus assay_bench_ab(const char *manifest, const char *first, const char *second,
                           const AssayBenchOptions *options, char **report, AssayError *error) {
    GError *cause = NULL;
    return deliver(run_ab(manifest, first, second, options, &cause), &cause, options, report,
                   error);
}

AssayStatus assay_bench_compare(const char *before, const char *after,
                                const AssayBenchOptions *options, char **report,
                                AssayError *error) {
    GError *cause = NULL;
    json_auto_t *old = rows_read(before, &cause), *now = old ? rows_read(after, &cause) : NULL;
    json_t *summary = now ? json_pack("{s:i}", "schema_version", 1) : NULL;
    if (summary) {
        summary_compare(summary, NULL, before, old, now);
        set_number(summary, "status", summary_lost_ground(summary) ? ASSAY_FINDINGS : ASSAY_OK);
    }
    return deliver(summary, &cause, options, report, error);
}

AssayStatus assay_bench_history(const AssayBenchOptions *options, char **report,
                                AssayError *error) {
    json_t *runs = history_read(options);
    json_t *summary =
        json_pack("{s:i,s:s,s:i,s:o,s:o}", "schema_version", 1, "name", "History", "status",
                  ASSAY_OK, "history", runs, "versions", history_versions(runs));
    if (!json_array_size(runs))
        json_object_set_new(summary, "notes", json_pack("[s]", "No run has finished yet."));
    return deliver(summary, NULL, options, report, error);
}

AssayStatus assay_bench_gate(const char *const *manifests, const AssayBenchOptions *options,
                             char **report, AssayError *error) {
    GError *cause = NULL;
    return deliver(run_gate(manifests, options, &cause), &cause, options, report, error);
}
