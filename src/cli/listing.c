// assay functions, disasm, xrefs, strings and callgraph
#include "assay/listing.h"
#include "cli/cli.h"

// A command's own option, which is a positive number.
typedef struct {
    const char *name, *help;
    unsigned *value;
} Count;

static AssayStatus list(CliUsage usage, AssayLister *lister, AssayListOptions *options, Count count,
                        int argc, char **argv) {
    g_autofree char *typed = NULL;
    const GOptionEntry own[] = {{count.name, 0, 0, G_OPTION_ARG_FILENAME, &typed, count.help, "N"},
                                {0}};
    usage.options = own;
    usage.operands = usage.operands ? usage.operands : "FILE";
    usage.min_operands = 1;
    usage.max_operands = MAX(usage.max_operands, 1);
    usage.formats |= CLI_FORMAT(ASSAY_JSON) | CLI_FORMAT(ASSAY_JSONL) | CLI_FORMAT(ASSAY_CSV);
    usage.selects = true;
    usage.focuses = lister == assay_list_instructions;
    g_auto(CliArguments) arguments = {0};
    g_autoptr(AssayFile) file = NULL;
    if (cli_start(&usage, argc, argv, &arguments, &file) ||
        (count.name && cli_read_count(count.name, typed, G_MAXINT, count.value)))
        return ASSAY_ERROR;
    if (options->depth && !arguments.selection.count)
        return cli_fail("--depth counts calls from somewhere; add --function NAME");
    options->format = arguments.format;
    options->colour = arguments.colour;
    options->selection = arguments.selection;
    options->target = arguments.operands[1];

    g_autofree char *text = NULL;
    AssayError error;
    AssayStatus status = lister(file, options, &text, &error);
    if (status == ASSAY_ERROR)
        return cli_fail("%s", error.message);
    bool is_partial = status == ASSAY_PARTIAL;
    status = cli_write(&arguments, text, status);
    if (is_partial && status == ASSAY_PARTIAL)
        cli_note("%s: some code could not be followed; `assay functions` gives the reasons",
                 arguments.operands[0]);
    return status;
}

AssayStatus cli_functions(int argc, char **argv) {
    const CliUsage usage = {
        .name = "functions",
        .summary = "Lists the functions of a file, stripped or not.",
        .example = "  assay functions /usr/bin/gzip",
    };
    return list(usage, assay_list_functions, &(AssayListOptions){0}, (Count){0}, argc, argv);
}

AssayStatus cli_disasm(int argc, char **argv) {
    const CliUsage usage = {
        .name = "disasm",
        .summary = "Lists each function's instructions, with the names and strings that they use.",
        .example = "  assay disasm /usr/bin/gzip --function main",
    };
    return list(usage, assay_list_instructions, &(AssayListOptions){0}, (Count){0}, argc, argv);
}

AssayStatus cli_xrefs(int argc, char **argv) {
    const CliUsage usage = {
        .name = "xrefs",
        .operands = "FILE [NAME|0xADDR]",
        .max_operands = 2,
        .summary = "Lists what calls, reads, writes or points to a function, an import or data.\n"
                   "With --function, lists what that function refers to.",
        .example = "  assay xrefs /usr/bin/gzip unlink\n"
                   "  assay xrefs /usr/bin/gzip --function main",
    };
    return list(usage, assay_list_xrefs, &(AssayListOptions){0}, (Count){0}, argc, argv);
}

AssayStatus cli_strings(int argc, char **argv) {
    const CliUsage usage = {
        .name = "strings",
        .summary = "Lists the text in a file's data, and the functions that use it.",
        .example = "  assay strings /usr/bin/gzip --function main",
    };
    AssayListOptions options = {0};
    Count count = {"min-length", "Leave out unused strings of under N characters (default: 4)",
                   &options.min_length};
    return list(usage, assay_list_strings, &options, count, argc, argv);
}

AssayStatus cli_callgraph(int argc, char **argv) {
    const CliUsage usage = {
        .name = "callgraph",
        .summary = "Lists who calls whom. With --function, lists the calls that it leads to.",
        .example = "  assay callgraph /usr/bin/gzip --function main --depth 2\n"
                   "  assay callgraph /usr/bin/gzip --format dot | dot -Tsvg -o calls.svg",
        .formats = CLI_FORMAT(ASSAY_DOT),
    };
    AssayListOptions options = {0};
    Count count = {"depth", "Go at most N calls deep from --function", &options.depth};
    return list(usage, assay_list_calls, &options, count, argc, argv);
}
