// The options that commands share.
#include "cli/cli.h"

#include "assay/notes.h"

enum { MAX_JOBS = 1024 };

static const char *const format_names[] = {
    [ASSAY_TEXT] = "text", [ASSAY_JSON] = "json", [ASSAY_JSONL] = "jsonl",
    [ASSAY_CSV] = "csv",   [ASSAY_DOT] = "dot",   [ASSAY_SARIF] = "sarif",
    [ASSAY_HTML] = "html", [ASSAY_STIX] = "stix", [ASSAY_MISP] = "misp",
};

// The shared options, as they were typed.
typedef struct {
    char *jobs, *format, *base, *shard;
    char **cflags, **functions, **address_files;
    gboolean omits_library;
    CliGate gate;
} Typed;

static char *list_formats(unsigned formats) {
    GString *list = g_string_new(format_names[ASSAY_TEXT]);
    for (size_t i = ASSAY_TEXT + 1; i < G_N_ELEMENTS(format_names); i++)
        if (formats & CLI_FORMAT(i))
            g_string_append_printf(list, "|%s", format_names[i]);
    return g_string_free(list, false);
}

// GLib's own handler would spoil its help text in the C locale.
static void print_as_is(const char *text) {
    fputs(text, stdout);
}

static void add_entries(GArray *entries, const GOptionEntry *more) {
    for (; more->long_name; more++)
        g_array_append_vals(entries, more, 1);
}

static AssayStatus refuse_operand(const CliUsage *usage, const char *operand) {
    g_autofree char *advice =
        usage->selects && !g_file_test(operand, G_FILE_TEST_IS_REGULAR)
            ? g_strdup_printf("to choose a function, give --function %s", operand)
            : g_strdup_printf("see `assay %s --help`", usage->name);
    return cli_fail("%s takes %s, so '%s' is one too many; %s", usage->name,
                    usage->operands ? usage->operands : "no operands", operand, advice);
}

static AssayStatus read_options(const CliUsage *usage, int argc, char **argv, Typed *typed,
                                CliArguments *arguments) {
    g_autofree char *formats = list_formats(usage->formats);
    g_autofree char *program = g_strconcat("assay ", usage->name, NULL);
    g_autofree char *example = g_strconcat("Example:\n", usage->example, NULL);
    const GOptionEntry selecting[] = {
        {"function", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->functions,
         "Only this function; may be repeated", "NAME|0xADDR"},
        {"addresses-file", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->address_files,
         "Only the functions at these hexadecimal addresses, one a line", "FILE"},
        {"types", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->headers,
         "Use a header's types and declarations; may be repeated", "FILE.h"},
        {"notes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->notes,
         "Use these names, types and comments; may be repeated", "FILE"},
        {"signatures", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&arguments->open.signatures,
         "Name the library code that these recognise; may be repeated", "FILE"},
        {"omit-library", 0, 0, G_OPTION_ARG_NONE, &typed->omits_library,
         "Leave that code out, as if it were imported", NULL},
        {0},
    };
    const GOptionEntry opening[] = {
        {"arch", 0, 0, G_OPTION_ARG_FILENAME, (void *)&arguments->open.arch,
         "The processor of a raw image, or the part of a universal file",
         "x86-64|x86|arm64|arm|thumb"},
        {"base", 0, 0, G_OPTION_ARG_FILENAME, &typed->base, "Where a raw image lies in memory",
         "0xADDR"},
        {0},
    };
    const GOptionEntry compiling[] = {
        {"cflags", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->cflags,
         "More flags for the compiler; -I, -D and -U may be given as they are", "FLAGS"},
        {"flag", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME_ARRAY, &arguments->flags, NULL,
         NULL},
        {0},
    };
    const GOptionEntry formatting[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &typed->format,
         "The form of the result (default: text, or as --output ends)", formats},
        {0},
    };
    const GOptionEntry dividing[] = {
        {"shard", 0, 0, G_OPTION_ARG_FILENAME, &typed->shard,
         "Do one of N shares of the work, and write it for `assay merge`", "K/N"},
        {0},
    };
    const GOptionEntry writing[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &arguments->output, "Write the result to a file",
         "FILE"},
        {0},
    };
    const GOptionEntry shared[] = {
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &typed->jobs, "Use N threads (default: all cores)",
         "N"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->operands, NULL, NULL},
        {0},
    };
    g_set_prgname(program);
    g_set_print_handler(print_as_is);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, example);
    g_autoptr(GArray) entries = g_array_new(true, true, sizeof(GOptionEntry));
    if (usage->selects)
        add_entries(entries, selecting);
    if (usage->selects || usage->opens)
        add_entries(entries, opening);
    if (usage->options)
        add_entries(entries, usage->options);
    if (usage->compiles)
        add_entries(entries, compiling);
    if (usage->gates)
        cli_gate_add_options(entries, &typed->gate, &arguments->gate);
    if (usage->formats)
        add_entries(entries, formatting);
    if (usage->divides)
        add_entries(entries, dividing);
    if (!usage->serves)
        add_entries(entries, writing);
    add_entries(entries, shared);
    const GOptionEntry *all = (const GOptionEntry *)(void *)entries->data;
    g_option_context_add_main_entries(context, all, NULL);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = cli_respell(all, argc, argv);
    if (!words)
        return ASSAY_ERROR;
    if (!g_option_context_parse_strv(context, &words, &error))
        return cli_fail("%s; see `%s --help`", error->message, program);

    arguments->operand_count = arguments->operands ? g_strv_length(arguments->operands) : 0;
    if (arguments->operand_count < usage->min_operands)
        return cli_fail("%s needs %s; see `%s --help`", usage->name, usage->operands, program);
    if (arguments->operand_count > usage->max_operands)
        return refuse_operand(usage, arguments->operands[usage->max_operands]);
    if (g_strcmp0(arguments->output, "-") == 0)
        g_clear_pointer(&arguments->output, g_free);
    return cli_check_output(all, &arguments->output)
               ? ASSAY_ERROR
               : cli_read_shard(usage, all, typed->shard, arguments);
}

