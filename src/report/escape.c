#include "report/escape.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

void escape_terminal(GString *out, const char *text) {
    while (*text) {
        if (g_ascii_isprint(*text)) {
            g_string_append_c(out, *text++);
            continue;
        }
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(character) && g_unichar_isgraph(character) &&
            !g_unichar_isspace(character)) {
            g_string_append_unichar(out, character);
            text = g_utf8_next_char(text);
        } else if (*text == '\n' || *text == '\t' || *text == '\r') {
            g_string_append(out, *text == '\n' ? "\\n" : *text == '\t' ? "\\t" : "\\r");
            text++;
        } else {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
        }
    }
}

// Appends the printable form of `text`, with `escape` before each character of `special`.
static void append_escaped(GString *out, const char *text, const char *special, char escape) {
    g_autoptr(GString) printable = g_string_new(NULL);
    escape_terminal(printable, text);
    for (const char *at = printable->str; *at; at++) {
        if (strchr(special, *at))
            g_string_append_c(out, escape);
        g_string_append_c(out, *at);
    }
}

void escape_csv(GString *out, const char *text) {
    char first = text[strspn(text, " ")];
    bool formula = first && strchr("=+-@", first);
    bool quoted = formula || strpbrk(text, "\",;");
    g_string_append(out, formula ? "\"'" : quoted ? "\"" : "");
    append_escaped(out, text, "\"", '"');
    g_string_append(out, quoted ? "\"" : "");
}

void escape_dot(GString *out, const char *text) {
    g_string_append_c(out, '"');
    append_escaped(out, text, "\"\\", '\\');
    g_string_append_c(out, '"');
}

json_t *escape_json(const char *text) {
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *escape_json_address(uint64_t address) {
    char text[sizeof "0x" + 16];
    g_snprintf(text, sizeof text, "0x%" PRIx64, address);
    return json_string_nocheck(text);
}

static int append_chunk(const char *bytes, size_t size, void *out) {
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

void escape_json_append(GString *out, json_t *value) {
    json_dump_callback(value, append_chunk, out,
                       JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    json_decref(value);
}
