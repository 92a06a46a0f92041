#include "report/finding_text.h"

#include "report/colour.h"
#include "report/escape.h"

static void append(GString *out, Colour colour, const char *text) {
    g_autoptr(GString) plain = g_string_new(NULL);
    escape_terminal(plain, text);
    colour_append(out, colour, plain->str, plain->len);
}

static void append_place(GString *out, const Place *place, bool colour) {
    g_autoptr(GString) name = g_string_new(place->file);
    if (place->line)
        g_string_append_printf(name, place->column ? ":%u:%u" : ":%u", place->line, place->column);
    else if (place->has_address)
        g_string_append_printf(name, ":0x%" G_GINT64_MODIFIER "x", place->address);
    append(out, colour ? COLOUR_NAME : COLOUR_NONE, name->str);
    g_string_append(out, ": ");
}

// As it will be shown, up to `length` bytes of it.
static char *shown(const char *code, size_t length) {
    g_autoptr(GString) spaced = g_string_new_len(code, (gssize)MIN(length, strlen(code)));
    GString *plain = g_string_new(NULL);
    g_string_replace(spaced, "\t", "    ", 0);
    escape_terminal(plain, spaced->str);
    return g_string_free(plain, false);
}

static void append_code(GString *out, const Place *place, bool has_caret) {
    if (!place->code)
        return;
    g_autofree char *code = shown(place->code, SIZE_MAX);
    if (place->line)
        g_string_append_printf(out, "%5u | %s\n", place->line, code);
    else
        g_string_append_printf(out, "      | %s\n", code);
    if (has_caret && place->line && place->column && place->column <= strlen(place->code)) {
        g_autofree char *before = shown(place->code, place->column - 1);
        g_string_append_printf(out, "      | %*s\n", (int)g_utf8_strlen(before, -1) + 1, "^");
    }
}

void finding_text(GString *out, const Finding *finding, bool colour) {
    const Place *place = finding->locations.at;
    append_place(out, place, colour);
    append(out, colour ? COLOUR_KEYWORD : COLOUR_NONE,
           finding->severity >= SEVERITY_HIGH ? "error: " : "warning: ");
    if (place->function) {
        g_string_append(out, "in ");
        append(out, COLOUR_NONE, place->function);
        g_string_append(out, ": ");
    }
    append(out, COLOUR_NONE, finding->message);
    g_string_append_printf(out, " [%s]", finding->rule->id);
    if (finding->rule->cwes[0])
        g_string_append_printf(out, " [CWE-%u]", finding->rule->cwes[0]);
    g_string_append_c(out, '\n');
    append_code(out, place, true);
    for (uint32_t i = 0; i < finding->trace.count + finding->locations.count - 1; i++) {
        bool is_step = i < finding->trace.count;
        const Place *step = is_step ? &finding->trace.at[i] : &place[1 + i - finding->trace.count];
        if (step->note == finding->message)
            continue;
        g_string_append(out, "  ");
        append_place(out, step, false);
        append(out, colour ? COLOUR_REMARK : COLOUR_NONE, "note: ");
        append(out, COLOUR_NONE, step->note ? step->note : "it is here too");
        g_string_append_c(out, '\n');
        append_code(out, step, false);
    }
    VEC_EACH (line, finding->evidence) {
        g_string_append(out, "  ");
        append(out, colour ? COLOUR_REMARK : COLOUR_NONE, *line);
        g_string_append_c(out, '\n');
    }
}
