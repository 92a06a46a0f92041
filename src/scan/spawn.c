#include "scan/spawn.h"

#include "base/tether.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 4 << 20 };

// Returns the error of starting it, or 0. The compiler leads a process group, so that all of it can
// be stopped.
static int start(char *const *words, const char *folder, const char *const *settings, int output,
                 pid_t *child) {
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], true);
    }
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

Spawned spawn_wait(const char *const *words, const char *folder, const char *const *settings,
                   unsigned seconds) {
    Spawned result = {.output = g_string_new(NULL)};
    int ends[2];
    pid_t child = 0;
    if (pipe2(ends, O_CLOEXEC)) {
        result.cause = errno;
        return result;
    }
    result.cause = start((char *const *)words, folder, settings, ends[1], &child);
    close(ends[1]);
    if (result.cause) {
        close(ends[0]);
        return result;
    }
    Tether tether = tether_tie(-child);
    result.timed_out = !read_all(ends[0], seconds, result.output);
    close(ends[0]);
    if (result.timed_out)
        kill(-child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, &result.status, 0));
    tether_cut(tether);
    return result;
}
