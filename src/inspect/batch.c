#include "inspect/batch.h"

#include "base/socket.h"
#include "inspect/journal.h"
#include "report/escape.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

// Reports that may wait for a slow file before them.
enum { WINDOW = 512 };

typedef struct {
    uint32_t index;
    uint8_t signals[ANALYZER_COUNT];
} Request;

typedef struct {
    Outcome outcome;
    size_t size; // of the JSON that follows
} Reply;

typedef struct {
    pid_t process; // 0 if it is not running
    int socket;
    bool is_busy;
    Request request;
    char *key;
    volatile AnalyzerId *running; // shared with the process
    double timeout;
} Worker;

typedef struct {
    const Batch *batch;
    Journal journal;
    Worker *workers;
    Outcome waiting[WINDOW];
    uint32_t started, taken;
} Run;

static Outcome outcome_of(json_t *report) {
    Outcome outcome = {.is_unreadable = inspect_unreadable(report)};
    outcome.has_findings =
        severity_parse(get_text(json_object_get(report, "risk"), "severity"), &outcome.severity);
    JSON_EACH (analyzer, json_object_get(report, "analyzers"))
        outcome.is_partial |= inspect_fell_short(analyzer);
    GString *text = g_string_new(NULL);
    escape_json_append(text, report);
    outcome.json = g_string_free(text, false);
    return outcome;
}

char *outcome_line(const Outcome *outcome) {
    return g_strdup_printf("%d%d%d%d%s", outcome->severity, outcome->has_findings,
                           outcome->is_partial, outcome->is_unreadable, outcome->json);
}

bool outcome_read(const char *line, Outcome *outcome) {
    enum { FLAGS = 4 };
    if (strspn(line, G_CSET_DIGITS) != FLAGS || *line - '0' >= SEVERITY_COUNT ||
        !g_str_has_suffix(line, "}"))
        return false;
    *outcome = (Outcome){line + FLAGS, *line - '0', line[1] == '1', line[2] == '1', line[3] == '1'};
    return true;
}

// The alarm ends the process.
static void starting(void *context, AnalyzerId analyzer) {
    Worker *worker = context;
    int64_t limit = analyzer < ANALYZER_COUNT ? MAX((int64_t)(worker->timeout * 1e6), 1) : 0;
    *worker->running = analyzer;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {limit / 1000000, limit % 1000000}},
              NULL);
}

G_GNUC_NORETURN static void serve(const Run *run, Worker *worker, int socket) {
    const Batch *batch = run->batch;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (unsigned i = 0; i < batch->workers; i++)
        if (run->workers[i].process || &run->workers[i] == worker)
            close(run->workers[i].socket);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    for (Request request; socket_receive(socket, &request, sizeof request);) {
        Attempt attempt = {.starting = starting, .context = worker};
        memcpy(attempt.signals, request.signals, sizeof attempt.signals);
        Reply reply = {.outcome = outcome_of(
                           inspect_path(batch->inspector, batch->paths[request.index], &attempt))};
        g_autofree char *json = (char *)reply.outcome.json;
        reply.size = strlen(json);
        if (!socket_send(socket, &reply, sizeof reply) || !socket_send(socket, json, reply.size))
            break;
    }
    _exit(0);
}

// Returns the signal that ended it.
static int stop(Worker *worker) {
    int status = 0;
    close(worker->socket);
    TEMP_FAILURE_RETRY(waitpid(worker->process, &status, 0));
    worker->process = 0;
    return WIFSIGNALED(status) ? WTERMSIG(status) : SIGABRT;
}

// If the worker has died, reading its reply will tell.
static bool ask(Run *run, Worker *worker, GError **error) {
    if (!worker->process) {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
            return error_set(error, "cannot start a worker: %s; lower --jobs", g_strerror(errno));
        worker->socket = ends[0];
        pid_t process = fork();
        if (!process)
            serve(run, worker, ends[1]);
        int cause = errno;
        close(ends[1]);
        if (process < 0) {
            close(ends[0]);
            return error_set(error, "cannot start a worker: %s; lower --jobs", g_strerror(cause));
        }
        worker->process = process;
    }
    *worker->running = ANALYZER_COUNT;
    worker->is_busy = true;
    socket_send(worker->socket, &worker->request, sizeof worker->request);
    return true;
}

