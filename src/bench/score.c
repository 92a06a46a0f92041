// A row starts at 0 and earns its score, so whatever is not foreseen here fails closed.
#include "bench/score.h"

#include "bench/inspect/suite.h"
#include "bench/reach/suite.h"
#include "bench/refine/study.h"
#include "bench/scan/suite.h"
#include "bench/statistics.h"

#include <math.h>

const char *const funnel_stages[] = {"oracle",  "mapped",   "decoded", "lifted",  "structured",
                                     "printed", "compiled", "behaves", "perfect", NULL};

void set_figure(json_t *object, const char *key, double value) {
    set_number(object, key, round(value * 1e6) / 1e6);
}

static json_t *add_row(json_t *rows, const json_t *record, const json_t *result, const char *name) {
    const char *unit = get_text(record, "unit");
    g_autofree char *id = g_strjoin("/", unit, name, NULL);
    json_t *row = json_pack("{s:i,s:s,s:s,s:s,s:i,s:s,s:b}", "schema_version", 1, "tool",
                            get_text(result, "name"), "case", id, "unit", unit, "score", 0,
                            "status", "failed", "eligible", true);
    json_object_update(row, json_object_get(record, "facts"));
    copy_field(row, result, "kept");
    json_array_append_new(rows, row);
    return row;
}

// A reason without its names and numbers, so that like failures group.
static char *cause_of(const char *reason) {
    static GRegex *particulars;
    if (g_once_init_enter(&particulars))
        g_once_init_leave(
            &particulars,
            g_regex_new("(?<!\\w)['`][^']*'|0x\\w+|(?<!exit |signal |\\w)\\d+", 0, 0, NULL));
    return g_regex_replace_literal(particulars, reason, -1, 0, "_", 0, NULL);
}

static bool fail(json_t *row, const char *stage, const char *reason) {
    set_text(row, "stage", stage);
    set_text(row, "reason", reason);
    g_autofree char *cause = cause_of(get_text(row, "reason"));
    set_text(row, "cause", cause);
    return true;
}

// The oracle has nothing to say, which is no tool's fault.
static bool exclude(json_t *row, const char *stage, const char *reason) {
    json_object_set_new(row, "eligible", json_false());
    set_text(row, "status", "ineligible");
    return fail(row, stage, reason);
}

// These fail the row if `owner` has a problem, and say whether it had.
static bool has_problem(json_t *row, const json_t *owner, const char *stage) {
    if (get_flag(owner, "skipped"))
        set_text(row, "status", "skipped");
    return get_text(owner, "problem") && fail(row, stage, get_text(owner, "problem"));
}

static bool lacks_oracle(json_t *row, const json_t *owner) {
    return get_text(owner, "problem") && exclude(row, "oracle", get_text(owner, "problem")) &&
           has_problem(row, owner, "oracle");
}

static void pass(json_t *row) {
    set_text(row, "status", "passed");
    set_number(row, "score", 1);
}

double median_timing(const json_t *result, const char *step, const char *key) {
    Arena arena = {0};
    Sample sample = {0};
    JSON_EACH (record, json_object_get(result, "steps"))
        if (field_is(record, "name", step) && json_object_get(record, "timing"))
            VEC_PUSH(&arena, sample, get_number(json_object_get(record, "timing"), key));
    double median = percentile(sample, 0.5);
    arena_free(&arena);
    return median;
}

// The rows of one binary share its time equally, so that sums over rows are right.
static void add_timing(json_t *row, const json_t *result, size_t sharers) {
    double cpu = median_timing(result, "decompile", "cpu_seconds");
    if (isnan(cpu))
        return;
    json_t *timing = get_or_make(row, "timing", json_object);
    set_figure(timing, "cpu_seconds", cpu / (double)sharers);
    set_figure(timing, "wall_seconds",
               median_timing(result, "decompile", "wall_seconds") / (double)sharers);
    set_figure(timing, "peak_mb", median_timing(result, "decompile", "peak_mb"));
}

