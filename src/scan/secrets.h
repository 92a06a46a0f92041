// What credentials look like.
#pragma once

#include "base/arena.h"

// Whether it is the name of a password, a key or a token.
bool secret_is_name(const char *name);
// Whether a constant under such a name may be one, and is no prompt, format or name of a setting.
bool secret_is_value(const char *text);
// Whether the text holds the token of a well-known service, or a private key.
bool secret_is_token(const char *text);
// `name` is NULL for a token. No message repeats the secret.
const char *secret_message(const char *name, Arena *arena);
