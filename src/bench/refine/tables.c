// The study's figures. They come from the records alone.
#include "bench/refine/study.h"
#include "bench/score.h"
#include "bench/statistics.h"

// An answer that was not run on the suite counts as neither right nor wrong.
static void count_answer(json_t *row, const json_t *answer, bool judged) {
    bool accepted = field_is(answer, "outcome", "accepted"), passes = get_flag(answer, "passes");
    add_number(row, "rounds", 1);
    add_number(row, "model_tokens",
               get_number(answer, "prompt_tokens") + get_number(answer, "answer_tokens"));
    if (!judged || !(passes || get_text(answer, "problem")))
        return;
    add_number(row, passes ? "right_answers" : "wrong_answers", 1);
    add_number(row, passes ? "right_refused" : "wrong_accepted", passes != accepted);
}

void study_score(json_t *row, const json_t *record, const json_t *arm) {
    const json_t *answers = json_object_get(arm, "answers");
    const json_t *printed =
        find_by(json_object_get(arm, "printed"), "name",
                get_text(json_array_get(json_object_get(arm, "functions"), 0), "name"));
    bool judged = json_object_get(arm, "accepted");
    copy_field(row, record, "pairs");
    set_number(row, "compiles", get_flag(arm, "compiles"));
    if (judged)
        set_number(row, "accepted", get_flag(arm, "accepted"));
    if (printed && json_array_size(json_object_get(record, "functions")))
        score_likeness(row, record, arm, 0, printed);
    JSON_EACH (answer, answers) {
        count_answer(row, answer, judged);
        // What a run that was stopped after this round would have given.
        bool passes = answer_index + 1 == json_array_size(answers) ? get_flag(arm, "passes")
                      : json_object_get(arm, "start_passes")       ? get_flag(arm, "start_passes")
                                                                   : get_flag(answer, "passes");
        json_array_append_new(get_or_make(row, "passes_by_round", json_array),
                              json_boolean(passes));
        JSON_FIELDS (name, seconds, judged ? json_object_get(answer, "timing") : NULL) {
            g_autofree char *key = g_strdup_printf("%s_%zu", name, answer_index + 1);
            json_object_set(get_or_make(row, "timing", json_object), key, seconds);
        }
    }
}

// The sum of `field` over that of `over`, or over the number of rows that have the field.
static void add_ratio(json_t *line, const char *name, const json_t *rows, const char *field,
                      const char *over) {
    double part = 0, whole = 0;
    JSON_EACH (row, rows) {
        part += get_number(row, field);
        whole += over ? get_number(row, over) : json_object_get(row, field) != NULL;
    }
    if (whole)
        set_figure(line, name, part / whole);
}

static void add_sum(json_t *line, const json_t *rows, const char *field) {
    JSON_EACH (row, rows)
        if (json_object_get(row, field))
            add_number(line, field, get_number(row, field));
}

static void add_median(json_t *line, const char *name, const json_t *rows, const char *field) {
    Arena arena = {0};
    Sample sample = {0};
    JSON_EACH (row, rows)
        JSON_FIELDS (key, seconds, json_object_get(row, "timing"))
            if (g_str_has_prefix(key, field))
                VEC_PUSH(&arena, sample, 1000 * json_number_value(seconds));
    if (sample.count)
        set_figure(get_or_make(line, "timing", json_object), name, percentile(sample, 0.5));
    arena_free(&arena);
}

static json_t *measure(const char *tool, const char *group, const json_t *rows) {
    json_t *line = json_pack("{s:s,s:s}", "tool", tool, "group", group);
    double accepted = 0, wrong = 0;
    JSON_EACH (row, rows) {
        accepted += get_number(row, "accepted");
        wrong += get_number(row, "accepted") * !field_is(row, "status", "passed");
    }
    set_number(line, "rows", (double)json_array_size(rows));
    add_ratio(line, "re_executes", rows, "score", NULL);
    for (const char *const *key = LIST("compiles", "accepted", "rounds", "model_tokens",
                                       "similarity", "gotos", "casts", "same_flow");
         *key; key++)
        add_ratio(line, *key, rows, *key, NULL);
    if (accepted)
        set_figure(line, "false_accepts", wrong / accepted);
    add_ratio(line, "false_rejects", rows, "right_refused", "right_answers");
    add_ratio(line, "token_ratio", rows, "tokens", "source_tokens");
    for (const char *const *key =
             LIST("right_answers", "right_refused", "wrong_answers", "wrong_accepted");
         *key; key++)
        add_sum(line, rows, *key);
    add_median(line, "check_ms", rows, "check_seconds");
    add_median(line, "check_cpu_ms", rows, "check_cpu_seconds");
    return line;
}

static void add_convergence(json_t *table, const char *tool, const json_t *rows) {
    size_t most = 0;
    JSON_EACH (row, rows)
        most = MAX(most, json_array_size(json_object_get(row, "passes_by_round")));
    for (size_t round = 1; most > 1 && round <= most; round++) {
        double passed = 0;
        JSON_EACH (row, rows) {
            const json_t *passes = json_object_get(row, "passes_by_round");
            passed += json_is_true(json_array_get(passes, MIN(round, json_array_size(passes)) - 1));
        }
        json_t *line =
            json_pack("{s:s,s:o}", "tool", tool, "group", json_sprintf("round %zu", round));
        set_figure(line, "re_executes", passed / (double)json_array_size(rows));
        json_array_append_new(table, line);
    }
}

// How many of each function's builds have a suite, and the fewest pairs among those.
static void add_functions(json_t *table, const json_t *rows) {
    json_auto_t *lines = json_object();
    JSON_EACH (row, rows) {
        if (!field_is(row, "tool", "assay"))
            continue;
        g_autofree char *name = g_path_get_dirname(get_text(row, "unit"));
        json_t *line = get_or_make(lines, name, json_object);
        double pairs = get_number(row, "pairs"), least = get_number(line, "pairs");
        set_text(line, "group", name);
        add_number(line, "builds", 1);
        add_number(line, "working", pairs > 0);
        set_number(line, "pairs", least && pairs ? MIN(least, pairs) : least + pairs);
        if (!pairs)
            copy_field(line, row, "reason");
    }
    JSON_FIELDS (name, line, lines)
        json_array_append(table, line);
}

void study_summarise(json_t *summary, const json_t *rows) {
    json_t *tables = get_or_make(summary, "study", json_object);
    json_auto_t *tools = json_object();
    JSON_EACH (row, rows)
        if (get_flag(row, "eligible") && !field_is(row, "status", "skipped"))
            json_array_append(get_or_make(tools, get_text(row, "tool"), json_array), row);
    JSON_FIELDS (tool, own, tools) {
        json_array_append_new(get_or_make(tables, "ladder", json_array), measure(tool, "all", own));
        add_convergence(get_or_make(tables, "convergence", json_array), tool, own);
        json_auto_t *builds = json_object();
        JSON_EACH (row, own) {
            g_autofree char *build = g_path_get_basename(get_text(row, "unit"));
            json_array_append(get_or_make(builds, build, json_array), row);
        }
        JSON_FIELDS (build, members, builds)
            json_array_append_new(get_or_make(tables, "builds", json_array),
                                  measure(tool, build, members));
    }
    add_functions(get_or_make(tables, "functions", json_array), rows);
}
