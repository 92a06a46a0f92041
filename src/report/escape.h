// Keeps hostile text, such as the names and strings in a binary, mere text in each output.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

// Appends `text` on one line, with C escapes for whatever a terminal would not simply show:
// control characters, changes of writing direction and invalid UTF-8.
void escape_terminal(GString *out, const char *text);
// Appends a CSV field. One that a spreadsheet would run as a formula gets a leading apostrophe.
void escape_csv(GString *out, const char *text);
// Appends a quoted string of Graphviz's DOT language.
void escape_dot(GString *out, const char *text);

// A JSON string, with U+FFFD for invalid UTF-8; null for NULL.
json_t *escape_json(const char *text);
// Addresses are strings such as "0x1040", since many readers of JSON round large numbers.
json_t *escape_json_address(uint64_t address);
// Appends `value` as one line of ASCII with no newline, and releases it.
void escape_json_append(GString *out, json_t *value);
