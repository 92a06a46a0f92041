// The handler is reached through a table.
//
// expect: stack-overflow
// input: n{50}\n
// reach: across functions
#include "pair.h"

static void set_name(const char *text) {
    char name[24];
    EITHER(strcpy(name, text), snprintf(name, sizeof name, "%s", text));
    puts(name);
}

static void show(const char *text) {
    puts(text);
}

static const struct {
    char letter;
    void (*run)(const char *);
} commands[] = {{'s', show}, {'n', set_name}};

int main(void) {
    char line[100];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    for (size_t i = 0; i < 2; i++)
        if (commands[i].letter == line[0])
            commands[i].run(line + 1);
    return 0;
}
