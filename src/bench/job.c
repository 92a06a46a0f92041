#include "bench/job.h"

#include "bench/inspect/suite.h"
#include "bench/reach/suite.h"
#include "bench/refine/study.h"
#include "bench/scan/suite.h"
#include "bench/score.h"

#include <math.h>

// A candidate may be built without the optimisations that the original had.
enum { SLOWDOWN = 20, WALL_FOR_CPU = 30, SHOWN_BYTES = 80 };

static const Runner *const runners[SUITE_COUNT] = {
    [SUITE_DECOMPILE] = &function_runner, [SUITE_PROGRAMS] = &program_runner,
    [SUITE_VERIFY] = &verify_runner,      [SUITE_STARTS] = &starts_runner,
    [SUITE_SPEED] = &speed_runner,        [SUITE_INSPECT] = &inspect_runner,
    [SUITE_REFINE] = &study_runner,       [SUITE_SCAN] = &scan_runner,
    [SUITE_PROJECT] = &project_runner,    [SUITE_REACH] = &reach_runner,
};

Job job_new(Bench *bench, const Unit *unit, Arena *arena) {
    return (Job){bench, unit, arena, trial_new(&bench->store, bench->launcher, arena),
                 .record = json_object()};
}

void job_clear(Job *job) {
    trial_clear(&job->trial);
    json_decref(job->record);
}

bool note_problem(json_t *owner, const char *reason) {
    if (!json_object_get(owner, "problem"))
        set_text(owner, "problem", reason);
    return false;
}

bool note_skip(json_t *owner, const char *reason) {
    json_object_set_new(owner, "skipped", json_true());
    return note_problem(owner, reason);
}

bool note_step(Trial *trial, const json_t *step, json_t *owner) {
    return (step_missing(step) ? note_skip : note_problem)(owner, step_reason(trial->arena, step));
}

bool attempt(Trial *trial, const Step *step, json_t *owner) {
    const json_t *record = trial_run(trial, step);
    return step_ok(record) || note_step(trial, record, owner);
}

Limits job_oracle_limits(const Job *job) {
    double seconds = job->bench->manifest.oracle_seconds;
    return (Limits){seconds * WALL_FOR_CPU, seconds, job->bench->manifest.budget.memory};
}

// Whole seconds, so that the limit, which is part of a cache key, seldom moves with the noise.
void job_allow(Job *job, double oracle_seconds) {
    double seconds = MAX(job->patience.cpu, 1 + floor(oracle_seconds * SLOWDOWN));
    job->patience = (Limits){seconds * WALL_FOR_CPU, seconds, job->bench->manifest.budget.memory};
}

json_t *outcome_of(const Trial *trial, const json_t *step) {
    g_autoptr(GString) text = g_string_new(get_text(step, "end"));
    // How much a program prints before it is stopped is chance.
    if (g_str_has_prefix(text->str, "over"))
        return text_new(text->str);
    JSON_FIELDS (name, digest, json_object_get(step, "outputs")) {
        size_t size;
        const char *data = store_get(trial->store, trial->arena, json_string_value(digest), &size);
        g_autofree char *start = g_strndup(data, SHOWN_BYTES), *shown = g_strescape(start, "\"");
        g_string_append_printf(text, "; %s: %s", g_str_has_suffix(name, ".log") ? "err" : "out",
                               shown);
        if (size > strlen(start))
            g_string_append_printf(text, "... (%.16s)", json_string_value(digest));
    }
    return text_new(text->str);
}

Step job_tool_step(const Job *job, const Tool *tool, const char *const *arguments) {
    static const char *const inputs[] = {"input", NULL};
    Words command = {0};
    words_add(job->arena, &command, tool->command.at);
    if (tool->program) {
        words_add(job->arena, &command, arguments);
        words_add(job->arena, &command,
                  LIST("--jobs", arena_printf(job->arena, "%d", MAX(job->unit->jobs, 1))));
    }
    words_add(job->arena, &command, inputs);
    return (Step){.name = arguments[0],
                  .command = command.at,
                  .program = tool->program,
                  .inputs = inputs,
                  .salt = tool->digest,
                  .limits = job->bench->manifest.budget};
}

bool job_decompile(Job *job, const Tool *tool, Trial *trial, json_t *result, bool fresh) {
    // MinGW links its printf and its maths into every file, and they are no part of the source.
    bool omits = tool->program && job->unit->target->is_windows &&
                 job->bench->manifest.suite == SUITE_DECOMPILE;
    if (omits && !job_signatures(job, tool, trial, LIST("libmingwex.a"), result))
        return false;
    Step step = job_tool_step(
        job, tool,
        LIST("decompile", omits ? "--omit-library" : NULL, "--signatures", "signatures.json"));
    step.inputs = LIST("input", omits ? "signatures.json" : NULL);
    step.out = "output.c";
    step.fresh = fresh;
    const json_t *record = trial_run(trial, &step);
    copy_field(result, record, "end");
    if (!step_ok(record) && !(tool->program && field_is(record, "end", "exit 3")))
        return note_step(trial, record, result);
    const char *text = trial_text(trial, "output.c");
    if (!text[strspn(text, " \t\r\n")])
        return note_problem(result, "decompile: printed nothing");
    // Output that includes headers of its own is meant to stand alone.
    if (tool->program ||
        g_regex_match_simple("^\\s*#\\s*include", text, G_REGEX_MULTILINE | G_REGEX_RAW, 0)) {
        trial_link(trial, "candidate.c", "output.c");
    } else {
        job_import_support(job, trial, "peer.h");
        trial_put(trial, "candidate.c",
                  arena_printf(job->arena, "%s#line 1 \"output.c\"\n%s",
                               trial_text(trial, "peer.h"), text));
    }
    return true;
}

