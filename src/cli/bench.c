// assay bench
#include "assay/bench.h"
#include "cli/cli.h"

typedef enum { RUN, SCORE, COMPARE, AB, GATE, HISTORY, ACTION_COUNT } Action;

#define FOR(action) (1U << (action))

static const CliUsage usages[ACTION_COUNT] = {
    [RUN] = {"bench run", "MANIFEST", 1, 1, "Measures Assay, and any peers, on a manifest's cases.",
             .example = "  assay bench run bench/decompile/smoke.json\n"
                        "  assay bench run bench/decompile/full.json --filter gcc-O2 --peer angr"},
    [SCORE] = {"bench score", "RUN", 1, 1,
               "Scores a finished run's records again, running nothing.",
               .example = "  assay bench score runs/monday --baseline runs/friday"},
    [COMPARE] = {"bench compare", "BEFORE AFTER", 2, 2, "Compares two runs row by row.",
                 .example = "  assay bench compare runs/friday runs/monday"},
    [AB] = {"bench ab", "MANIFEST A B", 3, 3,
            "Times two builds of Assay in turn on a manifest's binaries.",
            .example = "  assay bench ab bench/speed/debian.json ../old/build/assay build/assay"},
    [GATE] = {"bench gate", "MANIFEST|DIR...", 1, UINT_MAX,
              "Runs each manifest, and fails unless it keeps up with its baseline.",
              .example = "  assay bench gate bench --baselines bench/baselines"},
    [HISTORY] = {"bench history", NULL, 0, 0, "Lists the finished runs.",
                 .example = "  assay bench history"},
};

// The options, as they were typed.
typedef struct {
    char **settings, **peers;
    char *ghidra_home, *filter, *out, *baseline, *cache, *history;
    char *sample, *seed, *rounds;
    gboolean no_cache, resume, keep_all, triage, allow_differences, accept;
} Typed;

static void typed_clear(Typed *typed) {
    g_strfreev(typed->settings);
    g_strfreev(typed->peers);
    char *texts[] = {typed->ghidra_home, typed->filter, typed->out,  typed->baseline, typed->cache,
                     typed->history,     typed->sample, typed->seed, typed->rounds};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

static GArray *options_for(Action action, Typed *typed) {
    const unsigned runs = FOR(RUN) | FOR(GATE), builds = runs | FOR(AB);
    const GOptionArg text = G_OPTION_ARG_FILENAME, texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const struct {
        unsigned actions;
        GOptionEntry entry;
    } all[] = {
        {builds,
         {"set", 0, 0, texts, &typed->settings, "Give a manifest's variable a value",
          "NAME=VALUE"}},
        {builds,
         {"filter", 0, 0, text, &typed->filter, "Only the binaries whose ids match", "REGEX"}},
        {builds,
         {"sample", 0, 0, text, &typed->sample, "Only so many binaries, taken by chance", "N"}},
        {builds, {"seed", 0, 0, text, &typed->seed, "Take another sample", "N"}},
        {runs,
         {"peer", 0, 0, texts, &typed->peers,
          "Also score angr, flatline, or a command that takes a binary and prints C",
          "NAME[=COMMAND]"}},
        {runs,
         {"ghidra-home", 0, 0, text, &typed->ghidra_home, "Also score the Ghidra in this folder",
          "DIR"}},
        {runs | FOR(SCORE),
         {"out", 0, 0, text, &typed->out, "Write the run into this new folder", "DIR"}},
        {FOR(RUN),
         {"resume", 0, 0, flag, &typed->resume, "Finish the interrupted run in --out", NULL}},
        {FOR(RUN) | FOR(SCORE),
         {"baseline", 0, 0, text, &typed->baseline,
          "Compare with this run, and fail if a row regressed", "RUN"}},
        {FOR(GATE),
         {"baselines", 0, 0, text, &typed->baseline,
          "Holds SUITE-NAME/ or SUITE-NAME.jsonl for each NAME.json", "DIR"}},
        {FOR(GATE), {"accept", 0, 0, flag, &typed->accept, "Make these runs the baselines", NULL}},
        {runs,
         {"keep-all", 0, 0, flag, &typed->keep_all, "Keep the files of passing rows too", NULL}},
        {runs,
         {"triage", 0, 0, flag, &typed->triage,
          "Save IR, disassembly and references of the worst rows", NULL}},
        {FOR(AB),
         {"rounds", 0, 0, text, &typed->rounds, "Time each build N times (default: 10)", "N"}},
        {FOR(AB),
         {"allow-differences", 0, 0, flag, &typed->allow_differences,
          "Accept builds that print different C", NULL}},
        {builds, {"cache", 0, 0, text, &typed->cache, "Keep the cache here", "DIR"}},
        {builds, {"no-cache", 0, 0, flag, &typed->no_cache, "Run every command afresh", NULL}},
        {runs | FOR(HISTORY),
         {"history", 0, 0, text, &typed->history, "Keep the list of runs here", "FILE"}},
    };
    GArray *entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i].actions & FOR(action))
            g_array_append_val(entries, all[i].entry);
    return entries;
}

