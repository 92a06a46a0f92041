#include "quality/tokens.h"

enum { LONGEST_DELIMITER = 16, KEYWORD_SLOTS = 512 };

static const char keywords[] =
    "alignas alignof and asm auto break case catch class co_await co_return co_yield const "
    "const_cast constexpr continue decltype default delete do dynamic_cast else enum extern for "
    "goto if inline new noexcept not operator or register reinterpret_cast return sizeof static "
    "static_cast struct switch template this throw try typedef typeid typename union using "
    "volatile while";
static const char types[] = "bool char double float int long short signed unsigned void";
static const char pairs[] = "->::##&&||++--<<>><=>===!=+=-=*=/=%=&=|=^=";

// An open hash table, whose empty slots are names.
static struct {
    uint32_t hash;
    TokenKind kind;
} known[KEYWORD_SLOTS];

static uint32_t slot_of(uint32_t hash) {
    uint32_t slot = hash % KEYWORD_SLOTS;
    while (known[slot].kind != TOKEN_NAME && known[slot].hash != hash)
        slot = (slot + 1) % KEYWORD_SLOTS;
    return slot;
}

static void learn(const char *words, TokenKind kind) {
    for (size_t length; (length = strcspn(words, " ")); words += length + !!words[length]) {
        uint32_t hash = word_hash(words, length), slot = slot_of(hash);
        known[slot].hash = hash;
        known[slot].kind = kind;
    }
}

static void *learn_all(void *unused) {
    learn(keywords, TOKEN_KEYWORD);
    learn(types, TOKEN_TYPE);
    return unused;
}

// The length of a backslash and the line's end after it, or 0.
static unsigned splice_at(const char *at) {
    return *at != '\\' ? 0 : at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

// An open quote ends with its line, as in the prose of an `#if 0`.
static const char *after_quoted(const char *at, const char *end) {
    char quote = *at++;
    while (at < end && *at != quote && *at != '\n')
        at += splice_at(at) ? splice_at(at) : 1U + (*at == '\\' && at + 1 < end);
    return at + (at < end && *at == quote);
}

static const char *after_raw(const char *at, const char *end) {
    const char *open = memchr(at, '(', MIN((size_t)(end - at), LONGEST_DELIMITER + 2));
    if (!open)
        return after_quoted(at, end);
    char close[LONGEST_DELIMITER + 2] = ")";
    size_t length = (size_t)(open - at);
    memcpy(close + 1, at + 1, length - 1);
    close[length++] = '"';
    const char *found = memmem(open, (size_t)(end - open), close, length);
    return found ? found + length : end;
}

static const char *after_number(const char *at) {
    while (is_word_byte(*at) || *at == '.' || (*at == '\'' && is_word_byte(at[1])) ||
           ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        at++;
    return at;
}

static const char *after_token(const char *at, const char *end, uint8_t *kind) {
    *kind = TOKEN_NUMBER;
    if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1])))
        return after_number(at);
    const char *start = at;
    while (is_word_byte(*at))
        at++;
    *kind = TOKEN_TEXT;
    if ((*at == '"' || *at == '\'') && start + strspn(start, "LUu8R") == at)
        return at > start && at[-1] == 'R' ? after_raw(at, end) : after_quoted(at, end);
    *kind = at > start ? TOKEN_NAME : TOKEN_MARK;
    if (at > start)
        return at;
    for (const char *pair = pairs; g_ascii_ispunct(at[1]) && *pair; pair += 2)
        if (pair[0] == at[0] && pair[1] == at[1])
            return at + 2;
    return at + 1;
}

// Returns `at` if no comment, space or splice starts there.
static const char *after_blank(const char *at, const char *end) {
    if (at[0] == '/' && at[1] == '*') {
        const char *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
        return close ? close + 2 : end;
    }
    if (at[0] == '/' && at[1] == '/') {
        while (at < end && *at != '\n')
            at += MAX(splice_at(at), 1);
        return at;
    }
    while (*at != '\n' && g_ascii_isspace(*at))
        at++;
    return at + splice_at(at);
}

Tokens tokens_read(const char *text, uint32_t size, Arena *arena) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, learn_all, NULL);
    Tokens tokens = {0};
    const char *end = text + size, *at = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0);
    bool in_directive = false, starts_line = true;
    for (uint32_t line = 1; at < end;) {
        const char *next = *at == '\n' ? at + 1 : after_blank(at, end);
        if (*at == '\n') {
            in_directive = false;
            starts_line = true;
        } else if (next == at) {
            in_directive |= starts_line && *at == '#';
            starts_line = false;
            Token token = {(uint32_t)(at - text), .line = line, .in_directive = in_directive};
            next = after_token(at, end, &token.kind);
            token.length = (uint32_t)(next - at);
            token.hash = word_hash(at, token.length);
            if (token.kind == TOKEN_NAME)
                token.kind = known[slot_of(token.hash)].kind;
            VEC_PUSH(arena, tokens, token);
        }
        for (; at < next; at++)
            line += *at == '\n';
    }
    return tokens;
}

uint32_t tokens_find(Tokens tokens, uint32_t offset) {
    uint32_t low = 0, high = tokens.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (tokens.at[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
