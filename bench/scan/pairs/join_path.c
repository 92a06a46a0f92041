// The separator is not counted.
//
// expect: heap-overflow
// input: notes\n
// reach: across functions
#include "pair.h"

static char *join(const char *folder, const char *name) {
    char *path = malloc(strlen(folder) + strlen(name) + EITHER(1, 2));
    if (path)
        sprintf(path, "%s/%s", folder, name);
    return path;
}

int main(void) {
    char name[64];
    if (!fgets(name, sizeof name, stdin))
        return 1;
    char *path = join("archive", name);
    if (path)
        fputs(path, stdout);
    free(path);
    return 0;
}
