// Text that only looks like a comment must hide nothing, so this steps over each language's
// strings.
#include "report/comments.h"

#include <glib.h>

#define DIRECTIVE "assay-ignore"

enum { NO_TARGET = INT32_MAX, LONGEST_DELIMITER = 16 };

typedef enum { SYNTAX_C, SYNTAX_RUST, SYNTAX_SWIFT } Syntax;

typedef struct {
    Syntax syntax;
    const char *at, *line_start;
    uint32_t line, code_line; // the latter is the last that had code
    Suppressions found;
    uint32_t settled;                    // how many of them have their line of code
    uint32_t reason_line, reason_column; // where the last one's reason may go on
    GString *reason;
    Arena *arena;
} Lexer;

bool path_is_included(const char *path) {
    static const char *const endings[] = {".h",   ".hh",  ".hpp", ".hxx", ".h++", ".inc",
                                          ".inl", ".ipp", ".tcc", ".def", NULL};
    const char *dot = strrchr(path, '.');
    return dot && g_strv_contains(endings, dot);
}

bool comments_are_read(const char *path) {
    static const char *const endings[] = {".c", ".cc", ".cpp",   ".cxx", ".c++",
                                          ".C", ".rs", ".swift", NULL};
    const char *dot = strrchr(path, '.');
    return path_is_included(path) || (dot && g_strv_contains(endings, dot));
}

size_t comments_code_length(const char *line) {
    const char *at = strstr(line, DIRECTIVE);
    while (at && at > line && strchr(" \t", at[-1]))
        at--;
    bool follows = at && at - line >= 2 && at[-2] == '/' && strchr("/*", at[-1]);
    return follows ? (size_t)(at - 2 - line) : strlen(line);
}

static void skip_to(Lexer *x, const char *end) {
    for (; x->at < end; x->at++) {
        if (*x->at == '\n' || (*x->at == '\r' && x->at[1] != '\n')) {
            x->line++;
            x->line_start = x->at + 1;
        }
    }
}

static void finish_reason(Lexer *x) {
    if (x->found.count)
        x->found.at[x->found.count - 1].reason =
            arena_printf(x->arena, "%s", g_strstrip(x->reason->str));
    g_string_truncate(x->reason, 0);
}

static void read_directive(Lexer *x, char *text, bool is_for_file) {
    Suppression made = {x->line,
                        is_for_file               ? 0
                        : x->code_line == x->line ? x->line
                                                  : NO_TARGET,
                        .reason = ""};
    char *colon = strchr(text, ':');
    finish_reason(x);
    if (colon) {
        g_string_append(x->reason, colon + 1);
        *colon = 0;
    }
    g_auto(GStrv) names = g_strsplit_set(text, ", \t", -1);
    for (char **name = names; *name; name++)
        if (**name)
            VEC_PUSH(x->arena, made.rules, arena_printf(x->arena, "%s", *name));
    VEC_PUSH(x->arena, x->found, made);
}

// One line of a comment. A formatter wraps a long reason onto lines that start at the same column.
static void read_comment_line(Lexer *x, const char *end) {
    const char *start = x->at + MIN(strspn(x->at, "/*! \t"), (size_t)(end - x->at));
    uint32_t column = (uint32_t)(start - x->line_start);
    g_autofree char *text = g_strchomp(g_strndup(start, (size_t)(end - start)));
    bool is_for_file = g_str_has_prefix(text, DIRECTIVE "-file");
    size_t length = strlen(is_for_file ? DIRECTIVE "-file" : DIRECTIVE);
    if (g_str_has_prefix(text, DIRECTIVE) && strchr(" \t:", text[length]))
        read_directive(x, text + length, is_for_file);
    else if (*text && x->line == x->reason_line && column == x->reason_column &&
             x->code_line != x->line)
        g_string_append_printf(x->reason, " %s", text);
    else
        return;
    x->reason_line = x->line + 1;
    x->reason_column = column;
}

static void read_comment(Lexer *x, const char *end) {
    while (x->at < end) {
        const char *stop = x->at;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        read_comment_line(x, stop);
        skip_to(x, stop < end ? stop + 1 : end);
    }
}

// Where its closing mark starts. Rust's and Swift's comments nest.
static const char *block_end(const Lexer *x) {
    const char *at = x->at + 2;
    for (size_t depth = 1; *at; at++) {
        if (at[0] == '*' && at[1] == '/') {
            if (!--depth)
                break;
            at++;
        } else if (at[0] == '/' && at[1] == '*' && x->syntax != SYNTAX_C) {
            depth++;
            at++;
        }
    }
    return at;
}

