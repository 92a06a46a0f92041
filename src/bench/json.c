#include "bench/json.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { PRECISION = JSON_REAL_PRECISION(9) };

// Windows editors start a UTF-8 file with a byte-order mark.
static const char *past_mark(const char *text) {
    return g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;
}

json_t *document_read(const char *path, GError **error) {
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    if (strlen(text) != size) {
        error_set(error, "%s: not UTF-8 text; save it as UTF-8", path);
        return NULL;
    }
    json_error_t fault;
    json_t *document = json_loads(past_mark(text), JSON_REJECT_DUPLICATES, &fault);
    if (!document)
        error_set(error, "%s:%d:%d: not JSON: %s", path, fault.line, fault.column, fault.text);
    return document;
}

static int append_bytes(const char *bytes, size_t size, void *out) {
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

void json_append_to(GString *out, const json_t *value, size_t flags) {
    json_dump_callback(value, append_bytes, out, flags | PRECISION);
    g_string_append_c(out, '\n');
}

bool document_write(const char *path, const json_t *document, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_to(text, document, JSON_INDENT(2));
    return g_file_set_contents(path, text->str, (gssize)text->len, error);
}

json_t *lines_read(const char *path, bool torn, GError **error) {
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    json_auto_t *array = json_array();
    const char *stop = text + size;
    int number = 1;
    for (const char *line = past_mark(text), *end; line < stop; line = end + 1, number++) {
        end = memchr(line, '\n', (size_t)(stop - line));
        if (!end && torn)
            break;
        end = end ? end : stop;
        if (line + strspn(line, " \t\r") >= end)
            continue;
        json_error_t fault;
        json_t *value = json_loadb(line, (size_t)(end - line), 0, &fault);
        if (!json_is_object(value)) {
            error_set(error, "%s:%d: each line must be a JSON object: %s", path, number,
                      value ? "this is an array" : fault.text);
            json_decref(value);
            return NULL;
        }
        json_array_append_new(array, value);
    }
    return json_incref(array);
}

bool lines_write(const char *path, const json_t *array, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    JSON_EACH (item, array)
        json_append_to(text, item, JSON_COMPACT);
    return g_file_set_contents(path, text->str, (gssize)text->len, error);
}

bool line_append(const char *path, const json_t *value, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_to(text, value, JSON_COMPACT);
    return text_append(path, text->str, error);
}

// One write to a file opened for appending, so that lines of other threads and runs do not mix.
bool text_append(const char *path, const char *text, GError **error) {
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool written = file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
    int cause = errno;
    if (file >= 0)
        close(file);
    return written || error_set(error, "%s: cannot write: %s", path, g_strerror(cause));
}

void words_add(Arena *arena, Words *words, const char *const *list) {
    for (; list && *list; list++)
        VEC_PUSH(arena, *words, *list);
    VEC_PUSH(arena, *words, NULL);
    words->count--;
}

void words_add_array(Arena *arena, Words *words, const json_t *array) {
    words_add(arena, words, NULL);
    JSON_EACH (word, array)
        words_add(arena, words, LIST(json_string_value(word)));
}

json_t *words_to_json(const char *const *list) {
    json_t *array = json_array();
    for (; list && *list; list++)
        json_array_append_new(array, text_new(*list));
    return array;
}

void shell_append(GString *out, const char *word) {
    bool plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_")];
    g_autofree char *quoted = plain ? NULL : g_shell_quote(word);
    if (out->len && out->str[out->len - 1] != '\n')
        g_string_append_c(out, ' ');
    g_string_append(out, plain ? word : quoted);
}

char *arena_take(Arena *arena, char *text) {
    char *copy = text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
    g_free(text);
    return copy;
}
