// Runs each arm on one binary, and every answer that compiled on the held-out suite.
#include "bench/mutate.h"
#include "bench/refine/study.h"

enum { TRIES_FOR_EACH = 3 };

static const json_t *setting(const Job *job, const char *name) {
    return json_object_get(job->bench->manifest.root, name);
}

static const char *symbol_of(const Job *job) {
    const char *own = get_text(job->unit->record, "symbol");
    return own ? own : get_text(job->unit->spec, "symbol");
}

// The next one-token change of the source that compiles and fails the suite, or NULL.
static const char *next_mutant(Job *job, const Mutations *mutations, uint32_t *tried) {
    uint32_t most = MIN(mutations->count, json_array_size(setting(job, "script")) * TRIES_FOR_EACH);
    while (*tried < most) {
        const char *text = mutation_apply(job->arena, trial_text(&job->trial, "source.c"),
                                          &mutations->at[(*tried)++]);
        g_auto(Trial) trial = trial_fork(&job->trial);
        json_auto_t *outcome = json_object();
        trial_put(&trial, "answer.c", text);
        if (!pairs_try(job, &trial, &(Tool){0}, "answer.c", outcome) &&
            get_flag(outcome, "compiles"))
            return text;
    }
    return NULL;
}

// Writes the scripted model's answers.
static void write_script(Job *job, const json_t *function) {
    const char *source = trial_text(&job->trial, "source.c");
    Mutations mutations = mutations_find(job->arena, source, (size_t)get_number(function, "start"),
                                         (size_t)get_number(function, "end"),
                                         (uint32_t)get_number(job->unit->spec, "first_seed"));
    json_auto_t *steps = json_array();
    uint32_t tried = 0;
    JSON_EACH (kind, setting(job, "script")) {
        const char *word = json_string_value(kind);
        const char *code = g_str_equal(word, "mutant")   ? next_mutant(job, &mutations, &tried)
                           : g_str_equal(word, "source") ? source
                                                         : "{function}";
        if (code)
            json_array_append_new(steps,
                                  json_pack("{s:o}", "say", json_sprintf("```c\n%s\n```", code)));
    }
    if (!json_array_size(steps))
        json_array_append_new(steps, json_pack("{s:s}", "say", "I have no answer."));
    set_number(job->record, "script_rounds", (double)json_array_size(steps));
    trial_put(&job->trial, "script.json", arena_take(job->arena, json_dumps(steps, 0)));
    job_import_support(job, &job->trial, "scripted_model.py");
}

// The ladder starts from the first peer's output.
static void keep_pseudo_c(Job *job) {
    json_t *start = get_or_make(job->record, "start", json_object);
    const Tool *peer = job->bench->tools.count > 1 ? &job->bench->tools.at[1] : NULL;
    if (!peer || peer->absent) {
        note_skip(start,
                  peer ? peer->absent : "the arms start from a peer's pseudo-C; give --peer");
    } else if (job_decompile(job, peer, &job->trial, start, false)) {
        trial_link(&job->trial, "pseudo.c", "output.c");
        set_text(start, "peer", peer->name);
        set_text(start, "c", trial_text(&job->trial, "pseudo.c"));
    }
}

static bool prepare(Job *job) {
    json_t *arms = json_pack("[s,s]", "assay", STUDY_NO_MODEL);
    json_object_set_new(job->record, "arms", arms);
    JSON_EACH (arm, setting(job, "arms")) {
        if (g_str_equal(json_string_value(arm), "compiler"))
            json_array_append_new(arms, json_string(STUDY_ONE_SHOT));
        json_array_append_new(arms, json_sprintf("assay:%s", json_string_value(arm)));
    }
    if (!job->bench->read_syntax)
        return note_skip(job->record,
                         "libclang was not found; install libclang-dev and build again");
    if (job->unit->target->triple)
        return note_skip(job->record, "a suite runs only on this machine's own processor");
    job_source(job);
    json_auto_t *syntax = job_syntax(job, &job->trial, "source.c");
    json_t *function = find_by(json_object_get(syntax, "functions"), "name", symbol_of(job));
    if (!function || !symbol_of(job))
        return note_problem(job->record, "the source does not define the function");
    json_object_set_new(job->record, "functions", json_pack("[O]", function));
    if (!job_input(job, LIST("-shared", "-fPIC")) || !pairs_prepare(job, syntax, function))
        return false;
    if (setting(job, "arms"))
        keep_pseudo_c(job);
    if (setting(job, "script"))
        write_script(job, function);
    return true;
}

