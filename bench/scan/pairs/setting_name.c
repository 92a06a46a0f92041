// A conversion has no width.
//
// expect: stack-overflow
// input: {50}=1\n
#include "pair.h"

int main(void) {
    char line[256], key[32];
    int value;
    while (fgets(line, sizeof line, stdin))
        if (sscanf(line, EITHER("%[^=]=%d", "%31[^=]=%d"), key, &value) == 2)
            printf("%s is %d\n", key, value);
    return 0;
}
