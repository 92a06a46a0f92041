// Judges what the project suite recorded, and the accuracy of each rule in both scanning suites.
#include "bench/scan/suite.h"
#include "bench/score.h"
#include "bench/statistics.h"
#include "bench/summary.h"

enum { USUAL_CUTOFFS = 100 };

static json_t *fingerprints_of(const json_t *check) {
    json_t *set = json_object();
    JSON_EACH (finding, json_object_get(check, "findings"))
        if (get_text(finding, "fingerprint"))
            json_object_set(set, get_text(finding, "fingerprint"), json_true());
    return set;
}

// Over the other scans of the same files: the most fingerprints that only one of the two has, and
// the least share that both have. Returns the name of one that differs in any way, or NULL.
static const char *compare_scans(json_t *row, const json_t *checks, const json_t *check) {
    json_auto_t *own = fingerprints_of(check);
    const char *different = NULL;
    JSON_EACH (other, checks) {
        if (other == check || !get_text(other, "digest") ||
            !field_is(other, "state", get_text(check, "state")))
            continue;
        json_auto_t *either = fingerprints_of(other);
        double both = (double)(json_object_size(own) + json_object_size(either));
        json_object_update(either, own);
        double all = (double)json_object_size(either);
        both -= all;
        double before = json_object_get(row, "jaccard") ? get_number(row, "jaccard") : 1;
        set_number(row, "churn", MAX(get_number(row, "churn"), all - both));
        set_figure(row, "jaccard", MIN(before, all ? both / all : 1));
        if (!different && !field_is(other, "digest", get_text(check, "digest")))
            different = get_text(other, "name");
    }
    return different;
}

// A finding that no pattern matches counts as false.
static void score_rules(json_t *row, const json_t *patterns, const json_t *findings) {
    JSON_EACH (finding, patterns ? findings : NULL) {
        bool is_true = false;
        JSON_EACH (pattern, patterns)
            is_true |= scan_matches(finding, json_string_value(pattern));
        rule_count(row, get_text(finding, "rule"), is_true ? "right" : "false");
    }
    JSON_EACH (pattern, patterns) {
        g_autofree char *rule = scan_pattern_rule(json_string_value(pattern));
        bool is_found = false;
        JSON_EACH (finding, findings)
            is_found |= scan_matches(finding, json_string_value(pattern));
        if (!is_found)
            rule_count(row, rule, "missed");
    }
}

static char *over_budget(const json_t *budgets, const json_t *figures, const char *name) {
    const json_t *most = json_object_get(budgets, name);
    return most && get_number(figures, name) > json_number_value(most)
               ? g_strdup_printf("%s is %g, over its budget of %g", name, get_number(figures, name),
                                 json_number_value(most))
               : NULL;
}

char *project_score(json_t *row, const json_t *record, const json_t *result, const json_t *check) {
    const json_t *checks = json_object_get(result, "checks"), *first = json_array_get(checks, 0),
                 *findings = json_object_get(check, "findings"),
                 *budgets = json_object_get(record, "budgets");
    if (!get_text(check, "digest"))
        return g_strdup("nothing was scanned");
    json_t *timing = get_or_make(row, "timing", json_object);
    for (const char *const *key = LIST("cpu_seconds", "wall_seconds", "peak_mb"); *key; key++)
        set_figure(timing, *key, get_number(json_object_get(check, "timing"), *key));
    bool is_cold = field_is(check, "kind", "cold");
    const char *ratio = is_cold ? "times_build" : "rescan_share";
    double whole = is_cold ? get_number(result, "build_seconds") : step_seconds(first);
    if (whole > 0)
        set_figure(timing, ratio, step_seconds(check) / whole);
    // The report holds its own times, and so its length varies.
    set_figure(timing, "output_mb", get_number(check, "output_mb"));
    for (const char *const *key = LIST("units", "indexed_units", "cutoffs"); *key; key++)
        set_number(row, *key, get_number(check, *key));
    set_number(row, "findings", (double)json_array_size(findings));
    if (check == first)
        score_rules(row, json_object_get(record, "true"), findings);

    const char *different = compare_scans(row, checks, check);
    JSON_EACH (finding, findings)
        if (!get_text(finding, "path") || !get_number(finding, "line"))
            return g_strdup("a finding has no location");
    if (different)
        return g_strdup_printf("the findings differ from those of %s", different);
    json_auto_t *usual = json_pack("{s:i}", "cutoffs", USUAL_CUTOFFS);
    char *reason =
        over_budget(json_object_get(budgets, "cutoffs") ? budgets : usual, row, "cutoffs");
    reason = reason ? reason : over_budget(budgets, timing, "output_mb");
    return reason ? reason : over_budget(budgets, timing, ratio);
}

void rule_count(json_t *row, const char *rule, const char *outcome) {
    if (rule)
        add_number(get_or_make(get_or_make(row, "accuracy", json_object), rule, json_object),
                   outcome, 1);
}

static bool is_experimental(const json_t *manifest, const char *rule) {
    JSON_EACH (each, json_object_get(manifest, "experimental"))
        if (g_strcmp0(json_string_value(each), rule) == 0)
            return true;
    return false;
}

static void judge_rule(json_t *summary, const json_t *manifest, const char *rule, json_t *line) {
    const json_t *all = json_object_get(manifest, "accuracy"), *own = json_object_get(all, rule);
    double right = get_number(line, "right");
    set_text(line, "group", rule);
    set_figure(line, "precision", ratio_of(right, right + get_number(line, "false")));
    set_figure(line, "recall", ratio_of(right, right + get_number(line, "missed")));
    if (is_experimental(manifest, rule)) {
        set_text(line, "status", "experimental");
        return;
    }
    for (const char *const *key = LIST("precision", "recall"); *key; key++) {
        double least =
            get_number(json_object_get(own, *key) ? own : json_object_get(all, "*"), *key);
        if (json_is_number(json_object_get(line, *key)) && get_number(line, *key) < least)
            json_array_append_new(
                get_or_make(summary, "shortfalls", json_array),
                json_sprintf("Failed: the %s of %s is under %g.", *key, rule, least));
    }
}

void scan_summarise(json_t *summary, const json_t *run, const json_t *rows) {
    const json_t *manifest = json_object_get(run, "manifest");
    json_auto_t *rules = json_object();
    JSON_EACH (row, rows)
        JSON_FIELDS (rule, counts, json_object_get(row, "accuracy"))
            for (const char *const *key = LIST("right", "false", "missed"); *key; key++)
                add_number(get_or_make(rules, rule, json_object), *key, get_number(counts, *key));
    JSON_FIELDS (rule, line, rules) {
        judge_rule(summary, manifest, rule, line);
        json_array_append(get_or_make(summary, "rules", json_array), line);
    }
    if (!field_is(run, "suite", "project"))
        return;
    JSON_EACH (row, rows) {
        json_t *line = row_mention(NULL, row);
        for (const char *const *key =
                 LIST("units", "indexed_units", "findings", "churn", "jaccard", "cutoffs");
             *key; key++)
            copy_field(line, row, *key);
        json_array_append_new(get_or_make(summary, "scans", json_array), line);
    }
    if (find_by(rows, "status", "failed"))
        json_array_append_new(get_or_make(summary, "shortfalls", json_array),
                              json_string("Failed: every scan of a project must pass."));
}