// Scores a result, which is "candidate.c", and reads it for the figures of readability.
static void try_candidate(Job *job, Trial *trial, const Tool *tool, json_t *arm) {
    if (!pairs_try(job, trial, tool, "candidate.c", arm) && !get_flag(arm, "compiles"))
        return;
    json_auto_t *syntax = job_syntax(job, trial, "candidate.c");
    json_t *printed = find_by(json_object_get(syntax, "functions"), "name", symbol_of(job));
    if (!printed)
        return;
    json_object_set(arm, "printed", json_object_get(syntax, "functions"));
    json_object_set_new(arm, "functions", json_pack("[{s:s}]", "name", symbol_of(job)));
}

// A model's C is held to no more than a peer's.
static void try_text(Job *job, Trial *trial, const char *name, const char *text, json_t *arm) {
    trial_put(trial, arena_printf(job->arena, "%s.c", name), text);
    trial_put(trial, "candidate.c", text);
    try_candidate(job, trial, &(Tool){0}, arm);
}

// The report of `assay refine`, or NULL. Its failure is the server's or the manifest's, so it stops
// the run, which can then be resumed.
static json_t *ask(Job *job, const Tool *tool, Trial *trial, const char *name,
                   const char *const *more, json_t *arm) {
    Words arguments = {0}, command = {0};
    bool is_scripted = setting(job, "script");
    words_add(job->arena, &arguments, LIST("refine", "--format", "json"));
    if (is_scripted)
        words_add(job->arena, &arguments,
                  LIST("--model", "scripted", "--endpoint", "{endpoint}", "--rounds",
                       arena_printf(job->arena, "%.0f", get_number(job->record, "script_rounds"))));
    words_add_array(job->arena, &arguments, setting(job, "arguments"));
    words_add(job->arena, &arguments, more);
    Step step = job_tool_step(job, tool, arguments.at);
    step.name = arena_printf(job->arena, "refine-%s", name);
    step.inputs = LIST("input", "pseudo.c", "script.json", "scripted_model.py");
    step.fresh = true;
    if (is_scripted) {
        words_add(job->arena, &command,
                  LIST("python3", "-S", "scripted_model.py", "script.json", step.program));
        words_add(job->arena, &command, step.command + 1);
        step.command = command.at;
        step.program = NULL;
    }
    const json_t *record = trial_run(trial, &step);
    if (field_is(record, "end", "exit 2")) {
        GError *fault = NULL;
        error_set(&fault, "%s: %s", job->unit->id, step_reason(job->arena, record));
        store_fail(trial->store, fault);
    }
    json_t *report = document_read(trial_path(trial, get_text(record, "out")), NULL);
    if (!report)
        note_step(trial, record, arm);
    return report;
}

// Sets "answers". One that the checker's compiler refused is not given to another.
static void try_answers(Job *job, const json_t *function, json_t *arm) {
    json_t *answers = get_or_make(arm, "answers", json_array);
    JSON_EACH (round, json_object_get(function, "rounds")) {
        json_t *answer = json_object();
        json_array_append_new(answers, answer);
        for (const char *const *key = LIST("outcome", "prompt_tokens", "answer_tokens", "timing");
             *key; key++)
            copy_field(answer, round, *key);
        const char *context = get_flag(round, "stands_alone") ? "" : get_text(function, "context");
        if (!get_text(round, "code") || field_is(round, "outcome", "not_compiled") || !context)
            continue;
        g_auto(Trial) trial = trial_fork(&job->trial);
        trial_put(&trial, "answer.c",
                  arena_printf(job->arena, "%s%s", context, get_text(round, "code")));
        pairs_try(job, &trial, &(Tool){0}, "answer.c", answer);
    }
}

