// The decompile suite: each function of a source is found in the tool's output, compiled, and run
// on the cases that the source ran.
#include "bench/cases.h"
#include "bench/job.h"
#include "bench/twin.h"

#include <stdlib.h>

// The functions of the source, with their addresses and debug types.
static json_t *functions_of(const Job *job) {
    return json_object_get(job->record, "functions");
}

static const json_t *settings_of(const Job *job) {
    return json_object_get(job->unit->spec, "functions");
}

typedef struct {
    Words globals; // those that cases observe
} Observed;

// Adds the outcome on each line that the driver printed to its function's `key`.
static void read_outcomes(const char *text, json_t *functions, const char *key) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines, *rest; *line; line++) {
        json_t *function = json_array_get(functions, strtoul(*line, &rest, 10));
        if (function && *rest == ' ')
            json_array_append_new(get_or_make(function, key, json_array), text_new(rest + 1));
    }
}

// Builds `file` with a table of the named entries, and runs the driver on it: on one entry, or on
// all if `only` is negative. Returns NULL if it does not compile.
static const json_t *drive(Job *job, Trial *trial, const Tool *tool, const char *file,
                           const Words *entries, int only, json_t *owner) {
    Arena *arena = job->arena;
    const char *name = !tool      ? "oracle"
                       : only < 0 ? "rebuilt"
                                  : arena_printf(arena, "rebuilt-%d", only);
    const char *table = arena_printf(arena, "%s-table.c", name);
    const char *library = arena_printf(arena, "%s.so", name);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "#include \"%s\"\n\nvoid *const bench_entries[] = {\n", file);
    for (uint32_t i = 0; i < entries->count; i++) {
        bool other = only >= 0 && i != (uint32_t)only && i < json_array_size(functions_of(job));
        g_string_append_printf(text, entries->at[i] && !other ? "    (void *)&%s,\n" : "    0,\n",
                               entries->at[i]);
    }
    trial_put(trial, table, g_string_append(text, "};\n")->str);

    // With -z defs, a function that the file leaves out cannot be borrowed from elsewhere.
    const char *const *arguments =
        LIST("-shared", "-fPIC", "-Wl,-z,defs,-Bsymbolic", table, "-o", library);
    Words inputs = {0};
    words_add(arena, &inputs, LIST(table, file));
    words_add(arena, &inputs, tool ? NULL : job->sources.at);
    Words link =
        tool ? job_rebuild_command(job, tool, arguments) : job_build_command(job, arguments);
    if (!attempt(trial,
                 &(Step){arena_printf(arena, "link-%s", name), link.at, inputs.at,
                         .outputs = LIST(library)},
                 owner))
        return NULL;
    double seconds = tool ? job->patience.cpu : job_oracle_limits(job).cpu;
    Words run = job_runner(job, LIST("./driver", arena_printf(arena, "./%s", library),
                                     arena_printf(arena, "%.0f", MAX(seconds, 1)),
                                     only < 0 ? NULL : arena_printf(arena, "%d", only)));
    return trial_run(trial,
                     &(Step){.name = name, .command = run.at, .inputs = LIST("driver", library)});
}

static bool prepare_driver(Job *job, const char *cases, const Observed *observed) {
    Trial *trial = &job->trial;
    trial_put(trial, "cases.c", cases);
    job_import_support(job, trial, "driver.h");
    job_import_support(job, trial, "driver.c");
    Words inputs = {0}, entries = {0};
    words_add(job->arena, &inputs, LIST("cases.c", "driver.c", "driver.h"));
    words_add(job->arena, &inputs, job->sources.at);
    Words build = job_build_command(job, LIST("cases.c", "driver.c", "-o", "driver"));
    // One driver serves every level.
    VEC_EACH (word, build)
        *word = *word == job->unit->level ? "-O0" : *word;
    if (!attempt(trial, &(Step){"driver", build.at, inputs.at, .outputs = LIST("driver")},
                 job->record))
        return false;
    JSON_EACH (function, functions_of(job))
        words_add(job->arena, &entries, LIST(get_text(function, "name")));
    words_add(job->arena, &entries, observed->globals.at);
    const json_t *step = drive(job, trial, NULL, "source.c", &entries, -1, job->record);
    if (!step || !step_ok(step))
        return step && note_step(trial, step, job->record);
    read_outcomes(trial_text(trial, "oracle.out"), functions_of(job), "expected");
    job_allow(job, step_seconds(step) / (double)json_array_size(functions_of(job)));
    return true;
}

static void map_functions(Job *job) {
    json_t *symbols = twin_symbols(trial_path(&job->trial, "twin"));
    json_auto_t *types = twin_types(trial_path(&job->trial, "twin"));
    JSON_EACH (function, functions_of(job)) {
        const char *name = get_text(function, "name");
        const char *file = get_text(function, "file") ? get_text(function, "file") : "source.c";
        copy_field(function, twin_find(symbols, file, name), "address");
        json_object_set(function, "debug", twin_find(types, file, name));
        copy_field(function, json_object_get(settings_of(job), name), "tags");
    }
    json_decref(symbols);
}