static bool find_format(const char *name, AssayFormat *format) {
    for (size_t i = 0; i < G_N_ELEMENTS(format_names); i++) {
        if (g_ascii_strcasecmp(name, format_names[i]) == 0) {
            *format = (AssayFormat)i;
            return true;
        }
    }
    return false;
}

// Text in a file named x.csv would only fail later, in the program that reads it.
static AssayStatus read_format(const CliUsage *usage, const char *name, CliArguments *arguments) {
    const char *ending = arguments->output ? strrchr(arguments->output, '.') : NULL;
    if (!name && ending && usage->formats && find_format(ending + 1, &arguments->format))
        name = ending + 1;
    if (!name ||
        (find_format(name, &arguments->format) &&
         (arguments->format == ASSAY_TEXT || usage->formats & CLI_FORMAT(arguments->format))))
        return ASSAY_OK;
    g_autofree char *formats = list_formats(usage->formats);
    return cli_fail("%s has no format '%s'; use --format %s", usage->name, name, formats);
}

AssayStatus cli_read_number(const char *option, const char *text, unsigned least, unsigned most,
                            unsigned *value) {
    guint64 number = *value;
    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL))
        return cli_fail("--%s takes a number from %u to %u, not '%s'", option, least, most, text);
    *value = (unsigned)number;
    return ASSAY_OK;
}

AssayStatus cli_read_count(const char *option, const char *text, unsigned most, unsigned *value) {
    return cli_read_number(option, text, 1, most, value);
}

static AssayStatus read_base(const char *text, AssayOpenOptions *options) {
    options->has_base = text;
    if (text && !cli_read_address(text, &options->base))
        return cli_fail("--base takes a hexadecimal address, not '%s'", text);
    return ASSAY_OK;
}

static AssayStatus read_selection(const Typed *typed, AssaySelection *selection) {
    GPtrArray *functions = g_ptr_array_new();
    AssayStatus status = ASSAY_OK;
    for (char **name = typed->functions; name && *name; name++)
        g_ptr_array_add(functions, g_strdup(*name));
    for (char **path = typed->address_files; path && *path && !status; path++)
        status = cli_read_addresses(*path, functions);
    selection->count = functions->len;
    g_ptr_array_add(functions, NULL);
    selection->functions = (const char *const *)g_ptr_array_free(functions, false);
    return status;
}

