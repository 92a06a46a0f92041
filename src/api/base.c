#include "api/api.h"

#include "report/escape.h"

const char *assay_version(void) {
    return ASSAY_VERSION;
}

char *assay_printable(const char *text) {
    GString *out = g_string_new(NULL);
    escape_terminal(out, text);
    return g_string_free(out, false);
}

AssayStatus api_fail(AssayError *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = assay_printable(message);
    if (error)
        g_strlcpy(error->message, printable, sizeof error->message);
    return ASSAY_ERROR;
}

AssayStatus api_fail_with(AssayError *error, GError *cause) {
    api_fail(error, "%s", cause->message);
    g_error_free(cause);
    return ASSAY_ERROR;
}

double api_now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}
