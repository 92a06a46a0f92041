// A code picks from a table that is too short.
//
// expect: buffer-overread
// input: 5\n
// reach: across functions
#include "pair.h"

static const char *status_text(unsigned code) {
    static const char *const texts[] = {"ok", "busy", "denied", "gone"};
    return code < EITHER(8, 4) ? texts[code] : "unknown";
}

int main(void) {
    unsigned code;
    return scanf("%u", &code) != 1 || puts(status_text(code)) < 0;
}