static bool read_source(Job *job) {
    if (!job->bench->read_syntax)
        return note_skip(job->record,
                         "libclang was not found; install libclang-dev and build again");
    if (field_is(job->unit->spec, "type", "project"))
        return project_read(job);
    if (!job_source(job))
        return false;
    json_auto_t *syntax = job_syntax(job, &job->trial, "source.c");
    json_t *functions = json_object_get(syntax, "functions");
    const char *symbol = get_text(job->unit->spec, "symbol");
    if (!json_array_size(functions) || (symbol && !find_by(functions, "name", symbol)))
        return note_problem(job->record, "the source does not define the function");
    json_object_set(job->record, "functions", functions);
    JSON_EACH (function, functions)
        if (symbol && !field_is(function, "name", symbol))
            note_problem(function, "the data set has no test for it");
    JSON_FIELDS (name, setting, json_object_get(job->unit->spec, "functions"))
        if (field_is(job->unit->spec, "type", "source") && !find_by(functions, "name", name))
            return note_problem(
                job->record,
                arena_printf(job->arena, "the manifest names %s, which the source does not define",
                             name));
    return true;
}

bool functions_prepare(Job *job) {
    if (!read_source(job))
        return false;
    Observed *observed = ARENA_NEW(job->arena, Observed, 1);
    job->state = observed;
    bool is_static = get_flag(job->record, "static");
    const char *cases =
        job->unit->record || is_static
            ? NULL
            : cases_write(job->arena, functions_of(job), settings_of(job), &observed->globals);
    Words flags = {0};
    bool library = job->unit->record || !find_by(functions_of(job), "name", "main");
    words_add(job->arena, &flags, LIST("-g", library ? "-shared" : NULL, "-fPIC"));
    // An observed global keeps its name, or no tool could say which one it is.
    VEC_EACH (global, observed->globals)
        words_add(job->arena, &flags,
                  LIST(arena_printf(job->arena, "-Wl,--export-dynamic-symbol=%s", *global)));
    if (job->unit->target->is_windows && cases)
        return note_skip(job->record, "the driver of cases does not run on Windows");
    if (!job_input(job, flags.at) || !job_twin(job))
        return false;
    map_functions(job);
    if (!job->unit->record)
        return is_static || prepare_driver(job, cases, observed);
    return dataset_prepare(job,
                           find_by(functions_of(job), "name", get_text(job->unit->spec, "symbol")));
}

// Decompilers name a function after its address, in a file loaded at one of these bases.
static bool names_address(const char *name, guint64 address) {
    const char *digits = strrchr(name, '_');
    char *end;
    guint64 named = digits ? g_ascii_strtoull(digits + 1, &end, 16) : 0;
    return named && !*end &&
           (named == address || named == address + 0x100000 || named == address + 0x400000);
}

static json_t *find_printed(const json_t *printed, const json_t *function) {
    JSON_EACH (candidate, json_object_get(function, "address") ? printed : NULL)
        if (names_address(get_text(candidate, "name"), (guint64)get_number(function, "address")))
            return candidate;
    return find_by(printed, "name", get_text(function, "name"));
}

static json_t *find_address(const json_t *listed, const json_t *function, Arena *arena) {
    return find_by(
        listed, "address",
        arena_printf(arena, "0x%llx", json_integer_value(json_object_get(function, "address"))));
}

// Assay can say what it called a function, or where that function failed.
static void ask_assay(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    Step step = job_tool_step(job, tool, LIST("decompile", "--format", "jsonl"));
    step.name = "stages";
    trial_run(trial, &step);
    json_auto_t *listed = lines_read(trial_path(trial, "stages.out"), false, NULL);
    JSON_EACH (function, functions_of(job)) {
        json_t *found = json_array_get(json_object_get(result, "functions"), function_index);
        json_t *entry = find_address(listed, function, job->arena);
        json_object_del(found, "name");
        if (field_is(entry, "status", "ok")) {
            copy_field(found, entry, "name");
            continue;
        }
        note_problem(found, entry ? get_text(entry, "failure") : "no function was found there");
        set_text(found, "failed_stage", "decode");
        JSON_FIELDS (stage, status, json_object_get(entry, "stages"))
            if (g_strcmp0(json_string_value(status), "failed") == 0)
                set_text(found, "failed_stage", stage);
    }
}

static void add_reachable(json_t *reached, const json_t *printed, const char *name) {
    if (json_object_get(reached, name))
        return;
    json_object_set_new(reached, name, json_true());
    JSON_FIELDS (callee, used, json_object_get(find_by(printed, "name", name), "uses"))
        add_reachable(reached, printed, callee);
}

