// Splits C and C++ into tokens, without preprocessing. libclang can do that only for a file that it
// has parsed, and the files that it has not are evidence too.
#pragma once

#include "quality/facts.h"

typedef enum {
    TOKEN_NAME,
    TOKEN_KEYWORD,
    TOKEN_TYPE, // a keyword that names one
    TOKEN_NUMBER,
    TOKEN_TEXT, // a string or a character
    TOKEN_MARK,
} TokenKind;

typedef struct {
    uint32_t offset, length, line, hash;
    uint8_t kind;
    bool in_directive;
} Token;
typedef VEC(Token) Tokens;

// `text` has a zero byte after its `size`. Comments are left out.
Tokens tokens_read(const char *text, uint32_t size, Arena *arena);
// The index of the first token that starts at or after `offset`.
uint32_t tokens_find(Tokens tokens, uint32_t offset);

static inline bool token_is(const Token *token, const char *text) {
    return token->hash == word_hash(text, strlen(text));
}
