// Runs the analyzers on one file, and puts its report together.
#include "inspect/inspect.h"

#include "image/macho.h"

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

static bool is_done_once(AnalyzerId id) {
    return id == ANALYZER_hashes || id == ANALYZER_fuzzy_hashes || id == ANALYZER_yara ||
           id == ANALYZER_similarity;
}

static AnalyzerStatus run(Inspection *in, AnalyzerId id, const Attempt *attempt) {
    AnalyzerId needs = analyzers[id].needs;
    int signal = attempt ? attempt->signals[id] : 0;
    if (analyzers[id].profile > in->inspector->profile || (in->slice && is_done_once(id)))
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
    AnalyzerStatus status = analyzers[id].run(in);
    // What it sought may be in the part that is lost. YARA's rules are about the bytes as they are.
    bool is_damaged = in->layout.problems.count || in->layout.end > in->size;
    if (status == ANALYZER_NOT_DETECTED && is_damaged && id != ANALYZER_yara)
        return inspect_because(in, ANALYZER_DEPENDENCY_UNAVAILABLE,
                               "the file is damaged or cut short");
    return status;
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
    json_decref(in->outcomes);
    json_decref(in->report);
    g_clear_pointer(&in->known_texts, g_hash_table_unref);
    g_clear_pointer(&in->file, g_mapped_file_unref);
    VEC_EACH (arena, in->arenas)
        arena_free(arena);
    arena_free(&in->arena);
}

static void analyze(Inspection *in, const Attempt *attempt) {
    in->bytes = (const uint8_t *)"";
    in->indicators = json_object();
    in->outcomes = json_array();
    in->report =
        json_pack("{si ss ss s{so} sn s[]}", "schema_version", INSPECT_SCHEMA_VERSION,
                  "assay_version", ASSAY_VERSION, "profile", profile_names[in->inspector->profile],
                  "file", "path", text_new(in->path), "risk", "findings");
    for (AnalyzerId id = 0; id < ANALYZER_COUNT; id++) {
        int64_t begun = g_get_monotonic_time();
        in->detail = NULL;
        in->statuses[id] = run(in, id, attempt);
        json_array_append_new(in->outcomes,
                              json_pack("{ss ss so* so}", "name", analyzers[id].name, "status",
                                        status_names[in->statuses[id]], "detail",
                                        in->detail ? text_new(in->detail) : NULL, "timing",
                                        timing_since(begun)));
    }
}

static bool has_found(const Inspection *in, const Finding *wanted) {
    VEC_EACH (finding, in->findings)
        if (g_str_equal(finding->rule->id, wanted->rule->id) &&
            finding->severity >= wanted->severity)
            return true;
    return false;
}

// Takes what another slice adds: new findings, and statuses that say more.
static void merge_slice(Inspection *in, const Inspection *other) {
    VEC_EACH (finding, other->findings) {
        if (has_found(in, finding))
            continue;
        for (uint32_t i = 0; i < finding->evidence.count; i++)
            inspect_find(in, finding->rule, finding->locations.at[i], "in the %s slice, %s",
                         other->slice, finding->evidence.at[i])
                ->severity = finding->severity;
    }
    for (AnalyzerId id = 0; id < ANALYZER_COUNT; id++) {
        AnalyzerStatus ours = in->statuses[id], theirs = other->statuses[id];
        bool says_more = theirs >= ANALYZER_DEPENDENCY_UNAVAILABLE
                             ? theirs > ours
                             : ours == ANALYZER_NOT_DETECTED &&
                                   (theirs == ANALYZER_COMPLETED || theirs == ANALYZER_UNSUPPORTED);
        if (!says_more)
            continue;
        in->statuses[id] = theirs;
        const char *detail = get_text(json_array_get(other->outcomes, id), "detail");
        json_t *outcome = json_array_get(in->outcomes, id);
        set_text(outcome, "status", status_names[theirs]);
        set_text(outcome, "detail",
                 arena_printf(&in->arena, "in the %s slice%s%s", other->slice, detail ? ", " : "",
                              detail ? detail : ""));
    }
    if (json_is_false(json_object_get(json_object_get(other->report, "signature"), "valid")))
        json_object_set_new(json_object_get(in->report, "signature"), "valid", json_false());
}

json_t *inspect_path(const Inspector *inspector, const char *path, const Attempt *attempt) {
    int64_t start = g_get_monotonic_time();
    Inspection in = {inspector, .path = path};
    analyze(&in, attempt);
    // Each machine runs another slice of a universal file, so any of them may do the harm.
    const char *names = in.layout.macho ? in.layout.image->slices : NULL;
    g_auto(GStrv) slices = g_strsplit(names ? names : "", ",", -1);
    VEC(Inspection *) others = {0};
    for (char **slice = slices; *slice; slice++) {
        if (g_str_equal(*slice, in.layout.macho->arch) ||
            g_strv_contains((const char *const *)slice + 1, *slice))
            continue;
        Inspection *other = ARENA_NEW(&in.arena, Inspection, 1);
        *other = (Inspection){inspector, path, .slice = *slice};
        VEC_PUSH(&in.arena, others, other);
        analyze(other, attempt);
        merge_slice(&in, other);
    }
    if (attempt && attempt->starting)
        attempt->starting(attempt->context, ANALYZER_COUNT);
    VEC_SORT(in.findings, by_weight);
    json_t *report = json_incref(in.report);
    json_object_set_new(report, "risk", risk(in.findings));
    json_object_set_new(report, "findings", findings_json(in.findings));
    json_object_set(report, "analyzers", in.outcomes);
    VEC_EACH (other, others)
        clear(*other);
    clear(&in);
    json_object_set_new(report, "timing", timing_since(start));
    return report;
}
