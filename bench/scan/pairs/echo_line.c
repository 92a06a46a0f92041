// A line is printed as a format.
//
// expect: format-string
// input: %s%s%s%s%s%s%s%s%n%n%n\n
#include "pair.h"

int main(void) {
    char line[128];
    while (fgets(line, sizeof line, stdin))
        EITHER(printf(line), printf("%s", line));
    return 0;
}
