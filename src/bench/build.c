// From a unit to the binary that tools get, and the commands that build and run for its target.
#include "bench/job.h"

static const char *compiler_of(const Unit *unit) {
    return unit->compiler ? unit->compiler : "gcc";
}

static const char *for_target(const Job *job, const char *program) {
    const char *triple = job->unit->target->triple;
    return triple ? arena_printf(job->arena, "%s-%s", triple, program) : program;
}

const char *job_toolchain(const Job *job) {
    const char *target = job->unit->target->name, *compiler = compiler_of(job->unit);
    return strcmp(target, "native") == 0 ? compiler
                                         : arena_printf(job->arena, "%s-%s", target, compiler);
}

const char *job_linked(const Job *job, const char *name) {
    return job->unit->target->is_windows ? arena_printf(job->arena, "%s.exe", name) : name;
}

Words job_compiler(const Job *job, const char *const *arguments) {
    const Unit *unit = job->unit;
    Words command = {0};
    if (unit->target->triple && g_str_has_prefix(unit->compiler, "clang"))
        words_add(job->arena, &command, LIST(unit->compiler, "-target", unit->target->triple));
    else
        words_add(job->arena, &command, LIST(for_target(job, compiler_of(unit))));
    words_add(job->arena, &command, unit->target->flags.at);
    words_add(job->arena, &command, arguments);
    return command;
}

Words job_runner(const Job *job, const char *const *command) {
    const BenchTarget *target = job->unit->target;
    Words words = {0};
    words_add(job->arena, &words, target->is_windows ? job->bench->wine.settings.at : NULL);
    words_add(job->arena, &words, target->runner.at);
    words_add(job->arena, &words, command);
    return words;
}

static Words with_libraries(const Job *job, Words command, const char *const *arguments) {
    words_add(job->arena, &command, arguments);
    if (g_strv_contains(arguments, "-c") || g_strv_contains(arguments, "-E"))
        return command;
    words_add_array(job->arena, &command, json_object_get(job->unit->spec, "libraries"));
    words_add(job->arena, &command, LIST("-lm"));
    return command;
}

Words job_build_command(const Job *job, const char *const *arguments) {
    Words command = job_compiler(job, LIST(job->unit->level, "-w"));
    words_add_array(job->arena, &command, json_object_get(job->unit->spec, "flags"));
    return with_libraries(job, command, arguments);
}

// Assay is held to the errors that it promises to avoid; peers are not.
Words job_rebuild_command(const Job *job, const Tool *tool, const char *const *arguments) {
    Words command = job_compiler(job, LIST(job->unit->level ? job->unit->level : "-O0", "-fwrapv",
                                           "-fno-strict-aliasing", "-ffp-contract=off",
                                           "-fno-delete-null-pointer-checks"));
    words_add(job->arena, &command, job->unit->target->rebuild.at);
    if (tool->program)
        words_add(job->arena, &command,
                  LIST("-Werror=implicit-function-declaration", "-Werror=int-conversion",
                       "-Werror=incompatible-pointer-types"));
    else
        words_add(job->arena, &command, LIST("-w"));
    words_add_array(job->arena, &command, json_object_get(job->bench->manifest.root, "rebuild"));
    return with_libraries(job, command, arguments);
}

// Adds the files that `name` includes from its own folder or below, so that they are part of the
// cache key.
static void import_includes(Job *job, const char *folder, const char *name) {
    g_autoptr(GRegex) include = g_regex_new("^\\s*#\\s*include\\s*\"([\\w+-][\\w./+-]*)\"",
                                            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *slash = strrchr(name, '/');
    for (g_regex_match(include, trial_text(&job->trial, name), 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *written = g_match_info_fetch(match, 1);
        const char *file =
            arena_printf(job->arena, "%.*s%s", slash ? (int)(slash - name) + 1 : 0, name, written);
        if (strstr(file, "..") || get_text(job->trial.files, file) ||
            !trial_import(&job->trial, file, arena_printf(job->arena, "%s/%s", folder, file)))
            continue;
        words_add(job->arena, &job->sources, LIST(file));
        import_includes(job, folder, file);
    }
}

bool job_source(Job *job) {
    const Unit *unit = job->unit;
    words_add(job->arena, &job->sources, LIST("source.c"));
    words_add(job->arena, &job->compiled, LIST("source.c"));
    if (unit->record) {
        trial_put(&job->trial, "source.c", get_text(unit->record, "function"));
        return true;
    }
    if (unit->path) {
        if (!trial_import(&job->trial, "source.c", unit->path))
            return note_problem(job->record, "the source cannot be read");
        import_includes(job, arena_take(job->arena, g_path_get_dirname(unit->path)), "source.c");
        return true;
    }
    Words command = {0};
    words_add_array(job->arena, &command, json_object_get(unit->spec, "command"));
    words_add(job->arena, &command, LIST(arena_printf(job->arena, "%lld", unit->seed)));
    return attempt(&job->trial,
                   &(Step){.name = "generate", .command = command.at, .out = "source.c"},
                   job->record);
}

bool job_input(Job *job, const char *const *flags) {
    const Unit *unit = job->unit;
    const char *problem =
        get_text(json_object_get(job->bench->toolchains, job_toolchain(job)), "problem");
    if (problem)
        return note_skip(job->record, problem);
    if (!unit->compiler)
        return trial_import(&job->trial, "input", unit->path) ||
               note_skip(job->record, arena_printf(job->arena, "%s is not installed", unit->path));
    Words arguments = {0};
    words_add(job->arena, &arguments, flags);
    words_add(job->arena, &arguments, job->compiled.at);
    const char *twin = job_linked(job, "twin");
    // A Windows file would otherwise hold the time, and never be found in the cache.
    words_add(job->arena, &arguments,
              LIST("-o", twin, unit->target->is_windows ? "-Wl,--no-insert-timestamp" : NULL));
    Step build = {.name = "build",
                  .command = job_build_command(job, arguments.at).at,
                  .inputs = job->sources.at,
                  .outputs = LIST(twin)};
    const char *const *stripping = LIST("env", "SOURCE_DATE_EPOCH=0", for_target(job, "strip"),
                                        unit->stripped ? "-s" : "-g", twin, "-o", "input");
    Step strip = {.name = "strip",
                  .command = unit->target->is_windows ? stripping : stripping + 2,
                  .inputs = LIST(twin),
                  .outputs = LIST("input")};
    return attempt(&job->trial, &build, job->record) && attempt(&job->trial, &strip, job->record);
}

bool job_twin(Job *job) {
    const char *twin = job_linked(job, "twin");
    bool is_32 =
        job->unit->target->is_windows && g_str_has_prefix(job->unit->target->triple, "i686");
    Step convert = {.name = "convert",
                    .command = LIST(for_target(job, "objcopy"), "-O",
                                    is_32 ? "elf32-little" : "elf64-little", twin, "twin"),
                    .inputs = LIST(twin),
                    .outputs = LIST("twin")};
    return !job->unit->target->is_windows || attempt(&job->trial, &convert, job->record);
}
