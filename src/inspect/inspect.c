// Runs the analyzers on one file, and puts its report together.
#include "inspect/inspect.h"

#include <math.h>
#include <signal.h>

static const struct {
    const char *name;
    AnalyzerStatus (*run)(Inspection *in);
    Profile profile;
    AnalyzerId needs;
} analyzers[ANALYZER_COUNT] = {
#define X(name, profile, needs) {#name, inspect_##name, PROFILE_##profile, ANALYZER_##needs},
    ANALYZERS(X)
#undef X
};

static const char *const status_names[] = {
    "completed",          "not_detected",           "not_applicable", "unsupported",
    "skipped_by_profile", "dependency_unavailable", "timed_out",      "failed"};

bool inspect_fell_short(const json_t *analyzer) {
    for (size_t i = ANALYZER_DEPENDENCY_UNAVAILABLE; i < G_N_ELEMENTS(status_names); i++)
        if (field_is(analyzer, "status", status_names[i]))
            return true;
    return false;
}

const char *inspect_unreadable(const json_t *report) {
    const json_t *first = json_array_get(json_object_get(report, "analyzers"), ANALYZER_file);
    return inspect_fell_short(first) ? get_text(first, "detail") : NULL;
}

AnalyzerStatus inspect_with(Inspection *in, AnalyzerId other, bool found) {
    AnalyzerStatus status = in->statuses[other];
    if (status >= ANALYZER_DEPENDENCY_UNAVAILABLE)
        return inspect_because(in, ANALYZER_DEPENDENCY_UNAVAILABLE, "%s did not finish",
                               analyzers[other].name);
    if (status == ANALYZER_UNSUPPORTED)
        return inspect_because(in, status, "%s does not support this file", analyzers[other].name);
    return found ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED;
}

static AnalyzerStatus run(Inspection *in, AnalyzerId id, const Attempt *attempt) {
    AnalyzerId needs = analyzers[id].needs;
    int signal = attempt ? attempt->signals[id] : 0;
    if (analyzers[id].profile > in->inspector->profile)
        return ANALYZER_SKIPPED;
    if (in->statuses[needs] == ANALYZER_NOT_APPLICABLE)
        return ANALYZER_NOT_APPLICABLE;
    if (in->statuses[needs] > ANALYZER_NOT_APPLICABLE)
        return inspect_with(in, needs, false);
    if (signal == SIGALRM)
        return inspect_because(in, ANALYZER_TIMED_OUT, "it passed the time limit; see --timeout");
    if (signal)
        return inspect_because(in, ANALYZER_FAILED, "it ended with signal %d", signal);
    if (attempt && attempt->starting)
        attempt->starting(attempt->context, id);
    return analyzers[id].run(in);
}

static json_t *timing_since(int64_t start) {
    return json_pack("{sf}", "seconds", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
}

static int by_weight(const void *a, const void *b) {
    const Finding *first = a, *second = b;
    return first->severity != second->severity ? (int)second->severity - (int)first->severity
                                               : strcmp(first->rule->id, second->rule->id);
}

// Large, honest programs gather many small findings, so each severity's share has a ceiling.
static json_t *risk(Findings findings) {
    static const double points[SEVERITY_COUNT] = {0, 2, 15, 45, 80};
    static const double ceilings[SEVERITY_COUNT] = {0, 8, 40, 80, 100};
    double sums[SEVERITY_COUNT] = {0}, score = 0;
    VEC_EACH (finding, findings)
        sums[finding->severity] += points[finding->severity] * finding->confidence / 100;
    for (Severity i = 0; i < SEVERITY_COUNT; i++)
        score += MIN(sums[i], ceilings[i]);
    return json_pack("{si ss?}", "score", (int)lround(MIN(score, 100)), "severity",
                     findings.count ? severity_name(findings.at[0].severity) : NULL);
}

static void clear(Inspection *in) {
    program_free(in->program);
    image_close(in->layout.image);
    elf_end(in->layout.elf);
    json_decref(in->indicators);
    g_clear_pointer(&in->known_texts, g_hash_table_unref);
    g_clear_pointer(&in->file, g_mapped_file_unref);
    VEC_EACH (arena, in->arenas)
        arena_free(arena);
    arena_free(&in->arena);
}

json_t *inspect_path(const Inspector *inspector, const char *path, const Attempt *attempt) {
    int64_t start = g_get_monotonic_time();
    Inspection in = {inspector, path, .bytes = (const uint8_t *)"", .indicators = json_object()};
    in.report =
        json_pack("{si ss ss s{so} sn s[]}", "schema_version", INSPECT_SCHEMA_VERSION,
                  "assay_version", ASSAY_VERSION, "profile", profile_names[inspector->profile],
                  "file", "path", text_new(path), "risk", "findings");
    json_t *outcomes = json_array();
    for (AnalyzerId id = 0; id < ANALYZER_COUNT; id++) {
        int64_t begun = g_get_monotonic_time();
        in.detail = NULL;
        in.statuses[id] = run(&in, id, attempt);
        json_array_append_new(outcomes, json_pack("{ss ss so* so}", "name", analyzers[id].name,
                                                  "status", status_names[in.statuses[id]], "detail",
                                                  in.detail ? text_new(in.detail) : NULL, "timing",
                                                  timing_since(begun)));
    }
    if (attempt && attempt->starting)
        attempt->starting(attempt->context, ANALYZER_COUNT);
    if (in.findings.count)
        qsort(in.findings.at, in.findings.count, sizeof(Finding), by_weight);
    json_object_set_new(in.report, "risk", risk(in.findings));
    json_object_set_new(in.report, "findings", findings_json(in.findings));
    json_object_set_new(in.report, "analyzers", outcomes);
    clear(&in);
    json_object_set_new(in.report, "timing", timing_since(start));
    return in.report;
}
