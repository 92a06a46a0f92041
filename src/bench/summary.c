// Every breakdown is the same thing: the rows grouped by tool and one field, and each group
// measured.
#include "bench/summary.h"

#include "bench/inspect/suite.h"
#include "bench/refine/study.h"
#include "bench/scan/suite.h"
#include "bench/score.h"
#include "bench/statistics.h"

#include <math.h>

enum { LISTED_ROWS = 10, COMMONEST = 12 };

typedef enum {
    MEAN,
    MICRO, // the sum of `field` over the sum of `over`
    MACRO, // the mean of each row's `field` over its `over`
    SUM,
    PERCENTILE,
} Kind;

typedef struct {
    const char *name;
    Kind kind;
    const char *field, *over;
    double share; // of a percentile
    bool timing;
} Measure;

// A measure is taken over the rows that have its field, and is left out where none has.
static const Measure measures[] = {
    {"score", MEAN, .field = "score"},
    {"score_p10", PERCENTILE, "score", .share = 0.1},
    {"score_p50", PERCENTILE, "score", .share = 0.5},
    {"score_p90", PERCENTILE, "score", .share = 0.9},
    {"behaviour", MEAN, .field = "behaviour"},
    {"similarity", MEAN, .field = "similarity"},
    {"compiles", MEAN, .field = "compiles"},
    {"token_ratio", MICRO, "tokens", .over = "source_tokens"},
    {"macro_token_ratio", MACRO, "tokens", .over = "source_tokens"},
    {"gotos", MEAN, .field = "gotos"},
    {"casts", MEAN, .field = "casts"},
    {"same_flow", MEAN, .field = "same_flow"},
    {"parameter_types", MICRO, "parameters_right", .over = "parameters"},
    {"parameter_kinds", MEAN, .field = "parameter_kinds"},
    {"precision", MICRO, "matched", .over = "found"},
    {"recall", MICRO, "matched", .over = "expected"},
    {"expected", SUM, .field = "expected"},
    {"macro_precision", MACRO, "matched", .over = "found"},
    {"macro_recall", MACRO, "matched", .over = "expected"},
    {"blocks_reached", MICRO, "blocks_reached", .over = "blocks_total"},
    {"cpu_seconds", SUM, "cpu_seconds", .timing = true},
    {"peak_mb", PERCENTILE, "peak_mb", .share = 1, .timing = true},
};

// The fields to group by. A row with an array or an object there joins a group for each member.
static const struct {
    const char *field;
    bool commonest; // keep only the largest groups
} breakdowns[] = {
    {"build", false},
    {"set", false},
    {"kind", false},
    {"verdict", false},
    {"processor", false},
    {"compiler", false},
    {"level", false},
    {"symbols", false},
    {"signature", false},
    {"size", false},
    {"tags", false},
    {"stage", false},
    {"behaviour_status", false},
    {"family", false},
    {"shape", false},
    {"check", false},
    {"standing", false},
    {"cause", true},
    {"missing", true},
    {"extra", true},
};

static void add_measure(json_t *group, const json_t *rows, const Measure *measure) {
    Arena arena = {0};
    Sample values = {0};
    double whole = 0;
    JSON_EACH (row, rows) {
        const json_t *value =
            json_object_get(measure->timing ? json_object_get(row, "timing") : row, measure->field);
        double over = measure->over ? get_number(row, measure->over) : 1;
        if (!json_is_number(value) || (measure->kind == MACRO && !over))
            continue;
        VEC_PUSH(&arena, values, json_number_value(value) / (measure->kind == MACRO ? over : 1));
        whole += measure->kind == MICRO ? over : 1;
    }
    if (whole > 0)
        set_figure(measure->timing ? get_or_make(group, "timing", json_object) : group,
                   measure->name,
                   measure->kind == PERCENTILE ? percentile(values, measure->share)
                   : measure->kind == SUM      ? sample_sum(values)
                                               : sample_sum(values) / whole);
    arena_free(&arena);
}

static double count_where(const json_t *rows, const char *key, const char *text) {
    double count = 0;
    JSON_EACH (row, rows)
        count += text ? field_is(row, key, text) : get_flag(row, key);
    return count;
}

static json_t *measure_group(const char *tool, const char *field, const char *value,
                             const json_t *rows) {
    json_t *group = json_pack("{s:s,s:s*}", "tool", tool, "group", value);
    double eligible = count_where(rows, "eligible", NULL),
           passed = count_where(rows, "status", "passed");
    double lost = 0, amount = 0, skipped = count_where(rows, "status", "skipped");
    JSON_EACH (row, rows) {
        lost += 1 - get_number(row, "score");
        amount += field ? get_number(json_object_get(row, field), value) : 0;
    }
    set_number(group, "rows", (double)json_array_size(rows));
    set_number(group, "eligible", eligible);
    if (skipped)
        set_number(group, "skipped", skipped);
    set_number(group, "passed", passed);
    set_figure(group, "pass_rate", ratio_of(passed, eligible));
    set_figure(group, "lost", lost);
    if (amount)
        set_figure(group, "amount", amount);
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++)
        add_measure(group, rows, &measures[i]);
    return group;
}

