// Asks a model one question, by Ollama's API or OpenAI's. Only the chat call is used.
#pragma once

#include "refine/settings.h"

typedef struct {
    const char *system, *user;
    bool wants_json; // a small model keeps to that only if the server makes it
} Prompt;

typedef enum {
    CHAT_ANSWERED,
    CHAT_CUT_OFF,
    CHAT_REFUSED,
    CHAT_BROKEN,   // this request failed, but another may not
    CHAT_TOO_LONG, // the prompt is
    CHAT_UNUSABLE, // no request to this server will work
} ChatEnd;

typedef struct {
    ChatEnd end;
    const char *text; // the answer, or else what went wrong; never with the key in it
    uint32_t prompt_tokens, answer_tokens;
} Reply;

// Rounds get different seeds, so that a prompt that comes again may get another answer.
Reply chat_ask(const Settings *settings, const char *endpoint, Prompt prompt, uint32_t round,
               Arena *arena);
