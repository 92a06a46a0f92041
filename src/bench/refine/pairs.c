// A function's held-out suite, which bench/support/pairs.c makes and runs. It is never among the
// inputs of a tool's step, and its runs never see the outputs that are expected.
#include "bench/refine/study.h"

enum { DEFAULT_PAIRS = 1000, SHOWN_BYTES = 120 };

#define UNSET_LOCALS "-ftrivial-auto-var-init=pattern"

// What unset memory holds as the original runs, and as an unoptimised build does. An input on which
// those two differ is dropped.
static const char *const fills[] = {"190", "85"};

typedef struct {
    Words call;     // the function's name and shapes
    Words expected; // a line for each chosen input; NULL if it is dropped
} Suite;

static Words lines_of(Job *job, const Trial *trial, const char *name) {
    Words lines = {0};
    char *text = arena_printf(job->arena, "%s", trial_text(trial, name));
    for (char *end; (end = strchr(text, '\n')); text = end + 1) {
        *end = '\0';
        VEC_PUSH(job->arena, lines, text);
    }
    return lines;
}

static const json_t *run(Job *job, Trial *trial, const char *name, const char *program,
                         const char *setting, const char *library) {
    const Suite *suite = job->state;
    Words command = {0};
    words_add(job->arena, &command,
              LIST(arena_printf(job->arena, "./%s", program), setting,
                   arena_printf(job->arena, "./%s", library)));
    words_add(job->arena, &command, suite->call.at);
    bool screens = g_str_equal(program, "screen");
    return trial_run(trial, &(Step){name, command.at,
                                    LIST(program, library, "hints", screens ? NULL : "chosen",
                                         "globals", "original.so"),
                                    .limits = job_oracle_limits(job)});
}

static bool build(Job *job, const char *output, const char *const *arguments,
                  const char *const *inputs) {
    Words command = {0};
    words_add(job->arena, &command, LIST("gcc", "-w", "-o", output));
    words_add(job->arena, &command, arguments);
    if (g_strv_contains(inputs, "source.c"))
        words_add_array(job->arena, &command, json_object_get(job->unit->spec, "flags"));
    return attempt(&job->trial,
                   &(Step){arena_printf(job->arena, "build-%s", output), command.at, inputs,
                           .outputs = LIST(output)},
                   job->record);
}

// None of this depends on the level, so one function's builds share it through the cache.
static bool choose_inputs(Job *job) {
    const char *const *driver = LIST("pairs.c", "pairs.h");
    double most = get_number(job->bench->manifest.root, "pairs");
    for (const char *const *name = driver; *name; name++)
        job_import_support(job, &job->trial, *name);
    if (!build(job, "pairs", LIST("-O1", "-fno-builtin", "-rdynamic", "pairs.c"), driver) ||
        !build(job, "screen", LIST("-O1", "-fsanitize=address", "-rdynamic", "pairs.c"), driver) ||
        !build(job, "screened.so",
               LIST("-shared", "-fPIC", "-fsanitize=address,undefined,float-cast-overflow",
                    "-fsanitize-undefined-trap-on-error", "-fsanitize-coverage=trace-pc",
                    UNSET_LOCALS, "source.c", "-lm"),
               LIST("source.c")))
        return false;
    const json_t *step =
        run(job, &job->trial, "screen", "screen",
            arena_printf(job->arena, "%.0f", most ? most : DEFAULT_PAIRS), "screened.so");
    trial_link(&job->trial, "chosen", "screen.out");
    return step_ok(step) || note_step(&job->trial, step, job->record);
}

static bool can_pass(const char *shape) {
    return strchr(shape, '*') || g_regex_match_simple("^(void|[iuf](8|16|32|64))$", shape, 0, 0);
}

