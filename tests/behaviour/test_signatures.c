// Prototypes have the source's shape, with nothing invented.
#include "shell.h"

static void assert_signature(const char *pattern) {
    if (!g_regex_match_simple(pattern, shell_out, G_REGEX_MULTILINE, 0))
        fail_msg("no line matches '%s' in: %.3000s", pattern, shell_out);
}

static void stripped_functions_get_their_types(void **state) {
    (void)state;
    static const char *const builds[] = {"gcc -O0", "gcc -O1", "clang -O0", "clang -O1"};
    for (unsigned i = 0; i < G_N_ELEMENTS(builds); i++) {
        assert_shell(
            0,
            "%s -s -shared -fPIC $TESTS/behaviour/programs/signatures.c -o p && $ASSAY decompile p",
            builds[i]);
        assert_signature("^int total\\((const )?struct s1 \\*\\w+\\)$");
        assert_signature("^    struct s1 \\*field_8;$");
        assert_signature("^int total_after\\((const )?struct s1 \\*\\w+\\)$");
        assert_signature("^double mean\\((const float \\*\\w+, int \\w+)\\)$");
        assert_signature("^size_t longer\\((const )?char \\*\\w+, (const )?char \\*\\w+\\)$");
        assert_signature("[ *]store\\(short \\*\\w+, unsigned \\w+\\)$");
        assert_signature("^int report\\((const )?char \\*\\w+, \\.\\.\\.\\)$");
        assert_signature(
            "^int visit\\((const )?struct s\\d \\*\\w+, (const )?struct s1 \\*\\w+\\)$");
    }
}

static void a_nested_function_is_refused(void **state) {
    (void)state;
    assert_shell(
        3,
        "echo 'int f(int x) { int inner(int y) { return x + y; } int plain(int y) { return y; } '"
        "'return inner(2) + plain(3); }' | gcc -shared -fPIC -xc - -o p && $ASSAY decompile p");
    assert_holds(shell_err, "nested function");
    assert_null(strstr(shell_err, "plain"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(stripped_functions_get_their_types),
                                       cmocka_unit_test(a_nested_function_is_refused)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
