// assay signatures
#include "assay/signatures.h"
#include "cli/cli.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssaySignatures, assay_signatures_free)

AssayStatus cli_signatures(int argc, char **argv) {
    const CliUsage usage = {
        .name = "signatures",
        .operands = "FILE...",
        .min_operands = 1,
        .max_operands = G_MAXUINT,
        .summary = "Makes a signature file from archives, objects or unstripped files.\n"
                   "With it, other commands name that code in stripped files.",
        .example = "  assay signatures /usr/lib/x86_64-linux-gnu/libc.a -o libc.json\n"
                   "  assay decompile program --signatures libc.json --omit-library",
        .opens = true,
    };
    g_auto(CliArguments) arguments = {0};
    if (cli_parse(&usage, argc, argv, &arguments))
        return ASSAY_ERROR;
    g_autoptr(AssaySignatures) signatures = assay_signatures_new();
    for (char **path = arguments.operands; *path; path++) {
        g_autoptr(AssayFile) file = NULL;
        AssayError error;
        if (cli_open(&arguments, *path, &file))
            return ASSAY_ERROR;
        if (assay_signatures_add(signatures, file, &error))
            return cli_fail("%s", error.message);
    }
    g_autofree char *text = assay_signatures_text(signatures);
    return cli_write(&arguments, text, ASSAY_OK);
}