// An array of rows for each value of the field, in the order in which the values first come.
static json_t *group_rows(const json_t *rows, const char *field) {
    json_t *groups = json_object();
    JSON_EACH (row, rows) {
        json_t *value = json_object_get(row, field);
        if (json_is_string(value))
            json_array_append(get_or_make(groups, json_string_value(value), json_array), row);
        JSON_EACH (member, value)
            json_array_append(get_or_make(groups, json_string_value(member), json_array), row);
        JSON_FIELDS (member, count, value)
            json_array_append(get_or_make(groups, member, json_array), row);
    }
    return groups;
}

static int compare_ranks(const void *a, const void *b, void *data) {
    double (*const *rank)(const json_t *) = data;
    double first = (*rank)(*(const json_t *const *)a), second = (*rank)(*(const json_t *const *)b);
    return (first > second) - (first < second);
}

// GLib's sort is stable, so equal rows keep the run's order.
json_t *rows_lowest(const json_t *rows, double (*rank)(const json_t *row), size_t count) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    JSON_EACH (row, rows)
        g_ptr_array_add(sorted, row);
    g_ptr_array_sort_with_data(sorted, compare_ranks, &rank);
    json_t *lowest = json_array();
    for (size_t i = 0; i < MIN(count, sorted->len); i++)
        json_array_append(lowest, sorted->pdata[i]);
    return lowest;
}

static double by_size(const json_t *pair) {
    return -(double)json_array_size(json_array_get(pair, 1));
}

static void add_breakdown(json_t *table, const char *tool, const json_t *rows, const char *field,
                          bool commonest) {
    json_auto_t *groups = group_rows(rows, field), *pairs = json_array();
    JSON_FIELDS (value, members, groups)
        json_array_append_new(pairs, json_pack("[s,O]", value, members));
    json_auto_t *chosen = commonest ? rows_lowest(pairs, by_size, COMMONEST) : json_incref(pairs);
    JSON_EACH (pair, chosen) {
        const json_t *members = json_array_get(pair, 1);
        json_t *group =
            measure_group(tool, field, json_string_value(json_array_get(pair, 0)), members);
        if (commonest)
            set_text(group, "example", get_text(json_array_get(members, 0), "case"));
        json_array_append_new(table, group);
    }
}

static void add_funnel(json_t *table, const char *tool, const json_t *rows, bool functions) {
    double all = (double)json_array_size(rows), left = all,
           eligible = count_where(rows, "eligible", NULL);
    for (const char *const *stage = funnel_stages; *stage; stage++) {
        left -= count_where(rows, "stage", *stage);
        if (strcmp(*stage, "behaves") == 0 && functions &&
            !json_object_get(json_array_get(rows, 0), "behaviour"))
            continue;
        if (!functions &&
            !g_strv_contains(LIST("oracle", "printed", "compiled", "behaves"), *stage))
            continue;
        json_t *line = json_pack("{s:s,s:s}", "tool", tool, "group", *stage);
        set_number(line, "rows", left);
        set_figure(line, "of_all", ratio_of(left, all));
        set_figure(line, "of_eligible", ratio_of(MIN(left, eligible), eligible));
        json_array_append_new(table, line);
    }
}

static void add_distribution(json_t *table, const char *tool, const json_t *rows) {
    int counts[11] = {0};
    JSON_EACH (row, rows)
        counts[(int)(CLAMP(get_number(row, "score"), 0, 1) * 10)]++;
    for (int i = 0; i <= 10; i++)
        json_array_append_new(
            table, json_pack("{s:s,s:o,s:i}", "tool", tool, "group",
                             i < 10 ? json_sprintf("0.%d to 0.%d9", i, i) : json_string("1"),
                             "rows", counts[i]));
}

static void add_weights(json_t *table, const json_t *total) {
    static const double weights[] = {0, 0.35, 0.5, BEHAVIOUR_WEIGHT, 0.8, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(weights); i++) {
        json_t *line = json_pack("{s:s,s:o}", "tool", get_text(total, "tool"), "group",
                                 json_sprintf("%.2f", weights[i]));
        set_figure(line, "score",
                   weights[i] * get_number(total, "behaviour") +
                       (1 - weights[i]) * get_number(total, "similarity"));
        json_array_append_new(table, line);
    }
}

static void add_standings(json_t *table, const char *tool, const json_t *rows) {
    double ahead = count_where(rows, "standing", "ahead"),
           behind = count_where(rows, "standing", "behind");
    json_t *line =
        json_pack("{s:s,s:i,s:i,s:i,s:i,s:f}", "peer", tool, "ahead", (int)ahead, "behind",
                  (int)behind, "both_good", (int)count_where(rows, "standing", "both good"),
                  "both_bad", (int)count_where(rows, "standing", "both bad"), "sign_test_p",
                  sign_test((unsigned)ahead, (unsigned)behind));
    json_array_append_new(table, line);
}

