// assay scan
#include "assay/scan.h"
#include "cli/cli.h"

enum { LONGEST_TIMEOUT = 1000000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssayScan, assay_scan_free)

static AssayStatus report(const AssayScan *scan, const CliArguments *arguments, bool stats,
                          AssayStatus status) {
    g_autofree char *remarks = assay_scan_remarks(scan, stats);
    cli_note_lines(remarks);
    if (arguments->output && assay_scan_has_read(scan, arguments->output))
        return cli_refuse_output(arguments->output);
    g_autofree char *text = assay_scan_text(scan, arguments->format, arguments->colour);
    return cli_write(arguments, text, status);
}

AssayStatus cli_scan(int argc, char **argv) {
    g_autofree char *mode = NULL, *profile = NULL, *timeout = NULL, *index = NULL;
    g_autofree char *manifest = NULL;
    g_auto(GStrv) exclude = NULL, detectors = NULL, labels = NULL, features = NULL;
    gboolean confirm = false, run_scripts = false, stats = false, list = false, no_index = false,
             functions = false;
    const GOptionEntry own[] = {
        {"mode", 0, 0, G_OPTION_ARG_FILENAME, &mode, "What to scan (default: whatever is given)",
         "binary|source|hybrid"},
        {"profile", 0, 0, G_OPTION_ARG_FILENAME, &profile, "How far to look (default: standard)",
         "fast|standard|deep"},
        {"detectors", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &detectors,
         "Only these rules or groups; -NAME takes one away", "NAME,..."},
        {"list", 0, 0, G_OPTION_ARG_NONE, &list, "List the rules and their groups", NULL},
        {"exclude-glob", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &exclude,
         "Leave out these files or folders, at any depth; may be repeated", "GLOB"},
        {"features", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &features, "Cargo's features to turn on",
         "NAME,..."},
        {"run-build-scripts", 0, 0, G_OPTION_ARG_NONE, &run_scripts,
         "Let Cargo run a crate's build scripts and procedural macros, natively", NULL},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout,
         "Give each compiler this long (default: 600)", "SECONDS"},
        {"confirm", 0, 0, G_OPTION_ARG_NONE, &confirm, "Replay each finding's input in an emulator",
         NULL},
        {"manifest", 0, 0, G_OPTION_ARG_FILENAME, &manifest,
         "Scan each build variant that this file lists", "FILE"},
        {"reachability", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &labels,
         "Report only production, test-only, inactive, infeasible or unknown code", "LABEL,..."},
        {"functions", 0, 0, G_OPTION_ARG_NONE, &functions, "List each function's reachability too",
         NULL},
        {"index", 0, 0, G_OPTION_ARG_FILENAME, &index,
         "Keep the index for rescans here (default: ~/.cache/assay/scan)", "DIR"},
        {"no-index", 0, 0, G_OPTION_ARG_NONE, &no_index, "Neither read nor write an index", NULL},
        {"stats", 0, 0, G_OPTION_ARG_NONE, &stats,
         "Count the units and the work, on standard error", NULL},
        {0},
    };
    const CliUsage usage = {
        .name = "scan",
        .operands = "INPUT...",
        .max_operands = UINT_MAX,
        .summary =
            "Finds bugs in binaries, in C, C++, Rust and Swift files, folders and packages, and in "
            "compile_commands.json, without running them.",
        .example =
            "  assay scan /usr/bin/gzip\n"
            "  assay scan src -Iinclude --confirm\n"
            "  assay scan build/compile_commands.json --baseline assay.baseline\n"
            "  assay scan build/compile_commands.json build/server --format sarif -o scan.sarif",
        .formats = CLI_FORMAT(ASSAY_JSON) | CLI_FORMAT(ASSAY_JSONL) | CLI_FORMAT(ASSAY_SARIF),
        .opens = true,
        .compiles = true,
        .gates = true,
        .divides = true,
        .options = own,
    };
    g_auto(CliArguments) arguments = {0};
    CliProgress bar;
    AssayScanOptions options = {.progress = cli_progress, .context = &bar};
    if (cli_parse(&usage, argc, argv, &arguments) ||
        cli_read_count("timeout", timeout, LONGEST_TIMEOUT, &options.timeout))
        return ASSAY_ERROR;
    if (list && (arguments.format != ASSAY_TEXT || arguments.shards))
        return cli_fail("--list prints only text; leave out --format and --shard");
    if (list) {
        g_autofree char *rules = assay_scan_rules();
        return cli_write(&arguments, rules, ASSAY_OK);
    }
    if (functions && arguments.format == ASSAY_JSONL)
        return cli_fail("--format jsonl has only findings; give --functions with json");
    if (!arguments.operand_count && !manifest)
        return cli_fail("scan needs INPUT...; see `assay scan --help`");
    g_autofree char *names = detectors ? g_strjoinv(",", detectors) : NULL;
    g_autofree char *shown = labels ? g_strjoinv(",", labels) : NULL;
    g_autofree char *turned_on = features ? g_strjoinv(",", features) : NULL;
    options.manifest = manifest;
    options.reachability = shown;
    options.functions = functions;
    options.mode = mode;
    options.profile = profile;
    options.detectors = names;
    options.exclude = (const char *const *)exclude;
    options.flags = (const char *const *)arguments.flags;
    options.open = arguments.open;
    options.jobs = arguments.jobs;
    options.confirm = confirm;
    options.run_build_scripts = run_scripts;
    options.features = turned_on;
    options.timing = stats;
    options.shards = arguments.shards;
    options.gate = arguments.gate;
    options.index = index;
    options.no_index = no_index;
    g_autoptr(AssayScan) scan = NULL;
    AssayError error;
    cli_progress_start(&bar, "Scanning");
    AssayStatus status =
        assay_scan((const char *const *)arguments.operands, &options, &scan, &error);
    cli_progress_end(&bar);
    return status == ASSAY_ERROR ? cli_fail_stream(&arguments, &error)
           : arguments.is_shard  ? cli_write_stream(&arguments, status)
                                 : report(scan, &arguments, stats, status);
}
