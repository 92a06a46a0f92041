#include "scan/managed/compiler.h"

#include "scan/spawn.h"

#include <sys/wait.h>

// The first error. Cargo gives the reason for one on later lines.
static const char *cause_in(const char *output, Arena *arena) {
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    char **line = lines;
    while (*line && (**line == '{' || !(strstr(*line, "error: ") || strstr(*line, "error["))))
        line++;
    const char *first = *line ? *line : *lines, *reason = NULL;
    for (; *line && line[1]; line++)
        reason = g_str_equal(*line, "Caused by:") ? g_strchug(line[1]) : reason;
    return first && *first ? arena_printf(arena, "%.400s%s%.300s", first, reason ? ": " : "",
                                          reason ? reason : "")
                           : "its compiler failed, and said nothing";
}

const char *compiler_run(Compilation *job, Words command, const char *folder, Words settings) {
    Arena *arena = job->arena;
    VEC_COPY(arena, command);
    VEC_COPY(arena, settings);
    VEC_PUSH(arena, command, NULL);
    WORDS_ADD(arena, settings, arena_printf(arena, "TMPDIR=%s", job->scratch), NULL);
    Spawned ended = spawn_wait(command.at, folder, settings.at, job->seconds);
    g_autoptr(GString) output = ended.output;
    job->result.timed_out = ended.timed_out;
    job->result.failure =
        ended.cause ? arena_printf(arena, "cannot run %s: %s", *command.at, g_strerror(ended.cause))
        : ended.timed_out
            ? arena_printf(arena, "its compiler ran for more than %u s; raise --timeout",
                           job->seconds)
        : WIFSIGNALED(ended.status)
            ? arena_printf(arena, "its compiler died of signal %d", WTERMSIG(ended.status))
        : WEXITSTATUS(ended.status) ? cause_in(output->str, arena)
                                    : NULL;
    return arena_copy(arena, output->str, output->len + 1);
}

const char *compiler_find(const char *variable, const char *usual, Arena *arena) {
    const char *chosen = g_getenv(variable);
    g_autofree char *found = g_find_program_in_path(chosen && *chosen ? chosen : usual);
    return found ? path_absolute(arena, found, NULL) : NULL;
}

Words compiler_defines(const Inputs *inputs) {
    Words names = {0};
    for (const char *const *flag = inputs->flags; flag && *flag; flag++)
        if (g_regex_match_simple("^-D[A-Za-z_]\\w*(=[^\"\\\\]*)?$", *flag, G_REGEX_RAW, 0))
            VEC_PUSH(inputs->arena, names, *flag + strlen("-D"));
    return names;
}

const char *path_absolute(Arena *arena, const char *file, const char *folder) {
    g_autofree char *whole = g_canonicalize_filename(file, folder);
    return arena_printf(arena, "%s", whole);
}

const char *path_folder(Arena *arena, const char *file) {
    g_autofree char *folder = g_path_get_dirname(file);
    return arena_printf(arena, "%s", folder);
}

const char *path_stem(Arena *arena, const char *file) {
    g_autofree char *name = g_path_get_basename(file);
    const char *dot = strrchr(name, '.');
    return g_strcanon(arena_printf(arena, "%.*s", dot ? (int)(dot - name) : INT_MAX, name),
                      G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
}

bool path_is_within(const char *path, const char *folder) {
    size_t length = strlen(folder) - g_str_has_suffix(folder, "/");
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}