static const char *compiled_code(const json_t *round) {
    return field_is(round, "outcome", "not_compiled") ? NULL : get_text(round, "code");
}

static void try_arm(Job *job, const Tool *tool, Trial *trial, const char *name, json_t *arms) {
    json_t *arm = get_or_make(arms, arena_printf(job->arena, "assay:%s", name), json_object);
    json_t *once =
        g_str_equal(name, "compiler") ? get_or_make(arms, STUDY_ONE_SHOT, json_object) : NULL;
    const json_t *start = json_object_get(job->record, "start");
    bool is_list = strchr(name, '+');
    const char *value = g_strdelimit(arena_printf(job->arena, "%s", name), "+", ',');
    json_auto_t *report =
        get_text(start, "problem")
            ? NULL
            : ask(job, tool, trial, name,
                  LIST("--function", symbol_of(job), "--from", "pseudo.c", "--fallback", "false",
                       is_list ? "--features" : "--arm", value),
                  arm);
    for (const char *const *key = LIST("problem", "skipped"); !report && *key; key++) {
        copy_field(arm, start, *key);
        copy_field(once, arm, *key);
    }
    if (!report)
        return;
    const json_t *function = json_array_get(json_object_get(report, "functions"), 0),
                 *rounds = json_object_get(function, "rounds");
    try_answers(job, function, arm);
    json_object_set_new(arm, "accepted", json_boolean(field_is(function, "result", "refined")));
    if (compiled_code(json_array_get(rounds, (size_t)get_number(function, "chosen_round") - 1)))
        try_text(job, trial, name, get_text(report, "c"), arm);
    else
        note_problem(arm, "no answer that was chosen compiles");
    if (!once)
        return;
    json_object_set_new(once, "answers",
                        json_pack("[O*]", json_array_get(json_object_get(arm, "answers"), 0)));
    if (compiled_code(json_array_get(rounds, 0)))
        try_text(job, trial, "one_shot", compiled_code(json_array_get(rounds, 0)), once);
    else
        note_problem(once, "the first answer does not compile");
}

// A function that calls private ones can be rebuilt only with the whole file.
static void try_default(Job *job, const Tool *tool, Trial *trial, json_t *arms) {
    json_t *own = get_or_make(arms, STUDY_NO_MODEL, json_object),
           *arm = get_or_make(arms, "assay", json_object);
    Step step = job_tool_step(job, tool, LIST("decompile", "--format", "json"));
    const json_t *record = trial_run(trial, &step);
    json_auto_t *listing = document_read(trial_path(trial, get_text(record, "out")), NULL);
    const json_t *functions = json_object_get(listing, "functions");
    if (!find_by(functions, "name", symbol_of(job))) {
        note_problem(own, listing ? "decompile: the function was not found"
                                  : step_reason(job->arena, record));
        copy_field(arm, own, "problem");
        return;
    }
    try_text(job, trial, "no_model", get_text(listing, "c"), own);
    json_auto_t *report =
        ask(job, tool, trial, "default",
            LIST(json_array_size(functions) == 1 ? "--function" : NULL, symbol_of(job)), arm);
    if (!report)
        return;
    const json_t *function = find_by(json_object_get(report, "functions"), "name", symbol_of(job));
    try_answers(job, function, arm);
    json_object_set_new(arm, "accepted", json_boolean(field_is(function, "result", "refined")));
    json_object_set_new(arm, "start_passes", json_boolean(get_flag(own, "passes")));
    try_text(job, trial, "default", get_text(report, "c"), arm);
}

static void try_tool(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    if (!tool->program) {
        if (job_decompile(job, tool, trial, result, false))
            try_candidate(job, trial, tool, result);
        return;
    }
    json_t *arms = get_or_make(result, "arms", json_object);
    try_default(job, tool, trial, arms);
    JSON_EACH (arm, setting(job, "arms"))
        if (!bench_stopped(job->bench))
            try_arm(job, tool, trial, json_string_value(arm), arms);
}

const Runner study_runner = {prepare, try_tool};
