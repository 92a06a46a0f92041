#include "inspect/walk.h"

#include "base/words.h"

#include <stdint.h>
#include <sys/stat.h>

bool walk_add(GPtrArray *files, const char *path, bool with_hidden) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder) {
        g_ptr_array_add(files, g_strdup(path));
        return false;
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (with_hidden || *name != '.')
            g_ptr_array_add(entries, g_build_filename(path, name, NULL));
    g_clear_pointer(&folder, g_dir_close);
    g_ptr_array_sort(entries, words_compare);
    for (unsigned i = 0; i < entries->len; i++) {
        struct stat status;
        if (lstat(entries->pdata[i], &status) != 0 || S_ISREG(status.st_mode))
            g_ptr_array_add(files, g_strdup(entries->pdata[i]));
        else if (S_ISDIR(status.st_mode))
            walk_add(files, entries->pdata[i], with_hidden);
    }
    return true;
}

char *walk_stamp(const char *path) {
    struct stat status = {0};
    stat(path, &status);
    return g_strdup_printf("%s %jd %jd.%ld", path, (intmax_t)status.st_size,
                           (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}
