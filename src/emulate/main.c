// assay-emulator, which the library starts; plan.h says what passes between them. It is a program
// of its own because Unicorn may abort, is slow to load, and has another licence.
#include "emulate/search.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

// Budgets count steps. These only stop a worker that has gone wrong.
enum { SECONDS = 120, INPUTS_A_SECOND = 100 };
#define ADDRESS_SPACE (UINT64_C(4) << 30)

static void read_plan(Plan *plan, char *bytes) {
    memcpy(plan, bytes, sizeof *plan);
    bytes += plan_padded(sizeof *plan);
#define X(type, name)                                                                              \
    plan->name.at = (type *)bytes;                                                                 \
    bytes += plan_padded(plan->name.count * sizeof(type));
    PLAN_TABLES(X)
#undef X
}

static void limit_memory(const Plan *plan) {
    struct rlimit limit = {0};
    setrlimit(RLIMIT_CORE, &limit);
    // The machine reserves a few bytes for each address of the plan. A sanitizer reserves
    // terabytes.
    limit.rlim_cur = limit.rlim_max = ADDRESS_SPACE + 8 * (plan->end - plan->start);
    if (!ASSAY_SANITIZED)
        setrlimit(RLIMIT_AS, &limit);
}

int main(int argc, char **argv) {
    (void)argv;
    g_autoptr(GMappedFile) file =
        argc == 1 ? g_mapped_file_new_from_fd(PLAN_FILE, false, NULL) : NULL;
    if (!file || g_mapped_file_get_length(file) < sizeof(Plan)) {
        fputs("assay-emulator: this is a part of `assay verify`; run that instead\n", stderr);
        return 2;
    }
    Plan plan;
    read_plan(&plan, g_mapped_file_get_contents(file));
    limit_memory(&plan);
    Machine *m = machine_new(&plan);
    for (Task task; recv(STDIN_FILENO, &task, sizeof task, MSG_WAITALL) == sizeof task;) {
        Report reports[MAX_COUNTEREXAMPLES];
        struct itimerval timer = {.it_value.tv_sec = SECONDS + plan.inputs / INPUTS_A_SECOND};
        setitimer(ITIMER_PROF, &timer, NULL);
        search_function(m, task, reports);
        size_t size = sizeof *reports;
        for (const Report *report = reports; report->has_next; report++)
            size += sizeof *report;
        if (send(STDIN_FILENO, reports, size, MSG_NOSIGNAL) != (ssize_t)size)
            break;
    }
    machine_free(m);
    return 0;
}
