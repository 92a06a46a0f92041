#include "report/colour.h"

#include <string.h>

static const char *const codes[] = {
    [COLOUR_KEYWORD] = "\033[35m", [COLOUR_TYPE] = "\033[34m",   [COLOUR_NAME] = "\033[1m",
    [COLOUR_NUMBER] = "\033[36m",  [COLOUR_STRING] = "\033[32m", [COLOUR_REMARK] = "\033[2m",
};

static const char *const keywords[] = {
    "break", "case",   "continue", "default", "do",     "else",   "extern",  "for",   "goto",
    "if",    "inline", "return",   "sizeof",  "static", "switch", "typedef", "while", NULL};
static const char *const type_words[] = {
    "bool",  "char",   "const",  "double", "enum",     "float", "int",      "long",
    "short", "signed", "struct", "union",  "unsigned", "void",  "volatile", NULL};

void colour_append(GString *out, Colour colour, const char *text, size_t length) {
    if (colour != COLOUR_NONE)
        g_string_append(out, codes[colour]);
    g_string_append_len(out, text, (gssize)length);
    if (colour != COLOUR_NONE)
        g_string_append(out, "\033[0m");
}

static bool is_among(const char *const *words, const char *word, size_t length) {
    for (; *words; words++)
        if (strncmp(*words, word, length) == 0 && !(*words)[length])
            return true;
    return false;
}

static Colour word_colour(const char *word, size_t length) {
    if (g_ascii_isdigit(*word))
        return COLOUR_NUMBER;
    if (is_among(keywords, word, length))
        return COLOUR_KEYWORD;
    if (is_among(type_words, word, length) || (length > 2 && !memcmp(word + length - 2, "_t", 2)))
        return COLOUR_TYPE;
    return word[length] == '(' ? COLOUR_NAME : COLOUR_NONE;
}

static size_t literal_length(const char *text) {
    size_t length = 1;
    while (text[length] && text[length] != *text)
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] != 0);
}

// The length of the token that `text` starts with.
static size_t read_token(const char *text, Colour *colour) {
    *colour = COLOUR_REMARK;
    if (*text == '#' || (text[0] == '/' && text[1] == '/'))
        return strcspn(text, "\n");
    if (text[0] == '/' && text[1] == '*') {
        const char *end = strstr(text + 2, "*/");
        return end ? (size_t)(end - text) + 2 : strlen(text);
    }
    *colour = COLOUR_STRING;
    if (*text == '"' || *text == '\'')
        return literal_length(text);
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    *colour = length ? word_colour(text, length) : COLOUR_NONE;
    return MAX(length, 1);
}

void colour_append_c(GString *out, const char *source) {
    while (*source) {
        Colour colour;
        size_t length = read_token(source, &colour);
        colour_append(out, colour, source, length);
        source += length;
    }
}
