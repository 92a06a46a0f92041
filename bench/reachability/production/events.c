#include "events.h"

#include <string.h>

static Listener *listeners[4];
static unsigned count;

// function: production main -> events_run -> commands -> run_quit
static int run_quit(const char *line) {
    return line[4];
}

static const struct {
    const char *name;
    int (*run)(const char *line);
} commands[] = {{"help", run_help}, {"quit", run_quit}};

// function: production main -> events_listen
void events_listen(Listener *listener) {
    if (count < 4)
        listeners[count++] = listener;
}

// function: production main -> events_run
int events_run(const char *line) {
    for (unsigned i = 0; i < count; i++)
        listeners[i](line);
    for (unsigned i = 0; i < 2; i++)
        if (strncmp(line, commands[i].name, 4) == 0)
            return commands[i].run(line);
    return 1;
}
