// Escaping makes the text longer than the room for it.
//
// expect: heap-overflow
// input: ''''''''\n
#include "pair.h"

int main(void) {
    char line[64];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    size_t length = strlen(line), j = 0;
    char *quoted = malloc(EITHER(length, 2 * length) + 1);
    if (!quoted)
        return 1;
    for (size_t i = 0; i < length; i++) {
        if (line[i] == '\'')
            quoted[j++] = '\\';
        quoted[j++] = line[i];
    }
    quoted[j] = 0;
    fputs(quoted, stdout);
    free(quoted);
    return 0;
}
