// Ties a child's life to ours, so that no worker outlives a run that is interrupted or killed.
//
//     Tether tether = tether_tie(-child);   // a child that leads a process group
//     waitpid(child, &status, 0);
//     tether_cut(tether);
#pragma once

#include <sys/types.h>

typedef struct {
    int ends[2];
} Tether;

// The kernel kills `target` when this process ends in any way. As for kill(), a negative target is
// a process group, which a compiler with children of its own needs.
Tether tether_tie(pid_t target);
// Kills whatever is left of the target.
void tether_cut(Tether tether);
