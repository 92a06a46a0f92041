// Records, rows and summaries are JSON throughout. These keep them in files.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/words.h"
#include "report/fields.h"

json_t *document_read(const char *path, GError **error);
bool document_write(const char *path, const json_t *document, GError **error);
// An array from a file with one object a line. With `torn`, an unfinished last line is dropped.
json_t *lines_read(const char *path, bool torn, GError **error);
bool lines_write(const char *path, const json_t *array, GError **error);
bool line_append(const char *path, const json_t *value, GError **error);
void json_append_to(GString *out, const json_t *value, size_t flags);

// Keeps a NULL past the last word.
void words_add_array(Arena *arena, Words *words, const json_t *array);
json_t *words_to_json(const char *const *list);
// Appends a word as a shell would need it.
void shell_append(GString *out, const char *word);

// Moves a string that GLib allocated into the arena.
char *arena_take(Arena *arena, char *text);
