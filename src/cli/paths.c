// Finds, before the work, what would keep a result from being written or would lose an input.
#include "cli/cli.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

// For g_free.
static char *future_path(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real = realpath(folder, NULL);
    return g_build_filename(real ? real : folder, name, NULL);
}

bool cli_is_same_file(const char *a, const char *b) {
    struct stat first, second;
    if (!a || !b)
        return false;
    if (stat(a, &first) == 0)
        return S_ISREG(first.st_mode) && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
               first.st_ino == second.st_ino;
    g_autofree char *one = future_path(a), *other = future_path(b);
    return g_str_equal(one, other);
}

// A file is replaced through its folder.
AssayStatus cli_check_writable(const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return cli_fail("%s: is a folder; name a file", path);
    g_autofree char *real = exists ? realpath(path, NULL) : NULL;
    g_autofree char *folder =
        exists || errno == ENOENT ? g_path_get_dirname(real ? real : path) : NULL;
    bool is_plain = !exists || (S_ISREG(status.st_mode) && !g_str_has_prefix(path, "/dev/"));
    if (!folder || (exists && access(path, W_OK)) || (is_plain && access(folder, W_OK | X_OK)))
        return cli_fail("%s: cannot be written: %s", path, g_strerror(errno));
    return ASSAY_OK;
}

AssayStatus cli_refuse_output(const char *output) {
    return cli_fail("%s: is an input, and would be lost; give --output another name", output);
}

AssayStatus cli_check_output(const GOptionEntry *entries, char *const *output) {
    if (!*output)
        return ASSAY_OK;
    if (!**output)
        return cli_fail("--output needs the name of a file");
    for (; entries->long_name; entries++) {
        if (entries->arg_data == output || !cli_names_files(entries))
            continue;
        for (size_t i = 0; cli_option_value(entries, i); i++)
            if (cli_is_same_file(*output, cli_option_value(entries, i)))
                return cli_refuse_output(*output);
    }
    return cli_check_writable(*output);
}
