// Ctrl-C, a kill, a full disk or a closed pipe leaves nothing behind.
//
// Nothing here waits for a time. A limit on the size of files kills the command in the middle of a
// write, or with the signal ignored fails that write as a full disk does. A stand-in for a compiler
// sends the other signals, and it and its child hold a lock for as long as they live.
#include "cli/sample.h"

#define ASSAY "env --default-signal=INT,TERM TMPDIR=\"$PWD/tmp\" \"$ASSAY\" "

static int set_up(void **state) {
    if (sample_set_up(state))
        return -1;
    g_setenv("XDG_CACHE_HOME", *state, true);
    g_setenv("XDG_STATE_HOME", *state, true);
    return shell("mkdir tmp out && echo 'int f(void) { return 1; }' >one.c && "
                 "echo \"int table[] = {$(seq -s, 999)}; int *f(void) { return table; }\" | gcc "
                 "-shared -fPIC -xc - -o table.so");
}

static void assert_leaves(const char *files) {
    assert_shell(0, "find tmp out -mindepth 1 | sort");
    assert_string_equal(shell_out, files);
}

static void a_result_is_whole_or_absent(void **state) {
    (void)state;
    static const char *const commands[] = {"decompile sample -o out/old",
                                           "disasm sample -o out/new",
                                           "decompile table.so --project out/new",
                                           "signatures sample hostile -o out/old",
                                           "inspect sample --profile fast --format json -o out/old",
                                           "inspect sample --profile fast --shard 1/1 -o out/new",
                                           "scan sample --format sarif -o out/old"};
    assert_shell(0, "echo old >out/old");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        assert_shell(2, "trap '' XFSZ; ulimit -f 1; " ASSAY "%s", commands[i]);
        assert_holds(shell_err, "File too large");
        assert_null(strstr(shell_err, "scratch"));
        assert_shell(0, "ulimit -c 0; ulimit -f 1; " ASSAY "%s; kill -l $?", commands[i]);
        assert_string_equal(shell_out, "XFSZ\n");
        assert_leaves("out/old\n");
        assert_shell(0, "test $(cat out/old) = old");
    }
    assert_shell(2, "trap '' XFSZ; ulimit -f 1; " ASSAY "inspect sample -o out/new.json");
    assert_holds(shell_err, "set TMPDIR");
    assert_shell(0, "rm out/old");
}

static void an_index_outlasts_a_failed_write(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" cluster sample --index known.db && cp known.db before.db");
    for (int kills = 0; kills < 2; kills++) {
        assert_int_not_equal(shell("%s ulimit -c 0; ulimit -f 10; " ASSAY
                                   "cluster hostile --index known.db",
                                   kills ? "" : "trap '' XFSZ;"),
                             0);
        assert_shell(0,
                     "\"$ASSAY\" cluster --index known.db --like sample && cmp known.db before.db");
        assert_holds(shell_out, "sample");
    }
}

// The stand-in first fills the pipe of its output, if it has one, so the command is reading by
// then.
static void no_compiler_or_folder_outlives_a_signal(void **state) {
    (void)state;
    static const char *const signals[] = {"INT", "TERM", "KILL"};
    assert_shell(0, "mkdir bin && printf '%%s\\n' '#!/bin/sh' 'case $1 in --version) exit; esac' "
                    "'exec 9>alive; flock 9; case $0 in *cc) sleep 100 & ;; esac' "
                    "'head -c 200000 /dev/zero; kill -$SIGNAL $PPID; exec sleep 100' >bin/cc && "
                    "chmod +x bin/cc && cp bin/cc bin/clang");
    static const char *const commands[] = {"scan one.c", "verify sample -f main"};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(commands); k++) {
            assert_shell(0,
                         "SIGNAL=%s CC=cc PATH=\"$PWD/bin:$PATH\" " ASSAY
                         "%s -o out/new; kill -l $?; flock -w 30 alive true",
                         signals[i], commands[k]);
            assert_holds(shell_out, signals[i]);
            assert_leaves("");
        }
    }
}

static void a_killed_benchmark_ends_its_commands(void **state) {
    (void)state;
    assert_shell(0, "printf '%%s\\n' \"mktemp; exec 9>'$PWD/alive'; flock 9; sleep 100 &\" "
                    "\"kill -KILL \\$(cat '$PWD/pid'); wait\" >peer && "
                    "echo '{\"schema_version\": 1, \"suite\": \"decompile\", \"matrix\": "
                    "{\"compiler\": [\"gcc\"], \"level\": [\"-O1\"]}, \"cases\": [{\"id\": \"c\", "
                    "\"origin\": \"test\", \"type\": \"source\", \"path\": \"one.c\"}]}' >m.json");
    assert_shell(
        0, "sh -c 'echo $$ >pid; exec " ASSAY
           "bench run m.json --peer \"p=sh peer\" --out run'; kill -l $?; flock -w 30 alive true");
    assert_string_equal(shell_out, "KILL\n");
    assert_leaves("");
    // What a full disk does to a command is no result.
    assert_shell(2, "echo 'LC_ALL=C cp input /dev/full' >peer && " ASSAY
                    "bench run m.json --peer 'p=sh peer' --out full");
    assert_holds(shell_err, "the disk is full");
}

static void a_closed_pipe_ends_the_command(void **state) {
    (void)state;
    static const char *const commands[] = {"decompile sample", "inspect sample hostile",
                                           "scan one.c"};
    assert_shell(0, "mkfifo pipe");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
#define CLOSED "exec 8<>pipe 9>pipe 8<&-; "
        assert_shell(0, CLOSED "env --default-signal=PIPE " ASSAY "%s >&9; kill -l $?",
                     commands[i]);
        assert_string_equal(shell_out, "PIPE\n");
        assert_string_equal(shell_err, "");
        assert_shell(2, CLOSED "trap '' PIPE; " ASSAY "%s >&9", commands[i]);
        assert_holds(shell_err, "cannot be written: Broken pipe");
        assert_leaves("");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_is_whole_or_absent),
        cmocka_unit_test(an_index_outlasts_a_failed_write),
        cmocka_unit_test(no_compiler_or_folder_outlives_a_signal),
        cmocka_unit_test(a_killed_benchmark_ends_its_commands),
        cmocka_unit_test(a_closed_pipe_ends_the_command),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
