// strncpy leaves a long name unended.
//
// expect: buffer-overread
// input: {40}\n
#include "pair.h"

int main(void) {
    char line[64], user[12];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    strncpy(user, line, sizeof user);
    FIX(user[sizeof user - 1] = 0;) return (int)strlen(user) > 20;
}
