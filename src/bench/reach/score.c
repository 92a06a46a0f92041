// Judges what the reachability suite recorded.
#include "bench/score.h"
#include "bench/reach/suite.h"
#include "bench/statistics.h"

static void add_timing(json_t *row, const json_t *result, const char *name) {
    json_t *timing = get_or_make(row, "timing", json_object);
    for (const char *const *key = LIST("cpu_seconds", "wall_seconds", "peak_mb"); *key; key++)
        set_figure(timing, *key, median_timing(result, name, *key));
    set_figure(
        timing, "speedup",
        ratio_of(median_timing(result, "cold", "cpu_seconds"), get_number(timing, "cpu_seconds")));
}

// Evidence holds names, so after renaming only labels count.
static char *compare(json_t *row, json_t *marks, json_t *labels, bool reads_evidence) {
    char *reason = NULL;
    double matched = 0;
    JSON_FIELDS (key, mark, marks) {
        const json_t *own = json_object_get(labels, key);
        const char *label = get_text(own, "label"), *evidence = get_text(own, "evidence");
        if (field_is(mark, "label", label) && evidence &&
            (!reads_evidence || strstr(evidence, get_text(mark, "evidence"))))
            matched++;
        else if (!reason)
            reason = g_strdup_printf("%s should be %s (%s), and is %s (%s)", key,
                                     get_text(mark, "label"), get_text(mark, "evidence"),
                                     label ? label : "missing", evidence ? evidence : "");
    }
    JSON_FIELDS (key, own, labels)
        if (!reason && g_str_has_prefix(key, "finding") && !json_object_get(marks, key))
            reason = g_strdup_printf("%s is not expected", key);
    set_number(row, "expected", (double)json_object_size(marks));
    set_number(row, "found", (double)json_object_size(marks));
    set_number(row, "matched", matched);
    return reason;
}

char *reach_score(json_t *row, const json_t *record, const json_t *result, const json_t *check) {
    const json_t *answers = json_object_get(check, "answers"),
                 *cold = json_array_get(json_object_get(result, "checks"), 0);
    if (!json_array_size(answers))
        return g_strdup("nothing was scanned");
    bool is_renamed = field_is(check, "kind", "renamed");
    add_timing(row, result, get_text(check, "name"));
    char *reason =
        compare(row, json_object_get(record, "marks"), json_array_get(answers, 0), !is_renamed);
    if (reason)
        return reason;
    if (json_array_size(answers) > 1)
        return g_strdup("the labels changed between repeats");
    if (is_renamed == json_equal(answers, json_object_get(cold, "answers")))
        return g_strdup(is_renamed ? "nothing was renamed"
                                   : "the labels differ from the cold scan's");
    if (field_is(check, "kind", "warm") &&
        get_number(check, "indexed_units") <= get_number(cold, "indexed_units"))
        return g_strdup("the index was not used");
    return NULL;
}