// The share of the cases that the oracle finished in which the candidate did the same; NaN if
// there are none. The first case that differs fails the row.
static double score_behaviour(json_t *row, const json_t *expected, const json_t *outcomes) {
    double cases = 0, same = 0;
    JSON_EACH (wanted, expected) {
        if (!g_str_has_prefix(json_string_value(wanted), "exit"))
            continue;
        const char *got = json_string_value(json_array_get(outcomes, wanted_index));
        if (g_strcmp0(got, json_string_value(wanted)) == 0) {
            same++;
        } else if (same == cases) {
            got = got ? got : "no result";
            g_autofree char *reason =
                g_strdup_printf("case %zu: %s where the original has %s", wanted_index + 1, got,
                                json_string_value(wanted));
            fail(row, "behaves", reason);
            int end = (int)strcspn(got, ":;");
            json_object_set_new(
                row, "cause",
                json_sprintf("when run: %.*s%s", end, got,
                             strncmp(got, json_string_value(wanted), (size_t)end + 1) == 0
                                 ? ", with another result"
                                 : ""));
            // A failed assertion aborts.
            set_text(row, "behaviour_status",
                     g_str_has_prefix(got, "over") ? "hangs"
                     : g_str_has_prefix(got, "signal") && !g_str_has_prefix(got, "signal 6")
                         ? "crashes"
                         : "differs");
        }
        cases++;
    }
    if (cases && same == cases) {
        pass(row);
        set_text(row, "behaviour_status", "same");
    }
    return ratio_of(same, cases);
}

static bool has_usable_case(const json_t *expected) {
    JSON_EACH (wanted, expected)
        if (g_str_has_prefix(json_string_value(wanted), "exit"))
            return true;
    return false;
}

static void describe_source(json_t *row, const json_t *source) {
    const json_t *parameters = json_object_get(source, "parameters");
    g_autoptr(GString) shapes = g_string_new(get_text(source, "result"));
    JSON_EACH (parameter, parameters)
        g_string_append_printf(shapes, " %s", get_text(parameter, "shape"));
    set_text(row, "signature",
             strstr(shapes->str, "struct") ? "structs"
             : strchr(shapes->str, '*')    ? "pointers"
             : strchr(shapes->str, 'f')    ? "floats"
                                           : "integers");
    double tokens = get_number(source, "tokens");
    set_text(row, "size",
             tokens < 50    ? "under 50 tokens"
             : tokens < 150 ? "50 to 149 tokens"
                            : "over 149 tokens");
    if (json_object_get(source, "tags")) {
        json_t *tags = json_array();
        json_array_extend(tags, json_object_get(row, "tags"));
        json_array_extend(tags, json_object_get(source, "tags"));
        json_object_set_new(row, "tags", tags);
    }
    g_autofree char *address =
        g_strdup_printf("0x%llx", json_integer_value(json_object_get(source, "address")));
    if (json_object_get(source, "address"))
        set_text(row, "address", address);
}

static const char *funnel_stage_of(const char *own) {
    return !own || strcmp(own, "print") == 0 ? "printed"
           : strcmp(own, "decode") == 0      ? "decoded"
           : strcmp(own, "lift") == 0        ? "lifted"
                                             : "structured";
}

static bool is_ineligible(json_t *row, const json_t *record, const json_t *source) {
    if (lacks_oracle(row, record) || lacks_oracle(row, source))
        return true;
    if (!json_object_get(source, "address"))
        return exclude(row, "mapped", "the compiler inlined or specialised it");
    return !get_flag(record, "static") && !has_usable_case(json_object_get(source, "expected")) &&
           exclude(row, "oracle", "the source crashes or hangs on every case");
}

// With no behaviour to judge, a function in a file that compiles scores its similarity.
static void score_static(json_t *row, const json_t *result) {
    if (has_problem(row, result, "compiled") || !get_flag(result, "compiles"))
        return;
    set_text(row, "status", "passed");
    set_number(row, "score", get_number(row, "similarity"));
    if (get_number(row, "score") < 1)
        set_text(row, "stage", "perfect");
}

