// An error path frees what the shared ending frees too.
//
// expect: double-free
// input: XXXX
#include "pair.h"

int main(void) {
    int status = 1;
    char *header = malloc(4);
    if (!header)
        return 1;
    if (fread(header, 1, 4, stdin) != 4)
        goto done;
    if (memcmp(header, "RIFF", 4) != 0) {
        free(header);
        FIX(header = NULL;) goto done;
    }
    status = 0;
done:
    free(header);
    return status;
}
