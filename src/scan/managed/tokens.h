// Rust or Swift source as tokens, for what leaves no trace in an object. Any bytes are accepted.
#pragma once

#include "scan/inputs.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_STRING, TOKEN_MARK } TokenKind;

typedef struct {
    TokenKind kind;
    const char *text; // a mark is one character, and a string is without its quotes
    uint32_t line, column;
    uint32_t span;    // of an opening bracket: how many tokens later it is closed; else 0
    bool starts_line; // nothing but comments comes before it
    bool is_safe;     // a comment that says SAFETY ends at most a few lines above it
} Token;

// The first token. The list has TOKEN_MARGIN ends before it and after it, so one may look that far.
enum { TOKEN_MARGIN = 8 };
const Token *tokens_parse(const char *text, Language language, Arena *arena);
// A file that can't be read has none.
const Token *tokens_of_file(const char *path, Arena *arena);

// Whether these words and marks come next. They are between spaces; `?` is any word, and `"` any
// string.
bool tokens_are(const Token *at, const char *pattern);
// The next one, past whatever brackets this one opens.
static inline const Token *token_after(const Token *at) {
    return at + at->span + 1;
}