bool pairs_prepare(Job *job, const json_t *syntax, const json_t *function) {
    Trial *trial = &job->trial;
    Suite *suite = ARENA_NEW(job->arena, Suite, 1);
    job->state = suite;
    words_add(job->arena, &suite->call,
              LIST(get_text(function, "name"), get_text(function, "result")));
    JSON_EACH (parameter, json_object_get(function, "parameters"))
        words_add(job->arena, &suite->call, LIST(get_text(parameter, "shape")));
    for (const char *const *shape = suite->call.at + 1; *shape; shape++)
        if (!can_pass(*shape) || strstr(*shape, "128"))
            return note_problem(job->record,
                                "a suite passes only pointers, and numbers of up to 8 bytes");
    g_autoptr(GString) globals = g_string_new("\n");
    JSON_FIELDS (name, defined, json_object_get(syntax, "globals"))
        g_string_append_printf(globals, "%s\n", name);
    trial_put(trial, "globals", globals->str);
    trial_put(trial, "hints",
              arena_printf(job->arena, "%s\n%s", get_text(job->unit->record, "test"),
                           get_text(job->unit->record, "function") +
                               (size_t)get_number(function, "start")));
    trial_link(trial, "original.so", "input");
    if (!choose_inputs(job) ||
        !build(job, "plain.so", LIST("-shared", "-fPIC", UNSET_LOCALS, "source.c", "-lm"),
               LIST("source.c")))
        return false;
    const json_t *step = run(job, trial, "suite", "pairs", fills[0], "original.so");
    if (step_missing(step))
        return note_step(trial, step, job->record);
    run(job, trial, "suite-again", "pairs", fills[1], "plain.so");
    Words again = lines_of(job, trial, "suite-again.out");
    suite->expected = lines_of(job, trial, "suite.out");
    set_number(job->record, "pairs", 0);
    for (uint32_t i = 0; i < suite->expected.count; i++) {
        if (i < again.count && g_str_equal(again.at[i], suite->expected.at[i]))
            add_number(job->record, "pairs", 1);
        else
            suite->expected.at[i] = NULL;
    }
    return get_number(job->record, "pairs") ||
           note_problem(job->record, "the source is undefined or too slow on every input");
}

bool pairs_try(Job *job, Trial *trial, const Tool *tool, const char *file, json_t *owner) {
    const Suite *suite = job->state;
    // Its calls of itself are its own, while its globals are the original's.
    const char *const *arguments =
        LIST("-shared", "-fPIC", "-Wl,-Bsymbolic-functions", file, "-o", "rebuilt.so");
    Words link =
        tool ? job_rebuild_command(job, tool, arguments) : job_build_command(job, arguments);
    if (!attempt(trial,
                 &(Step){arena_printf(job->arena, "link-%s", file), link.at, LIST(file),
                         .outputs = LIST("rebuilt.so")},
                 owner))
        return false;
    const json_t *step =
        run(job, trial, arena_printf(job->arena, "run-%s", file), "pairs", fills[0], "rebuilt.so");
    if (field_is(step, "end", "exit 126"))
        return note_step(trial, step, owner);
    json_object_set_new(owner, "compiles", json_true());
    Words got = lines_of(job, trial, get_text(step, "out"));
    for (uint32_t i = 0; i < suite->expected.count; i++) {
        const char *wanted = suite->expected.at[i], *line = i < got.count ? got.at[i] : NULL;
        if (!wanted || !g_strcmp0(line, wanted))
            continue;
        int input = (int)strcspn(wanted, "\t");
        return note_problem(
            owner, arena_printf(job->arena, "pair %u: %.*s where the original has %.*s, for %.*s",
                                i + 1, SHOWN_BYTES,
                                line && strchr(line, '\t') ? strchr(line, '\t') + 1
                                                           : get_text(step, "end"),
                                SHOWN_BYTES, wanted + input + !!wanted[input],
                                MIN(input, SHOWN_BYTES), wanted));
    }
    json_object_set_new(owner, "passes", json_true());
    return true;
}