static void score_function(json_t *row, const json_t *record, const json_t *result, size_t index) {
    const json_t *source = json_array_get(json_object_get(record, "functions"), index);
    const json_t *found = json_array_get(json_object_get(result, "functions"), index);
    bool is_static = get_flag(record, "static");
    if (!is_static)
        set_number(row, "behaviour", 0);
    set_number(row, "similarity", 0);
    set_text(row, "behaviour_status", "not run");
    if (source)
        describe_source(row, source);
    if (is_ineligible(row, record, source))
        return;
    set_number(row, "compiles", get_flag(result, "compiles"));
    set_number(row, "same_flow", 0);
    set_number(row, "parameter_kinds", 0);
    if (!found && has_problem(row, result, "printed"))
        return;
    const json_t *printed = get_text(found, "name") ? find_by(json_object_get(result, "printed"),
                                                              "name", get_text(found, "name"))
                                                    : NULL;
    if (!printed) {
        if (!has_problem(row, found, funnel_stage_of(get_text(found, "failed_stage"))))
            fail(row, "printed", "the output has no such function");
        return;
    }
    score_likeness(row, record, result, index, printed);
    if (is_static) {
        score_static(row, result);
        return;
    }
    double behaviour = has_problem(row, found, "compiled")
                           ? 0
                           : score_behaviour(row, json_object_get(source, "expected"),
                                             json_object_get(found, "outcomes"));
    double similarity = get_number(row, "similarity");
    set_figure(row, "behaviour", behaviour);
    set_figure(row, "score", BEHAVIOUR_WEIGHT * behaviour + (1 - BEHAVIOUR_WEIGHT) * similarity);
    if (behaviour == 1 && similarity < 1)
        set_text(row, "stage", "perfect");

    const char *acts = behaviour == 1 ? "behaves" : "does not behave";
    g_autofree char *shape =
        g_strdup_printf("%s, %s graph", acts, get_number(row, "same_flow") ? "same" : "another");
    set_text(row, "shape", shape);
    g_autofree char *check = g_strdup_printf(
        "%s, %s", acts, get_text(found, "verdict") ? get_text(found, "verdict") : "");
    if (get_text(found, "verdict"))
        set_text(row, "check", check);
}

// A source with no functions to show is one row, so that it is not lost from the count.
static void score_functions(json_t *rows, const json_t *record, const json_t *result) {
    const json_t *functions = json_object_get(record, "functions");
    size_t count = MAX(json_array_size(functions), 1);
    for (size_t i = 0; i < count; i++) {
        const json_t *source = json_array_get(functions, i);
        const char *file = get_text(source, "file"), *name = get_text(source, "name");
        g_autofree char *path = file ? g_strjoin("/", file, name, NULL) : NULL;
        json_t *row = add_row(rows, record, result, path ? path : name);
        score_function(row, record, result, i);
        add_timing(row, result, count);
    }
}

// Whether the tool printed the whole binary as C that compiles. If not, fails the row.
static bool has_compiled(json_t *row, const json_t *record, const json_t *result) {
    add_timing(row, result, 1);
    if (lacks_oracle(row, record))
        return false;
    set_number(row, "compiles", get_flag(result, "compiles"));
    if (field_is(result, "end", "exit 3"))
        return !fail(row, "printed", "some functions were not decompiled");
    return !has_problem(row, result,
                        json_object_get(result, "compiles") ? "compiled" : "printed") &&
           get_flag(result, "compiles");
}

static void score_program(json_t *rows, const json_t *record, const json_t *result) {
    json_t *row = add_row(rows, record, result, NULL);
    set_text(row, "behaviour_status", "not run");
    if (has_compiled(row, record, result))
        score_behaviour(row, json_object_get(record, "expected"),
                        json_object_get(result, "outcomes"));
}

static void score_speed(json_t *rows, const json_t *record, const json_t *result) {
    json_t *row = add_row(rows, record, result, NULL);
    if (has_compiled(row, record, result))
        pass(row);
    json_t *timing = json_object_get(row, "timing");
    double reference = median_timing(result, "reference", "cpu_seconds");
    if (timing && reference > 0) {
        set_figure(timing, "reference_seconds", reference);
        set_figure(timing, "times_reference", get_number(timing, "cpu_seconds") / reference);
    }
    const json_t *step = find_by(json_object_get(result, "steps"), "name", "decompile");
    const char *digest = get_text(json_object_get(step, "outputs"), "output.c");
    if (digest)
        json_object_set_new(row, "output", json_sprintf("%.12s", digest));
}

