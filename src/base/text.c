#include "base/text.h"

#include "base/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char mark[] = "\xef\xbb\xbf";

static bool too_large(const char *path, size_t most, GError **error) {
    bool is_small = most < 1 << 20;
    return error_set(error, "%s: is larger than %zu %s, which is the limit for such a file", path,
                     (most + 1) >> (is_small ? 10 : 20), is_small ? "KiB" : "MiB");
}

static bool is_not_text(const char *path, GError **error) {
    g_set_error(error, G_CONVERT_ERROR, G_CONVERT_ERROR_EMBEDDED_NUL,
                "%s: is binary or UTF-16; save it as UTF-8 text", path);
    return false;
}

// A pipe or a device has no size to ask for, and may have no end.
static bool read_open(int file, const char *path, size_t most, GString *text, GError **error) {
    struct stat status;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size > most)
        return too_large(path, most, error);
    char block[1 << 14];
    for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(file, block, sizeof block)));) {
        if (count < 0)
            return error_set(error, "%s: %s", path, g_strerror(errno));
        if (memchr(block, 0, (size_t)count))
            return is_not_text(path, error);
        if (g_string_append_len(text, block, count)->len > most)
            return too_large(path, most, error);
    }
    return true;
}

static bool read_as_saved(const char *path, size_t most, GString *text, GError **error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    bool is_read = read_open(file, path, most, text, error);
    close(file);
    return is_read;
}

static size_t mark_size(const char *text) {
    return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

char *text_read(const char *path, size_t most, GError **error) {
    GString *text = g_string_new(NULL);
    if (!read_as_saved(path, most, text, error))
        return g_string_free(text, true);
    g_string_erase(text, 0, (gssize)mark_size(text->str));
    char *to = strchrnul(text->str, '\r');
    for (const char *from = to; *from; from++)
        if (*from != '\r' || from[1] != '\n')
            *to++ = (char)(*from == '\r' ? '\n' : *from);
    *to = 0;
    return g_string_free(text, false);
}

// One that is missing reads as empty.
static bool read_to_change(const char *path, GString *text, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, "%s: is not a regular file, so it can't be added to", path);
    if (access(path, W_OK) != 0)
        return error_set(error, "%s: cannot be written: %s", path, g_strerror(errno));
    return read_as_saved(path, TEXT_LARGEST, text, error);
}

bool text_replace(const char *path, const char *lines, GError **error) {
    g_autoptr(GString) old = g_string_new(NULL), text = g_string_new(NULL);
    if (!read_to_change(path, old, error))
        return false;
    bool has_returns = strstr(old->str, "\r\n");
    g_string_append_len(text, mark, (gssize)mark_size(old->str));
    for (; *lines; lines++) {
        if (*lines == '\n' && has_returns)
            g_string_append_c(text, '\r');
        g_string_append_c(text, *lines);
    }
    return disk_write(path, text->str, text->len, 0666, error);
}

bool text_add(const char *path, const char *lines, bool at_start, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL), added = g_string_new(lines);
    if (!read_to_change(path, text, error))
        return false;
    size_t start = mark_size(text->str);
    if (text->len > start && (at_start || text->str[text->len - 1] != '\n'))
        g_string_insert_c(added, at_start ? -1 : 0, '\n');
    if (strstr(text->str, "\r\n"))
        g_string_replace(added, "\n", "\r\n", 0);
    g_string_insert(text, at_start ? (gssize)start : -1, added->str);
    return disk_write(path, text->str, text->len, 0666, error);
}
