// The programs suite: a whole program is decompiled, rebuilt untouched, and run beside the
// original.
#include "bench/job.h"
#include "bench/twin.h"

// Runs `file` under the name that the case's commands know, once for each of them.
static json_t *run_all(Job *job, Trial *trial, const char *file, bool oracle) {
    Arena *arena = job->arena;
    const Unit *unit = job->unit;
    const char *name = unit->compiler ? job_linked(job, "program")
                                      : arena_take(arena, g_path_get_basename(unit->path));
    const json_t *runs = json_object_get(unit->spec, "runs");
    // A copy, and not a rename in the trial, so that the kept script does the same.
    trial_run(trial, &(Step){"install", LIST("cp", file, name), LIST(file), .outputs = LIST(name)});
    json_t *outcomes = json_array();
    for (size_t i = 0; i < MAX(json_array_size(runs), 1); i++) {
        const char *const *shell = LIST("sh", "-c", json_string_value(json_array_get(runs, i)));
        Words alone = job_runner(job, LIST(arena_printf(arena, "./%s", name)));
        // What a shell command reads is not in its key, so it is never cached.
        const json_t *step = trial_run(
            trial,
            &(Step){.name = arena_printf(arena, "%s-%zu", oracle ? "oracle" : "rebuilt", i + 1),
                    .command = runs ? shell : alone.at,
                    .inputs = LIST(name),
                    .limits = oracle ? job_oracle_limits(job) : job->patience,
                    .fresh = runs});
        json_array_append_new(outcomes, outcome_of(trial, step));
        if (oracle && !step_ok(step))
            note_problem(job->record, step_reason(arena, step));
        else if (oracle)
            job_allow(job, step_seconds(step));
    }
    return outcomes;
}

static bool prepare(Job *job) {
    if ((job->unit->compiler && !job_source(job)) || !job_input(job, NULL))
        return false;
    json_object_set_new(job->record, "expected", run_all(job, &job->trial, "input", true));
    return !json_object_get(job->record, "problem");
}

static void try_tool(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    if (!job_decompile(job, tool, trial, result, false))
        return;
    json_object_set_new(result, "compiles", json_false());
    Words arguments = {0};
    const char *rebuilt = job_linked(job, "rebuilt");
    words_add(job->arena, &arguments, LIST("candidate.c", "-o", rebuilt));
    if (!job->unit->compiler)
        twin_link_flags(job->arena, &arguments, trial_path(trial, "input"));
    Step link = {.name = "link-rebuilt",
                 .command = job_rebuild_command(job, tool, arguments.at).at,
                 .inputs = LIST("candidate.c"),
                 .outputs = LIST(rebuilt)};
    if (!attempt(trial, &link, result))
        return;
    json_object_set_new(result, "compiles", json_true());
    json_object_set_new(result, "outcomes", run_all(job, trial, rebuilt, false));
}

const Runner program_runner = {prepare, try_tool};
