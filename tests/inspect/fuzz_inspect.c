// Any bytes must give a report.
#include "inspect/inspect.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const Inspector *inspector;
    if (!inspector && !(inspector = inspector_new(PROFILE_DEEP, NULL, NULL, NULL)))
        abort();
    int file = memfd_create("input", 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    if (write(file, data, size) == (ssize_t)size)
        json_decref(inspect_path(inspector, path, NULL));
    close(file);
    return 0;
}