// A verdict of "differs" is a finding, for precision and recall.
static void score_verdict(json_t *row, const json_t *record, const json_t *result,
                          const json_t *found) {
    const char *wanted = field_is(row, "kind", "mutant") ? "differs" : "agrees";
    if (lacks_oracle(row, record))
        return;
    set_number(row, "expected", field_is(row, "kind", "mutant"));
    set_number(row, "found", field_is(found, "verdict", "differs"));
    set_number(row, "matched", get_number(row, "expected") * get_number(row, "found"));
    for (const char *const *key = LIST("verdict", "blocks_reached", "blocks_total", "address");
         *key; key++)
        copy_field(row, found, *key);
    const json_t *step = find_by(json_object_get(result, "steps"), "name", "verify-own");
    const json_t *timing = json_object_get(step ? step : found, "timing");
    if (timing) {
        double sharers =
            step ? MAX((double)json_array_size(json_object_get(result, "verdicts")), 1) : 1;
        json_t *own = get_or_make(row, "timing", json_object);
        set_figure(own, "cpu_seconds", get_number(timing, "cpu_seconds") / sharers);
        set_figure(own, "peak_mb", get_number(timing, "peak_mb"));
    }
    if (has_problem(row, result, "verdict") || has_problem(row, found, "verdict"))
        return;
    const char *detail =
        get_text(found, "reason") ? get_text(found, "reason") : get_text(row, "change");
    g_autofree char *reason = g_strjoin(
        ": ", get_text(found, "verdict") ? get_text(found, "verdict") : "no verdict", detail, NULL);
    if (field_is(found, "verdict", wanted))
        pass(row);
    else
        fail(row, "verdict", reason);
}

static void score_verdicts(json_t *rows, const json_t *record, const json_t *result) {
    const json_t *candidates = json_object_get(record, "candidates");
    const json_t *verdicts = json_object_get(result, "verdicts");
    for (size_t i = 0; i < MAX(json_array_size(candidates ? candidates : verdicts), 1); i++) {
        const json_t *candidate = json_array_get(candidates, i),
                     *found = json_array_get(verdicts, i);
        json_t *row = add_row(rows, record, result,
                              candidate ? get_text(candidate, "name") : get_text(found, "address"));
        set_text(row, "kind", candidate ? get_text(candidate, "kind") : "decompiled");
        copy_field(row, candidate, "change");
        score_verdict(row, record, result, found);
    }
}

static void score_starts(json_t *rows, const json_t *record, const json_t *result) {
    const double least_precision = 0.99, least_starts = 0.99, least_names = 0.9;
    json_t *row = add_row(rows, record, result, NULL);
    if (lacks_oracle(row, record) || has_problem(row, result, "mapped"))
        return;
    const json_t *names = json_object_get(result, "names");
    const json_t *counts = names ? names : json_object_get(result, "starts");
    for (const char *const *key = LIST("expected", "found", "matched"); *key; key++)
        set_number(row, *key, get_number(counts, *key));
    double matched = get_number(row, "matched");
    if (!matched || matched < get_number(row, "expected") * (names ? least_names : least_starts))
        fail(row, "mapped", "too many functions are missed");
    else if (matched < get_number(row, "found") * least_precision)
        fail(row, "mapped", "too many functions are wrong");
    else
        pass(row);
}

static void score_inspection(json_t *rows, const json_t *record, const json_t *result) {
    json_t *row = add_row(rows, record, result, NULL);
    if (lacks_oracle(row, record) || has_problem(row, result, "printed"))
        return;
    g_autofree char *reason = inspect_score(row, record, result);
    if (reason)
        fail(row, "verdict", reason);
    else
        pass(row);
}

static void score_scans(json_t *rows, const json_t *record, const json_t *result) {
    const json_t *checks = json_object_get(result, "checks");
    for (size_t i = 0; i < MAX(json_array_size(checks), 1); i++) {
        const json_t *check = json_array_get(checks, i);
        json_t *row = add_row(rows, record, result, get_text(check, "name"));
        copy_field(row, check, "kind");
        if (lacks_oracle(row, record) || has_problem(row, result, "printed") ||
            has_problem(row, check, "printed"))
            continue;
        g_autofree char *reason =
            (field_is(record, "suite", "scan")      ? scan_score
             : field_is(record, "suite", "project") ? project_score
                                                    : reach_score)(row, record, result, check);
        if (reason)
            fail(row, "verdict", reason);
        else
            pass(row);
    }
}

