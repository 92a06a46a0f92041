// Results, diagnostics and the progress bar.
#include "cli/cli.h"

#include <errno.h>
#include <sys/stat.h>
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

AssayStatus cli_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_note(format, arguments);
    va_end(arguments);
    return ASSAY_ERROR;
}

static bool write_stream(FILE *stream, const char *text) {
    return fputs(text, stream) != EOF && fflush(stream) == 0;
}

// A device or a pipe is written to; replacing it would destroy it.
static AssayStatus write_special(const char *path, const char *text) {
    FILE *stream = fopen(path, "w");
    bool written = stream && write_stream(stream, text);
    int cause = errno;
    if (stream)
        fclose(stream);
    return written ? ASSAY_OK : cli_fail("%s: cannot be written: %s", path, g_strerror(cause));
}

static AssayStatus write_file(const char *path, const char *text) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return write_special(path, text);
    // A symbolic link stays a link, and a private file stays private.
    g_autofree char *target = realpath(path, NULL);
    g_autoptr(GError) error = NULL;
    if (g_file_set_contents_full(target ? target : path, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                 exists ? (int)(status.st_mode & 0666) : 0666, &error))
        return ASSAY_OK;
    return cli_fail("%s: cannot be written: %s", path, error->message);
}

AssayStatus cli_write(const CliArguments *arguments, const char *text, AssayStatus status) {
    status = status == ASSAY_OK && arguments->is_damaged ? ASSAY_PARTIAL : status;
    if (arguments->output)
        return write_file(arguments->output, text) ? ASSAY_ERROR : status;
    if (!write_stream(stdout, text))
        return cli_fail("standard output cannot be written: %s", g_strerror(errno));
    return status;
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
