// A worker process. One that crashes or hangs costs its unit, and the next unit starts it anew.
#include "quality/parse.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool start(Parser *parser, GError **error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return error_set(error, "%s", g_strerror(errno));
    bool has_started = g_spawn_async_with_fds(
        NULL, (char *[]){(char *)parser->program, NULL}, NULL,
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

void parser_stop(Parser *parser) {
    stop(parser);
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

Answer parser_ask(Parser *parser, Request request, Arena *arena) {
    unsigned seconds = parser->seconds;
    g_autoptr(GError) error = NULL;
    if (!parser->process && !start(parser, &error))
        return (Answer){PARSE_FAILED, .cause = arena_printf(arena, "cannot start assay-parser: %s",
                                                            error->message)};
    g_autoptr(GByteArray) message = g_byte_array_new();
    add_word(message, request.folder);
    add_word(message, arena_printf(arena, "%u", seconds));
    add_word(message, request.file);
    add_word(message, request.output ? request.output : "");
    VEC_EACH (word, request.arguments)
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
