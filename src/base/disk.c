#include "base/disk.h"

#include "base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *data;
    size_t size;
    int mode;
    bool replaces;
} Content;

// Each step below leaves the cause of its failure in errno.
static bool unwritten(const char *path, GError **error) {
    return error_set(error, "%s: cannot be written: %s", path, g_strerror(errno));
}

static bool write_all(int file, const char *data, size_t size) {
    for (ssize_t count; size; data += count, size -= (size_t)count)
        if ((count = TEMP_FAILURE_RETRY(write(file, data, size))) < 0)
            return false;
    return true;
}

// A network's disk may tell that it is full only now.
static bool close_after(int file, bool is_written) {
    int cause = errno;
    bool is_closed = file >= 0 && close(file) == 0;
    errno = is_written ? errno : cause;
    return is_written && is_closed;
}

// An old file goes only once the new one would outlast a loss of power.
static bool put(int file, Content content) {
    return file >= 0 && write_all(file, content.data, content.size) &&
           (!content.replaces || (fchmod(file, content.mode), fsync(file) == 0));
}

// A link can't replace a file, so the whole file has a second name for a moment.
static bool give_name(int file, const char *folder, const char *path) {
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", file);
    if (linkat(AT_FDCWD, handle, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
        return true;
    g_autofree char *id = g_uuid_string_random(), *draft = g_strconcat(folder, "/.", id, NULL);
    bool is_named = linkat(AT_FDCWD, handle, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) == 0 &&
                    rename(draft, path) == 0;
    int cause = errno;
    if (!is_named)
        unlink(draft);
    errno = cause;
    return is_named;
}

bool disk_write(const char *path, const void *data, size_t size, int mode, GError **error) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if ((exists && !S_ISREG(status.st_mode)) || g_str_has_prefix(path, "/dev/std") ||
        g_str_has_prefix(path, "/dev/fd/")) {
        int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        return close_after(file, file >= 0 && write_all(file, data, size)) ||
               unwritten(path, error);
    }
    Content content = {data, size, exists ? (int)(status.st_mode & 0777) : mode, exists};
    g_autofree char *real = exists ? realpath(path, NULL) : NULL;
    const char *target = real ? real : path;
    g_autofree char *folder = g_path_get_dirname(target);
    int file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, content.mode);
    if (file >= 0 || errno != EOPNOTSUPP)
        return close_after(file, put(file, content) && give_name(file, folder, target)) ||
               unwritten(path, error);
    // NFS has no files without a name.
    g_auto(Scratch) scratch = {0};
    if (!scratch_open(&scratch, folder, error))
        return false;
    g_autofree char *draft = g_build_filename(scratch.path, "draft", NULL);
    file = open(draft, O_CREAT | O_WRONLY | O_CLOEXEC, content.mode);
    return (close_after(file, put(file, content)) && rename(draft, target) == 0) ||
           unwritten(path, error);
}

bool disk_append(const char *path, const char *lines, GError **error) {
    int file = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return unwritten(path, error);
    TEMP_FAILURE_RETRY(flock(file, LOCK_EX));
    // A run that was killed may have left half a line, which must not spoil the next.
    off_t end = lseek(file, 0, SEEK_END);
    char last = '\n';
    bool is_written = (end <= 0 || pread(file, &last, 1, end - 1) == 1) &&
                      write_all(file, "\n", last != '\n') && write_all(file, lines, strlen(lines));
    int cause = errno;
    if (!is_written && ftruncate(file, end) != 0)
        errno = cause;
    return close_after(file, is_written) || unwritten(path, error);
}

static bool move_entries(const char *from, const char *to) {
    g_autoptr(GDir) listing = g_dir_open(from, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *old = g_build_filename(from, name, NULL);
        g_autofree char *new = g_build_filename(to, name, NULL);
        if (rename(old, new) != 0)
            return false;
    }
    return listing;
}

// A folder that is there may be a mount point or someone's working folder, so it is not replaced.
bool disk_write_folder(const char *path, DiskFill *fill, void *context, GError **error) {
    bool exists = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *parent = g_canonicalize_filename(path, NULL);
    if (!exists)
        strrchr(parent, '/')[1] = 0;
    g_auto(Scratch) scratch = {0};
    if (g_mkdir_with_parents(parent, 0777) != 0)
        return unwritten(path, error);
    if (!scratch_open(&scratch, parent, error))
        return false;
    g_autofree char *draft = g_build_filename(scratch.path, "draft", NULL);
    if (mkdir(draft, 0777) != 0)
        return unwritten(path, error);
    if (fill(context, draft, error))
        return (exists ? move_entries(draft, path) : rename(draft, path) == 0) ||
               unwritten(path, error);
    // The user knows the files by the names that they were to have.
    if (error && g_str_has_prefix((*error)->message, draft)) {
        g_autofree char *message = (*error)->message;
        (*error)->message = g_strconcat(path, message + strlen(draft), NULL);
    }
    return false;
}
