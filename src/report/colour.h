// Colour for terminals. Taking the escape codes out again gives the text as it was.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    COLOUR_NONE,
    COLOUR_KEYWORD,
    COLOUR_TYPE,
    COLOUR_NAME, // of a function
    COLOUR_NUMBER,
    COLOUR_STRING,
    COLOUR_REMARK,
} Colour;

void colour_append(GString *out, Colour colour, const char *text, size_t length);
// Appends C source, with a colour for each kind of token.
void colour_append_c(GString *out, const char *source);
