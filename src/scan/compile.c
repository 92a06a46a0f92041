// Compiles one unit with its own compiler, to an object that is never linked or run.
#include "base/tether.h"
#include "scan/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 4 << 20 };

// Compilers round the size of an alloca up, and then it can't be checked. And the code of
// std::string is in the library, unless its header is told to put it in the unit.
static const char forced_header[] = "#ifdef __cplusplus\n"
                                    "#if __has_include(<bits/c++config.h>)\n"
                                    "#include <bits/c++config.h>\n"
                                    "#undef _GLIBCXX_EXTERN_TEMPLATE\n"
                                    "#define _GLIBCXX_EXTERN_TEMPLATE -1\n"
                                    "#endif\n"
                                    "extern \"C\"\n"
                                    "#endif\n"
                                    "void *__assay_alloca(__SIZE_TYPE__);\n"
                                    "#define __builtin_alloca __assay_alloca\n";

// Trap mode would lose the kinds and types of the checks.
static const char *const shared_flags[] = {
    "-g",
    "-fno-builtin",
    "-U_FORTIFY_SOURCE",
    "-fno-stack-protector",
    "-fno-lto",
    "-fdata-sections",
    "-fno-omit-frame-pointer",
    "-fsanitize-recover=all",
    "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift",
    "-fdiagnostics-color=never",
    "-pipe",
    "-c",
    NULL};
static const char *const gcc_flags[] = {"-fsanitize=bounds", "-fstack-reuse=none",
                                        "-fno-diagnostics-show-caret", NULL};
// Without a trap, the code after a call that never returns would seem to follow it.
static const char *const clang_flags[] = {
    "-fsanitize=array-bounds", "-femit-all-decls",       "-mllvm",
    "-trap-unreachable",       "-fno-crash-diagnostics", NULL};

bool compile_prepare(const char *scratch, GError **error) {
    g_autofree char *path = g_build_filename(scratch, "forced.h", NULL);
    return g_file_set_contents_full(path, forced_header, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static bool is_clang(const char *compiler) {
    g_autofree char *found = g_find_program_in_path(compiler);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    g_autofree char *names = g_strconcat(strrchr(compiler, '/') ? strrchr(compiler, '/') : compiler,
                                         real ? strrchr(real, '/') : "", NULL);
    return strstr(names, "clang");
}

// Returns the error of starting it, or 0. The compiler leads a process group, so that all of it can
// be stopped.
static int start(char *const *words, const char *folder, const char *scratch, int output,
                 pid_t *child) {
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    environment = g_environ_setenv(environment, "TMPDIR", scratch, true);
    environment = g_environ_unsetenv(g_environ_unsetenv(environment, "DEPENDENCIES_OUTPUT"),
                                     "SUNPRO_DEPENDENCIES");
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int cause = posix_spawnp(child, words[0], &actions, &attributes, words, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

// Returns false if the time ran out first.
static bool read_all(int pipe, unsigned seconds, GString *output) {
    int64_t deadline = g_get_monotonic_time() / 1000 + seconds * 1000LL;
    char block[4096];
    for (;;) {
        int64_t left = deadline - g_get_monotonic_time() / 1000;
        if (left <= 0 || TEMP_FAILURE_RETRY(poll(&(struct pollfd){pipe, POLLIN, 0}, 1,
                                                 (int)MIN(left, INT_MAX))) == 0)
            return false;
        ssize_t count = TEMP_FAILURE_RETRY(read(pipe, block, sizeof block));
        if (count <= 0)
            return true;
        if (output->len < MOST_OUTPUT)
            g_string_append_len(output, block, count);
    }
}

static Compiled run(const SourceFile *source, Words words, const char *scratch, unsigned seconds,
                    Arena *arena) {
    Compiled result = {0};
    int ends[2], status = 0;
    pid_t child = 0;
    if (pipe2(ends, O_CLOEXEC))
        return (Compiled){
            .failure = arena_printf(arena, "cannot start its compiler: %s", g_strerror(errno))};
    int cause = start((char *const *)words.at, source->folder, scratch, ends[1], &child);
    g_autoptr(GString) output = g_string_new(NULL);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        return (Compiled){.failure = arena_printf(arena, "cannot run %s in %s: %s", words.at[0],
                                                  source->folder, g_strerror(cause))};
    }
    Tether tether = tether_tie(-child);
    result.timed_out = !read_all(ends[0], seconds, output);
    close(ends[0]);
    if (result.timed_out)
        kill(-child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    tether_cut(tether);
    const char *said = compile_read_output(output->str, source->folder, &result.warnings, arena);
    if (result.timed_out)
        result.failure =
            arena_printf(arena, "its compiler ran for more than %u s; raise --timeout", seconds);
    else if (WIFSIGNALED(status))
        result.failure = arena_printf(arena, "its compiler died of signal %d", WTERMSIG(status));
    else if (WEXITSTATUS(status) && said &&
             (strstr(said, "No such file") || strstr(said, "file not found")))
        result.failure = arena_printf(
            arena, "%s; if that file is generated, build the project first, and else give -I",
            said);
    else if (WEXITSTATUS(status))
        result.failure =
            said ? said
                 : arena_printf(arena, "its compiler ended with status %d", WEXITSTATUS(status));
    return result;
}

static void add_words(Words *words, const char *const *more, Arena *arena) {
    for (; *more; more++)
        VEC_PUSH(arena, *words, *more);
}

Compiled compile_source(const SourceFile *source, const char *scratch, uint32_t number,
                        unsigned seconds, Arena *arena) {
    const char *own_level, *object = source->command.count
                                         ? arena_printf(arena, "%s/%u.o", scratch, number)
                                         : source->file;
    Words words = compile_safe_flags(source, &own_level, arena);
    Compiled result = {0};
    if (source->command.count && !words.count)
        return (Compiled){.failure = "its command names no compiler"};
    if (words.count) {
        add_words(&words, shared_flags, arena);
        add_words(&words, is_clang(words.at[0]) ? clang_flags : gcc_flags, arena);
        add_words(&words,
                  (const char *[]){"-include", arena_printf(arena, "%s/forced.h", scratch),
                                   source->file, "-o", object, "-O0", NULL},
                  arena);
        VEC_PUSH(arena, words, NULL);
        result = run(source, words, scratch, seconds, arena);
    }
    // Some code needs the optimiser, as inline assembly with constant operands does.
    if (result.failure && !result.timed_out && own_level && !g_str_equal(own_level, "-O0")) {
        words.at[words.count - 2] = own_level;
        result = run(source, words, scratch, seconds, arena);
    }
    g_autoptr(GError) error = NULL;
    result.image = result.failure ? NULL : image_open(object, &error);
    if (error)
        result.failure = arena_printf(arena, "%s", error->message);
    if (words.count)
        unlink(object);
    return result;
}
