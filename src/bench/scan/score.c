// Judges what the scan suite recorded.
#include "bench/score.h"
#include "bench/scan/suite.h"
#include "scan/rules.h"

// What peers say of each group of rules.
static const struct {
    const char *group, *words;
} vocabulary[] = {
    {"bounds", "out.of.bound|overflow|overrun|overread|underflow|ArrayBound|OutOfBounds|"
               "negativeIndex|terminat|too (large|small)|allocation.size|MallocSizeof|pointerSize"},
    {"lifetime",
     "after.(it is )?'?free|double.'?free|released memory|dealloc|not.*heap|non-heap|not memory "
     "allocated|offset by|dangling|stack memory|stale|autoVariables"},
    {"leaks", "leak"},
    {"null", "null"},
    {"uninitialised", "uninit|garbage|undefined"},
    {"arithmetic", "by zero|zerodiv|integer.?overflow|tainted.(size|divisor|allocation)"},
    {"injection", "format.string|format-security|taint"},
};

const char *scan_rule_group(const char *rule) {
    for (Rule each = 0; each < RULE_COUNT; each++)
        if (g_strcmp0(scan_rules[each].finding.id, rule) == 0)
            return scan_rules[each].finding.category;
    return NULL;
}

static bool is_like(const json_t *finding, const char *rule) {
    if (get_text(finding, "rule"))
        return field_is(finding, "rule", rule);
    for (size_t i = 0; i < G_N_ELEMENTS(vocabulary); i++)
        if (g_strcmp0(vocabulary[i].group, scan_rule_group(rule)) == 0 &&
            get_text(finding, "message"))
            return g_regex_match_simple(vocabulary[i].words, get_text(finding, "message"),
                                        G_REGEX_CASELESS, 0);
    return false;
}

// Assay fails a mended twin with any finding, and a peer only with one of the fault's kind.
static char *score_twin(json_t *row, const json_t *check, const char *rule, bool is_faulty) {
    const json_t *hit = NULL;
    JSON_EACH (finding, json_object_get(check, "findings"))
        if (is_like(finding, rule) || (!is_faulty && get_text(finding, "rule")))
            hit = finding;
    set_number(row, "expected", is_faulty);
    set_number(row, "found", hit != NULL);
    set_number(row, "matched", is_faulty && hit);
    if (is_faulty || hit)
        rule_count(row, is_faulty ? rule : get_text(hit, "rule"),
                   !is_faulty ? "false"
                   : hit      ? "right"
                              : "missed");
    if (is_faulty == (hit != NULL))
        return NULL;
    return is_faulty ? g_strconcat("missed ", rule, NULL)
                     : g_strconcat("false finding: ", get_text(hit, "message"), NULL);
}

char *scan_pattern_rule(const char *pattern) {
    const char *rule =
        pattern && g_str_has_prefix(pattern, "rule=") ? pattern + strlen("rule=") : NULL;
    return rule ? g_strndup(rule, strcspn(rule, " ")) : NULL;
}

bool scan_matches(const json_t *finding, const char *pattern) {
    g_auto(GStrv) words = NULL;
    if (!pattern || !g_shell_parse_argv(pattern, NULL, &words, NULL))
        return false;
    for (char **word = words; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        const json_t *field = parts[0] && parts[1] ? json_object_get(finding, parts[0]) : NULL;
        g_autofree char *value = json_is_integer(field)
                                     ? g_strdup_printf("%lld", json_integer_value(field))
                                     : g_strdup(json_string_value(field));
        bool is_part = value && (g_str_equal(parts[0], "message") || g_str_equal(parts[0], "path"));
        if (!value || !(g_str_equal(parts[1], "*") ||
                        (is_part ? strstr(value, parts[1]) != NULL : g_str_equal(value, parts[1]))))
            return false;
    }
    return true;
}

static size_t count_matches(const json_t *findings, const json_t *pattern) {
    size_t count = 0;
    JSON_EACH (finding, findings)
        count += scan_matches(finding, json_string_value(pattern));
    return count;
}

static char *score_golden(const json_t *directives, const json_t *findings) {
    const char *total = json_string_value(json_array_get(json_object_get(directives, "total"), 0));
    JSON_EACH (finding, findings)
        if (!json_object_get(finding, "line") && !get_text(finding, "address"))
            return g_strdup("a finding has no location");
    JSON_EACH (pattern, json_object_get(directives, "must"))
        if (!count_matches(findings, pattern))
            return g_strconcat("missed ", json_string_value(pattern), NULL);
    JSON_EACH (pattern, json_object_get(directives, "must-not"))
        if (count_matches(findings, pattern))
            return g_strconcat("false finding: ", json_string_value(pattern), NULL);
    JSON_EACH (pattern, json_object_get(directives, "every"))
        if (count_matches(findings, pattern) != json_array_size(findings))
            return g_strconcat("some finding lacks ", json_string_value(pattern), NULL);
    if (total && g_ascii_strtoull(total, NULL, 10) != json_array_size(findings))
        return g_strdup_printf("%zu findings, and not %s", json_array_size(findings), total);
    return NULL;
}

static json_t *multiset_of(const json_t *check) {
    json_t *counts = json_object();
    JSON_EACH (finding, json_object_get(check, "findings")) {
        g_autofree char *key =
            g_strdup_printf("%s %s %g", get_text(finding, "rule"), get_text(finding, "path"),
                            get_number(finding, "line"));
        add_number(counts, key, 1);
    }
    return counts;
}

char *scan_score(json_t *row, const json_t *record, const json_t *result, const json_t *check) {
    const json_t *directives = json_object_get(record, "directives"),
                 *timing = json_object_get(check, "timing");
    const char *kind = get_text(check, "kind");
    if (timing) {
        set_figure(get_or_make(row, "timing", json_object), "cpu_seconds",
                   get_number(timing, "cpu_seconds"));
        set_figure(json_object_get(row, "timing"), "peak_mb", get_number(timing, "peak_mb"));
    }
    if (!kind)
        return g_strdup("nothing was scanned");
    if (g_str_equal(kind, "golden"))
        return score_golden(directives, json_object_get(check, "findings"));
    if (g_str_equal(kind, "original") || g_str_equal(kind, "variant")) {
        json_auto_t *own = multiset_of(check),
                    *first = multiset_of(json_array_get(json_object_get(result, "checks"), 0));
        return json_equal(own, first) ? NULL : g_strdup("the findings changed");
    }
    const char *rule = json_string_value(json_array_get(json_object_get(directives, "expect"), 0));
    return score_twin(row, check, rule ? rule : "", g_str_has_prefix(kind, "faulty"));
}
