#include <stdlib.h>
#include <string.h>

void store_name(char *name, const char *line) {
    strcpy(name, line);
}

void store_drop(int *count) {
    free(count);
}
