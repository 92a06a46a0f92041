// The module that reads C with libclang. It is loaded on demand, since libclang takes 17 ms to
// load.
#pragma once

#include <clang-c/Index.h>
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct {
    CXTranslationUnit unit;
    const char *text;
    size_t size;
} Source;

// The one entry. Gives {"functions": [...], "globals": {name: true}} for what the text itself
// defines, as far as it parses; and "broken", the start and end of each top-level declaration with
// an error.
json_t *assay_syntax_read(const char *text, const char *const *arguments, int count);

// An array of CXCursor.
GArray *cursor_children(CXCursor cursor);
unsigned cursor_start(CXCursor cursor);
unsigned cursor_end(CXCursor cursor);

// Adds the body's `tokens` and `gotos` to the function, and its `features`.
void count_tokens(const Source *source, CXCursor body, json_t *function);
void count_feature(json_t *function, const char *format, ...) G_GNUC_PRINTF(2, 3);
// A hash that is equal for bodies whose control-flow graphs have the same shape.
guint64 flow_hash(const Source *source, CXCursor body);
