// Starts the emulator's workers, and makes the files that other programs read and write.
#include "base/home.h"
#include "verify/builder.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

bool process_write(int file, const void *bytes, size_t size, GError **error) {
    for (ssize_t count; size; bytes = (const char *)bytes + count, size -= count)
        if ((count = write(file, bytes, size)) < 0)
            return error_set(error, "cannot write a temporary file: %s", g_strerror(errno));
    return true;
}

int process_file(const void *bytes, size_t size, GError **error) {
    int file = memfd_create("assay", MFD_CLOEXEC);
    if (file < 0) {
        error_set(error, "cannot make a temporary file: %s", g_strerror(errno));
    } else if (!process_write(file, bytes, size, error)) {
        close(file);
        file = -1;
    }
    return file;
}

static bool start(Worker *worker, int plan, GError **error) {
    g_autofree char *path = home_path("assay-emulator");
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return error_set(error, "cannot start the emulator: %s", g_strerror(errno));
    bool started =
        g_spawn_async_with_pipes_and_fds(NULL, (const char *[]){path, NULL}, NULL,
                                         G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                                             (ASSAY_SANITIZED ? 0 : G_SPAWN_STDERR_TO_DEV_NULL),
                                         NULL, NULL, ends[1], -1, -1, &plan, &(int){PLAN_FILE}, 1,
                                         &worker->process, NULL, NULL, NULL, NULL);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return error_set(error, "cannot start %s; install libunicorn-dev, then build Assay again",
                         path);
    }
    worker->tether = tether_tie(worker->process);
    worker->socket = ends[0];
    worker->running = true;
    return true;
}

static int finish(Worker *worker) {
    int status = 0;
    close(worker->socket);
    while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR)
        continue;
    tether_cut(worker->tether);
    worker->running = false;
    return status;
}

bool worker_read_next(Worker *worker, Report *report) {
    return report->has_next && TEMP_FAILURE_RETRY(recv(worker->socket, report, sizeof *report,
                                                       MSG_WAITALL)) == sizeof *report;
}

bool worker_ask(Worker *worker, int plan, Task task, Report *report, GError **error) {
    if (!worker->running && !start(worker, plan, error))
        return false;
    if (TEMP_FAILURE_RETRY(send(worker->socket, &task, sizeof task, MSG_NOSIGNAL)) == sizeof task &&
        TEMP_FAILURE_RETRY(recv(worker->socket, report, sizeof *report, MSG_WAITALL)) ==
            sizeof *report)
        return true;
    int status = finish(worker);
    *report = (Report){.kind = REPORT_UNCHECKED};
    if (!WIFSIGNALED(status))
        g_snprintf(report->reason, sizeof report->reason, "the emulator stopped with status %d",
                   WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGPROF)
        g_strlcpy(report->reason, "the emulator ran out of time", sizeof report->reason);
    else
        g_snprintf(report->reason, sizeof report->reason, "the emulator died of signal %d",
                   WTERMSIG(status));
    return true;
}

void worker_stop(Worker *worker) {
    if (worker->running)
        finish(worker);
}
