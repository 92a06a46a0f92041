// A summary for people. Every form shows tables from one list; the HTML page has all of them.
#pragma once

#include "bench/json.h"

typedef enum { FORM_TEXT, FORM_MARKDOWN, FORM_HTML } Form;

// For g_free.
char *summary_render(const json_t *summary, Form form);
