// assay inspect, cluster and diff
#include "assay/inspect.h"
#include "cli/cli.h"

#include <unistd.h>

enum { LONGEST_TIMEOUT = 1000000 };

// A command's options as they were typed, and where its result goes.
typedef struct {
    CliArguments arguments;
    char *profile, *fail_on, *timeout, *index, *threshold;
    char **rules, **yara, **like;
    gboolean explain, resume;
    char *journal;
    const char *left_out[4];
    AssayInspectOptions options;
    CliProgress bar;
} Call;

static void call_clear(Call *call) {
    cli_arguments_clear(&call->arguments);
    char *texts[] = {call->profile, call->fail_on,   call->timeout,
                     call->index,   call->threshold, call->journal};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(call->rules);
    g_strfreev(call->yara);
    g_strfreev(call->like);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

// clang-format off
#define RULE_OPTIONS(call) \
    {"rules", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(call).rules, \
     "Also run these rules in capa's format; may be repeated", "DIR|FILE"}, \
    {"yara", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(call).yara, \
     "Run these YARA rules; may be repeated", "DIR|FILE"}
#define TIMEOUT_OPTION(call) \
    {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &(call).timeout, \
     "Give each analyzer this long on a file (default: 60)", "SECONDS"}
// clang-format on

static AssayStatus read_positive(const char *option, const char *text, double most, double *value) {
    char *end = NULL;
    *value = text ? g_ascii_strtod(text, &end) : 0;
    if (text && (*end || !(*value > 0 && *value <= most)))
        return cli_fail("--%s takes a number above 0 and up to %.0f, not '%s'", option, most, text);
    return ASSAY_OK;
}

static AssayStatus start(Call *call, const CliUsage *usage, int argc, char **argv) {
    CliArguments *arguments = &call->arguments;
    double timeout;
    if (cli_parse(usage, argc, argv, arguments) ||
        read_positive("timeout", call->timeout, LONGEST_TIMEOUT, &timeout))
        return ASSAY_ERROR;
    const char *output = arguments->output;
    if (cli_open_stream(arguments))
        return ASSAY_ERROR;
    call->left_out[0] = output;
    call->left_out[output != NULL] = call->index;
    call->options = (AssayInspectOptions){.profile = call->profile,
                                          .rules = (const char *const *)call->rules,
                                          .yara = (const char *const *)call->yara,
                                          .fail_on = call->fail_on,
                                          .timeout = timeout,
                                          .resume = call->resume,
                                          .left_out = call->left_out,
                                          .shards = arguments->shards,
                                          .format = arguments->format,
                                          .colour = arguments->colour,
                                          .explain = call->explain,
                                          .jobs = arguments->jobs,
                                          .progress = cli_progress,
                                          .context = &call->bar};
    return ASSAY_OK;
}

static AssayStatus finish(Call *call, AssayStatus status, const AssayError *error) {
    cli_progress_end(&call->bar);
    return status == ASSAY_ERROR ? cli_fail_stream(&call->arguments, error)
                                 : cli_write_stream(&call->arguments, status);
}

// Only a long run to a plain file can be resumed.
static void name_journal(Call *call) {
    const CliArguments *arguments = &call->arguments;
    const char *output = arguments->output;
    bool is_many =
        arguments->operand_count > 1 || g_file_test(*arguments->operands, G_FILE_TEST_IS_DIR);
    if (is_many && output && !g_str_has_prefix(output, "/dev/") &&
        (g_file_test(output, G_FILE_TEST_IS_REGULAR) || !g_file_test(output, G_FILE_TEST_EXISTS)))
        call->options.journal = call->left_out[1] = call->journal =
            g_strconcat(output, ".partial", NULL);
}

AssayStatus cli_inspect(int argc, char **argv) {
    g_auto(Call) call = {0};
    const GOptionEntry own[] = {
        {"profile", 0, 0, G_OPTION_ARG_FILENAME, &call.profile,
         "How far to look (default: standard)", "fast|standard|deep"},
        {"explain", 0, 0, G_OPTION_ARG_NONE, &call.explain,
         "Show each finding's evidence, and cut nothing short", NULL},
        RULE_OPTIONS(call),
        {"fail-on", 0, 0, G_OPTION_ARG_FILENAME, &call.fail_on,
         "Give status 1 for a finding this severe (default: high)",
         "info|low|medium|high|critical|none"},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &call.resume,
         "Go on with the interrupted run for --output", NULL},
        TIMEOUT_OPTION(call),
        {0},
    };
    const CliUsage usage = {
        "inspect",
        "FILE|DIR...",
        1,
        UINT_MAX,
        "Tells what PE, ELF and Mach-O files are and what they can do, without running them.",
        "  assay inspect /usr/bin/gzip --explain\n"
        "  assay inspect samples --profile fast --format jsonl -o reports.jsonl",
        CLI_FORMAT(ASSAY_JSON) | CLI_FORMAT(ASSAY_JSONL) | CLI_FORMAT(ASSAY_CSV) |
            CLI_FORMAT(ASSAY_SARIF) | CLI_FORMAT(ASSAY_HTML) | CLI_FORMAT(ASSAY_STIX) |
            CLI_FORMAT(ASSAY_MISP),
        .divides = true,
        .options = own};
    if (start(&call, &usage, argc, argv))
        return ASSAY_ERROR;
    if (call.resume && !call.arguments.output)
        return cli_fail("--resume needs the --output of the run to go on with");
    if (!call.arguments.shards || call.arguments.is_shard)
        name_journal(&call);
    // Reports that scroll past are their own progress.
    if (call.arguments.stream == stdout && cli_is_terminal(stdout))
        call.options.progress = NULL;
    AssayError error;
    cli_progress_start(&call.bar, "Inspecting");
    AssayStatus status = finish(&call,
                                assay_inspect((const char *const *)call.arguments.operands,
                                              &call.options, call.arguments.stream, &error),
                                &error);
    if (call.journal && status != ASSAY_ERROR)
        unlink(call.journal);
    return status;
}

