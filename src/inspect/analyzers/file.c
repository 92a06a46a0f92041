// Maps the file, and tells its format by its first bytes.
#include "inspect/inspect.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static AnalyzerStatus map(Inspection *in, int file) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return inspect_because(in, ANALYZER_FAILED, "is not a regular file");
    if (status.st_size > UINT32_MAX)
        return inspect_because(in, ANALYZER_FAILED, "is larger than 4 GiB, which is the limit");
    g_autoptr(GError) error = NULL;
    if (!(in->file = g_mapped_file_new_from_fd(file, false, &error)))
        return inspect_because(in, ANALYZER_FAILED, "%s", error->message);
    in->size = g_mapped_file_get_length(in->file);
    if (in->size)
        in->bytes = (const uint8_t *)g_mapped_file_get_contents(in->file);
    return ANALYZER_COMPLETED;
}

AnalyzerStatus inspect_file(Inspection *in) {
    static const char *const names[] = {"unknown", "elf", "pe", "macho"};
    // Opening a pipe must not wait for its writer.
    int file = open(in->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return inspect_because(in, ANALYZER_FAILED, "%s", g_strerror(errno));
    AnalyzerStatus status = map(in, file);
    close(file);
    if (status != ANALYZER_COMPLETED)
        return status;
    in->layout.format = layout_format(inspect_bytes(in, 0, in->size));
    set_number(inspect_object(in, "file"), "size", (double)in->size);
    set_text(inspect_object(in, "file"), "format", names[in->layout.format]);
    return status;
}
