#include "scan/managed/tokens.h"

#include "base/text.h"

enum { DEEPEST_STRING = 32, SAFETY_REACH = 3 };

typedef struct {
    Language language;
    const char *at, *line_start;
    uint32_t line, safety_line;
    Arena *arena;
    VEC(Token) tokens;
    Indices open; // brackets
} Lexer;

static bool is_word(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (uint8_t)c >= 0x80;
}

static void advance(Lexer *l, const char *to) {
    for (; l->at < to; l->at++) {
        if (*l->at == '\n') {
            l->line++;
            l->line_start = l->at + 1;
        }
    }
}

// Block comments nest in both languages.
static const char *comment_end(const char *at) {
    if (at[1] == '/')
        return at + strcspn(at, "\n");
    size_t depth = 0;
    do {
        bool opens = at[0] == '/' && at[1] == '*', closes = at[0] == '*' && at[1] == '/';
        depth += (size_t)opens - closes;
        at += opens || closes ? 2 : 1;
    } while (*at && depth);
    return at;
}

// A comment that goes on from one about safety is part of it.
static void pass_comment(Lexer *l) {
    const char *end = comment_end(l->at);
    size_t length = (size_t)(end - l->at);
    bool is_about = memmem(l->at, length, "SAFETY", 6) || memmem(l->at, length, "Safety", 6) ||
                    (l->safety_line && l->line == l->safety_line + 1 &&
                     l->line_start + strspn(l->line_start, " \t") == l->at);
    advance(l, end);
    l->safety_line = is_about ? l->line : l->safety_line;
}

typedef struct {
    const char *start, *end, *next; // of its contents, and what follows it
} Quoted;

static Quoted string_at(const Lexer *l, const char *at, unsigned depth);

// Swift's `\(` starts code, which may hold strings.
static const char *interpolation_end(const Lexer *l, const char *at, unsigned depth) {
    for (size_t open = 1; *at && open;) {
        Quoted inner =
            *at == '"' && depth < DEEPEST_STRING ? string_at(l, at, depth + 1) : (Quoted){0};
        open += (size_t)(*at == '(') - (*at == ')');
        at = inner.next ? inner.next : at + 1;
    }
    return at;
}

// Gives nothing unless a string starts here.
static Quoted string_at(const Lexer *l, const char *at, unsigned depth) {
    bool is_rust = l->language == LANGUAGE_RUST;
    at += is_rust && (*at == 'b' || *at == 'c');
    bool is_raw = is_rust && *at == 'r';
    at += is_raw;
    size_t hashes = 0;
    while ((is_raw || !is_rust) && at[hashes] == '#' && hashes < UINT8_MAX)
        hashes++;
    at += hashes;
    if (*at != '"')
        return (Quoted){0};
    size_t quotes = !is_rust && g_str_has_prefix(at, "\"\"\"") ? 3 : 1;
    const char *start = at += quotes;
    while (*at && (is_rust || quotes > 1 || *at != '\n')) {
        size_t seen = 0;
        while (seen < quotes + hashes && at[seen] == (seen < quotes ? '"' : '#'))
            seen++;
        if (seen == quotes + hashes)
            return (Quoted){start, at, at + seen};
        bool escapes = *at == '\\' && at[1] && !is_raw && !hashes;
        at = escapes && !is_rust && at[1] == '(' ? interpolation_end(l, at + 2, depth)
                                                 : at + 1 + escapes;
    }
    return (Quoted){start, at, at};
}

// The end of Rust's 'x' or '\n', or NULL for the mark of a lifetime.
static const char *character_end(const char *at) {
    if (*at != '\'' || !at[1])
        return NULL;
    const char *end = at + 2;
    if (at[1] == '\\' && *end)
        end += 1 + strcspn(end + 1, "'\n");
    while (((uint8_t)*end & 0xc0) == 0x80)
        end++;
    return *end == '\'' ? end + 1 : NULL;
}

static void add(Lexer *l, TokenKind kind, const char *start, const char *end) {
    uint32_t index = l->tokens.count;
    char *text = arena_copy(l->arena, start, (size_t)(end - start) + 1);
    text[end - start] = 0;
    VEC_PUSH(l->arena, l->tokens,
             (Token){kind, text, l->line, (uint32_t)(l->at - l->line_start) + 1,
                     .starts_line = l->tokens.at[index - 1].line != l->line,
                     .is_safe = l->safety_line && l->line - l->safety_line <= SAFETY_REACH});
    if (kind == TOKEN_MARK && strchr("([{", *text)) {
        VEC_PUSH(l->arena, l->open, index);
    } else if (kind == TOKEN_MARK && strchr(")]}", *text) && l->open.count) {
        uint32_t first = l->open.at[--l->open.count];
        l->tokens.at[first].span = index - first;
    }
}

static void add_margin(Lexer *l) {
    for (unsigned i = 0; i < TOKEN_MARGIN; i++)
        VEC_PUSH(l->arena, l->tokens, (Token){.text = ""});
}

const Token *tokens_parse(const char *text, Language language, Arena *arena) {
    Lexer l = {language, text, text, 1, .arena = arena};
    add_margin(&l);
    while (*l.at) {
        const char *end = l.at + 1;
        const char *character = language == LANGUAGE_RUST ? character_end(l.at) : NULL;
        Quoted string = string_at(&l, l.at, 0);
        if (l.at[0] == '/' && (l.at[1] == '/' || l.at[1] == '*')) {
            pass_comment(&l);
            continue;
        }
        if (string.next) {
            add(&l, TOKEN_STRING, string.start, string.end);
            end = string.next;
        } else if (character) {
            end = character;
        } else if (!g_ascii_isspace(*l.at)) {
            while (is_word(*l.at) && is_word(*end))
                end++;
            add(&l, is_word(*l.at) ? TOKEN_WORD : TOKEN_MARK, l.at, end);
        }
        advance(&l, end);
    }
    add_margin(&l);
    return l.tokens.at + TOKEN_MARGIN;
}

const Token *tokens_of_file(const char *path, Arena *arena) {
    g_autofree char *text =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? text_read(path, TEXT_LARGEST, NULL) : NULL;
    return tokens_parse(text ? text : "", path_language(path), arena);
}

bool tokens_are(const Token *at, const char *pattern) {
    for (; *pattern; at++) {
        size_t length = strcspn(pattern, " ");
        bool is_same = *pattern == '"' ? at->kind == TOKEN_STRING
                       : *pattern == '?'
                           ? at->kind == TOKEN_WORD
                           : at->kind != TOKEN_STRING && strncmp(at->text, pattern, length) == 0 &&
                                 !at->text[length];
        if (!is_same)
            return false;
        pattern += length + (pattern[length] == ' ');
    }
    return true;
}
