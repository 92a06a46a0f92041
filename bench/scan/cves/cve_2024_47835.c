// GStreamer 1.24, parse_lrc: the closing bracket that strchr looks for may be missing.
// https://www.cve.org/CVERecord?id=CVE-2024-47835
//
// expect: null-dereference
// input: [00:01.20\n
#include "pair.h"

static char *parse_lyric(const char *line) {
    unsigned minutes, seconds, rest;
    if (sscanf(line, "[%u:%02u.%02u]", &minutes, &seconds, &rest) != 3)
        return NULL;
    const char *start = strchr(line, ']');
    FIX(if (!start) return NULL;) return strdup(start + 1);
}

int main(void) {
    char line[80];
    char *text = fgets(line, sizeof line, stdin) ? parse_lyric(line) : NULL;
    if (text)
        fputs(text, stdout);
    free(text);
    return 0;
}
