// The round trip that every test here makes.
#pragma once

#include "shell.h"

#define STRICT                                                                                     \
    "-fwrapv -fno-strict-aliasing -ffp-contract=off -Werror=implicit-function-declaration "        \
    "-Werror=int-conversion -Werror=incompatible-pointer-types"

// Builds `source` stripped, decompiles it, builds that, and compares what the two print.
static inline void assert_round_trip(const char *source, const char *build, const char *rebuild) {
    assert_shell(0,
                 "%s -w -s %s -o p -lm && $ASSAY decompile p -o p.c && %s " STRICT " p.c -o q -lm",
                 build, source, rebuild);
    if (shell("./p > expected && test -s expected && timeout 10 ./q | diff expected -"))
        fail_msg("%s, by %s and then %s: %.2000s", source, build, rebuild, shell_out);
}
