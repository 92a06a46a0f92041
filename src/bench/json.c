#include "bench/json.h"

#include "base/disk.h"
#include "base/text.h"

enum { PRECISION = JSON_REAL_PRECISION(9) };

json_t *document_read(const char *path, GError **error) {
    g_autofree char *text = text_read(path, TEXT_LARGEST_DATA, error);
    if (!text)
        return NULL;
    json_error_t fault;
    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    if (!document)
        error_set(error, "%s:%d:%d: is not JSON: %s", path, fault.line, fault.column, fault.text);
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
    return disk_write(path, text->str, text->len, 0666, error);
}

json_t *lines_read(const char *path, bool torn, GError **error) {
    g_autofree char *text = NULL;
    // A machine that stops may leave zeros at the end, which no text has.
    if (torn ? !g_file_get_contents(path, &text, NULL, error)
             : !(text = text_read(path, TEXT_LARGEST_DATA, error)))
        return NULL;
    json_auto_t *array = json_array();
    const char *stop = text + strlen(text);
    int number = 1;
    for (const char *line = text, *end; line < stop; line = end + 1, number++) {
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
    return disk_write(path, text->str, text->len, 0666, error);
}

bool line_append(const char *path, const json_t *value, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_to(text, value, JSON_COMPACT);
    return disk_append(path, text->str, error);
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
    char *copy = arena_text(arena, text);
    g_free(text);
    return copy;
}