AssayStatus cli_cluster(int argc, char **argv) {
    g_auto(Call) call = {0};
    const GOptionEntry own[] = {
        {"index", 0, 0, G_OPTION_ARG_FILENAME, &call.index,
         "Add the inputs to this index, and compare with all of it", "FILE"},
        {"like", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call.like,
         "List what is most like this, in place of groups", "REPORT|FILE"},
        {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &call.threshold,
         "The least score that counts, up to 1 (default: 0.6, or 0.3 with --like)", "SCORE"},
        TIMEOUT_OPTION(call),
        {0},
    };
    const CliUsage usage = {
        "cluster",
        "REPORT|FILE|DIR...",
        0,
        UINT_MAX,
        "Groups files, or reports of `assay inspect`, by similarity, and says why.",
        "  assay cluster samples\n"
        "  assay cluster reports.jsonl --index known.db\n"
        "  assay cluster --index known.db --like new.exe",
        CLI_FORMAT(ASSAY_JSON),
        .options = own};
    AssayClusterOptions cluster = {0};
    if (start(&call, &usage, argc, argv) ||
        read_positive("threshold", call.threshold, 1, &cluster.threshold))
        return ASSAY_ERROR;
    cluster.index = call.index;
    cluster.like = (const char *const *)call.like;
    AssayError error;
    cli_progress_start(&call.bar, "Inspecting");
    return finish(&call,
                  assay_cluster((const char *const *)call.arguments.operands, &cluster,
                                &call.options, call.arguments.stream, &error),
                  &error);
}

AssayStatus cli_diff(int argc, char **argv) {
    g_auto(Call) call = {0};
    const GOptionEntry own[] = {RULE_OPTIONS(call), TIMEOUT_OPTION(call), {0}};
    const CliUsage usage = {
        "diff",
        "BEFORE AFTER",
        2,
        2,
        "Lists the functions, imports, exports and findings that differ between two files.",
        "  assay diff libparse-1.0.so libparse-1.1.so",
        CLI_FORMAT(ASSAY_JSON),
        .options = own};
    if (start(&call, &usage, argc, argv))
        return ASSAY_ERROR;
    char **paths = call.arguments.operands;
    AssayError error;
    cli_progress_start(&call.bar, "Inspecting");
    return finish(&call,
                  assay_diff(paths[0], paths[1], &call.options, call.arguments.stream, &error),
                  &error);
}