static volatile sig_atomic_t stop;

static void on_signal(int number) {
    stop = number;
}

static AssayStatus perform(Action action, char **operands, const AssayBenchOptions *options,
                           char **report, AssayError *error) {
    switch (action) {
    case RUN: return assay_bench_run(operands[0], options, report, error);
    case SCORE: return assay_bench_score(operands[0], options, report, error);
    case COMPARE: return assay_bench_compare(operands[0], operands[1], options, report, error);
    case AB: return assay_bench_ab(operands[0], operands[1], operands[2], options, report, error);
    case GATE: return assay_bench_gate((const char *const *)operands, options, report, error);
    default: return assay_bench_history(options, report, error);
    }
}

static AssayStatus run_action(Action action, int argc, char **argv) {
    g_auto(Typed) typed = {0};
    g_autoptr(GArray) entries = options_for(action, &typed);
    CliUsage usage = usages[action];
    usage.options = (const GOptionEntry *)(void *)entries->data;
    usage.formats = CLI_FORMAT(ASSAY_JSON) | (action == HISTORY ? CLI_FORMAT(ASSAY_HTML) : 0);
    usage.divides = action == RUN;
    g_auto(CliArguments) arguments = {0};
    if (cli_parse(&usage, argc, argv, &arguments))
        return ASSAY_ERROR;
    CliProgress bar;
    AssayBenchOptions options = {
        .settings = (const char *const *)typed.settings,
        .peers = (const char *const *)typed.peers,
        .ghidra_home = typed.ghidra_home,
        .filter = typed.filter,
        .out = typed.out,
        .baseline = typed.baseline,
        .cache = typed.cache,
        .history = typed.history,
        .no_cache = typed.no_cache,
        .resume = typed.resume,
        .keep_all = typed.keep_all,
        .triage = typed.triage,
        .shards = arguments.shards,
        .allow_differences = typed.allow_differences,
        .accept = typed.accept,
        .jobs = arguments.jobs,
        .format = arguments.format,
        .progress = cli_progress,
        .context = &bar,
        .stop = &stop,
    };
    if (cli_read_count("sample", typed.sample, G_MAXINT, &options.sample) ||
        cli_read_number("seed", typed.seed, 0, G_MAXINT, &options.seed) ||
        cli_read_count("rounds", typed.rounds, G_MAXINT16, &options.rounds))
        return ASSAY_ERROR;
    // The first signal lets the run tidy up; a second ends it at once.
    struct sigaction handler = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &handler, NULL);
    sigaction(SIGTERM, &handler, NULL);
    g_autofree char *report = NULL;
    AssayError error;
    cli_progress_start(&bar, "Measuring");
    AssayStatus status = perform(action, arguments.operands, &options, &report, &error);
    cli_progress_end(&bar);
    status = status == ASSAY_ERROR ? cli_fail_stream(&arguments, &error)
             : arguments.is_shard  ? cli_write_stream(&arguments, status)
                                   : cli_write(&arguments, report, status);
    if (stop)
        raise(stop);
    return status;
}

AssayStatus cli_bench(int argc, char **argv) {
    const char *word = argc > 1 ? argv[1] : "";
    for (Action action = 0; action < ACTION_COUNT; action++)
        if (g_str_equal(strchr(usages[action].name, ' ') + 1, word))
            return run_action(action, argc - 1, argv + 1);
    if (!g_str_equal(word, "--help") && !g_str_equal(word, "-h"))
        return cli_fail(
            "bench takes run, score, compare, ab, gate or history; see `assay bench --help`");
    fputs("Scores Assay and other tools against independent oracles.\n\nUsage:\n", stdout);
    for (Action action = 0; action < ACTION_COUNT; action++)
        printf("  assay %-14s %s\n", usages[action].name, usages[action].summary);
    printf("\nExample:\n%s\n\n`assay bench run --help` and the like give the options.\n",
           usages[RUN].example);
    return ASSAY_OK;
}
