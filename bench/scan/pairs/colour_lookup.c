// A search may find nothing.
//
// expect: null-dereference
// input: mauve\n
// reach: across functions
#include "pair.h"

static const struct colour {
    const char *name;
    int code;
} colours[] = {{"red", 1}, {"green", 2}, {"blue", 4}};

static const struct colour *find(const char *name) {
    for (size_t i = 0; i < 3; i++)
        if (strcmp(colours[i].name, name) == 0)
            return &colours[i];
    return NULL;
}

int main(void) {
    char name[16];
    if (scanf("%15s", name) != 1)
        return 1;
    const struct colour *colour = find(name);
    FIX(if (!colour) return 1;) printf("%d\n", colour->code);
    return 0;
}
