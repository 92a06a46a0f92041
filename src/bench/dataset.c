// A data set's record is one function and a test program for it. The test is compiled apart, with
// the source's prototype, so a candidate is called exactly as the original would be.
#include "bench/job.h"

// A candidate that calls exit(0) has not passed.
static const char ending[] = "\nint puts(const char *);\n"
                             "int __wrap_main(int count, char **words) {\n"
                             "    int status = ((int (*)(int, char **))main)(count, words);\n"
                             "    puts(\"finished\");\n"
                             "    return status;\n"
                             "}\n";

// `library` is the file that the test loads, or NULL.
static const json_t *run_test(Job *job, Trial *trial, const char *name, Words build, Limits limits,
                              const char *file, const char *library, json_t *owner) {
    const char *link = arena_printf(job->arena, "link-%s", name), *program = job_linked(job, name);
    words_add(job->arena, &build, LIST("-o", program));
    if (!attempt(trial,
                 &(Step){link, build.at, .inputs = LIST(file, "test.o"), .outputs = LIST(program)},
                 owner))
        return NULL;
    Words run = job_runner(job, LIST(arena_printf(job->arena, "./%s", program)));
    return trial_run(trial, &(Step){name, run.at, LIST(program, library), .limits = limits});
}

bool dataset_prepare(Job *job, json_t *function) {
    Trial *trial = &job->trial;
    const char *source = get_text(job->unit->record, "function");
    // The test sees the record's headers and prototype, and none of its code.
    trial_put(trial, "test.c",
              arena_printf(job->arena, "%.*s;\n%s\n%s", (int)get_number(function, "start"), source,
                           get_text(job->unit->record, "test"), ending));
    Words compile = job_compiler(job, LIST("-w", "-c", "test.c"));
    words_add_array(job->arena, &compile, json_object_get(job->unit->spec, "flags"));
    if (!attempt(trial, &(Step){"test", compile.at, LIST("test.c"), .outputs = LIST("test.o")},
                 job->record))
        return false;
    // Windows loads a library by the name that it was linked as.
    const char *library = job->unit->target->is_windows ? job_linked(job, "twin") : "input";
    Words link = job_build_command(
        job, LIST("-Wl,--wrap=main", "test.o", arena_printf(job->arena, "./%s", library)));
    const json_t *step =
        run_test(job, trial, "oracle", link, job_oracle_limits(job), library, library, job->record);
    if (!step || !step_ok(step))
        return step && note_problem(job->record, step_reason(job->arena, step));
    job_allow(job, step_seconds(step));
    json_object_set_new(function, "expected", json_pack("[o]", outcome_of(trial, step)));
    return true;
}

json_t *dataset_test(Job *job, Trial *trial, const Tool *tool, const char *file, json_t *owner) {
    const char *name = get_text(owner, "name"), *symbol = get_text(job->unit->spec, "symbol");
    const char *rename = name && strcmp(name, symbol) != 0
                             ? arena_printf(job->arena, "-D%s=%s", name, symbol)
                             : NULL;
    const char *const *arguments = LIST("-Wl,--wrap=main", file, "test.o", rename);
    Words link =
        tool ? job_rebuild_command(job, tool, arguments) : job_build_command(job, arguments);
    const json_t *step = run_test(job, trial, "rebuilt", link, job->patience, file, NULL, owner);
    return step ? outcome_of(trial, step) : NULL;
}
