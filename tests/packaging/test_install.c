// Assay as it is installed, under a prefix that has been moved since.
#include "shell.h"

static int install(void **state) {
    return shell_enter(state) ||
           shell("cmake --install " BUILD_DIR " --prefix \"$PWD/first\" && mv first moved && "
                 "echo 'int twice(int x) { return x * 2; }' | gcc -O1 -shared -xc - -o lib.so");
}

static void the_command_uses_its_own_workers(void **state) {
    (void)state;
    assert_shell(0, "moved/bin/assay decompile lib.so --verify && moved/bin/assay inspect lib.so");
    assert_holds(shell_out, "int twice(int");
    assert_shell(0, "test -x moved/lib/assay/assay-parser && echo 'int f;' >f.c && "
                    "moved/bin/assay quality f.c");
    assert_shell(0, "cp -a moved broken && cp /bin/false broken/lib/assay/assay-emulator");
    assert_int_not_equal(shell("broken/bin/assay verify lib.so"), 0);
}

static void the_example_builds_with_pkg_config(void **state) {
    (void)state;
    assert_shell(0,
                 COMPILER " -Wall -Wextra -Werror moved/share/doc/assay/examples/trust.c "
                          "$(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags --libs assay) "
                          "-o trust && ./trust lib.so");
    assert_string_equal(shell_out, "twice\n");
}

static void assert_completes(const char *words, const char *expected) {
    assert_shell(
        0,
        "bash -c '. moved/share/bash-completion/completions/assay; COMP_WORDS=(assay %s); "
        "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _assay moved/bin/assay; echo ${COMPREPLY[@]}'",
        words);
    assert_string_equal(shell_out, expected);
}

static void bash_completes_commands_and_options(void **state) {
    (void)state;
    assert_completes("dec", "decompile\n");
    assert_completes("decompile --proj", "--project\n");
    assert_completes("scan x --format js", "json jsonl\n");
    assert_completes("inspect --profile = d", "deep\n");
    assert_completes("bench s", "score\n");
    assert_completes("bench run --sh", "--shard\n");
}

static void the_man_page_has_each_option(void **state) {
    (void)state;
    assert_shell(0, "sed 's/\\\\-/-/g' moved/share/man/man1/assay.1");
    assert_holds(shell_out, ".SS assay bench run [OPTION...] MANIFEST\n");
    assert_holds(shell_out, ".TP\n.B --project=DIR\nWrite sources");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_command_uses_its_own_workers),
        cmocka_unit_test(the_example_builds_with_pkg_config),
        cmocka_unit_test(the_man_page_has_each_option),
        cmocka_unit_test(bash_completes_commands_and_options),
    };
    return cmocka_run_group_tests(tests, install, shell_leave);
}
