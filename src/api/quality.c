#include "assay/quality.h"

#include "api/api.h"
#include "api/gate.h"
#include "quality/quality.h"
#include "report/escape.h"
#include "report/fields.h"

enum { USUAL_TIMEOUT = 600 };

struct AssayQuality {
    Quality *quality;
    Gate *gate;
    bool timing;
};

static QualityOptions own_options(const AssayQualityOptions *options) {
    QualityOptions own = {.limits = {[ASPECT_EXACT_CLONE] = options->min_clone_tokens,
                                     [ASPECT_RENAMED_CLONE] = options->min_clone_tokens,
                                     [ASPECT_LENGTH] = options->max_function_lines,
                                     [ASPECT_NESTING] = options->max_nesting,
                                     [ASPECT_COMPLEXITY] = options->max_complexity,
                                     [ASPECT_PARAMETERS] = options->max_parameters,
                                     [ASPECT_FILE_LENGTH] = options->max_file_lines},
                          .exclude = options->exclude,
                          .flags = options->flags,
                          .interface = options->public_headers,
                          .jobs = options->jobs ? options->jobs : g_get_num_processors(),
                          .seconds = options->timeout ? options->timeout : USUAL_TIMEOUT,
                          .progress = options->progress,
                          .context = options->context};
    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        own.limits[aspect] =
            own.limits[aspect] ? own.limits[aspect] : aspect_rules[aspect].usual_limit;
    return own;
}

static bool judge(const Quality *quality, Gate *gate, GError **error) {
    // A rule that judged only some functions can't say that a known finding is gone.
    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        if (quality_checks(quality, aspect) && !(aspect == ASPECT_UNUSED && quality->remark))
            gate_add_rule(gate, &aspect_rules[aspect].finding);
    VEC_EACH (unit, quality->units)
        gate_add_unit(gate, unit->source.path, unit->cause);
    VEC_EACH (file, quality->files)
        if ((*file)->is_judged && (*file)->is_sound && !(*file)->is_unit)
            gate_add_file(gate, (*file)->path);
    return gate_judge(gate, quality->findings, error);
}

AssayStatus assay_quality(const char *const *inputs, const AssayQualityOptions *options,
                          AssayQuality **result, AssayError *error) {
    GError *cause = NULL;
    QualityOptions own = own_options(options);
    *result = NULL;
    Gate *gate = api_gate_open("quality", &options->gate, &cause);
    Quality *quality = gate && aspects_choose(options->detectors, &own.aspects, &cause)
                           ? quality_run(inputs, &own, &cause)
                           : NULL;
    if (!quality || !judge(quality, gate, &cause)) {
        gate_free(gate);
        quality_free(quality);
        return api_fail_with(error, cause);
    }
    *result = g_new(AssayQuality, 1);
    **result = (AssayQuality){quality, gate, options->timing};
    return api_gate_status(gate);
}

void assay_quality_free(AssayQuality *quality) {
    if (!quality)
        return;
    gate_free(quality->gate);
    quality_free(quality->quality);
    g_free(quality);
}

size_t assay_quality_count(const AssayQuality *quality) {
    return quality->quality->verdicts.count;
}

AssayQualityFinding assay_quality_finding(const AssayQuality *quality, size_t index) {
    const Verdict *verdict = &quality->quality->verdicts.at[index];
    const Finding *finding = &verdict->finding;
    const Place *place = finding->locations.at;
    return (AssayQualityFinding){finding->rule->id, finding->message, finding->fingerprint,
                                 place->file,       place->function,  place->line,
                                 place->column,     verdict->value};
}

bool assay_quality_has_read(const AssayQuality *quality, const char *path) {
    g_autofree char *wanted = realpath(path, NULL);
    VEC_EACH (database, quality->quality->inputs.databases) {
        g_autofree char *real = wanted ? realpath(*database, NULL) : NULL;
        if (real && g_str_equal(real, wanted))
            return true;
    }
    return wanted && g_hash_table_contains(quality->quality->files_by_path, wanted);
}

char *assay_quality_text(const AssayQuality *quality, AssayFormat format, bool colour) {
    return api_gate_report(quality->gate, format, colour,
                           quality_summary(quality->quality, quality->timing));
}

static void append_counts(GString *out, const Quality *quality) {
    json_auto_t *summary = quality_summary(quality, false);
    const json_t *stats = json_object_get(summary, "stats");
    g_string_append(out, "units:");
    JSON_FIELDS (key, value, json_object_get(stats, "units")) {
        g_autofree char *words = g_strdelimit(g_strdup(key), "_", ' ');
        g_string_append_printf(out, " %lld %s,", json_integer_value(value), words);
    }
    out->str[out->len - 1] = '\n';
    g_string_append_printf(out, "checked: %.0f files, %.0f functions\n", get_number(stats, "files"),
                           get_number(stats, "functions"));
    g_string_append_printf(out, "seconds: %.2f to parse, %.2f to check\n", quality->parse_seconds,
                           quality->check_seconds);
}

char *assay_quality_remarks(const AssayQuality *quality, bool counts) {
    GString *out = g_string_new(NULL);
    VEC_EACH (unit, quality->quality->units) {
        if (!unit->cause)
            continue;
        escape_terminal(out, unit->source.path);
        g_string_append(out,
                        unit->state == PARSE_PARTIAL ? ": checked in part: " : ": not checked: ");
        escape_terminal(out, unit->cause);
        g_string_append_c(out, '\n');
    }
    if (quality->quality->remark)
        g_string_append_printf(out, "%s\n", quality->quality->remark);
    gate_remarks(quality->gate, out);
    if (counts)
        append_counts(out, quality->quality);
    return g_string_free(out, false);
}

char *assay_quality_rules(void) {
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%-18s%-8s%-7s%s\n", "rule", "group", "limit", "finds");
    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        const AspectRule *rule = &aspect_rules[aspect];
        g_string_append_printf(out, "%-18s%-8s%-7.0u%s\n", rule->finding.id, rule->finding.category,
                               rule->usual_limit, rule->finding.title);
    }
    return g_string_free(out, false);
}
