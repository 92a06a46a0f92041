// The verify suite. A data set's true source should agree with its binary, and a mutant that fails
// the record's test when run natively should differ. For a binary, Assay's own C should agree.
#include "bench/job.h"
#include "bench/mutate.h"

enum { DEFAULT_MUTANTS = 3, TRIES_FOR_EACH = 6 };

json_t *verdicts_of(Job *job, Trial *trial, const char *candidate, json_t *owner) {
    Words arguments = {0};
    words_add(job->arena, &arguments,
              LIST("verify", "--format", "json", candidate ? "--candidate" : NULL, candidate));
    words_add_array(job->arena, &arguments, json_object_get(job->unit->spec, "arguments"));
    Step step = job_tool_step(job, &job->bench->tools.at[0], arguments.at);
    step.name = arena_printf(job->arena, "verify-%s", candidate ? candidate : "own");
    step.inputs = LIST("input", candidate);
    const char *clang = store_program(trial->store, "clang");
    step.salt = arena_printf(job->arena, "%s %s", step.salt, clang ? clang : "");
    const json_t *record = trial_run(trial, &step);
    json_object_set(owner, "timing", json_object_get(record, "timing"));
    json_auto_t *report = document_read(trial_path(trial, get_text(record, "out")), NULL);
    json_t *functions = json_object_get(report, "functions");
    if (g_strv_contains(LIST("exit 0", "exit 1", "exit 3"), get_text(record, "end")) &&
        json_array_size(functions))
        return json_incref(functions);
    note_step(trial, record, owner);
    return NULL;
}

static void add_mutants(Job *job, const json_t *function, json_t *candidates) {
    const json_t *spec = job->unit->spec;
    const char *text = get_text(job->unit->record, "function");
    Mutations mutations = mutations_find(job->arena, text, (size_t)get_number(function, "start"),
                                         (size_t)get_number(function, "end"),
                                         (uint32_t)get_number(spec, "first_seed"));
    size_t wanted =
        json_object_get(spec, "mutants") ? (size_t)get_number(spec, "mutants") : DEFAULT_MUTANTS;
    for (uint32_t i = 0;
         i < MIN(mutations.count, wanted * TRIES_FOR_EACH) && json_array_size(candidates) <= wanted;
         i++) {
        const char *name = arena_printf(job->arena, "mutant-%u", i + 1);
        const char *file = arena_printf(job->arena, "%s.c", name);
        trial_put(&job->trial, file, mutation_apply(job->arena, text, &mutations.at[i]));
        // One that does not compile, or passes the test, has no oracle to say that it is wrong.
        json_auto_t *problems = json_object();
        json_auto_t *outcome = dataset_test(job, &job->trial, NULL, file, problems);
        if (outcome &&
            !json_equal(outcome, json_array_get(json_object_get(function, "expected"), 0)))
            json_array_append_new(
                candidates, json_pack("{s:s,s:s,s:s,s:O}", "name", name, "kind", "mutant", "change",
                                      mutation_describe(job->arena, text, &mutations.at[i]),
                                      "outcome", outcome));
    }
}

static bool prepare(Job *job) {
    if (!job->unit->record)
        return job_input(job, NULL);
    json_t *candidates = json_pack("[{s:s,s:s}]", "name", "source", "kind", "source");
    json_object_set_new(job->record, "candidates", candidates);
    if (!functions_prepare(job))
        return false;
    add_mutants(job,
                find_by(json_object_get(job->record, "functions"), "name",
                        get_text(job->unit->spec, "symbol")),
                candidates);
    return true;
}

static void copy_verdict(json_t *to, const json_t *from) {
    for (const char *const *key =
             LIST("address", "verdict", "reason", "blocks_reached", "blocks_total");
         *key; key++)
        copy_field(to, from, *key);
}

static void try_tool(Job *job, const Tool *tool G_GNUC_UNUSED, Trial *trial, json_t *result) {
    json_t *found = get_or_make(result, "verdicts", json_array);
    JSON_EACH (candidate, json_object_get(job->record, "candidates")) {
        json_t *verdict = json_object();
        json_array_append_new(found, verdict);
        json_auto_t *functions = verdicts_of(
            job, trial, arena_printf(job->arena, "%s.c", get_text(candidate, "name")), verdict);
        copy_verdict(verdict, find_by(functions, "name", get_text(job->unit->spec, "symbol")));
    }
    json_auto_t *functions = job->unit->record ? NULL : verdicts_of(job, trial, NULL, result);
    JSON_EACH (function, functions) {
        json_t *verdict = json_object();
        copy_verdict(verdict, function);
        json_array_append_new(found, verdict);
    }
}

const Runner verify_runner = {prepare, try_tool};
