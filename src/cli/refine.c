// assay refine
#include "assay/refine.h"

#include "assay/decompile.h"
#include "assay/disk.h"
#include "assay/notes.h"
#include "cli/cli.h"

#include <stdlib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssayRefineSettings, assay_refine_settings_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssayRefinement, assay_refinement_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssayDecompilation, assay_decompilation_free)

enum { MOST_OPTIONS = 32 };

// As they were typed.
typedef struct {
    char *from, *names, *settings, *journal;
    gboolean verbose;
    char **values[MOST_OPTIONS]; // by setting
} Typed;

static void typed_clear(Typed *typed) {
    g_free(typed->from);
    g_free(typed->names);
    g_free(typed->settings);
    g_free(typed->journal);
    for (unsigned i = 0; i < MOST_OPTIONS; i++)
        g_strfreev(typed->values[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

static void list_options(Typed *typed, GOptionEntry *options) {
    const GOptionEntry own[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &typed->from,
         "Start from another decompiler's C for the function", "FILE.c"},
        {"names-only", 0, 0, G_OPTION_ARG_FILENAME, &typed->names,
         "Ask only for names and comments, and add them to this notes file", "FILE"},
        {"resume", 0, 0, G_OPTION_ARG_FILENAME, &typed->journal,
         "Keep finished functions in this file, and take those that it has", "FILE"},
        {"settings", 0, 0, G_OPTION_ARG_FILENAME, &typed->settings,
         "Take the options below from YAML, unless they are given here", "FILE"},
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &typed->verbose, "Show each round", NULL},
    };
    memcpy(options, own, sizeof own);
    AssayRefineSetting setting;
    for (unsigned i = 0; (setting = assay_refine_setting(i)).name; i++)
        options[G_N_ELEMENTS(own) + i] = (GOptionEntry){
            setting.name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->values[i], setting.help,
            setting.value};
}

static AssayStatus read_settings(const Typed *typed, AssayRefineSettings *settings) {
    AssayError error;
    if (typed->settings && assay_refine_settings_read(settings, typed->settings, &error))
        return cli_fail("%s", error.message);
    AssayRefineSetting setting;
    for (unsigned i = 0; (setting = assay_refine_setting(i)).name; i++) {
        char **values = typed->values[i];
        g_autofree char *value = !values ? NULL
                                 : g_str_equal(setting.name, "endpoint")
                                     ? g_strjoinv(",", values)
                                     : g_strdup(values[g_strv_length(values) - 1]);
        if (value && assay_refine_set(settings, setting.name, value, &error))
            return cli_fail("--%s", error.message);
    }
    return ASSAY_OK;
}

static void show_round(void *context, const char *text) {
    (void)context;
    fputs(text, stderr);
}

// A model's answers may take hours, so what could lose them is found first.
static AssayStatus check_paths(const Typed *typed, const CliArguments *arguments) {
    enum { WRITTEN = 2 };
    const char *paths[] = {typed->names, typed->journal, typed->from, typed->settings,
                           arguments->operands[0]};
    for (unsigned i = 0; i < WRITTEN; i++) {
        for (unsigned k = i + 1; k < G_N_ELEMENTS(paths); k++)
            if (cli_is_same_file(paths[i], paths[k]))
                return cli_fail(
                    "%s: is given for two purposes, and would be lost; name another file",
                    paths[i]);
        if (paths[i] && cli_check_writable(paths[i]))
            return ASSAY_ERROR;
    }
    return ASSAY_OK;
}

// `notes` is the file of --names-only, or NULL. The model sees what it holds, and leaves that be.
static AssayStatus open_with_notes(CliArguments *arguments, const char *notes, AssayFile **file) {
    if (cli_open(arguments, arguments->operands[0], file) || cli_add_hints(arguments, *file))
        return ASSAY_ERROR;
    for (char **path = arguments->notes; path && *path; path++)
        notes = cli_is_same_file(notes, *path) ? NULL : notes;
    AssayError error;
    if (notes && g_file_test(notes, G_FILE_TEST_EXISTS) && assay_add_notes(*file, notes, &error))
        return cli_fail("%s", error.message);
    cli_report_hints(*file, arguments);
    return ASSAY_OK;
}

// The model's notes go first, since a later note wins and the user's own must.
static AssayStatus add_notes(const char *path, const char *notes) {
    g_autofree char *text = g_strconcat("# From a language model.\n", notes, NULL);
    AssayError error;
    return *notes && assay_add_text(path, text, true, &error) ? cli_fail("%s", error.message)
                                                              : ASSAY_OK;
}

// Notes come before any result, so the file is opened again.
static AssayStatus print_named(CliArguments *arguments, const char *path, AssayStatus status) {
    g_autoptr(AssayFile) file = NULL;
    g_autoptr(AssayDecompilation) result = NULL;
    AssayError error;
    if (open_with_notes(arguments, path, &file))
        return ASSAY_ERROR;
    if (assay_decompile(file, &(AssayDecompileOptions){.selection = arguments->selection}, &result,
                        &error) == ASSAY_ERROR)
        return cli_fail("%s", error.message);
    g_autofree char *text = assay_decompilation_text(result, ASSAY_TEXT, arguments->colour);
    cli_report_hints(file, arguments);
    return cli_write(arguments, text, status);
}

AssayStatus cli_refine(int argc, char **argv) {
    g_auto(Typed) typed = {0};
    GOptionEntry own[MOST_OPTIONS] = {0};
    list_options(&typed, own);
    const CliUsage usage = {
        .name = "refine",
        .operands = "FILE",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Lets a language model rewrite the C, and keeps only what still agrees with the "
                   "machine code.",
        .example = "  assay refine libparse.so --function parse_header --model qwen2.5-coder\n"
                   "  assay refine /usr/bin/gzip --model qwen2.5-coder --names-only gzip.notes "
                   "--resume gzip.journal",
        .formats = CLI_FORMAT(ASSAY_JSON),
        .selects = true,
        .divides = true,
        .options = own,
    };
    g_auto(CliArguments) arguments = {0};
    g_autoptr(AssayFile) file = NULL;
    g_autoptr(AssayRefineSettings) settings = assay_refine_settings_new();
    if (cli_parse(&usage, argc, argv, &arguments) || read_settings(&typed, settings) ||
        check_paths(&typed, &arguments) || open_with_notes(&arguments, typed.names, &file))
        return ASSAY_ERROR;
    if (typed.names && arguments.has_hint_problems)
        return cli_fail("the model was not asked; first mend those hints, or take them out");

    CliProgress bar;
    AssayRefineOptions options = {.selection = arguments.selection,
                                  .settings = settings,
                                  .from = typed.from,
                                  .names_only = typed.names,
                                  .journal = typed.journal,
                                  .shards = arguments.shards,
                                  .on_round = typed.verbose ? show_round : NULL,
                                  .progress = typed.verbose ? NULL : cli_progress,
                                  .context = &bar};
    g_autoptr(AssayRefinement) result = NULL;
    AssayError error;
    cli_progress_start(&bar, "Refining");
    AssayStatus status = assay_refine(file, &options, &result, &error);
    cli_progress_end(&bar);
    if (status == ASSAY_ERROR)
        return cli_fail_stream(&arguments, &error);
    for (size_t i = 0; assay_refinement_notice(result, i); i++)
        cli_note("%s", assay_refinement_notice(result, i));
    if (arguments.is_shard)
        return cli_write_stream(&arguments, status);
    g_autofree char *notes = typed.names ? assay_refinement_text(result, ASSAY_TEXT) : NULL;
    if (notes && add_notes(typed.names, notes))
        return ASSAY_ERROR;
    if (notes && arguments.format == ASSAY_TEXT)
        return print_named(&arguments, typed.names, status);
    g_autofree char *text = assay_refinement_text(result, arguments.format);
    cli_report_hints(file, &arguments);
    return cli_write(&arguments, text, status);
}