static bool receive(Worker *worker, Outcome *outcome) {
    Reply reply;
    if (!socket_receive(worker->socket, &reply, sizeof reply))
        return false;
    g_autofree char *json = g_malloc0(reply.size + 1);
    if (!socket_receive(worker->socket, json, reply.size))
        return false;
    *outcome = reply.outcome;
    outcome->json = g_steal_pointer(&json);
    return true;
}

static bool collect(Run *run, Worker *worker, GError **error) {
    const Batch *batch = run->batch;
    Outcome *outcome = &run->waiting[worker->request.index % WINDOW];
    if (!receive(worker, outcome)) {
        int signal = stop(worker);
        AnalyzerId running = *worker->running;
        if (running < ANALYZER_COUNT && !worker->request.signals[running]) {
            worker->request.signals[running] = signal;
            return ask(run, worker, error);
        }
        // No analyzer is to blame. This report opens nothing, so it is safe to make here.
        Attempt nothing = {.signals[ANALYZER_file] = signal};
        *outcome = outcome_of(
            inspect_path(batch->inspector, batch->paths[worker->request.index], &nothing));
    }
    worker->is_busy = false;
    return journal_add(&run->journal, worker->key, outcome, error);
}

static bool give_work(Run *run, Worker *worker, GError **error) {
    while (!worker->is_busy && run->started < MIN(run->batch->count, run->taken + WINDOW)) {
        worker->request = (Request){.index = run->started++};
        g_free(worker->key);
        worker->key = journal_key(&run->journal, worker->request.index);
        if (!journal_recall(&run->journal, worker->key,
                            &run->waiting[worker->request.index % WINDOW]))
            return ask(run, worker, error);
    }
    return true;
}

static bool supervise(Run *run, GError **error) {
    const Batch *batch = run->batch;
    g_autofree struct pollfd *polls = g_new0(struct pollfd, batch->workers);
    while (run->taken < batch->count) {
        for (unsigned i = 0; i < batch->workers; i++) {
            Worker *worker = &run->workers[i];
            if (!give_work(run, worker, error))
                return false;
            polls[i] = (struct pollfd){worker->is_busy ? worker->socket : -1, POLLIN, 0};
        }
        Outcome *next = &run->waiting[run->taken % WINDOW];
        if (next->json) {
            if (!batch->take(batch->context, next))
                return true;
            run->taken++;
            if (batch->progress)
                batch->progress(batch->progress_context, run->taken, batch->count);
            g_free((char *)g_steal_pointer(&next->json));
            continue;
        }
        poll(polls, batch->workers, -1);
        for (unsigned i = 0; i < batch->workers; i++)
            if (polls[i].revents && !collect(run, &run->workers[i], error))
                return false;
    }
    return true;
}

bool batch_run(const Batch *batch, GError **error) {
    size_t size = batch->workers * sizeof(AnalyzerId);
    AnalyzerId *running =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (running == MAP_FAILED)
        return error_set(error, "cannot start a worker: %s", g_strerror(errno));
    g_autofree Worker *workers = g_new(Worker, batch->workers);
    for (unsigned i = 0; i < batch->workers; i++)
        workers[i] = (Worker){.running = &running[i], .timeout = batch->timeout};
    Run run = {batch, .workers = workers};
    bool done = journal_open(&run.journal, batch, error) && supervise(&run, error);
    for (unsigned i = 0; i < batch->workers; i++) {
        if (workers[i].process && workers[i].is_busy)
            kill(workers[i].process, SIGKILL);
        if (workers[i].process)
            stop(&workers[i]);
        g_free(workers[i].key);
    }
    for (unsigned i = 0; i < WINDOW; i++)
        g_free((char *)run.waiting[i].json);
    journal_close(&run.journal);
    munmap(running, size);
    return done;
}
