// Look-alikes that are guarded, that only read, or that are fortified.
//
// total: 0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *__memcpy_chk(void *to, const void *from, size_t count, size_t room);

static void guarded(const char *text) {
    char copy[16];
    if (strlen(text) < sizeof copy)
        puts(strcpy(copy, text));
}

static void clamped(const char *text) {
    char copy[16];
    size_t length = strlen(text);
    length = length < sizeof copy ? length : sizeof copy - 1;
    memcpy(copy, text, length);
    copy[length] = 0;
    puts(copy);
}

typedef struct {
    long words[4];
} Limits;
typedef struct {
    const char *name;
    long spare[7];
    Limits limits;
} Request;
// These are defined nowhere, so that a scan can't follow them.
__attribute__((weak)) Limits usual_limits(void);
__attribute__((weak)) void submit(const Request *request);

// The call is given the address of a member of the temporary.
void in_a_temporary(void) {
    submit(&(Request){"name", .limits = usual_limits()});
}

static void fortified(const char *text) {
    char copy[16];
    puts(__memcpy_chk(copy, text, strlen(text) + 1, sizeof copy));
}

static int searched(const char *text) {
    return memchr(text, '=', 4096) || strstr(text, "key");
}

static void correlated(int is_large) {
    char small[8], *room = is_large ? malloc(64) : small;
    if (!room)
        return;
    memset(room, 0, is_large ? 64 : 8);
    if (room != small)
        free(room);
}

static unsigned hashed(const char *text) {
    unsigned hash = (unsigned)atoi(text);
    while (*text)
        hash = hash * 31 + (unsigned char)*text++;
    return hash;
}

int main(int argc, char **argv) {
    int table[7] = {0};
    if (argc < 2)
        return 1;
    guarded(argv[1]);
    clamped(argv[1]);
    fortified(argv[1]);
    correlated(argc > 2);
    return searched(argv[1]) + table[hashed(argv[1]) % 7];
}
