// The options of the commands that can gate a build.
#include "cli/cli.h"

void cli_gate_add_options(GArray *entries, CliGate *typed, AssayGateOptions *options) {
    const GOptionArg text = G_OPTION_ARG_FILENAME, flag = G_OPTION_ARG_NONE;
    const GOptionEntry own[] = {
        {"baseline", 0, 0, text, (void *)&options->baseline,
         "Fail only on findings that this file does not list", "FILE"},
        {"update-baseline", 0, 0, flag, &typed->updates,
         "Add the new findings to it, and keep all that reviewers wrote", NULL},
        {"prune-baseline", 0, 0, flag, &typed->prunes,
         "Update it, and delete resolved entries with their reasons", NULL},
        {"require-reasons", 0, 0, flag, &typed->needs_reasons, "Fail on unreviewed findings too",
         NULL},
        {"max-new-findings", 0, 0, text, &typed->most, "Let so many pass (default: 0)", "N"},
        {"since", 0, 0, text, (void *)&options->since,
         "Only findings in files that changed since this git revision", "REV"},
        {"changed-files", 0, 0, text, (void *)&options->changed_files,
         "Only findings in the files on this list; - reads standard input", "LIST"},
        {"show", 0, 0, text, (void *)&options->show,
         "Which findings to report (default: new in text, else all)", "new|open|all"},
    };
    g_array_append_vals(entries, own, G_N_ELEMENTS(own));
}

AssayStatus cli_gate_read(const CliGate *typed, AssayGateOptions *options) {
    if (cli_read_number("max-new-findings", typed->most, 0, G_MAXINT, &options->max_new_findings))
        return ASSAY_ERROR;
    options->update_baseline = typed->updates;
    options->prune_baseline = typed->prunes;
    options->require_reasons = typed->needs_reasons;
    return ASSAY_OK;
}

void cli_gate_clear(AssayGateOptions *options) {
    g_free((char *)options->baseline);
    g_free((char *)options->changed_files);
    g_free((char *)options->since);
    g_free((char *)options->show);
}
