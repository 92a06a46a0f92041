#include "base/home.h"

#include <glib.h>
#include <stdlib.h>

// NULL if there is no such file. The installed command is a link into the folder of its parts.
static char *beside(const char *program, const char *name) {
    g_autofree char *real = program ? realpath(program, NULL) : NULL;
    g_autofree char *folder = real ? g_path_get_dirname(real) : NULL;
    g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : NULL;
    return path && g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

char *home_path(const char *name) {
    char *path = beside("/proc/self/exe", name);
    path = path ? path : beside(ASSAY_BUILD "/assay", name);
    g_autofree char *command = path ? NULL : g_find_program_in_path("assay");
    path = path ? path : beside(command, name);
    // Whoever opens this says that it is missing.
    return path ? path : g_build_filename(ASSAY_BUILD, name, NULL);
}
