// --shard, and assay merge. A shard records its command line, and a merge runs that again with all
// the shards in place of the work.
#include "cli/cli.h"

// These change no result, and may differ from machine to machine.
static const char *const local_options[] = {
    "shard",        "output", "out",      "jobs",  "resume",   "verbose", "endpoint",
    "key-variable", "cache",  "no-cache", "index", "no-index", NULL};

// Waits here while `merge` runs the shards' command.
static AssayShards *merged;

static void add_option(GPtrArray *words, const char *name, const char *value) {
    if (value)
        g_ptr_array_add(words, g_strdup_printf("--%s=%s", name, value));
}

static void add_entry(GPtrArray *words, const GOptionEntry *entry) {
    if (entry->arg == G_OPTION_ARG_NONE && *(gboolean *)entry->arg_data)
        g_ptr_array_add(words, g_strconcat("--", entry->long_name, NULL));
    for (size_t i = 0; cli_option_value(entry, i); i++)
        add_option(words, entry->long_name, cli_option_value(entry, i));
}

// The words come from what was parsed, so their order and spelling don't matter.
static GPtrArray *command_of(const CliUsage *usage, const GOptionEntry *entries, char **operands) {
    GPtrArray *words = g_ptr_array_new_null_terminated(1, g_free, true);
    g_auto(GStrv) names = g_strsplit(usage->name, " ", -1);
    for (char **name = names; *name; name++)
        g_ptr_array_add(words, g_strdup(*name));
    for (; entries->long_name; entries++)
        if (*entries->long_name && !g_strv_contains(local_options, entries->long_name))
            add_entry(words, entries);
    g_ptr_array_add(words, g_strdup("--"));
    for (; operands && *operands; operands++)
        g_ptr_array_add(words, g_strdup(*operands));
    return words;
}

AssayStatus cli_read_shard(const CliUsage *usage, const GOptionEntry *entries, const char *fraction,
                           CliArguments *arguments) {
    if (merged && (!usage->divides || fraction))
        return cli_fail("the shards are damaged: `assay %s` did not make them", usage->name);
    arguments->shards = g_steal_pointer(&merged);
    if (!fraction)
        return ASSAY_OK;
    if (!arguments->output && cli_is_terminal(stdout))
        return cli_fail("a shard is for `assay merge` to read; name it, as in `-o 1.shard`");
    g_autoptr(GPtrArray) words = command_of(usage, entries, arguments->operands);
    for (char **word = (char **)words->pdata; *word; word++)
        if (g_str_has_suffix(*word, "=-") || strstr(*word, "=/dev/stdin") ||
            strstr(*word, "=/dev/fd/"))
            return cli_fail("%s: a merge could not read that again; give --shard a file", *word);
    AssayError error;
    arguments->is_shard = true;
    if (cli_open_stream(arguments))
        return ASSAY_ERROR;
    return assay_shard_new(fraction, (const char *const *)words->pdata, arguments->stream,
                           &arguments->shards, &error)
               ? cli_fail("%s", error.message)
               : ASSAY_OK;
}

AssayStatus cli_merge(int argc, char **argv) {
    g_autofree char *format = NULL, *out = NULL;
    const GOptionEntry own[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format,
         "Any form that the command has (default: the shards' own)", "FORMAT"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Write a benchmark's run into this new folder",
         "DIR"},
        {0},
    };
    const CliUsage usage = {
        .name = "merge",
        .operands = "SHARD|DIR...",
        .min_operands = 1,
        .max_operands = UINT_MAX,
        .summary = "Joins the shards of one run, and gives the result and the status that it would "
                   "have had undivided.",
        .example = "  assay inspect /usr/bin/gzip /usr/bin/tar --shard 1/2 -o 1.shard\n"
                   "  assay inspect /usr/bin/gzip /usr/bin/tar --shard 2/2 -o 2.shard\n"
                   "  assay merge 1.shard 2.shard --format csv",
        .options = own,
    };
    g_auto(CliArguments) arguments = {0};
    AssayError error;
    if (cli_parse(&usage, argc, argv, &arguments))
        return ASSAY_ERROR;
    if (assay_shards_read((const char *const *)arguments.operands, &merged, &error))
        return cli_fail("%s", error.message);
    const char *const *word = assay_shards_command(merged);
    bool is_bench = g_str_equal(*word, "bench");
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(1, g_free, true);
    g_autofree char *jobs = g_strdup_printf("%u", arguments.jobs);
    do
        g_ptr_array_add(words, g_strdup(*word++));
    while (*word && !g_str_equal(*word, "--"));
    add_option(words, "format", format);
    add_option(words, "out", out);
    add_option(words, "output", arguments.output);
    add_option(words, "jobs", jobs);
    for (; *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    AssayStatus status = out && !is_bench
                             ? cli_fail("--out is for the shards of a benchmark; use --output")
                             : cli_run((int)words->len, (char **)words->pdata);
    g_clear_pointer(&merged, assay_shards_free);
    return status;
}
