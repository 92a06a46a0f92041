// Decompiles a program, builds the C, and compares what the two print.
#pragma once

#include "shell.h"

#define SHOP "\"$TESTS/known/programs/shop.c\""
#define STRICT_C                                                                                   \
    "-fwrapv -fno-strict-aliasing -ffp-contract=off -fno-delete-null-pointer-checks "              \
    "-Werror=implicit-function-declaration -Werror=int-conversion "                                \
    "-Werror=incompatible-pointer-types"

// The C, and what the command reported while it made that.
static char *decompiled, *reported;

static inline void decompile_with(int status, const char *file, const char *options) {
    assert_shell(status, "\"$ASSAY\" decompile %s %s", file, options);
    g_free(decompiled);
    g_free(reported);
    decompiled = g_strdup(shell_out);
    reported = g_strdup(shell_err);
    assert_true(g_file_set_contents("out.c", decompiled, -1, NULL));
}

// `compiler` may have further arguments, such as the libraries to link.
static inline void assert_behaves_as(const char *program, const char *compiler) {
    assert_shell(
        0, "%s " STRICT_C " out.c -o rebuilt && ./%s >wanted && timeout 5 ./rebuilt | cmp - wanted",
        compiler, program);
}

#define assert_lacks(text, part)                                                                   \
    do {                                                                                           \
        if (strstr(text, part))                                                                    \
            fail_msg("'%s' is in: %.300s", part, strstr(text, part));                              \
    } while (0)
