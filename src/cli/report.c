// assay report
#include "assay/inspect.h"
#include "assay/page.h"
#include "cli/verify.h"

#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssayDecompilation, assay_decompilation_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssayScan, assay_scan_free)

// These two only add to the page, so it is written even if they fail.
static char *run_triage(const CliArguments *arguments, bool is_vast, bool *is_partial) {
    g_autofree char *text = NULL;
    size_t size;
    AssayError error = {"out of memory"};
    AssayInspectOptions options = {
        .profile = is_vast ? "fast" : NULL, .fail_on = "none", .jobs = arguments->jobs};
    FILE *out = open_memstream(&text, &size);
    AssayStatus status =
        out ? assay_inspect((const char *const *)arguments->operands, &options, out, &error)
            : ASSAY_ERROR;
    if (out)
        fclose(out);
    if (status != ASSAY_ERROR)
        return g_steal_pointer(&text);
    cli_note("the page has no triage: %s", error.message);
    *is_partial = true;
    return NULL;
}

// `only` has the functions to look near, or is NULL for the whole file.
static AssayScan *run_scan(const CliArguments *arguments, const AssayDecompilation *only,
                           bool *is_partial) {
    size_t count = only ? assay_decompilation_count(only) : 0;
    g_autofree uint64_t *near = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        near[i] = assay_decompilation_function(only, i).address;
    CliProgress bar;
    AssayScanOptions options = {.mode = "binary",
                                .open = arguments->open,
                                .jobs = arguments->jobs,
                                .progress = cli_progress,
                                .context = &bar,
                                .near = near,
                                .near_count = count};
    AssayScan *scan;
    AssayError error;
    cli_progress_start(&bar, "Scanning");
    AssayStatus status =
        assay_scan((const char *const *)arguments->operands, &options, &scan, &error);
    cli_progress_end(&bar);
    if (status != ASSAY_ERROR)
        return scan;
    cli_note("the page has no findings: %s", error.message);
    *is_partial = true;
    return NULL;
}

// `effort` is NULL for no checks.
static AssayStatus run_decompiler(AssayFile *file, AssaySelection selection,
                                  const AssayVerifyOptions *effort, AssayDecompilation **result,
                                  AssayError *error) {
    CliProgress bar;
    AssayDecompileOptions options = {
        .selection = selection, .progress = cli_progress, .context = &bar};
    cli_progress_start(&bar, "Decompiling");
    AssayStatus status = assay_decompile(file, &options, result, error);
    cli_progress_end(&bar);
    if (!effort || status == ASSAY_ERROR)
        return status;
    cli_progress_start(&bar, "Checking");
    AssayVerifyOptions checks = *effort;
    checks.progress = cli_progress;
    checks.context = &bar;
    AssayStatus checked = assay_decompilation_verify(*result, &checks, error);
    cli_progress_end(&bar);
    return checked ? checked : status;
}

AssayStatus cli_report(int argc, char **argv) {
    gboolean verify = false, skips_scan = false;
    g_auto(CliEffort) effort = {0};
    const GOptionEntry own[] = {
        {"verify", 0, 0, G_OPTION_ARG_NONE, &verify, "Check each function, and show its verdict",
         NULL},
        CLI_EFFORT_OPTIONS(effort),
        {"no-scan", 0, 0, G_OPTION_ARG_NONE, &skips_scan, "Save time by not looking for bugs",
         NULL},
        {0},
    };
    const CliUsage usage = {
        .name = "report",
        .operands = "FILE",
        .min_operands = 1,
        .max_operands = 1,
        .summary =
            "Writes one web page, which works offline, with a file's C, instructions, graphs, "
            "strings and findings.",
        .example = "  assay report /usr/bin/gzip -o gzip.html\n"
                   "  assay report libshop.so --verify --notes shop.notes -o shop.html",
        .selects = true,
        .options = own,
    };
    g_auto(CliArguments) arguments = {0};
    g_autoptr(AssayFile) file = NULL;
    AssayVerifyOptions checks = {0};
    if (cli_start(&usage, argc, argv, &arguments, &file) ||
        cli_read_effort(&effort, verify, &checks))
        return ASSAY_ERROR;
    if (!arguments.output && isatty(STDOUT_FILENO))
        return cli_fail("report writes a web page; name it, as in `-o page.html`");
    g_autoptr(AssayDecompilation) result = NULL;
    AssayError error;
    AssayStatus status = assay_page_check(file, arguments.selection, &error);
    if (!status)
        status =
            run_decompiler(file, arguments.selection, verify ? &checks : NULL, &result, &error);
    if (status == ASSAY_ERROR)
        return cli_fail("%s", error.message);
    cli_report_hints(file, &arguments);
    bool is_partial = false;
    // Reading all of such a file would take minutes, for a page that shows little of it.
    bool is_vast = arguments.selection.count && assay_file_code_bytes(file) > ASSAY_PAGE_CODE_BYTES;
    g_autofree char *triage = run_triage(&arguments, is_vast, &is_partial);
    g_autoptr(AssayScan) scan =
        skips_scan ? NULL : run_scan(&arguments, is_vast ? result : NULL, &is_partial);
    g_autofree char *page = assay_page(result, &(AssayPageOptions){scan, triage});
    return cli_write(&arguments, page, !status && is_partial ? ASSAY_PARTIAL : status);
}