static AssayStatus add_cflags(char **texts, char ***flags) {
    if (!texts)
        return ASSAY_OK;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (*flags)
        g_strv_builder_addv(builder, (const char **)*flags);
    for (; *texts; texts++) {
        g_auto(GStrv) words = NULL;
        if (!*g_strstrip(*texts))
            continue;
        if (!g_shell_parse_argv(*texts, NULL, &words, NULL))
            return cli_fail("--cflags has an open quote");
        g_strv_builder_addv(builder, (const char **)words);
    }
    g_strfreev(*flags);
    *flags = g_strv_builder_end(builder);
    return ASSAY_OK;
}

AssayStatus cli_parse(const CliUsage *usage, int argc, char **argv, CliArguments *arguments) {
    Typed typed = {0};
    arguments->jobs = g_get_num_processors();
    bool failed =
        read_options(usage, argc, argv, &typed, arguments) ||
        read_format(usage, typed.format, arguments) ||
        cli_read_count("jobs", typed.jobs, MAX_JOBS, &arguments->jobs) ||
        read_base(typed.base, &arguments->open) || read_selection(&typed, &arguments->selection) ||
        cli_gate_read(&typed.gate, &arguments->gate) || add_cflags(typed.cflags, &arguments->flags);
    arguments->open.omits_library = typed.omits_library;
    arguments->open.jobs = arguments->jobs;
    g_strfreev(typed.cflags);
    g_free(typed.shard);
    if (usage->focuses)
        arguments->open.focus = arguments->selection;
    g_free(typed.base);
    g_free(typed.gate.most);
    g_free(typed.jobs);
    g_free(typed.format);
    g_strfreev(typed.functions);
    g_strfreev(typed.address_files);
    const char *no_colour = g_getenv("NO_COLOR");
    arguments->colour = arguments->format == ASSAY_TEXT && !arguments->output &&
                        cli_is_terminal(stdout) && !(no_colour && *no_colour);
    return failed ? ASSAY_ERROR : ASSAY_OK;
}

void cli_arguments_clear(CliArguments *arguments) {
    assay_shards_free(arguments->shards);
    if (arguments->stream && arguments->stream != stdout)
        fclose(arguments->stream);
    g_strfreev(arguments->operands);
    g_strfreev((char **)arguments->selection.functions);
    g_free(arguments->output);
    g_free((char *)arguments->open.arch);
    g_strfreev(arguments->flags);
    g_strfreev(arguments->headers);
    g_strfreev(arguments->notes);
    cli_gate_clear(&arguments->gate);
    g_strfreev((char **)arguments->open.signatures);
}

void cli_report_hints(AssayFile *file, CliArguments *arguments) {
    for (char *problem; (problem = assay_take_hint_problem(file)); free(problem)) {
        cli_note("%s", problem);
        arguments->has_hint_problems = true;
    }
}

AssayStatus cli_open(CliArguments *arguments, const char *path, AssayFile **file) {
    AssayError error;
    if (assay_open_as(path, &arguments->open, file, &error))
        return cli_fail("%s", error.message);
    const char *chosen, *slices = assay_file_slices(*file, &chosen);
    if (slices && !arguments->open.arch)
        cli_note("%s: reading its %s code; --arch picks from %s", path, chosen, slices);
    for (size_t i = 0; assay_file_problem(*file, i); i++) {
        cli_note("%s: %s", path, assay_file_problem(*file, i));
        arguments->is_damaged = true;
    }
    return ASSAY_OK;
}

AssayStatus cli_add_hints(CliArguments *arguments, AssayFile *file) {
    AssayError error;
    for (char **path = arguments->headers; path && *path; path++)
        if (assay_add_types(file, *path, &error))
            return cli_fail("%s", error.message);
    for (char **path = arguments->notes; path && *path; path++)
        if (assay_add_notes(file, *path, &error))
            return cli_fail("%s", error.message);
    cli_report_hints(file, arguments);
    return ASSAY_OK;
}

AssayStatus cli_start(const CliUsage *usage, int argc, char **argv, CliArguments *arguments,
                      AssayFile **file) {
    if (cli_parse(usage, argc, argv, arguments) ||
        cli_open(arguments, arguments->operands[0], file))
        return ASSAY_ERROR;
    return cli_add_hints(arguments, *file);
}
