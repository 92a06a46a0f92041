// The result of a read that failed is used as an index.
//
// expect: buffer-underwrite
#include "pair.h"

int main(void) {
    char reply[64];
    ssize_t got = read(99, reply, sizeof reply - 1);
    FIX(if (got < 0) return 1;)
    reply[got] = 0;
    return puts(reply) < 0;
}
