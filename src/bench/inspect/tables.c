// The inspect suite's part of a summary. Every table is of totals, and names no sample.
#include "bench/inspect/suite.h"

#include "bench/score.h"
#include "bench/statistics.h"
#include "bench/summary.h"

static void tally(json_t *tables, const char *name, const char *group, const char *outcome) {
    json_t *line = table_line(get_or_make(tables, name, json_array), "assay", group);
    for (const char *const *key = LIST("found", "missed", "false"); *key; key++)
        add_number(line, *key, g_strcmp0(*key, outcome) == 0);
    double found = get_number(line, "found");
    set_figure(line, "precision", ratio_of(found, found + get_number(line, "false")));
    set_figure(line, "recall", ratio_of(found, found + get_number(line, "missed")));
}

static void add_detection(json_t *tables, const json_t *row) {
    JSON_FIELDS (rule, value, json_object_get(row, "rules")) {
        const char *outcome = json_string_value(value);
        g_autofree char *category = g_strndup(rule, strcspn(rule, "/"));
        tally(tables, "roles", field_is(row, "role", "calibration") ? "calibration" : "holdout",
              outcome);
        tally(tables, "rules", rule, outcome);
        tally(tables, "categories", category, outcome);
        tally(tables, "platforms",
              get_text(row, "platform") ? get_text(row, "platform") : "unknown", outcome);
    }
}

static void add_statuses(json_t *tables, const json_t *rows) {
    json_t *table = get_or_make(tables, "analyzers", json_array);
    double count = 0;
    JSON_EACH (row, rows) {
        count += json_object_get(row, "statuses") != NULL;
        JSON_FIELDS (name, status, json_object_get(row, "statuses"))
            if (json_is_string(status))
                add_number(table_line(table, "assay", name), json_string_value(status), 1);
    }
    JSON_EACH (line, table)
        JSON_FIELDS (key, value, line)
            if (json_is_number(value))
                set_figure(line, key, json_number_value(value) / count);
}

static Sample timings(const json_t *rows, const char *key, Arena *arena) {
    Sample sample = {0};
    JSON_EACH (row, rows)
        if (json_object_get(json_object_get(row, "timing"), key))
            VEC_PUSH(arena, sample, get_number(json_object_get(row, "timing"), key));
    return sample;
}

static void add_latency(json_t *table, const char *tool, const char *group, const json_t *rows) {
    Arena arena = {0};
    Sample cpu = timings(rows, "cpu_seconds", &arena), wall = timings(rows, "wall_seconds", &arena);
    json_t *line = table_line(table, tool, group);
    set_number(line, "rows", cpu.count);
    set_figure(line, "median_ms", percentile(wall, 0.5) * 1000);
    set_figure(line, "p95_ms", percentile(wall, 0.95) * 1000);
    set_figure(line, "p99_ms", percentile(wall, 0.99) * 1000);
    set_figure(line, "median_cpu_ms", percentile(cpu, 0.5) * 1000);
    set_figure(line, "p95_cpu_ms", percentile(cpu, 0.95) * 1000);
    set_figure(line, "cpu_seconds", sample_sum(cpu));
    set_figure(line, "peak_mb", percentile(timings(rows, "peak_mb", &arena), 1));
    arena_free(&arena);
}

static void add_agreement(json_t *table, const json_t *row, const json_t *own) {
    JSON_FIELDS (kind, counts, json_object_get(row, "agreement")) {
        json_t *line = table_line(table, get_text(row, "tool"), kind);
        add_number(line, "rows", 1);
        JSON_FIELDS (key, count, counts)
            add_number(line, key, json_number_value(count));
        set_figure(line, "of_theirs",
                   ratio_of(get_number(line, "both"), get_number(line, "theirs")));
        set_figure(line, "of_ours", ratio_of(get_number(line, "both"), get_number(line, "ours")));
        json_t *timing = get_or_make(line, "timing", json_object);
        add_number(timing, "their_seconds",
                   get_number(json_object_get(row, "timing"), "cpu_seconds"));
        add_number(timing, "our_seconds",
                   get_number(json_object_get(own, "timing"), "cpu_seconds"));
        set_figure(
            timing, "speedup",
            ratio_of(get_number(timing, "their_seconds"), get_number(timing, "our_seconds")));
    }
}

static void copy_as(json_t *to, const char *name, const json_t *from, const char *key) {
    if (json_object_get(from, key))
        json_object_set(to, name, json_object_get(from, key));
}

// The figures that floors are set on, and that the history keeps. A file that could not be had
// counts against completion.
static json_t *headline(const json_t *tables, const json_t *rows) {
    double files = 0, complete = 0, clean = 0, alarmed = 0;
    JSON_EACH (row, rows) {
        bool counts =
            !field_is(row, "status", "skipped") && !field_is(row, "sample_type", "malformed");
        files += counts;
        complete += counts && get_flag(row, "complete");
        clean += json_object_get(row, "alarms") && field_is(row, "class", "benign");
        alarmed += get_flag(row, "alarms") && field_is(row, "class", "benign");
    }
    json_t *line = json_object();
    set_number(line, "files", files);
    set_figure(line, "completion", ratio_of(complete, files));
    set_figure(line, "quiet", ratio_of(clean - alarmed, clean));
    const json_t *holdout = find_by(json_object_get(tables, "roles"), "group", "holdout");
    const json_t *shipped = find_by(json_object_get(tables, "clustering"), "group", "default");
    copy_field(line, holdout, "precision");
    copy_field(line, holdout, "recall");
    copy_as(line, "cluster_precision", shipped, "precision");
    copy_as(line, "cluster_recall", shipped, "recall");
    return line;
}

void inspect_summarise(json_t *summary, const json_t *run, const json_t *rows) {
    json_t *tables = get_or_make(summary, "inspect", json_object);
    json_t *latency =
        get_or_make(get_or_make(summary, "timing", json_object), "latency", json_array);
    json_auto_t *by_tool = json_object(), *by_platform = json_object(), *index = rows_index(rows);
    JSON_EACH (row, rows) {
        json_array_append(get_or_make(by_tool, get_text(row, "tool"), json_array), row);
        if (get_text(row, "platform"))
            json_array_append(get_or_make(by_platform, get_text(row, "platform"), json_array), row);
        add_detection(tables, row);
        add_agreement(get_or_make(tables, "agreement", json_array), row,
                      rows_find(index, "assay", get_text(row, "case")));
    }
    JSON_FIELDS (tool, own, by_tool)
        add_latency(latency, tool, "all", own);
    JSON_FIELDS (platform, own, by_platform)
        add_latency(latency, "assay", platform, own);
    const json_t *own = json_object_get(by_tool, "assay");
    add_statuses(tables, own);
    inspect_fit(tables, own);
    json_t *figures = headline(tables, own);
    json_object_set_new(tables, "headline", json_pack("[o]", figures));
    const json_t *manifest = json_object_get(run, "manifest");
    JSON_FIELDS (name, floor, json_object_get(manifest, "floors")) {
        // A figure that a --filter left nothing to measure with is not judged.
        if (json_is_number(json_object_get(figures, name)) &&
            get_number(figures, name) < json_number_value(floor))
            json_array_append_new(get_or_make(summary, "shortfalls", json_array),
                                  json_sprintf("Failed: %s is under the floor of %g.", name,
                                               json_number_value(floor)));
    }
    json_object_del(json_object_get(summary, "by"), "set");
    if (!corpus_is_private(manifest))
        return;
    json_object_del(summary, "by");
    json_object_del(summary, "worst");
    json_object_del(json_object_get(summary, "timing"), "slowest");
}
