// The language of a source file.
#pragma once

#include <glib.h>

typedef enum { LANGUAGE_C, LANGUAGE_RUST, LANGUAGE_SWIFT } Language;

// Anything that is not Rust or Swift counts as C.
static inline Language path_language(const char *path) {
    return g_str_has_suffix(path, ".rs")      ? LANGUAGE_RUST
           : g_str_has_suffix(path, ".swift") ? LANGUAGE_SWIFT
                                              : LANGUAGE_C;
}
