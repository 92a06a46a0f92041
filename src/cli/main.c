// The table of commands.
#include "cli/cli.h"

#include <malloc.h>

typedef struct {
    const char *name;
    CliCommand *run;
    const char *summary;
} Command;

static const Command commands[] = {
    {"decompile", cli_decompile, "Print a file as C that compiles and behaves the same"},
    {"verify", cli_verify, "Check C against the machine code, by running both"},
    {"scan", cli_scan, "Find bugs in binaries, in C and C++ source, or in both"},
    {"quality", cli_quality, "Find clones, unused functions and overgrown code in C and C++"},
    {"inspect", cli_inspect, "Tell what a file is and what it can do"},
    {"cluster", cli_cluster, "Group files by similarity"},
    {"diff", cli_diff, "List the functions, imports and findings that differ"},
    {"refine", cli_refine, "Let a language model improve the C, and keep what still agrees"},
    {"functions", cli_functions, "List the functions"},
    {"disasm", cli_disasm, "List the instructions"},
    {"xrefs", cli_xrefs, "List what refers to a function, an import or data"},
    {"strings", cli_strings, "List the text, and the functions that use it"},
    {"callgraph", cli_callgraph, "List or draw who calls whom"},
    {"signatures", cli_signatures, "Learn a library's code, to name it in stripped files"},
    {"report", cli_report, "Write a web page to browse a file in"},
    {"mcp", cli_mcp, "Serve these tools to a language model"},
    {"bench", cli_bench, "Score Assay and other tools against independent oracles"},
    {"merge", cli_merge, "Join the shards of a run that was divided among machines"},
    {NULL, NULL, NULL},
};

static void print_help(FILE *stream) {
    fputs("Assay tells you what an executable does, in answers that you can check.\n\n"
          "Usage:\n  assay COMMAND [OPTION...] FILE...\n\nCommands:\n",
          stream);
    for (const Command *command = commands; command->name; command++)
        fprintf(stream, "  %-11s %s\n", command->name, command->summary);
    fputs("\nExample:\n  assay decompile /usr/bin/gzip --function main\n\n"
          "`assay COMMAND --help` gives a command's options, and `assay --version` the version.\n",
          stream);
}

AssayStatus cli_run(int argc, char **argv) {
    for (const Command *command = commands; command->name; command++)
        if (g_str_equal(command->name, argv[0]))
            return command->run(argc, argv);
    if (g_file_test(argv[0], G_FILE_TEST_IS_REGULAR))
        return cli_fail("a command comes first, as in `assay decompile %s`", argv[0]);
    if (*argv[0] == '-')
        return cli_fail("a command comes before its options; `assay --help` lists them");
    enum { TELLING_LETTERS = 4 };
    for (const Command *command = commands; command->name; command++)
        if (g_ascii_strncasecmp(command->name, argv[0], TELLING_LETTERS) == 0)
            return cli_fail("'%s' is not a command; did you mean '%s'?", argv[0], command->name);
    return cli_fail("'%s' is not a command; `assay --help` lists them", argv[0]);
}

int main(int argc, char **argv) {
    // Each stage frees what the next one needs, and faulting it in again would cost more than it
    // saves.
    enum { KEPT_BYTES = 32 << 20 };
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
    if (argc < 2) {
        print_help(stderr);
        return ASSAY_ERROR;
    }
    if (g_strv_contains((const char *[]){"--version", "-V", "version", NULL}, argv[1])) {
        printf("assay %s\n", assay_version());
        return ASSAY_OK;
    }
    if (!g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]))
        return (int)cli_run(argc - 1, argv + 1);
    if (argc > 3)
        return (int)cli_run(3, (char *[]){argv[2], argv[3], "--help", NULL});
    if (argc > 2)
        return (int)cli_run(2, (char *[]){argv[2], "--help", NULL});
    print_help(stdout);
    return ASSAY_OK;
}
