// Closing one end of a pipe signals the owner of the other. Unlike PR_SET_PDEATHSIG, that reaches a
// whole group, needs nothing of the child, and does not depend on the thread that started it.
#include "base/tether.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

Tether tether_tie(pid_t target) {
    Tether tether;
    if (pipe2(tether.ends, O_CLOEXEC) != 0)
        return (Tether){{-1, -1}};
    // Either end may be the first to close.
    for (int i = 0; i < 2; i++) {
        fcntl(tether.ends[i], F_SETOWN, target);
        fcntl(tether.ends[i], F_SETSIG, SIGKILL);
        fcntl(tether.ends[i], F_SETFL, O_ASYNC);
    }
    return tether;
}

void tether_cut(Tether tether) {
    for (int i = 0; i < 2; i++)
        if (tether.ends[i] >= 0)
            close(tether.ends[i]);
}
