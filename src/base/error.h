// Errors that reach users are GErrors of one line: the file, the cause and what to do.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Sets `*error` and returns false, for `return error_set(error, ...)`.
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
