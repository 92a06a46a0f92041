// What the commands share. A command is one file here and one row in main.c's table, and uses the
// library only through include/assay.
#pragma once

#include "assay/file.h"
#include "assay/gate.h"
#include "assay/shard.h"

#include <glib.h>
#include <stdio.h>

// Each gets the arguments from its own name on, and returns the exit status.
typedef AssayStatus CliCommand(int argc, char **argv);
CliCommand cli_verify, cli_refine;
CliCommand cli_decompile;
CliCommand cli_bench;
CliCommand cli_inspect, cli_cluster, cli_diff;
CliCommand cli_signatures;
CliCommand cli_scan;
CliCommand cli_quality;
CliCommand cli_report, cli_mcp;
CliCommand cli_merge;
CliCommand cli_functions, cli_disasm, cli_xrefs, cli_strings, cli_callgraph;
// Runs the command that argv[0] names.
CliCommand cli_run;

#define CLI_FORMAT(format) (1U << (format))

// How a command is called. Every command gets --jobs and --help from cli_parse.
typedef struct {
    const char *name;     // "decompile", or "bench run"
    const char *operands; // as the help shows them: "FILE"
    unsigned min_operands, max_operands;
    const char *summary;
    const char *example; // whole command lines, each indented by two spaces
    unsigned formats;    // CLI_FORMAT bits besides text; any adds --format
    bool selects;        // adds --function, --types, --signatures and their kin
    bool focuses;        // with --function, it asks nothing of the rest of the file
    bool opens;          // adds --arch and --base, as `selects` does too
    bool gates;          // adds --baseline and its kin
    bool compiles;       // adds -I, -D, -U and --cflags
    bool divides;        // adds --shard
    bool serves;         // takes --output away
    // Its own, or NULL. Each is a flag, or else G_OPTION_ARG_FILENAME or an array of those, which
    // no locale can refuse.
    const GOptionEntry *options;
} CliUsage;

typedef struct {
    char **operands; // ends with NULL
    unsigned operand_count;
    unsigned jobs; // at least 1
    AssayFormat format;
    char *output; // NULL for standard output
    bool colour;  // the result is text for a terminal that wants colour
    AssaySelection selection;
    char **headers, **notes;
    char **flags; // for compilers, or NULL
    AssayOpenOptions open;
    AssayGateOptions gate;
    bool is_damaged, has_hint_problems; // see cli_status
    AssayShards *shards;                // one to make, those to merge, or NULL
    bool is_shard;                      // the result is a shard, in the stream
    FILE *stream;                       // NULL until cli_open_stream
} CliArguments;

// Reports bad usage, and returns ASSAY_ERROR for it. --help prints and exits.
AssayStatus cli_parse(const CliUsage *usage, int argc, char **argv, CliArguments *arguments);
void cli_arguments_clear(CliArguments *arguments);
// Reads the `text` of --`option` as a number from 1 to `most`. NULL leaves `*value` as it is.
AssayStatus cli_read_count(const char *option, const char *text, unsigned most, unsigned *value);
AssayStatus cli_read_number(const char *option, const char *text, unsigned least, unsigned most,
                            unsigned *value);
// For cli_parse. `fraction` is the value of --shard, or NULL.
AssayStatus cli_read_shard(const CliUsage *usage, const GOptionEntry *entries, const char *fraction,
                           CliArguments *arguments);
// Opens a file as the options say, and reports any error or problems.
AssayStatus cli_open(CliArguments *arguments, const char *path, AssayFile **file);
// Adds the headers and notes that the options name.
AssayStatus cli_add_hints(CliArguments *arguments, AssayFile *file);
// cli_parse, then opens the first operand and reports any error.
AssayStatus cli_start(const CliUsage *usage, int argc, char **argv, CliArguments *arguments,
                      AssayFile **file);
// Prints the hints that were not applied, and have not been printed.
void cli_report_hints(AssayFile *file, CliArguments *arguments);

// gate.c: the options that `gates` adds, and those of them that are not kept as they were typed.
typedef struct {
    char *most;
    gboolean updates, prunes, needs_reasons;
} CliGate;

void cli_gate_add_options(GArray *entries, CliGate *typed, AssayGateOptions *options);
AssayStatus cli_gate_read(const CliGate *typed, AssayGateOptions *options);
void cli_gate_clear(AssayGateOptions *options);

// For `g_auto(CliArguments) arguments = {0};` and `g_autoptr(AssayFile) file = NULL;`.
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CliArguments, cli_arguments_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssayFile, assay_close)

// Each prints "assay: " and one line on standard error. cli_fail returns ASSAY_ERROR.
void cli_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
AssayStatus cli_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
// A cli_note for each line.
void cli_note_lines(const char *text);

// ASSAY_OK becomes ASSAY_PARTIAL if the file is damaged or a hint was left out.
AssayStatus cli_status(const CliArguments *arguments, AssayStatus status);
// Writes the result to standard output, or to the --output file whole or not at all. Returns
// cli_status, or ASSAY_ERROR once it has reported that it could not write.
AssayStatus cli_write(const CliArguments *arguments, const char *text, AssayStatus status);
// For a result that comes in pieces. The stream is standard output, or else a file with no name,
// which cli_write_stream writes as cli_write would.
AssayStatus cli_open_stream(CliArguments *arguments);
AssayStatus cli_write_stream(const CliArguments *arguments, AssayStatus status);
// Reports the error of work that may have written to the stream.
AssayStatus cli_fail_stream(const CliArguments *arguments, const AssayError *error);

// addresses.c
bool cli_read_address(const char *text, uint64_t *address);
// Adds each address of a list as "0x…". What follows it on its line is a remark.
AssayStatus cli_read_addresses(const char *path, GPtrArray *functions);

// paths.c. Neither file need exist yet, and NULL is no file.
bool cli_is_same_file(const char *a, const char *b);
AssayStatus cli_check_writable(const char *path);
// `output` is where the option's value is. It must be writable, and no other option's file.
AssayStatus cli_check_output(const GOptionEntry *entries, char *const *output);
// Reports that it is an input.
AssayStatus cli_refuse_output(const char *output);

// words.c. For g_strfreev, or NULL once it has reported a slip.
char **cli_respell(const GOptionEntry *entries, int argc, char **argv);
bool cli_names_files(const GOptionEntry *entry);
// Once parsed. NULL past the last.
char *cli_option_value(const GOptionEntry *entry, size_t index);

// Whether `stream` is a terminal that takes escape codes.
bool cli_is_terminal(FILE *stream);

// A bar on standard error, drawn only on a terminal and only once a run has proved long.
typedef struct {
    const char *label;
    GMutex lock;
    int64_t next_draw; // on GLib's monotonic clock
    bool drawn;
} CliProgress;

void cli_progress_start(CliProgress *bar, const char *label);
// An AssayProgress, whose context is the bar.
void cli_progress(void *context, uint32_t done, uint32_t total);
void cli_progress_end(CliProgress *bar);
