// assay verify
#include "cli/verify.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssayVerification, assay_verification_free)

AssayStatus cli_read_effort(const CliEffort *effort, bool verifies, AssayVerifyOptions *options) {
    if (!verifies && (effort->inputs || effort->steps || effort->seed))
        return cli_fail("--inputs, --steps and --seed need --verify");
    bool failed = cli_read_count("inputs", effort->inputs, UINT32_MAX, &options->inputs) ||
                  cli_read_count("steps", effort->steps, UINT32_MAX, &options->steps) ||
                  cli_read_number("seed", effort->seed, 0, UINT32_MAX, &options->seed);
    return failed ? ASSAY_ERROR : ASSAY_OK;
}

void cli_effort_clear(CliEffort *effort) {
    g_free(effort->inputs);
    g_free(effort->steps);
    g_free(effort->seed);
}

AssayStatus cli_verify(int argc, char **argv) {
    g_autofree char *candidate = NULL;
    g_auto(CliEffort) effort = {0};
    const GOptionEntry own[] = {
        {"candidate", 'c', 0, G_OPTION_ARG_FILENAME, &candidate,
         "Check the functions that this C defines, in place of Assay's", "FILE.c"},
        CLI_EFFORT_OPTIONS(effort),
        {0},
    };
    const CliUsage usage = {
        .name = "verify",
        .operands = "FILE",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Checks C against a file's machine code, by running both on the same inputs in "
                   "an emulator.",
        .example = "  assay verify /usr/bin/gzip\n"
                   "  assay verify libparse.so --candidate parse.c --function parse_header",
        .formats = CLI_FORMAT(ASSAY_JSON) | CLI_FORMAT(ASSAY_JSONL),
        .selects = true,
        .focuses = true,
        .options = own,
    };
    g_auto(CliArguments) arguments = {0};
    g_autoptr(AssayFile) file = NULL;
    CliProgress bar;
    AssayVerifyOptions options = {.progress = cli_progress, .context = &bar};
    if (cli_start(&usage, argc, argv, &arguments, &file) ||
        cli_read_effort(&effort, true, &options))
        return ASSAY_ERROR;
    options.selection = arguments.selection;
    options.candidate = candidate;

    g_autoptr(AssayVerification) result = NULL;
    AssayError error;
    cli_progress_start(&bar, "Checking");
    AssayStatus status = assay_verify(file, &options, &result, &error);
    cli_progress_end(&bar);
    if (status == ASSAY_ERROR)
        return cli_fail("%s", error.message);
    cli_report_hints(file, &arguments);
    g_autofree char *text = assay_verification_text(result, arguments.format);
    return cli_write(&arguments, text, status);
}
