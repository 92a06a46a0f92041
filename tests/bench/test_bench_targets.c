// Builds for other processors and systems. A peer that prints the true source stands for the tool.
#include "runs.h"

static int prepare(void **state) {
    if (runs_enter(state))
        return -1;
    put("answer.c", "#include <stddef.h>\nint task(char c) { return c < 0; }\n");
    put_json("tasks.jsonl", "{'id': 'any', 'function': 'int task(char c) { return c < 0; }', "
                            "'test': 'int main(void) { return task(1); }'}\n"
                            "{'id': 'signed', 'function': 'int task(char c) { return c < 0; }', "
                            "'test': 'int main(void) { return !task(-1); }'}\n");
    put_json("m.json",
             "{'schema_version': 1, 'suite': 'decompile', 'matrix': {'target': ['aarch64', "
             "'signed', 'mingw64', 'absent']}, 'targets': {'absent': {'runner': ['no-runner']}, "
             "'signed': {'triple': 'arm-linux-gnueabihf', 'flags': ['-fsigned-char']}}, 'cases': "
             "[{'id': 't', 'type': 'dataset', 'origin': 'a test', 'path': 'tasks.jsonl', "
             "'symbol': 'task'}]}");
    return 0;
}

#define RUN_ON(status, target)                                                                     \
    assert_shell(status, RUN "m.json --peer 'copy=sed -n -e 1,2p ./answer.c' --filter " target     \
                             " --out " target)

static void a_test_that_fails_on_the_target_is_no_oracle(void **state G_GNUC_UNUSED) {
    RUN_ON(0, "aarch64");
    assert_row("aarch64", "copy", "t/any/gcc-O2-aarch64/task", "status", "passed");
    assert_row("aarch64", "copy", "t/signed/gcc-O2-aarch64/task", "status", "ineligible");
    assert_schema("m.json", "manifest");
}

static void a_manifest_describes_its_own_target(void **state G_GNUC_UNUSED) {
    RUN_ON(0, "O2-signed");
    assert_row("O2-signed", "copy", "t/signed/gcc-O2-signed/task", "status", "passed");
}

static void a_missing_runner_is_a_skip(void **state G_GNUC_UNUSED) {
    RUN_ON(77, "absent");
    assert_holds(shell_out, "no-runner is not installed");
}

static void wine_is_stopped_after_the_run(void **state G_GNUC_UNUSED) {
    RUN_ON(0, "mingw64");
    assert_row("mingw64", "copy", "t/signed/gcc-O2-mingw64/task", "status", "passed");
    assert_shell(1, "WINEPREFIX=$PWD/assay/bench/wine wineserver -k0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_test_that_fails_on_the_target_is_no_oracle),
        cmocka_unit_test(a_manifest_describes_its_own_target),
        cmocka_unit_test(a_missing_runner_is_a_skip),
        cmocka_unit_test(wine_is_stopped_after_the_run),
    };
    return cmocka_run_group_tests(tests, prepare, shell_leave);
}
