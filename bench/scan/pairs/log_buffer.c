// A logging helper formats without a limit.
//
// expect: stack-overflow
// input: {150}\n
// reach: across functions
#include "pair.h"

static void note(const char *format, ...) {
    char entry[96];
    va_list list;
    va_start(list, format);
    EITHER(vsprintf(entry, format, list), vsnprintf(entry, sizeof entry, format, list));
    va_end(list);
    puts(entry);
}

int main(void) {
    char line[256];
    if (fgets(line, sizeof line, stdin))
        note("unknown command %s", line);
    return 0;
}
