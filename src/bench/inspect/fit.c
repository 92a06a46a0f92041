// Thresholds for classifying and clustering: fitted on calibration rows, scored on holdout ones.
#include "bench/inspect/suite.h"

#include "bench/score.h"
#include "bench/statistics.h"
#include "inspect/cluster.h"

typedef struct {
    double right, claimed, expected;
} Counts;

static double f1(Counts counts) {
    return counts.right ? 2 * counts.right / (counts.claimed + counts.expected) : 0;
}

static void add_line(json_t *table, const char *name, double threshold, size_t rows,
                     Counts counts) {
    json_t *line = json_pack("{ss ss si}", "tool", "assay", "group", name, "rows", (int)rows);
    set_figure(line, "threshold", threshold);
    set_figure(line, "precision", ratio_of(counts.right, counts.claimed));
    set_figure(line, "recall", ratio_of(counts.right, counts.expected));
    set_figure(line, "f1", f1(counts));
    json_array_append_new(table, line);
}

static json_t *rows_with(const json_t *rows, const char *role, const char *label,
                         const char *answer) {
    json_t *chosen = json_array();
    JSON_EACH (row, rows)
        if (field_is(row, "role", role) && get_text(row, label) && json_object_get(row, answer))
            json_array_append(chosen, row);
    return chosen;
}

// A file is called suspicious if its figure, times `sign`, is at least the threshold's.
static Counts classify(const json_t *rows, const char *figure, int sign, double threshold) {
    Counts counts = {0};
    JSON_EACH (row, rows) {
        bool claimed = get_number(row, figure) * sign >= threshold * sign,
             is_so = !field_is(row, "class", "benign");
        counts = (Counts){counts.right + (claimed && is_so), counts.claimed + claimed,
                          counts.expected + is_so};
    }
    return counts;
}

static void fit_classes(json_t *tables, const json_t *rows) {
    json_auto_t *calibration = rows_with(rows, "calibration", "class", "risk");
    json_auto_t *holdout = rows_with(rows, "holdout", "class", "risk");
    for (const char *const *figure = LIST("risk", "functions"); *figure; figure++) {
        double best = 0, threshold = 0;
        int sign = 1;
        JSON_EACH (row, calibration) {
            for (int way = 1; way >= -1; way -= 2) {
                double score = f1(classify(calibration, *figure, way, get_number(row, *figure)));
                if (score > best) {
                    best = score;
                    threshold = get_number(row, *figure);
                    sign = way;
                }
            }
        }
        g_autofree char *name = g_strconcat(*figure, sign > 0 ? " at least" : " at most", NULL);
        if (best > 0 && json_array_size(holdout))
            add_line(get_or_make(tables, "classification", json_array), name, threshold,
                     json_array_size(holdout), classify(holdout, *figure, sign, threshold));
    }
}

// Counts a member of a set, and gives the pairs that it makes.
static double join(json_t *sizes, const char *name) {
    add_number(sizes, name, 1);
    return get_number(sizes, name) - 1;
}

// Over pairs of files: those in one group, against those of one family.
static Counts cluster(const json_t *rows, double threshold) {
    Counts counts = {0};
    Cluster *index = cluster_open(NULL, true, threshold, NULL);
    json_auto_t *result = json_object(), *families = json_object(), *sizes = json_object();
    JSON_EACH (row, rows) {
        json_auto_t *entry = json_copy(json_object_get(row, "entry"));
        set_text(entry, "path", get_text(row, "case"));
        set_text(families, get_text(row, "case"), get_text(row, "family"));
        counts.expected += join(sizes, get_text(row, "family"));
        if (index && get_text(json_object_get(entry, "hashes"), "sha256"))
            cluster_add(index, entry);
    }
    if (!index)
        return counts;
    cluster_groups(index, result);
    cluster_close(index, NULL);
    JSON_EACH (group, json_object_get(result, "groups")) {
        json_object_clear(sizes);
        JSON_EACH (member, json_object_get(group, "members")) {
            counts.claimed += (double)member_index;
            counts.right += join(sizes, get_text(families, get_text(member, "path")));
        }
    }
    return counts;
}

// Of the thresholds that do best, it takes the middle one.
static void fit_clusters(json_t *tables, const json_t *rows) {
    enum { STEPS = 20, FIRST = 4 };
    json_auto_t *calibration = rows_with(rows, "calibration", "family", "entry");
    json_auto_t *holdout = rows_with(rows, "holdout", "family", "entry");
    if (!json_array_size(holdout))
        return;
    double best = 0;
    int low = 0, high = 0;
    for (int step = FIRST; step < STEPS; step++) {
        Counts counts = cluster(calibration, (double)step / STEPS);
        double score = counts.right >= counts.claimed * 0.99 ? f1(counts) : 0;
        low = score > best ? step : low;
        high = score >= best ? step : high;
        best = MAX(best, score);
    }
    json_t *table = get_or_make(tables, "clustering", json_array);
    double fitted = (low + high) / 2.0 / STEPS;
    if (best > 0)
        add_line(table, "fitted", fitted, json_array_size(holdout), cluster(holdout, fitted));
    add_line(table, "default", CLUSTER_THRESHOLD, json_array_size(holdout),
             cluster(holdout, CLUSTER_THRESHOLD));
}

void inspect_fit(json_t *tables, const json_t *rows) {
    fit_classes(tables, rows);
    fit_clusters(tables, rows);
}
