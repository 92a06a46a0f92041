// What a binary is built for, and how its programs run on this host.
#pragma once

#include "bench/json.h"

typedef struct {
    const char *name;
    const char *triple; // NULL for the host's own compilers
    Words flags;        // for every compilation
    Words rebuild;      // and for that of decompiled C
    Words runner;       // goes before a program; empty if it runs as it is
    bool is_windows;
} BenchTarget;

// The target that `described` has under this name, or a common one, or else the GNU triple.
const BenchTarget *bench_target(Arena *arena, const json_t *described, const char *name);

// A Wine prefix of the benchmarks' own, whose server stays up for a run. Zeroed means stopped.
typedef struct {
    const char *prefix;
    Words settings; // an `env` command that selects it
    int lock;       // shared by the runs that use the prefix
} Wine;

// Makes the prefix if need be. A failure shows when a program is run.
void wine_start(Wine *wine, Arena *arena, const char *folder);
// Stops the server, unless another run is using it.
void wine_stop(Wine *wine, Arena *arena);
