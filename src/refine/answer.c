#include "refine/answer.h"

#include <glib.h>

const char *answer_after_thinking(const char *answer) {
    const char *end = g_strrstr(answer, "</think>");
    return end ? end + strlen("</think>") : answer;
}

static size_t fence_length(const char *line) {
    size_t length = strspn(line + strspn(line, " \t"), "`");
    return length >= 3 ? length : 0;
}

static bool defines_something(const char *code) {
    return g_regex_match_simple("\\)\\s*\\{", code, G_REGEX_RAW, 0);
}

const char *answer_code(Arena *arena, const char *answer) {
    g_auto(GStrv) lines = g_strsplit(answer_after_thinking(answer), "\n", -1);
    g_autoptr(GString) block = g_string_new(NULL), best = g_string_new(NULL);
    size_t open = 0;
    bool has_fences = false;
    for (char **line = lines;; line++) {
        size_t fence = *line ? fence_length(*line) : open;
        if (open && fence >= open) {
            // A short block after the code is an example of its use.
            if (defines_something(block->str) && 2 * block->len >= best->len)
                g_string_assign(best, block->str);
            open = 0;
        } else if (!open && fence) {
            g_string_truncate(block, 0);
            open = fence;
            has_fences = true;
        } else if (*line) {
            g_string_append_printf(block, "%s\n", g_strchomp(*line));
        }
        if (!*line)
            break;
    }
    if (!has_fences && defines_something(block->str) &&
        g_str_has_suffix(g_strstrip(block->str), "}"))
        g_string_printf(best, "%s\n", block->str);
    return best->len ? arena_printf(arena, "%s", best->str) : NULL;
}

static bool matches(const char *pattern, const char *line) {
    return g_regex_match_simple(pattern, line, G_REGEX_RAW, 0);
}

// Whether a `#` on the line may start a directive. A comment before it may have begun anywhere
// above, so any that follows the end of one counts.
static bool may_be_directive(const char *line) {
    return matches("(^|\\*/)[^!-~]*(#|%:|\\?\\?=)", line);
}

Screened answer_screen(Arena *arena, const char *code, bool shares_file) {
    g_autoptr(GRegex) splice =
        g_regex_new("\\\\[ \\t\\f\\x0b]*(\\r\\n?|\\n\\r?)", G_REGEX_RAW, 0, NULL);
    g_autofree char *joined = g_regex_replace_literal(splice, code, -1, 0, "", 0, NULL);
    g_auto(GStrv) lines = g_strsplit_set(joined, "\r\n", -1);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        bool includes =
            matches("^\\s*#\\s*include\\s*<\\w[\\w-]*(/\\w[\\w-]*)*\\.h>\\s*(//[^#%?]*)?$", *line);
        bool is_macro =
            matches("^\\s*#\\s*(define|undef|if|ifdef|ifndef|elif|else|endif)\\b", *line) &&
            !matches("\\*/[^!-~]*(#|%:|\\?\\?=)", *line);
        // Removing one splice may leave another.
        if (g_str_has_suffix(g_strchomp(*line), "\\") ||
            matches("_Pragma|__has_(include|embed)", *line) ||
            (may_be_directive(*line) && !includes && (shares_file || !is_macro)))
            return (Screened){
                NULL, arena_printf(arena,
                                   "It may include only system headers, and may have no %s. "
                                   "This line is not allowed: %.200s",
                                   shares_file ? "other directive" : "pragma", *line)};
        if (!includes || !shares_file || matches("<(std(bool|def|int|arg)|limits)\\.h>", *line))
            g_string_append_printf(kept, "%s%s", *line, line[1] ? "\n" : "");
    }
    return (Screened){arena_printf(arena, "%s", kept->str + strspn(kept->str, "\n")), NULL};
}
