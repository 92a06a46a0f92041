// A helper frees what its caller then logs.
//
// expect: use-after-free
// input: quit\n
// reach: across functions
#include "pair.h"

struct session {
    int id;
    char *user;
};

static void session_close(struct session *s) {
    free(s->user);
    free(s);
}

int main(void) {
    char line[16];
    struct session *s = calloc(1, sizeof *s);
    if (!s)
        return 1;
    s->id = 7;
    FIX(int id = s->id;)
    int quits = fgets(line, sizeof line, stdin) && strcmp(line, "quit\n") == 0;
    session_close(s);
    if (quits)
        printf("closed %d\n", EITHER(s->id, id));
    return 0;
}
