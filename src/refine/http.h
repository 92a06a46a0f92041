// One POST of JSON, through libcurl. That is loaded on first use, as it is slow to load.
#pragma once

#include "base/error.h"

typedef enum {
    HTTP_ANSWERED,
    HTTP_UNREACHABLE,
    HTTP_TIMED_OUT,
    HTTP_BROKEN, // the answer stopped short, or was too large
} HttpEnd;

typedef struct {
    HttpEnd end;
    long status;
    const char *cause; // unless it was answered
    long wait;         // the seconds that Retry-After asks for, or 0
} HttpResult;

// `key` may be NULL. The answer goes to `body`.
HttpResult http_post(const char *url, const char *key, const char *json, unsigned seconds,
                     GString *body);