// Past `closer`. A string of one line ends with its line, as `#error don't` needs.
static const char *string_end(const char *at, const char *closer, bool has_escapes,
                              bool is_one_line) {
    size_t length = strlen(closer);
    for (; *at && !(is_one_line && (*at == '\n' || *at == '\r')); at++) {
        if (strncmp(at, closer, length) == 0)
            return at + length;
        if (has_escapes && *at == '\\' && at[1])
            at += at[1] == '\r' && at[2] == '\n' ? 2 : 1;
    }
    return at;
}

// A string with any number of # around it: r#"..."# in Rust, and #"..."# or """...""" in Swift.
static const char *fenced_end(const Lexer *x, const char *at) {
    int hashes = (int)MIN(strspn(at, "#"), UINT8_MAX);
    if (at[hashes] != '"')
        return at + hashes;
    bool is_swift = x->syntax == SYNTAX_SWIFT;
    const char *quotes = is_swift && strncmp(at + hashes, "\"\"\"", 3) == 0 ? "\"\"\"" : "\"";
    g_autofree char *closer = g_strdup_printf("%s%.*s", quotes, hashes, at);
    return string_end(at + strlen(closer), closer, is_swift && !hashes, is_swift && !quotes[1]);
}

// A name or a number, with the raw string that it may be the prefix of.
static const char *word_end(const Lexer *x) {
    const char *at = x->at;
    bool has_separators = x->syntax == SYNTAX_C && g_ascii_isdigit(*at);
    while (g_ascii_isalnum(*at) || *at == '_' || (has_separators && *at == '\''))
        at++;
    if (at - x->at > 3 || (*at != '"' && *at != '#'))
        return at;
    g_autofree char *word = g_strndup(x->at, (size_t)(at - x->at));
    if (x->syntax == SYNTAX_RUST && g_strv_contains((const char *[]){"r", "br", "cr", NULL}, word))
        return fenced_end(x, at);
    const char *open = memchr(at, '(', strnlen(at, LONGEST_DELIMITER + 2));
    if (x->syntax != SYNTAX_C || *at != '"' || !open ||
        !g_strv_contains((const char *[]){"R", "LR", "uR", "UR", "u8R", NULL}, word))
        return at;
    g_autofree char *closer = g_strdup_printf(")%.*s\"", (int)(open - at - 1), at + 1);
    return string_end(open + 1, closer, false, false);
}

// As against a lifetime.
static bool is_rust_character(const char *at) {
    return at[1] == '\\' || (at[1] && *g_utf8_find_next_char(at + 1, NULL) == '\'');
}

static const char *token_end(const Lexer *x) {
    const char *at = x->at;
    if (g_ascii_isalnum(*at) || *at == '_')
        return word_end(x);
    if (x->syntax == SYNTAX_SWIFT)
        return *at == '"' || *at == '#' ? fenced_end(x, at) : at + 1;
    if (*at == '"')
        return string_end(at + 1, "\"", true, x->syntax == SYNTAX_C);
    if (*at == '\'' && (x->syntax == SYNTAX_C || is_rust_character(at)))
        return string_end(at + 1, "'", true, true);
    return at + 1;
}

static void read_code(Lexer *x) {
    for (; x->settled < x->found.count; x->settled++)
        if (x->found.at[x->settled].target == NO_TARGET)
            x->found.at[x->settled].target = x->line;
    skip_to(x, token_end(x));
    x->code_line = x->line;
}

Suppressions comments_read(const char *path, const char *text, Arena *arena) {
    if (!strstr(text, DIRECTIVE))
        return (Suppressions){0};
    g_autoptr(GString) reason = g_string_new(NULL);
    text += g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    Lexer x = {g_str_has_suffix(path, ".rs")      ? SYNTAX_RUST
               : g_str_has_suffix(path, ".swift") ? SYNTAX_SWIFT
                                                  : SYNTAX_C,
               text,
               text,
               1,
               .reason = reason,
               .arena = arena};
    while (*x.at) {
        if (x.at[0] == '/' && x.at[1] == '/') {
            read_comment(&x, x.at + strcspn(x.at, "\r\n"));
        } else if (x.at[0] == '/' && x.at[1] == '*') {
            read_comment(&x, block_end(&x));
            x.at += *x.at ? 2 : 0;
        } else if (g_ascii_isspace(*x.at)) {
            skip_to(&x, x.at + 1);
        } else {
            read_code(&x);
        }
    }
    finish_reason(&x);
    return x.found;
}
