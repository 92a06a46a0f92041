// A project is several sources that link into one binary. Few of its functions can be called on
// their own, so it is scored without being run.
#include "bench/job.h"

#include <fnmatch.h>
#include <glob.h>

static bool is_excepted(const Job *job, const char *name) {
    JSON_EACH (pattern, json_object_get(job->unit->spec, "except"))
        if (fnmatch(json_string_value(pattern), name, 0) == 0)
            return true;
    return false;
}

static bool import_matches(Job *job, const char *pattern) {
    Arena *arena = job->arena;
    const char *folder = job->unit->path;
    g_autoptr(GString) whole = g_string_new(NULL);
    for (const char *c = folder; *c; c++)
        g_string_append_printf(whole, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    g_string_append_printf(whole, "/%s", pattern);
    glob_t matches = {0};
    bool any = !strstr(pattern, "..") && glob(whole->str, 0, NULL, &matches) == 0;
    for (size_t i = 0; any && i < matches.gl_pathc; i++) {
        const char *name = arena_printf(arena, "%s", matches.gl_pathv[i] + strlen(folder) + 1);
        if (!strstr(name, "..") && g_utf8_validate(name, -1, NULL) && !is_excepted(job, name) &&
            !get_text(job->trial.files, name) &&
            trial_import(&job->trial, name, matches.gl_pathv[i]))
            words_add(arena, &job->sources, LIST(name));
    }
    globfree(&matches);
    return any || note_problem(job->record,
                               arena_printf(arena, "no file in %s matches %s", folder, pattern));
}

// A function's size is what its author wrote. Its features and graph are those with macros
// expanded, since that is all that a binary can show.
static bool add_functions(Job *job, unsigned number, json_t *functions) {
    const char *file = job->compiled.at[number];
    Step expand = {.name = arena_printf(job->arena, "expand-%u", number),
                   .command = job_build_command(job, LIST("-E", "-P", file)).at,
                   .inputs = job->sources.at};
    if (!attempt(&job->trial, &expand, job->record))
        return false;
    json_auto_t *written = job_syntax(job, &job->trial, file);
    json_auto_t *expanded =
        job_syntax(job, &job->trial, arena_printf(job->arena, "%s.out", expand.name));
    JSON_EACH (function, json_object_get(written, "functions")) {
        const json_t *same =
            find_by(json_object_get(expanded, "functions"), "name", get_text(function, "name"));
        copy_field(function, same, "features");
        copy_field(function, same, "flow");
        set_text(function, "file", file);
        json_array_append(functions, function);
    }
    return true;
}

bool project_import(Job *job) {
    JSON_EACH (pattern, json_object_get(job->unit->spec, "files"))
        if (!import_matches(job, json_string_value(pattern)))
            return false;
    VEC_EACH (file, job->sources)
        if (g_str_has_suffix(*file, ".c"))
            words_add(job->arena, &job->compiled, LIST(*file));
    return true;
}

bool project_read(Job *job) {
    json_object_set_new(job->record, "static", json_true());
    if (!project_import(job))
        return false;
    json_t *functions = get_or_make(job->record, "functions", json_array);
    for (uint32_t i = 0; i < job->compiled.count; i++)
        if (!add_functions(job, i, functions))
            return false;
    return json_array_size(functions) || note_problem(job->record, "the files define no function");
}
