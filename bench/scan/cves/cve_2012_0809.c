// sudo 1.8.3, sudo_debug: the program's name becomes part of a format.
// https://www.cve.org/CVERecord?id=CVE-2012-0809
//
// expect: format-string
// input: %s%s%s%s%s%s%s%s%n%n%n
#include "pair.h"

static void debug(const char *program, const char *format, ...) {
    char whole[128];
    va_list list;
    FIX(fputs(program, stderr); program = "";)
    snprintf(whole, sizeof whole, "%s: %s\n", program, format);
    va_start(list, format);
    vfprintf(stderr, whole, list);
    va_end(list);
}

int main(void) {
    char program[64];
    if (fgets(program, sizeof program, stdin))
        debug(program, "settings: %d", 1);
    return 0;
}
