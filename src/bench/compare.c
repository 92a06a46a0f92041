// Two runs, row by row.
#include "bench/score.h"
#include "bench/statistics.h"
#include "bench/summary.h"

json_t *rows_read(const char *path, GError **error) {
    g_autofree char *file = g_file_test(path, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(path, "rows.jsonl", NULL)
                                : g_strdup(path);
    json_auto_t *rows = lines_read(file, false, error);
    if (!rows)
        return NULL;
    JSON_EACH (row, rows) {
        double score = get_number(row, "score");
        if (!get_text(row, "tool") || !get_text(row, "case") ||
            !json_is_number(json_object_get(row, "score")) || score < 0 || score > 1) {
            error_set(error, "%s: row %zu needs a tool, a case and a score from 0 to 1", file,
                      row_index + 1);
            return NULL;
        }
    }
    json_auto_t *index = rows_index(rows);
    if (json_array_size(rows) && json_object_size(index) == json_array_size(rows))
        return json_incref(rows);
    error_set(error, "%s: has no rows, or one row twice; give a run's own rows.jsonl", file);
    return NULL;
}

// Passing outweighs any change of score.
static int direction(const json_t *before, const json_t *after) {
    int passing = field_is(after, "status", "passed") - field_is(before, "status", "passed");
    double change = get_number(after, "score") - get_number(before, "score");
    return passing && get_text(before, "status") && get_text(after, "status")
               ? passing
               : (change > 0) - (change < 0);
}

static double by_change(const json_t *mention) {
    return -ABS(get_number(mention, "delta"));
}

json_t *table_line(json_t *table, const char *first, const char *second) {
    JSON_EACH (line, table)
        if (field_is(line, "tool", first) && field_is(line, "group", second))
            return line;
    json_t *line = json_pack("{s:s,s:s*}", "tool", first, "group", second);
    json_array_append_new(table, line);
    return line;
}

static void add_pair(json_t *comparison, const json_t *run, const json_t *before,
                     const json_t *after) {
    json_t *delta =
        table_line(json_object_get(comparison, "deltas"), get_text(after, "tool"), NULL);
    int way = direction(before, after);
    add_number(delta, "rows", 1);
    add_number(delta, "before", get_number(before, "score"));
    add_number(delta, "after", get_number(after, "score"));
    add_number(delta, "improved", way > 0);
    add_number(delta, "regressed", way < 0);
    const char *from = get_text(before, "status"), *to = get_text(after, "status");
    if (from && to && strcmp(from, to) != 0) {
        g_autofree char *change = g_strdup_printf("%s to %s", from, to);
        add_number(table_line(json_object_get(comparison, "status_changes"),
                              get_text(after, "tool"), change),
                   "rows", 1);
    }
    if (!way)
        return;
    json_t *mention = row_mention(run, after);
    set_figure(mention, "delta", get_number(after, "score") - get_number(before, "score"));
    json_array_append_new(json_object_get(comparison, way > 0 ? "improved" : "regressed"), mention);
}

static size_t sort_changes(json_t *comparison, const char *key) {
    json_t *sorted = rows_lowest(json_object_get(comparison, key), by_change, SIZE_MAX);
    json_object_set_new(comparison, key, sorted);
    return json_array_size(sorted);
}

void summary_compare(json_t *summary, const json_t *run, const char *baseline, const json_t *before,
                     const json_t *after) {
    json_t *comparison = json_pack("{s:o,s:n,s:[],s:[],s:[],s:[]}", "baseline", text_new(baseline),
                                   "outcome", "deltas", "status_changes", "regressed", "improved");
    json_object_set_new(summary, "comparison", comparison);
    json_auto_t *index = rows_index(before);
    size_t paired = 0;
    JSON_EACH (row, after) {
        const json_t *old = rows_find(index, get_text(row, "tool"), get_text(row, "case"));
        if (old)
            add_pair(comparison, run, old, row);
        paired += old != NULL;
    }
    JSON_EACH (delta, json_object_get(comparison, "deltas")) {
        double rows = get_number(delta, "rows");
        double old = get_number(delta, "before") / rows, now = get_number(delta, "after") / rows;
        set_figure(delta, "before", old);
        set_figure(delta, "after", now);
        set_figure(delta, "delta", now - old);
        set_number(delta, "sign_test_p",
                   sign_test((unsigned)get_number(delta, "improved"),
                             (unsigned)get_number(delta, "regressed")));
    }
    size_t added = json_array_size(after) - paired, removed = json_array_size(before) - paired;
    size_t improved = sort_changes(comparison, "improved"),
           regressed = sort_changes(comparison, "regressed");
    set_number(comparison, "added", (double)added);
    set_number(comparison, "removed", (double)removed);
    set_text(comparison, "outcome",
             added || removed || (improved && regressed) ? "mixed"
             : improved                                  ? "improved"
             : regressed                                 ? "regressed"
                                                         : "unchanged");
}

bool summary_lost_ground(const json_t *summary) {
    const json_t *comparison = json_object_get(summary, "comparison");
    return field_is(comparison, "outcome", "mixed") || field_is(comparison, "outcome", "regressed");
}
