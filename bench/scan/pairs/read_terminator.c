// The terminator goes after a full buffer.
//
// expect: stack-overflow
// input: {200}
#include "pair.h"

int main(void) {
    char request[128];
    ssize_t got = read(0, request, sizeof request - EITHER(0, 1));
    if (got <= 0)
        return 1;
    request[got] = 0;
    return strncmp(request, "GET ", 4) != 0;
}