// Each of Assay's arms counts as a tool.
static void score_study(json_t *rows, const json_t *record, const json_t *result) {
    const json_t *names =
        field_is(result, "name", "assay") ? json_object_get(record, "arms") : NULL;
    for (size_t i = 0; i < MAX(json_array_size(names), 1); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const json_t *arm = name ? json_object_get(json_object_get(result, "arms"), name) : result;
        json_t *row = add_row(rows, record, result, NULL);
        set_text(row, "tool", name ? name : get_text(result, "name"));
        if (lacks_oracle(row, record))
            continue;
        study_score(row, record, arm);
        if (!has_problem(row, arm, get_flag(arm, "compiles") ? "behaves" : "compiled") &&
            get_flag(arm, "passes"))
            pass(row);
        if (field_is(row, "stage", "behaves"))
            set_text(row, "cause", "it fails the held-out suite");
    }
}

void score_result(json_t *rows, const json_t *record, const json_t *result) {
    if (field_is(record, "suite", "decompile"))
        score_functions(rows, record, result);
    else if (field_is(record, "suite", "programs"))
        score_program(rows, record, result);
    else if (field_is(record, "suite", "speed"))
        score_speed(rows, record, result);
    else if (field_is(record, "suite", "inspect"))
        score_inspection(rows, record, result);
    else if (field_is(record, "suite", "scan") || field_is(record, "suite", "reachability") ||
             field_is(record, "suite", "project"))
        score_scans(rows, record, result);
    else if (field_is(record, "suite", "refine"))
        score_study(rows, record, result);
    else if (field_is(record, "suite", "starts"))
        score_starts(rows, record, result);
    else
        score_verdicts(rows, record, result);
}

void score_record(json_t *rows, const json_t *record) {
    JSON_EACH (result, json_object_get(record, "tools"))
        score_result(rows, record, result);
}

json_t *rows_index(const json_t *rows) {
    json_t *index = json_object();
    JSON_EACH (row, rows) {
        g_autofree char *key = g_strjoin(" ", get_text(row, "tool"), get_text(row, "case"), NULL);
        json_object_set(index, key, row);
    }
    return index;
}

json_t *rows_find(const json_t *index, const char *tool, const char *name) {
    g_autofree char *key = g_strjoin(" ", tool, name, NULL);
    return json_object_get(index, key);
}

// A standing is Assay's, against the peer whose row it is.
static void add_standing(json_t *row, const json_t *own) {
    bool ours = field_is(own, "status", "passed"), theirs = field_is(row, "status", "passed");
    if (own && own != row && get_flag(row, "eligible") && !field_is(row, "status", "skipped"))
        set_text(row, "standing",
                 ours     ? theirs ? "both good" : "ahead"
                 : theirs ? "behind"
                          : "both bad");
}

static void add_speedup(json_t *row, const json_t *index) {
    g_autofree char *folder = g_path_get_dirname(get_text(row, "case"));
    g_autofree char *name = g_strconcat(folder, "/jobs1", NULL);
    const json_t *single = rows_find(index, get_text(row, "tool"), name);
    json_t *timing = json_object_get(row, "timing");
    if (timing && json_object_get(single, "timing"))
        set_figure(timing, "speedup",
                   ratio_of(get_number(json_object_get(single, "timing"), "wall_seconds"),
                            get_number(timing, "wall_seconds")));
    if (field_is(row, "status", "passed") && get_text(single, "output") &&
        field_is(row, "tool", "assay") && !field_is(row, "output", get_text(single, "output"))) {
        set_text(row, "status", "failed");
        set_number(row, "score", 0);
        fail(row, "printed", "the output depends on the number of jobs");
    }
}

void score_across(json_t *rows) {
    json_auto_t *index = rows_index(rows);
    JSON_EACH (row, rows) {
        add_standing(row, rows_find(index, "assay", get_text(row, "case")));
        if (get_number(row, "jobs") > 1)
            add_speedup(row, index);
    }
}
