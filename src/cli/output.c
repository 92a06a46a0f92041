// Results, diagnostics and the progress bar.
#include "assay/disk.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, FIRST_DRAW_MICROSECONDS = 500000, REDRAW_MICROSECONDS = 100000 };

G_GNUC_PRINTF(1, 0) static void print_note(const char *format, va_list arguments) {
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *printable = assay_printable(message);
    fprintf(stderr, "assay: %s\n", printable);
}

void cli_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_note(format, arguments);
    va_end(arguments);
}

void cli_note_lines(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        cli_note("%s", *line);
}

AssayStatus cli_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_note(format, arguments);
    va_end(arguments);
    return ASSAY_ERROR;
}

AssayStatus cli_status(const CliArguments *arguments, AssayStatus status) {
    bool is_partial = arguments->is_damaged || arguments->has_hint_problems;
    return status == ASSAY_OK && is_partial ? ASSAY_PARTIAL : status;
}

AssayStatus cli_write(const CliArguments *arguments, const char *text, AssayStatus status) {
    status = cli_status(arguments, status);
    AssayError error;
    if (arguments->output)
        return assay_write_text(arguments->output, text, &error) ? cli_fail("%s", error.message)
                                                                 : status;
    if (fputs(text, stdout) == EOF || fflush(stdout) != 0)
        return cli_fail("standard output cannot be written: %s", g_strerror(errno));
    return status;
}

static AssayStatus refuse_temporary(const char *cause) {
    return cli_fail("%s: cannot hold a temporary file: %s; set TMPDIR to another place",
                    g_get_tmp_dir(), cause);
}

AssayStatus cli_open_stream(CliArguments *arguments) {
    if (arguments->stream || !arguments->output) {
        arguments->stream = arguments->stream ? arguments->stream : stdout;
        return ASSAY_OK;
    }
    // tmpfile() would not heed TMPDIR.
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "assay-XXXXXX", NULL);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0 || unlink(path) != 0 || !(arguments->stream = fdopen(file, "w+")))
        return refuse_temporary(g_strerror(errno));
    return ASSAY_OK;
}

AssayStatus cli_write_stream(const CliArguments *arguments, AssayStatus status) {
    FILE *stream = arguments->stream;
    g_autoptr(GMappedFile) text = NULL;
    if (stream != stdout && (fputc(0, stream) == EOF || fflush(stream) != 0 ||
                             !(text = g_mapped_file_new_from_fd(fileno(stream), false, NULL))))
        return refuse_temporary(g_strerror(errno));
    status = cli_write(arguments, text ? g_mapped_file_get_contents(text) : "", status);
    // What is wrong with the inputs is for the merge to tell.
    return arguments->is_shard && status != ASSAY_ERROR ? ASSAY_OK : status;
}

// The library knows the stream only as the result, whose own disk may have room.
AssayStatus cli_fail_stream(const CliArguments *arguments, const AssayError *error) {
    FILE *stream = arguments->stream;
    return stream && stream != stdout && ferror(stream) ? refuse_temporary(error->message)
                                                        : cli_fail("%s", error->message);
}

bool cli_is_terminal(FILE *stream) {
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void cli_progress_start(CliProgress *bar, const char *label) {
    int64_t first_draw = g_get_monotonic_time() + FIRST_DRAW_MICROSECONDS;
    *bar = (CliProgress){.label = label,
                         .next_draw = cli_is_terminal(stderr) ? first_draw : INT64_MAX};
    g_mutex_init(&bar->lock);
}

void cli_progress(void *context, uint32_t done, uint32_t total) {
    CliProgress *bar = context;
    if (!total || !g_mutex_trylock(&bar->lock))
        return;
    int64_t now = g_get_monotonic_time();
    if (now >= bar->next_draw) {
        uint64_t percent = (uint64_t)MIN(done, total) * 100 / total;
        g_autofree char *filled = g_strnfill(percent * BAR_WIDTH / 100, '#');
        fprintf(stderr, "\r%s [%-*s] %3u%%\033[K", bar->label, BAR_WIDTH, filled,
                (unsigned)percent);
        bar->next_draw = now + REDRAW_MICROSECONDS;
        bar->drawn = true;
    }
    g_mutex_unlock(&bar->lock);
}

void cli_progress_end(CliProgress *bar) {
    if (bar->drawn)
        fputs("\r\033[K", stderr);
    g_mutex_clear(&bar->lock);
}
