// Reads any text as a model's answer. What passes may have no directive but an include of a system
// header, or one for a macro.
#include "refine/answer.h"

#include <glib.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    g_autofree char *text = g_strndup(size ? (const char *)bytes : "", size);
    const char *code = answer_code(&arena, text, "f");
    code = answer_screen(&arena, code ? code : text, size % 2).code;
    g_auto(GStrv) lines = g_strsplit(code ? code : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_suffix(*line, "\\") ||
            (*g_strchug(*line) == '#' &&
             !g_regex_match_simple("^#\\s*(define|undef|include\\s*<\\w[^.]*\\.h>)", *line, 0, 0)))
            abort();
    arena_free(&arena);
    return 0;
}
