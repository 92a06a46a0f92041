// A row of the inspect suite. Assay's passes if it finishes and agrees with every label; a peer's,
// if it agrees with Assay.
#include "bench/inspect/suite.h"

#include "bench/statistics.h"

static bool is_unscored(const json_t *record, const char *rule) {
    JSON_EACH (prefix, json_object_get(record, "unscored"))
        if (json_is_string(prefix) && g_str_has_prefix(rule, json_string_value(prefix)))
            return true;
    return false;
}

static void add_reason(GString *reasons, const char *what, const char *which) {
    g_string_append_printf(reasons, "%s%s %s", reasons->len ? "; " : "", what, which);
}

// Sets "rules": for each that is expected or found, "found", "missed" or "false".
static void check_labels(json_t *row, const json_t *record, json_t *findings, GString *reasons) {
    json_t *rules = get_or_make(row, "rules", json_object);
    g_auto(GStrv) expected = g_strsplit(get_text(record, "expect"), " ", -1);
    for (char **rule = expected; *rule; rule++)
        if (**rule)
            set_text(rules, *rule, json_object_get(findings, *rule) ? "found" : "missed");
    JSON_FIELDS (rule, severity, findings)
        if (!json_object_get(rules, rule) && !is_unscored(record, rule))
            set_text(rules, rule, "false");
    JSON_FIELDS (rule, outcome, rules)
        if (!field_is(rules, rule, "found"))
            add_reason(reasons, json_string_value(outcome), rule);
}

static void score_own(json_t *row, const json_t *record, json_t *answers, GString *reasons) {
    json_t *findings = json_object_get(answers, "findings"),
           *statuses = json_object_get(answers, "statuses");
    for (const char *const *key = LIST("statuses", "risk", "functions", "platform"); *key; key++)
        copy_field(row, answers, *key);
    if (get_text(row, "family"))
        copy_field(row, answers, "entry");
    bool is_complete = true, alarms = false;
    JSON_FIELDS (name, status, statuses) {
        bool fails = field_is(statuses, name, "failed") || field_is(statuses, name, "timed_out");
        is_complete &= !fails;
        if (fails && !field_is(row, "sample_type", "malformed"))
            add_reason(reasons, name, json_string_value(status));
    }
    JSON_FIELDS (rule, severity, findings) {
        bool is_grave = field_is(findings, rule, "high") || field_is(findings, rule, "critical");
        alarms |= is_grave;
        if (is_grave && field_is(row, "class", "benign"))
            add_reason(reasons, "alarm", rule);
    }
    json_object_set_new(row, "complete", json_boolean(is_complete));
    json_object_set_new(row, "alarms", json_boolean(alarms));
    if (get_text(record, "expect"))
        check_labels(row, record, findings, reasons);
}

// Hashes count as "name value", and only those that the peer computes.
static json_t *answer_set(const json_t *answers, const char *kind, json_t *theirs) {
    json_t *set = json_object();
    JSON_EACH (item, json_object_get(answers, kind))
        if (json_is_string(item))
            set_number(set, json_string_value(item), 1);
    JSON_FIELDS (name, hash, theirs) {
        const char *value = get_text(json_object_get(answers, kind), name);
        g_autofree char *member = g_strjoin(" ", name, value ? value : "none", NULL);
        set_number(set, member, 1);
    }
    return set;
}

static void score_peer(json_t *row, const json_t *own, const json_t *answers, GString *reasons) {
    for (const char *const *kind = LIST("hashes", "capabilities", "yara", "strings"); *kind;
         kind++) {
        json_t *given = json_object_get(answers, *kind);
        if (!given)
            continue;
        json_auto_t *theirs = answer_set(answers, *kind, given),
                    *ours = answer_set(own, *kind, given);
        json_auto_t *missing = json_object(), *extra = json_object();
        double both = multiset_match(theirs, ours, missing, extra);
        json_object_set_new(get_or_make(row, "agreement", json_object), *kind,
                            json_pack("{si si si}", "both", (int)both, "theirs",
                                      (int)multiset_size(theirs), "ours",
                                      (int)multiset_size(ours)));
        JSON_FIELDS (name, count, missing)
            add_reason(reasons, "only the peer has", name);
        JSON_FIELDS (name, count, extra)
            add_reason(reasons, "only Assay has", name);
    }
}

char *inspect_score(json_t *row, const json_t *record, const json_t *result) {
    json_t *answers = json_object_get(result, "answers");
    const json_t *own = json_array_get(json_object_get(record, "tools"), 0);
    GString *reasons = g_string_new(answers ? "" : "it gave no answer");
    json_t *timing = get_or_make(row, "timing", json_object);
    const json_t *step = find_by(json_object_get(result, "steps"), "name", "inspect");
    for (const char *const *key = LIST("cpu_seconds", "wall_seconds", "peak_mb"); *key; key++)
        copy_field(timing, json_object_get(step, "timing"), *key);
    if (json_object_get(answers, "seconds"))
        set_number(timing, "work_seconds", get_number(answers, "seconds"));
    if (own == result)
        score_own(row, record, answers, reasons);
    else
        score_peer(row, json_object_get(own, "answers"), answers, reasons);
    return g_string_free(reasons, !reasons->len);
}
