// Runs cases on a subject: a library with a table of its functions and globals.
//
//     driver SUBJECT SECONDS [ENTRY]
//     3 exit 0: 12\n         (for each case: its entry, how it ended and what it printed)
//
// Each case has a process of its own, so that it starts from fresh globals and fails alone.
#include "driver.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHOWN_BYTES = 120, MOST_BYTES = 1 << 24, WALL_FOR_CPU = 30, NO_SUBJECT = 126 };

void bench_show_integer(long long value) {
    printf("%lld ", value);
}

void bench_show_real(long double value) {
    printf(value == value ? "%.21Lg " : "nan ", value);
}

void bench_show_text(const void *text) {
    printf(text ? "'%s' " : "null ", (const char *)text);
}

void bench_show_bytes(const void *data, unsigned long size) {
    for (unsigned long i = 0; data && i < size; i++)
        printf("%02x", ((const unsigned char *)data)[i]);
    fputs(data ? " " : "missing ", stdout);
}

static void run_case(const char *subject, int index, long seconds) {
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
    alarm(seconds * WALL_FOR_CPU);
    void *library = dlopen(subject, RTLD_NOW);
    void *const *entries = library ? dlsym(library, "bench_entries") : NULL;
    if (!entries || !entries[bench_owners[index]])
        _exit(NO_SUBJECT);
    bench_case(index, entries);
    exit(0);
}

// Copies the start of what the case prints, and a hash of it all if there is more.
static void read_output(FILE *from, char *shown) {
    unsigned long long hash = 0;
    long count = 0;
    *shown = '\0';
    for (int c; count < MOST_BYTES && (c = getc(from)) != EOF; count++) {
        hash = (hash + (unsigned)c + 1) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
        if (count < SHOWN_BYTES)
            shown += sprintf(shown,
                             c >= ' ' && c <= '~' && c != '\\' ? "%c"
                             : c == '\n'                       ? "\\n"
                                                               : "\\%03o",
                             c);
    }
    if (count > SHOWN_BYTES)
        sprintf(shown, "... (%016llx)", hash);
}

int main(int argc, char **argv) {
    int hung = -1;
    for (int index = 0; argc > 2 && bench_owners[index] >= 0; index++) {
        int entry = bench_owners[index], ends[2], status;
        if (argc > 3 && entry != strtol(argv[3], NULL, 10))
            continue;
        if (entry == hung) {
            printf("%d not run after a time-out\n", entry);
            continue;
        }
        fflush(stdout);
        pid_t child = pipe(ends) == 0 ? fork() : -1;
        if (child < 0)
            return 1;
        if (child == 0) {
            dup2(ends[1], STDOUT_FILENO);
            close(ends[0]);
            run_case(argv[1], index, strtol(argv[2], NULL, 10));
        }
        close(ends[1]);
        FILE *output = fdopen(ends[0], "r");
        char shown[SHOWN_BYTES * 4 + 32];
        read_output(output, shown);
        fclose(output);
        waitpid(child, &status, 0);
        if (WIFEXITED(status)) {
            printf("%d exit %d: %s\n", entry, WEXITSTATUS(status), shown);
        } else if (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM) {
            printf("%d over the time limit\n", entry);
            hung = entry;
        } else {
            printf("%d signal %d\n", entry, WTERMSIG(status));
        }
    }
    return 0;
}
