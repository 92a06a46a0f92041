// Builds the files that the tests of the command read.
#pragma once

#include "shell.h"

// It tries to end a comment and a string, clear the terminal, reverse text and start a new line.
#define HOSTILE_NAME "=a*/\"\\\033[2J\xe2\x80\xae\xff,\nb"

static inline int sample_set_up(void **state) {
    int failed = shell_enter(state);
    g_setenv("HOSTILE", HOSTILE_NAME, true);
    return failed || shell("gcc -O0 \"$TESTS/cli/programs/sample.c\" -o sample && "
                           "objcopy --redefine-sym \"hostile=x$HOSTILE\" --redefine-sym "
                           "\"counter=y$HOSTILE\" sample hostile");
}

// The command refuses, with one line that holds `reason`, and prints no result.
static inline void assert_refused(const char *arguments, const char *reason) {
    assert_shell(2, "\"$ASSAY\" %s", arguments);
    assert_string_equal(shell_out, "");
    assert_true(g_str_has_prefix(shell_err, "assay: "));
    assert_holds(shell_err, reason);
    assert_string_equal(strchr(shell_err, '\n'), "\n");
}

static inline void assert_plain_ascii(const char *text) {
    for (; *text; text++)
        assert_true(g_ascii_isprint(*text) || *text == '\n' || *text == '\t');
}

// The file NAME.json follows docs/schemas/NAME.schema.json.
static inline void assert_follows_schema(const char *name) {
    assert_shell(0, "/usr/bin/jsonschema -i %s.json \"$TESTS/../docs/schemas/%s.schema.json\"",
                 name, name);
}

// Runs the command on a terminal.
#define ON_TERMINAL(command) "TERM=xterm script -qec '" command "' /dev/null"
