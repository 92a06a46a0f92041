// Each case must give the findings that its `finds: RULE` comments mark, and no others.
#include "shell.h"

static void assert_case(const char *name, const char *options) {
    assert_shell(0,
                 "cd \"$TESTS/quality/cases\" && grep -rHnoE '// finds: [a-z-]+' %s | "
                 "sed 's|// finds: ||' | sort >\"$OLDPWD/expected\"",
                 name);
    assert_shell(1, "cd \"$TESTS/quality/cases\" && $ASSAY quality %s %s >\"$OLDPWD/report\"", name,
                 options);
    assert_string_equal(shell_err, "");
    assert_shell(0, "sed -nE 's/^([^ :]+:[0-9]+):.* \\[([a-z-]+)\\].*/\\1:\\2/p' report | sort | "
                    "diff expected -");
}

static void uses_after_moves(void **state) {
    (void)state;
    assert_case("moves.cpp", "--detectors moves");
    assert_shell(0, "cat report");
    assert_holds(shell_out, "in loops: 'a' is moved again after it was moved, in an earlier round");
    assert_holds(shell_out, "in Record::members: 'other.name' is used");
}

static void unused_functions_of_c(void **state) {
    (void)state;
    assert_case("unused_c", "--exclude-glob excluded.c");
}

static void unused_functions_of_cpp(void **state) {
    (void)state;
    assert_case("unused_cpp", "");
}

static void a_library_keeps_its_interface(void **state) {
    (void)state;
    assert_case("library", "");
    assert_shell(1, "$ASSAY quality \"$TESTS/quality/cases/library\" --public inner.h");
    assert_holds(shell_out, "in area_of_square: nothing uses it");
    assert_holds(shell_out, "in square: only unused functions use it");
    assert_null(strstr(shell_out, "in inner"));
}

static void clones_are_ranked(void **state) {
    (void)state;
    assert_case("clones", "");
    assert_shell(0, "grep -o 'warning: in [a-z]*' report | cut -c13- | xargs");
    assert_string_equal(shell_out, "exact renamed part\n");
    assert_shell(0, "$ASSAY quality \"$TESTS/quality/cases/clones\" --min-clone-tokens 100");
}

static void debt_is_what_passes_a_limit(void **state) {
    (void)state;
    assert_case("debt.c", "--max-function-lines 8 --max-nesting 2 --max-complexity 4 "
                          "--max-parameters 3 --max-file-lines 60");
    assert_shell(0, "$ASSAY quality \"$TESTS/quality/cases/debt.c\" --max-file-lines 64");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uses_after_moves),        cmocka_unit_test(unused_functions_of_c),
        cmocka_unit_test(unused_functions_of_cpp), cmocka_unit_test(a_library_keeps_its_interface),
        cmocka_unit_test(clones_are_ranked),       cmocka_unit_test(debt_is_what_passes_a_limit),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
