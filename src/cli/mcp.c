// assay mcp
#include "assay/mcp.h"
#include "cli/cli.h"

AssayStatus cli_mcp(int argc, char **argv) {
    g_auto(CliArguments) arguments = {0};
    const GOptionEntry own[] = {
        {"notes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments.notes,
         "Use these notes, and save edits in the last that is given", "FILE"},
        {"types", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments.headers,
         "Use a header's types and declarations; may be repeated", "FILE.h"},
        {"signatures", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&arguments.open.signatures,
         "Name the library code that these recognise; may be repeated", "FILE"},
        {0},
    };
    const CliUsage usage = {
        .name = "mcp",
        .operands = "[FILE]",
        .max_operands = 1,
        .summary = "Serves Assay's tools to a language model, by the Model Context Protocol on "
                   "standard input and output.\nWith no FILE, each call names its own.",
        .example = "  assay mcp\n"
                   "  assay mcp libshop.so --notes shop.notes",
        .opens = true,
        .serves = true,
        .options = own,
    };
    if (cli_parse(&usage, argc, argv, &arguments))
        return ASSAY_ERROR;
    if (!arguments.operand_count && (arguments.notes || arguments.headers))
        return cli_fail("--notes and --types belong to one file, as in `assay mcp FILE --notes N`");
    AssayMcpOptions options = {.path = arguments.operand_count ? arguments.operands[0] : NULL,
                               .open = arguments.open,
                               .headers = (const char *const *)arguments.headers,
                               .notes = (const char *const *)arguments.notes};
    AssayError error;
    return assay_mcp_serve(&options, stdin, stdout, &error) ? cli_fail("%s", error.message)
                                                            : ASSAY_OK;
}
