// Gives each unit to a worker. One that crashes or hangs costs its unit, and the next starts anew.
#include "base/home.h"
#include "base/pool.h"
#include "base/tether.h"
#include "quality/quality.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    GPid process; // 0 unless it is running
    int socket;
    Tether tether;
} Parser;

typedef struct {
    Quality *quality;
    const char *program;
    Parser *parsers; // for each job
    GMutex lock;     // over the project
    uint32_t done;
} Parsing;

typedef struct {
    ParseState state;
    const char *cause;
    Facts facts;
} Answer;

static bool start(Parser *parser, const char *program, GError **error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return error_set(error, "%s", g_strerror(errno));
    bool has_started = g_spawn_async_with_fds(
        NULL, (char *[]){(char *)program, NULL}, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
        NULL, &parser->process, ends[1], -1, -1, error);
    close(ends[1]);
    parser->socket = ends[0];
    if (has_started)
        parser->tether = tether_tie(parser->process);
    else
        close(ends[0]);
    return has_started;
}

static int stop(Parser *parser) {
    int status = 0;
    if (parser->process) {
        close(parser->socket);
        TEMP_FAILURE_RETRY(waitpid(parser->process, &status, 0));
        tether_cut(parser->tether);
    }
    parser->process = 0;
    return status;
}

static void add_word(GByteArray *message, const char *word) {
    g_byte_array_append(message, (const guint8 *)word, (guint)strlen(word) + 1);
}

static Answer answer_of_death(int status, unsigned seconds, Arena *arena) {
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return (Answer){PARSE_TIMED_OUT,
                        .cause = arena_printf(
                            arena, "libclang ran for more than %u s; raise --timeout", seconds)};
    return (Answer){
        PARSE_FAILED,
        .cause =
            WIFSIGNALED(status)
                ? arena_printf(arena, "libclang died of signal %d", WTERMSIG(status))
                : arena_printf(arena, "assay-parser ended with status %d", WEXITSTATUS(status))};
}

static Answer ask(const Parsing *parsing, Parser *parser, const SourceFile *source, Words arguments,
                  Arena *arena) {
    unsigned seconds = parsing->quality->options.seconds;
    g_autoptr(GError) error = NULL;
    if (!parser->process && !start(parser, parsing->program, &error))
        return (Answer){PARSE_FAILED, .cause = arena_printf(arena, "cannot start assay-parser: %s",
                                                            error->message)};
    g_autoptr(GByteArray) message = g_byte_array_new();
    add_word(message, source->folder);
    add_word(message, arena_printf(arena, "%u", seconds));
    add_word(message, source->file);
    VEC_EACH (word, arguments)
        add_word(message, *word);
    Answer answer = {0};
    if (!message_send(parser->socket, message) || !message_receive(parser->socket, message) ||
        !facts_read(&answer.facts, message->data, message->len, arena))
        return answer_of_death(stop(parser), seconds, arena);
    if (answer.facts.error) {
        const char *text = facts_text(&answer.facts, answer.facts.error);
        answer.state = answer.facts.files.count ? PARSE_PARTIAL : PARSE_FAILED;
        answer.cause = arena_printf(
            arena, "%.400s%s", text,
            strstr(text, "file not found")
                ? "; if that file is generated, build the project first, and else give -I"
                : "");
    }
    return answer;
}

static void parse_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    Parsing *parsing = context;
    Quality *quality = parsing->quality;
    ParsedUnit *unit = &quality->units.at[index];
    Words arguments = arguments_for(&unit->source, false, scratch);
    Answer answer = ask(parsing, &parsing->parsers[worker], &unit->source, arguments, scratch);
    Words others = answer.facts.error ? arguments_for(&unit->source, true, scratch) : (Words){0};
    if (others.count)
        answer = ask(parsing, &parsing->parsers[worker], &unit->source, others, scratch);
    g_mutex_lock(&parsing->lock);
    unit->state = answer.state;
    unit->cause = answer.cause ? arena_printf(&quality->arena, "%s", answer.cause) : NULL;
    project_add(quality, unit, &answer.facts, arguments_mean_cpp(arguments));
    if (quality->options.progress)
        quality->options.progress(quality->options.context, ++parsing->done, quality->units.count);
    g_mutex_unlock(&parsing->lock);
}

bool parse_units(Quality *quality, GError **error) {
    g_autofree char *program = home_path("assay-parser");
    if (access(program, X_OK))
        return error_set(error, "cannot start %s; install libclang-dev, then build Assay again",
                         program);
    unsigned jobs = quality->options.jobs;
    Parsing parsing = {quality, program, .parsers = ARENA_NEW(&quality->arena, Parser, jobs)};
    g_mutex_init(&parsing.lock);
    pool_for(jobs, quality->units.count, parse_task, &parsing);
    g_mutex_clear(&parsing.lock);
    for (unsigned i = 0; i < jobs; i++)
        stop(&parsing.parsers[i]);
    return true;
}
