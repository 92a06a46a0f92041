// assay quality
#include "assay/quality.h"
#include "cli/cli.h"

enum { LARGEST_LIMIT = 1000000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssayQuality, assay_quality_free)

// The options that take a count.
static const struct {
    const char *name, *help;
    size_t field;
} counts[] = {
#define FIELD(name) offsetof(AssayQualityOptions, name)
    {"min-clone-tokens", "The shortest clone (default: 60)", FIELD(min_clone_tokens)},
    {"max-function-lines", "Lines of code in a function (default: 100)", FIELD(max_function_lines)},
    {"max-nesting", "Branches and loops inside each other (default: 5)", FIELD(max_nesting)},
    {"max-complexity", "Independent paths through a function (default: 25)", FIELD(max_complexity)},
    {"max-parameters", "Parameters of a function (default: 7)", FIELD(max_parameters)},
    {"max-file-lines", "Lines in a file (default: 1000)", FIELD(max_file_lines)},
    {"timeout", "Give each unit this long (default: 600)", FIELD(timeout)},
};
enum { COUNTS = G_N_ELEMENTS(counts) };

typedef struct {
    char **detectors, **exclude, **headers, *counts[COUNTS];
    gboolean list, stats;
} Given;

static void given_clear(Given *given) {
    g_strfreev(given->detectors);
    g_strfreev(given->exclude);
    g_strfreev(given->headers);
    for (size_t i = 0; i < COUNTS; i++)
        g_free(given->counts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Given, given_clear)

static AssayStatus parse(int argc, char **argv, Given *given, CliArguments *arguments) {
    enum { OTHERS = 5 };
    GOptionEntry own[OTHERS + COUNTS + 1] = {
        {"detectors", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->detectors,
         "Only these rules or groups; -NAME takes one away", "NAME,..."},
        {"list", 0, 0, G_OPTION_ARG_NONE, &given->list, "List the rules and their groups", NULL},
        {"exclude-glob", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->exclude,
         "Leave out these files or folders, at any depth; may be repeated", "GLOB"},
        {"public", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->headers,
         "The headers that other projects use (default: those in include/); may be repeated",
         "GLOB"},
        {"stats", 0, 0, G_OPTION_ARG_NONE, &given->stats,
         "Count the units and the time, on standard error", NULL},
    };
    for (size_t i = 0; i < COUNTS; i++)
        own[OTHERS + i] = (GOptionEntry){counts[i].name,
                                         0,
                                         0,
                                         G_OPTION_ARG_FILENAME,
                                         &given->counts[i],
                                         counts[i].help,
                                         g_str_equal(counts[i].name, "timeout") ? "SECONDS" : "N"};
    const CliUsage usage = {
        .name = "quality",
        .operands = "INPUT...",
        .max_operands = UINT_MAX,
        .summary = "Finds clones, unused functions, uses after moves and overgrown code in C and "
                   "C++ files, folders and compile_commands.json.",
        .example = "  assay quality src -Iinclude\n"
                   "  assay quality build/compile_commands.json --detectors clones,unused\n"
                   "  assay quality build --max-function-lines 60 --baseline quality.baseline",
        .formats = CLI_FORMAT(ASSAY_JSON) | CLI_FORMAT(ASSAY_JSONL) | CLI_FORMAT(ASSAY_SARIF),
        .compiles = true,
        .gates = true,
        .options = own,
    };
    return cli_parse(&usage, argc, argv, arguments);
}

static AssayStatus run(const CliArguments *arguments, AssayQualityOptions options) {
    g_autoptr(AssayQuality) quality = NULL;
    AssayError error;
    CliProgress bar;
    options.progress = cli_progress;
    options.context = &bar;
    cli_progress_start(&bar, "Parsing");
    AssayStatus status =
        assay_quality((const char *const *)arguments->operands, &options, &quality, &error);
    cli_progress_end(&bar);
    if (status == ASSAY_ERROR)
        return cli_fail("%s", error.message);
    g_autofree char *remarks = assay_quality_remarks(quality, options.timing);
    cli_note_lines(remarks);
    if (arguments->output && assay_quality_has_read(quality, arguments->output))
        return cli_refuse_output(arguments->output);
    g_autofree char *text = assay_quality_text(quality, arguments->format, arguments->colour);
    return cli_write(arguments, text, status);
}

AssayStatus cli_quality(int argc, char **argv) {
    g_auto(CliArguments) arguments = {0};
    g_auto(Given) given = {0};
    if (parse(argc, argv, &given, &arguments))
        return ASSAY_ERROR;
    if (given.list && arguments.format != ASSAY_TEXT)
        return cli_fail("--list prints only text; leave out --format");
    if (given.list) {
        g_autofree char *rules = assay_quality_rules();
        return cli_write(&arguments, rules, ASSAY_OK);
    }
    if (!arguments.operand_count)
        return cli_fail("quality needs INPUT...; see `assay quality --help`");
    g_autofree char *names = given.detectors ? g_strjoinv(",", given.detectors) : NULL;
    AssayQualityOptions options = {.detectors = names,
                                   .exclude = (const char *const *)given.exclude,
                                   .public_headers = (const char *const *)given.headers,
                                   .flags = (const char *const *)arguments.flags,
                                   .jobs = arguments.jobs,
                                   .timing = given.stats,
                                   .gate = arguments.gate};
    for (size_t i = 0; i < COUNTS; i++)
        if (cli_read_count(counts[i].name, given.counts[i], LARGEST_LIMIT,
                           (unsigned *)((char *)&options + counts[i].field)))
            return ASSAY_ERROR;
    return run(&arguments, options);
}
