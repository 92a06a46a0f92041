// A message with input in it is used as a format.
//
// expect: format-string
// input: %s%s%s%s%s%s%s%s%n%n%n\n
// reach: across functions
#include "pair.h"

static void complain(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vfprintf(stderr, format, list);
    va_end(list);
}

int main(void) {
    char line[64], message[100];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    snprintf(message, sizeof message, "bad request: %s", line);
    EITHER(complain(message), complain("%s", message));
    return 0;
}
