#include "refine/answer.h"

#include <glib.h>

enum { LARGEST_CODE = 1 << 20 };

// The first match, or NULL.
static const char *find(Arena *arena, const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) error = NULL;
    g_regex_match_full(regex, text, -1, 0, 0, &match, &error);
    // A text that is too hard to search must not pass for one with no match.
    g_autofree char *found = error                         ? g_strndup(text, 40)
                             : g_match_info_matches(match) ? g_match_info_fetch(match, 0)
                                                           : NULL;
    return found ? arena_printf(arena, "%s", found) : NULL;
}

static const char *replace(Arena *arena, const char *pattern, const char *text, const char *with) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *changed = g_regex_replace_literal(regex, text, -1, 0, with, 0, NULL);
    return changed ? arena_printf(arena, "%s", changed) : text;
}

// A tag within a line of code is one of the binary's strings.
const char *answer_after_thinking(const char *answer) {
    const char *after = answer;
    for (const char *tag = answer; (tag = strstr(tag, "</think>")); tag++)
        if (tag == answer || tag[-1] == '\n' || strchr("\r\n`{", tag[strlen("</think>")]))
            after = tag + strlen("</think>");
    return after;
}

static size_t fence_length(const char *line) {
    size_t length = strspn(line + strspn(line, " \t"), "`");
    return length >= 3 ? length : 0;
}

// 2 if the code defines the function, 1 if it defines another, and else 0.
static unsigned worth_of(Arena *arena, const char *code, const char *name) {
    if (!strchr(code, '{') || !find(arena, "\\)\\s*+\\{", code))
        return 0;
    return find(arena, arena_printf(arena, "(?m)^(\\w[\\w *]*[ *])?%s *\\([^;{]*+\\{", name), code)
               ? 2
               : 1;
}

const char *answer_code(Arena *arena, const char *answer, const char *name) {
    g_auto(GStrv) lines = g_strsplit(answer_after_thinking(answer), "\n", -1);
    g_autoptr(GString) block = g_string_new(NULL), best = g_string_new(NULL);
    size_t open = 0;
    unsigned most = 0;
    bool has_fences = false;
    for (char **line = lines;; line++) {
        size_t fence = *line ? fence_length(*line) : open;
        if (open && fence >= open) {
            // A short block after the code is an example of its use.
            unsigned worth = worth_of(arena, block->str, name);
            if (worth > most || (worth && worth == most && 2 * block->len >= best->len)) {
                g_string_assign(best, block->str);
                most = worth;
            }
            open = 0;
        } else if (!open && fence) {
            g_string_truncate(block, 0);
            open = fence;
            has_fences = true;
        } else if (*line && (line[1] || **line)) {
            g_string_append_printf(block, "%s\n", g_strchomp(*line));
        }
        if (!*line)
            break;
    }
    if (!has_fences && worth_of(arena, block->str, name) &&
        g_str_has_suffix(g_strstrip(block->str), "}"))
        g_string_printf(best, "%s\n", block->str);
    return best->len ? arena_printf(arena, "%s", best->str) : NULL;
}

// Such characters could move a terminal's cursor, or make the code read otherwise than it runs.
static bool has_hidden_character(const char *code) {
    if (!g_utf8_validate(code, -1, NULL))
        return true;
    for (const char *at = code; *at; at = g_utf8_next_char(at))
        if (*at != '\n' && *at != '\t' && !g_unichar_isprint(g_utf8_get_char(at)))
            return true;
    return false;
}

#define HASH "(#|%:|\\?\\?=)"
#define INCLUDE "(?m)^[ \\t]*#[ \\t]*include[ \\t]*"
#define SYSTEM_HEADER "<\\w[\\w-]*(/\\w[\\w-]*)*\\.h>[ \\t]*(//[^#%?\\n]*)?$"

// This is what keeps files unread, so it trusts no view of where comments and strings end: any `#`
// at the start of a line, or after the end of a comment, counts. There is no `#if`, which could
// test for a file, or show the checker other code than the user's compiler.
static const char *forbidden_directive(Arena *arena, const char *code, bool shares_file) {
    code = replace(arena, INCLUDE SYSTEM_HEADER, code, "");
    if (!shares_file)
        code = replace(arena, "(?m)^[ \\t]*#[ \\t]*(define|undef)[ \\t]", code, "define ");
    return find(arena, "(?m)(^|\\*/)[^!-~\\n]*+" HASH ".*|(\\\\|\\?\\?/)[ \\t]*+$", code);
}

// These act where the check does not look: at start-up, at link time, or on other functions.
static const char *forbidden_word(Arena *arena, const char *code) {
    code = replace(
        arena,
        "//.*|/\\*(?s:.*?)\\*/|\"([^\"\\\\\\n]++|\\\\.)*+\"|'([^'\\\\\\n]++|\\\\.)*+'|"
        "__attribute__ *\\(\\( *(__)?(aligned|packed|unused|fallthrough|noreturn|may_alias|"
        "stdcall|fastcall|thiscall|cdecl|regparm|ms_abi|sysv_abi)(__)?(\\(\\d+\\))? *\\)\\)",
        code, " ");
    return find(arena,
                "\\b(asm|__asm\\w*|__attribute\\w*|__declspec|_Pragma|__has_\\w+|__\\w*CONCAT\\w*|"
                "__(LDBL_)?REDIRECT\\w*)\\b|" HASH HASH "|(\\[|<:)\\s*+(\\[|<:)",
                code);
}

Screened answer_screen(Arena *arena, const char *code, bool shares_file) {
    if (strlen(code) > LARGEST_CODE)
        return (Screened){NULL, "It is over 1 MB long."};
    if (has_hidden_character(code))
        return (Screened){NULL, "It has a control character; write those as escapes."};
    code = replace(arena, "\\\\[ \\t]*+\\n", code, "");
    const char *found = forbidden_directive(arena, code, shares_file);
    if (found)
        return (Screened){NULL,
                          arena_printf(arena,
                                       "It may include only system headers, and may have no other "
                                       "directive%s. This is not allowed: %s",
                                       shares_file ? "" : " but #define", found)};
    if ((found = forbidden_word(arena, code)))
        return (Screened){NULL, arena_printf(arena, "It must be plain C, with no `%s`.", found)};
    if (shares_file)
        code = replace(arena, INCLUDE "(?=<)(?!<(std(bool|def|int|arg)|limits)\\.h>)" SYSTEM_HEADER,
                       code, "");
    return (Screened){code + strspn(code, "\n"), NULL};
}
