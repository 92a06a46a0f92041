// A line is formatted into a smaller buffer.
//
// expect: stack-overflow
// input: {60}\n
#include "pair.h"

int main(void) {
    char name[80], message[48];
    if (!fgets(name, sizeof name, stdin))
        return 1;
    name[strcspn(name, "\n")] = 0;
    EITHER(sprintf(message, "Welcome back, %s!", name),
           snprintf(message, sizeof message, "Welcome back, %s!", name));
    return puts(message) < 0;
}
