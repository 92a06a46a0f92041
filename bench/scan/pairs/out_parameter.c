// A helper sets its result only when it succeeds.
//
// expect: uninitialised-read
// input: nothing\n
// reach: across functions
#include "pair.h"

static int find_value(char *line, char **value) {
    char *sign = strchr(line, '=');
    if (!sign)
        return -1;
    *value = sign + 1;
    return 0;
}

int main(void) {
    char line[64], *value;
    if (!fgets(line, sizeof line, stdin))
        return 1;
    if (find_value(line, &value) < 0) {
        fputs("no value\n", stderr);
        FIX(return 1;)
    }
    return value[0] == 'y';
}