// Overwrites a range with spaces, but for its preprocessor lines and, if it is a body, its braces.
static void blank(char *text, const json_t *range, bool body) {
    size_t start = (size_t)get_number(range, "start"),
           end = MIN((size_t)get_number(range, "end"), strlen(text));
    for (size_t i = start + body; i + body < end; i++) {
        if (text[i] == '#' && (i == 0 || text[i - 1] == '\n'))
            while (i < end && (text[i] != '\n' || text[i - 1] == '\\'))
                i++;
        else if (text[i] != '\n')
            text[i] = ' ';
    }
}

// The text without the bodies that `name` cannot reach, and without the declarations that are not
// C, so that their errors are not its own.
static char *isolate(const char *text, const json_t *syntax, const char *name) {
    const json_t *printed = json_object_get(syntax, "functions");
    json_auto_t *reached = json_object();
    add_reachable(reached, printed, name);
    char *copy = g_strdup(text);
    JSON_EACH (function, printed)
        if (!json_object_get(reached, get_text(function, "name")))
            blank(copy, function, true);
    JSON_EACH (declaration, json_object_get(syntax, "broken"))
        blank(copy, declaration, false);
    return copy;
}

static void run_cases(Job *job, const Tool *tool, Trial *trial, json_t *result,
                      const json_t *syntax) {
    const Observed *observed = job->state;
    json_t *found = json_object_get(result, "functions");
    Words entries = {0};
    JSON_EACH (function, found)
        VEC_PUSH(job->arena, entries, get_text(function, "name"));
    VEC_EACH (global, observed->globals)
        VEC_PUSH(job->arena, entries,
                 json_object_get(json_object_get(syntax, "globals"), *global) ? *global : NULL);
    json_auto_t *whole = json_object();
    const json_t *step = drive(job, trial, tool, "candidate.c", &entries, -1, whole);
    json_object_set_new(result, "compiles", json_boolean(step));
    if (step) {
        read_outcomes(trial_text(trial, "rebuilt.out"), found, "outcomes");
        return;
    }
    JSON_EACH (function, found) {
        if (!get_text(function, "name"))
            continue;
        const char *file = arena_printf(job->arena, "candidate-%zu.c", function_index);
        g_autofree char *text =
            isolate(trial_text(trial, "candidate.c"), syntax, get_text(function, "name"));
        trial_put(trial, file, text);
        step = drive(job, trial, tool, file, &entries, (int)function_index, function);
        if (step)
            read_outcomes(trial_text(trial, get_text(step, "out")), found, "outcomes");
    }
}

static void run_test(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    JSON_EACH (function, functions_of(job)) {
        json_t *found = json_array_get(json_object_get(result, "functions"), function_index);
        if (!json_object_get(function, "expected") || !get_text(found, "name"))
            continue;
        json_t *outcome = dataset_test(job, trial, tool, "candidate.c", found);
        json_object_set_new(result, "compiles", json_boolean(outcome));
        if (outcome)
            json_object_set_new(found, "outcomes", json_pack("[o]", outcome));
    }
}

// What `assay verify` makes of the output. It is recorded to be judged, and judges nothing.
static void record_verdicts(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    json_auto_t *problems = json_object();
    json_auto_t *verdicts = verdicts_of(job, trial, tool->program ? NULL : "candidate.c", problems);
    JSON_EACH (function, functions_of(job)) {
        const char *verdict = get_text(find_address(verdicts, function, job->arena), "verdict");
        set_text(json_array_get(json_object_get(result, "functions"), function_index), "verdict",
                 verdict ? verdict : "unchecked");
    }
}

static void try_tool(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    if (!job_decompile(job, tool, trial, result, false))
        return;
    json_auto_t *syntax = job_syntax(job, trial, "candidate.c");
    json_t *printed = json_object_get(syntax, "functions");
    json_object_set(result, "printed", printed);
    // Each of these goes with the source's function at the same index.
    json_t *found = get_or_make(result, "functions", json_array);
    bool all = field_is(result, "end", "exit 0");
    JSON_EACH (function, functions_of(job)) {
        const char *name = get_text(find_printed(printed, function), "name");
        json_array_append_new(found, json_pack("{s:s*}", "name", name));
        all = all && (name || !json_object_get(function, "address"));
    }
    if (tool->program && !all)
        ask_assay(job, tool, trial, result);
    if (job->unit->record)
        run_test(job, tool, trial, result);
    else if (get_flag(job->record, "static"))
        job_compile(job, tool, trial, result);
    else
        run_cases(job, tool, trial, result, syntax);
    if (get_flag(job->bench->manifest.root, "verify"))
        record_verdicts(job, tool, trial, result);
}

const Runner function_runner = {functions_prepare, try_tool};
