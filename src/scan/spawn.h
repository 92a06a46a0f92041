// Runs a compiler to its end. It does not outlive its time, or this process.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GString *output; // standard output and error together; the caller frees it
    int cause;       // the errno of starting it, or 0
    int status;      // as waitpid gives it
    bool timed_out;
} Spawned;

// `settings` are more variables, as NAME=VALUE, or NULL. Both lists end with NULL.
Spawned spawn_wait(const char *const *words, const char *folder, const char *const *settings,
                   unsigned seconds);
