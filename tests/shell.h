// Runs shell commands in a folder that is made for one test program and removed after it.
#pragma once

#include "test.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#define GCC_32 "i686-linux-gnu-gcc"
#define CLANG_32 "clang --target=i686-linux-gnu"
#define EXACT_32 "-msse2 -mfpmath=sse" // for what Assay prints

// What the last command printed.
static char *shell_out, *shell_err;

// Returns the command's exit status, or -1 if a signal ended it.
G_GNUC_PRINTF(1, 2) static inline int shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_clear_pointer(&shell_out, g_free);
    g_clear_pointer(&shell_err, g_free);
    int status = 0;
    assert_true(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", command, NULL}, NULL, 0, NULL, NULL,
                             &shell_out, &shell_err, &status, NULL));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

#define assert_shell(status, ...)                                                                  \
    do {                                                                                           \
        int status_ = shell(__VA_ARGS__);                                                          \
        if (status_ != (status))                                                                   \
            fail_msg("exit status %d: %.2000s%.2000s", status_, shell_err, shell_out);             \
    } while (0)

#define assert_holds(text, part)                                                                   \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("'%s' is not in: %.2000s", part, text);                                       \
    } while (0)

// A group's set-up and tear-down. Commands find the tests in $TESTS and the command in $ASSAY.
static inline int shell_enter(void **state) {
    g_setenv("TESTS", TESTS_DIR, true);
    g_setenv("ASSAY", BUILD_DIR "/assay", true);
    *state = g_dir_make_tmp("assay-test-XXXXXX", NULL);
    g_autofree char *cache = g_build_filename(*state ? *state : "", ".cache", NULL);
    g_setenv("XDG_CACHE_HOME", cache, true);
    return *state ? chdir(*state) : -1;
}

static inline int shell_leave(void **state) {
    g_autofree char *folder = *state;
    g_autofree char *quoted = g_shell_quote(folder);
    return chdir("/") || shell("rm -r %s", quoted);
}