static void append_peer(GString *command, const json_t *tool) {
    g_autoptr(GString) words = g_string_new(NULL);
    JSON_EACH (word, json_object_get(tool, "command"))
        shell_append(words, json_is_string(word) ? json_string_value(word) : "");
    g_autofree char *peer = g_strjoin("=", get_text(tool, "name"), words->str, NULL);
    shell_append(command, "--peer");
    shell_append(command, peer);
}

json_t *row_mention(const json_t *run, const json_t *row) {
    json_t *mention = json_object();
    for (const char *const *key = LIST("tool", "case", "unit", "address", "score", "status",
                                       "reason", "output", "kept", "timing");
         *key; key++)
        copy_field(mention, row, *key);
    if (get_text(row, "stage"))
        set_text(mention, "fails_at", get_text(row, "stage"));
    if (!run)
        return mention;
    g_autoptr(GString) command = g_string_new(get_text(run, "rerun"));
    g_autofree char *unit = g_regex_escape_string(get_text(row, "unit"), -1);
    g_autofree char *filter = g_strdup_printf("^%s$", unit);
    const json_t *tools = json_object_get(run, "tools"),
                 *tool = find_by(tools, "name", get_text(row, "tool"));
    // A row of one of Assay's arms starts from the first peer.
    tool = tool ? tool : json_array_get(tools, 1);
    if (tool && !field_is(row, "tool", "assay"))
        append_peer(command, tool);
    g_string_append(command, " --keep-all --filter");
    shell_append(command, filter);
    set_text(mention, "reproduce", command->str);
    return mention;
}

static double by_score(const json_t *row) {
    return get_number(row, "score") + !field_is(row, "status", "failed");
}

static double by_time(const json_t *row) {
    return -get_number(json_object_get(row, "timing"), "cpu_seconds");
}

static void add_mentions(json_t *table, const json_t *run, const json_t *rows) {
    JSON_EACH (row, rows)
        json_array_append_new(table, row_mention(run, row));
}

static void add_lists(json_t *summary, const json_t *run, const json_t *rows) {
    json_auto_t *imperfect = json_array();
    JSON_EACH (row, rows)
        if (get_flag(row, "eligible") && get_number(row, "score") < 1)
            json_array_append(imperfect, row);
    json_auto_t *worst = rows_lowest(imperfect, by_score, LISTED_ROWS);
    json_auto_t *slowest = rows_lowest(rows, by_time, LISTED_ROWS);
    add_mentions(get_or_make(summary, "worst", json_array), run, worst);
    add_mentions(get_or_make(get_or_make(summary, "timing", json_object), "slowest", json_array),
                 run, slowest);
}

json_t *summary_make(const json_t *run, const json_t *rows) {
    json_t *summary = json_pack("{s:i}", "schema_version", 1);
    copy_field(summary, run, "name");
    copy_field(summary, run, "suite");
    bool functions = field_is(run, "suite", "decompile");
    json_auto_t *tools = group_rows(rows, "tool");
    JSON_FIELDS (tool, own, tools) {
        json_t *total = measure_group(tool, NULL, NULL, own);
        json_array_append_new(get_or_make(summary, "tools", json_array), total);
        json_t *by = get_or_make(summary, "by", json_object);
        for (size_t i = 0; i < G_N_ELEMENTS(breakdowns); i++)
            add_breakdown(get_or_make(by, breakdowns[i].field, json_array), tool, own,
                          breakdowns[i].field, breakdowns[i].commonest);
        if (functions || field_is(run, "suite", "programs"))
            add_funnel(get_or_make(summary, "funnel", json_array), tool, own, functions);
        if (field_is(run, "suite", "starts"))
            add_breakdown(get_or_make(summary, "starts", json_array), tool, own, "processor",
                          false);
        if (functions)
            add_distribution(get_or_make(summary, "distribution", json_array), tool, own);
        if (json_object_get(total, "behaviour"))
            add_weights(get_or_make(summary, "weights", json_array), total);
        if (strcmp(tool, "assay") != 0 && !field_is(run, "suite", "inspect"))
            add_standings(get_or_make(summary, "peers", json_array), tool, own);
    }
    add_lists(summary, run, json_object_get(tools, "assay"));
    if (field_is(run, "suite", "inspect"))
        inspect_summarise(summary, run, rows);
    if (field_is(run, "suite", "refine"))
        study_summarise(summary, rows);
    if (field_is(run, "suite", "scan") || field_is(run, "suite", "project"))
        scan_summarise(summary, run, json_object_get(tools, "assay"));
    if (field_is(run, "suite", "speed") || field_is(run, "suite", "reachability"))
        add_mentions(get_or_make(summary, "files", json_array), NULL, rows);
    return summary;
}
