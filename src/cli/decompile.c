// assay decompile
#include "cli/verify.h"

#include <inttypes.h>
#include <sys/resource.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssayDecompilation, assay_decompilation_free)

static AssayStatus read_dump(const char *stage, AssayDump *dump) {
    if (!stage)
        *dump = ASSAY_DUMP_NONE;
    else if (g_str_equal(stage, "lift"))
        *dump = ASSAY_DUMP_LIFT;
    else if (g_str_equal(stage, "simplify"))
        *dump = ASSAY_DUMP_SIMPLIFY;
    else if (g_str_equal(stage, "notes"))
        *dump = ASSAY_DUMP_NOTES;
    else
        return cli_fail("--dump takes lift, simplify or notes, not '%s'", stage);
    return ASSAY_OK;
}

// A project never joins other files, which may be the user's edits of an earlier one.
static AssayStatus check_project(const char *folder, const CliArguments *arguments) {
    if (!*folder)
        return cli_fail("--project needs the name of a folder");
    if (arguments->selection.count)
        return cli_fail(
            "--project holds the whole file; leave out --function and --addresses-file");
    g_autoptr(GDir) contents = g_dir_open(folder, 0, NULL);
    if (contents ? g_dir_read_name(contents) != NULL : g_file_test(folder, G_FILE_TEST_EXISTS))
        return cli_fail("%s: is not an empty folder; give --project a new one", folder);
    return ASSAY_OK;
}

static void report_failures(const char *path, const AssayDecompilation *result) {
    for (size_t i = 0; i < assay_decompilation_count(result); i++) {
        AssayDecompiledFunction function = assay_decompilation_function(result, i);
        if (function.failure)
            cli_note("%s: %s at 0x%" PRIx64 " was not decompiled: %s", path, function.name,
                     function.address, function.failure);
    }
}

static void report_stats(const AssayDecompilation *result, int64_t start) {
    size_t count = assay_decompilation_count(result), failed = 0, intrinsics = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        AssayDecompiledFunction function = assay_decompilation_function(result, i);
        failed += function.failure != NULL;
        intrinsics += function.intrinsics;
        bytes += function.size;
    }
    fprintf(stderr, "functions %zu, failed %zu, intrinsics %zu, code bytes %" PRIu64 "\n", count,
            failed, intrinsics, bytes);
    for (const AssayStageTime *time = assay_decompilation_times(result); time->name; time++)
        fprintf(stderr, "%-12s %9.1f ms\n", time->name, time->seconds * 1e3);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    fprintf(stderr, "%-12s %9.1f ms\n%-12s %9.1f MB\n", "elapsed",
            (double)(g_get_monotonic_time() - start) / 1e3, "peak memory",
            (double)usage.ru_maxrss * 1024 / 1e6);
}

AssayStatus cli_decompile(int argc, char **argv) {
    int64_t start = g_get_monotonic_time();
    g_autofree char *dump = NULL, *project = NULL;
    gboolean stats = false, verify = false;
    g_auto(CliEffort) effort = {0};
    const GOptionEntry own[] = {
        {"verify", 0, 0, G_OPTION_ARG_NONE, &verify,
         "Check each function, and put its verdict above it", NULL},
        CLI_EFFORT_OPTIONS(effort),
        {"project", 0, 0, G_OPTION_ARG_FILENAME, &project,
         "Write sources and a Makefile to a new folder", "DIR"},
        {"dump", 0, 0, G_OPTION_ARG_FILENAME, &dump,
         "Print the IR after a stage, or notes to edit, in place of C", "lift|simplify|notes"},
        {"stats", 0, 0, G_OPTION_ARG_NONE, &stats, "Report the time of each stage", NULL},
        {0},
    };
    const CliUsage usage = {
        .name = "decompile",
        .operands = "FILE",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Prints an executable, shared library or object as one C file that compiles.",
        .example = "  assay decompile /usr/bin/gzip -o gzip.c\n"
                   "  assay decompile /usr/bin/gzip --function main\n"
                   "  assay decompile /usr/bin/gzip --project gzip && make -C gzip",
        .formats = CLI_FORMAT(ASSAY_JSON) | CLI_FORMAT(ASSAY_JSONL),
        .selects = true,
        .focuses = true,
        .options = own,
    };
    g_auto(CliArguments) arguments = {0};
    g_autoptr(AssayFile) file = NULL;
    CliProgress bar;
    AssayDecompileOptions options = {.progress = cli_progress, .context = &bar};
    if (cli_start(&usage, argc, argv, &arguments, &file) || read_dump(dump, &options.dump) ||
        (project && check_project(project, &arguments)))
        return ASSAY_ERROR;
    AssayVerifyOptions checks = {.progress = cli_progress, .context = &bar};
    if (cli_read_effort(&effort, verify, &checks))
        return ASSAY_ERROR;
    options.selection = arguments.selection;
    options.timing = stats;

    g_autoptr(AssayDecompilation) result = NULL;
    AssayError error;
    cli_progress_start(&bar, "Decompiling");
    AssayStatus status = assay_decompile(file, &options, &result, &error);
    cli_progress_end(&bar);
    if (verify && status != ASSAY_ERROR) {
        cli_progress_start(&bar, "Checking");
        status = assay_decompilation_verify(result, &checks, &error);
        cli_progress_end(&bar);
    }
    if (status == ASSAY_ERROR)
        return cli_fail("%s", error.message);
    if (project && assay_decompilation_project(result, project, &error))
        return cli_fail("%s", error.message);
    if (!project || arguments.output || arguments.format != ASSAY_TEXT || dump) {
        g_autofree char *text =
            assay_decompilation_text(result, arguments.format, arguments.colour);
        status = cli_write(&arguments, text, status);
    }
    report_failures(arguments.operands[0], result);
    cli_report_hints(file, &arguments);
    if (stats)
        report_stats(result, start);
    return cli_status(&arguments, status);
}
