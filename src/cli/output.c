// Results, diagnostics and the progress bar.
#include "assay/disk.h"
#include "cli/cli.h"

#include <errno.h>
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

AssayStatus cli_write(const CliArguments *arguments, const char *text, AssayStatus status) {
    status = status == ASSAY_OK && arguments->is_damaged ? ASSAY_PARTIAL : status;
    AssayError error;
    if (arguments->output)
        return assay_write_text(arguments->output, text, &error) ? cli_fail("%s", error.message)
                                                                 : status;
    if (fputs(text, stdout) == EOF || fflush(stdout) != 0)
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