void job_compile(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    Step compile = {.name = "compile",
                    .command = job_rebuild_command(job, tool, LIST("-c", "candidate.c")).at,
                    .inputs = LIST("candidate.c")};
    json_object_set_new(result, "compiles", json_boolean(attempt(trial, &compile, result)));
}

void job_import_support(Job *job, Trial *trial, const char *name) {
    const char *path = bench_support(job->bench, job->arena, name);
    if (trial_import(trial, name, path))
        return;
    GError *fault = NULL;
    error_set(&fault, "%s is missing; build it with ./dev build", path);
    store_fail(trial->store, fault);
}

json_t *job_syntax(Job *job, const Trial *trial, const char *name) {
    Arena *arena = job->arena;
    Words arguments = {0};
    words_add(arena, &arguments, LIST("-w", "-ferror-limit=0", "-fbracket-depth=2048"));
    if (job->unit->target->triple)
        words_add(arena, &arguments, LIST("-target", job->unit->target->triple));
    words_add(arena, &arguments, job->unit->target->flags.at);
    json_auto_t *causes =
        json_pack("[s,s?]", job->bench->syntax_digest, get_text(trial->files, name));
    if (g_strv_contains(job->sources.at, name)) {
        words_add_array(arena, &arguments, json_object_get(job->unit->spec, "flags"));
        VEC_EACH (source, job->sources)
            json_array_append(causes, json_object_get(trial->files, *source));
        // libclang reads the included files where they are, not in the trial.
        const char *path = job->unit->path;
        if (field_is(job->unit->spec, "type", "project")) {
            words_add(arena, &arguments, LIST("-working-directory", path));
            path = arena_printf(arena, "%s/%s", path, name);
        }
        if (job->sources.count > 1)
            words_add(arena, &arguments,
                      LIST("-iquote", arena_take(arena, g_path_get_dirname(path))));
    }
    json_array_append_new(causes, words_to_json(arguments.at));
    const char *key = digest_of_json(arena, causes);
    json_t *syntax = store_recall(trial->store, arena, key);
    if (!syntax) {
        syntax =
            job->bench->read_syntax(trial_text(trial, name), arguments.at, (int)arguments.count);
        store_remember(trial->store, arena, key, syntax);
    }
    return syntax;
}

// The fields that every row of the unit has.
static json_t *describe_unit(const Job *job) {
    const Unit *unit = job->unit;
    json_t *facts = json_pack("{s:s}", "set", get_text(unit->spec, "id"));
    if (unit->compiler) {
        set_text(facts, "build", arena_printf(job->arena, "%s %s", unit->compiler, unit->level));
        set_text(facts, "compiler", unit->compiler);
        set_text(facts, "level", unit->level);
        set_text(facts, "processor", unit->target->name);
        set_text(facts, "symbols", unit->stripped ? "stripped" : "kept");
    }
    if (unit->jobs)
        set_number(facts, "jobs", unit->jobs);
    copy_field(facts, unit->spec, "tags");
    return facts;
}

bool job_prepare(Job *job) {
    SuiteKind suite = job->bench->manifest.suite;
    set_number(job->record, "schema_version", 1);
    set_text(job->record, "unit", job->unit->id);
    set_text(job->record, "suite", suite_names[suite]);
    json_object_set_new(job->record, "facts", describe_unit(job));
    json_object_set(job->record, "steps", job->trial.steps);
    return runners[suite]->prepare(job);
}

static bool has_failed(const json_t *record, const json_t *result) {
    json_auto_t *rows = json_array();
    score_result(rows, record, result);
    return find_by(rows, "status", "failed");
}

json_t *job_run(Job *job, const char *folder) {
    Bench *bench = job->bench;
    bool ready = job_prepare(job);
    json_t *results = get_or_make(job->record, "tools", json_array);
    VEC_EACH (tool, bench->tools) {
        g_auto(Trial) trial = trial_fork(&job->trial);
        json_t *result = json_pack("{s:s,s:O}", "name", tool->name, "steps", trial.steps);
        json_array_append_new(results, result);
        if (tool->absent)
            note_skip(result, tool->absent);
        else if (ready && !bench_stopped(bench))
            runners[bench->manifest.suite]->try_tool(job, tool, &trial, result);
        if (bench_stopped(bench) || corpus_is_private(bench->manifest.root) ||
            !(bench->options->keep_all || has_failed(job->record, result)))
            continue;
        const char *kept = arena_printf(job->arena, "kept/%s/%s", job->unit->id, tool->name);
        trial_keep(&trial, job->trial.steps, arena_printf(job->arena, "%s/%s", folder, kept));
        set_text(result, "kept", kept);
    }
    return job->record;
}
