// The options that `verify` and `--verify` share.
#pragma once

#include "assay/verify.h"
#include "cli/cli.h"

// As they were typed.
typedef struct {
    char *inputs, *steps, *seed;
} CliEffort;

// clang-format off
#define CLI_EFFORT_OPTIONS(effort)                                                                 \
    {"inputs", 0, 0, G_OPTION_ARG_FILENAME, &(effort).inputs,                                      \
     "Try N inputs on each function (default: by its size)", "N"},                                 \
    {"steps", 0, 0, G_OPTION_ARG_FILENAME, &(effort).steps,                                        \
     "Drop an input that runs more than N blocks (default: 200000)", "N"},                         \
    {"seed", 0, 0, G_OPTION_ARG_FILENAME, &(effort).seed, "Choose other inputs (default: 0)", "N"}
// clang-format on

// Reports bad usage, and returns ASSAY_ERROR for it.
AssayStatus cli_read_effort(const CliEffort *effort, bool verifies, AssayVerifyOptions *options);
void cli_effort_clear(CliEffort *effort);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CliEffort, cli_effort_clear)
