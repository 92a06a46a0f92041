#include "assay/disk.h"

#include "api/api.h"
#include "base/disk.h"
#include "base/text.h"

AssayStatus assay_read_text(const char *path, char **text, AssayError *error) {
    GError *cause = NULL;
    *text = text_read(path, TEXT_LARGEST, &cause);
    return *text ? ASSAY_OK : api_fail_with(error, cause);
}

AssayStatus assay_write_text(const char *path, const char *text, AssayError *error) {
    GError *cause = NULL;
    return disk_write(path, text, strlen(text), 0666, &cause) ? ASSAY_OK
                                                              : api_fail_with(error, cause);
}

AssayStatus assay_add_text(const char *path, const char *lines, bool at_start, AssayError *error) {
    GError *cause = NULL;
    return text_add(path, lines, at_start, &cause) ? ASSAY_OK : api_fail_with(error, cause);
}
