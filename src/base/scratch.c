#include "base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

static const char unique[] = "XXXXXX";

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int open_folder(const char *path) {
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// A folder in use is locked.
static void reclaim(const char *parent, const char *prefix) {
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, prefix) || strlen(name) != strlen(prefix) + strlen(unique))
            continue;
        g_autofree char *path = g_build_filename(parent, name, NULL);
        int folder = open_folder(path);
        if (folder < 0)
            continue;
        struct stat status;
        if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
            flock(folder, LOCK_EX | LOCK_NB) == 0)
            folder_remove(path);
        close(folder);
    }
}

// Another run may reclaim the folder in the moment before it is locked.
static char *make_locked(const char *pattern, int *lock) {
    for (;;) {
        g_autofree char *path = g_strdup(pattern);
        if (!g_mkdtemp(path) || ((*lock = open_folder(path)) < 0 && errno != ENOENT))
            return NULL;
        if (*lock < 0)
            continue;
        TEMP_FAILURE_RETRY(flock(*lock, LOCK_EX));
        if (access(path, F_OK) == 0)
            return g_steal_pointer(&path);
        close(*lock);
    }
}

// The keeper has a session of its own, out of reach of Ctrl-C. It holds our standard output, so
// whoever reads that to its end finds the folder gone. Dying children may still be adding files.
static void start_keeper(Scratch *scratch) {
    static char script[] =
        "trap '' HUP INT TERM; read -r line; rm -rf \"$0\" || { sleep 1; rm -rf \"$0\"; }";
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    if (posix_spawn(&scratch->keeper, "/bin/sh", &actions, &attributes,
                    (char *[]){"sh", "-c", script, scratch->path, NULL}, (char *[]){NULL}) == 0) {
        scratch->line = ends[1];
    } else {
        scratch->keeper = 0;
        close(ends[1]);
    }
    close(ends[0]);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
}

bool scratch_open(Scratch *scratch, const char *parent, GError **error) {
    // On a network's disk, each host sees only its own locks on folders.
    g_autofree char *prefix = g_strdup_printf("assay-scratch-%08x-", g_str_hash(g_get_host_name()));
    g_autofree char *home = g_canonicalize_filename(parent ? parent : g_get_tmp_dir(), NULL);
    g_autofree char *pattern = g_strconcat(home, "/", prefix, unique, NULL);
    reclaim(home, prefix);
    *scratch = (Scratch){0};
    if (!(scratch->path = make_locked(pattern, &scratch->lock)))
        return error_set(error, "%s: cannot hold a temporary folder: %s%s", home, g_strerror(errno),
                         parent ? "" : "; set TMPDIR to another place");
    start_keeper(scratch);
    return true;
}

void scratch_close(Scratch *scratch) {
    if (!scratch->path)
        return;
    folder_remove(scratch->path);
    if (scratch->keeper) {
        kill(scratch->keeper, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(scratch->keeper, NULL, 0));
        close(scratch->line);
    }
    close(scratch->lock);
    g_clear_pointer(&scratch->path, g_free);
}
