// The token pass: findings that only the text of Rust or Swift shows.
#pragma once

#include "scan/managed/tokens.h"

// Code that the names in `defined` switch off is passed over, and so are Rust's tests.
void text_find_faults(const char *path, Words defined, Warnings *warnings, Arena *arena);
// The same, given the file's tokens.
void text_find_in(const Token *first, const char *path, Words defined, Warnings *warnings,
                  Arena *arena);
// If this token starts an unsafe block or function of Rust, the brace that opens its body.
const Token *text_unsafe_body(const Token *at);
