// sudo 1.9.5, set_cmnd: a backslash at the end makes unescaping step over the terminator.
// https://www.cve.org/CVERecord?id=CVE-2021-3156
//
// gap: what lies past a terminator is unknown, so nothing shows how long the copy gets.
// expect: heap-overflow
// input: a\\\x00{20}
#include "pair.h"

static char *unescape(const char *from) {
    char *result = malloc(strlen(from) + 1), *to = result;
    if (!result)
        return NULL;
    while (*from) {
        if (from[0] == '\\' FIX(&&from[1]))
            from++;
        *to++ = *from++;
    }
    *to = 0;
    return result;
}

int main(void) {
    char words[64] = {0};
    if (!fread(words, 1, sizeof words - 2, stdin))
        return 1;
    free(unescape(words));
    return 0;
}
