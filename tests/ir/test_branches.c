// Operations that compilers spell with a branch come back as one, and behave the same.
#include "shell.h"

static void check(const char *compiler, const char *source, const char *expected) {
    assert_shell(0, "echo '%s' | %s -O2 -include math.h -xc -shared -fPIC -o f.so - -lm", source,
                 compiler);
    assert_shell(0, "$ASSAY decompile --verify f.so");
    assert_holds(shell_out, expected);
    assert_null(strstr(shell_out, "if ("));
    assert_null(strchr(shell_out, '?'));
}

static void both_arms_become_one_operation(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"float f(float x) { return sqrtf(x) + 1; }", "return sqrtf("},
        {"double f(double x) { return floor(x) + 2; }", "floor("},
        {"int f(float x) { return ceilf(x); }", "ceilf("},
        {"float f(unsigned long x) { return x * 3.0f; }", "unsigned long"},
        {"long f(long a, long b) { return a % b + 1; }", " % "},
        {"long f(unsigned long a, unsigned long b) { return a / b + a % b * 3; }", " / "},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(rows); i++) {
        check("gcc", rows[i][0], rows[i][1]);
        check("clang", rows[i][0], rows[i][1]);
    }
}

static void a_branch_that_matters_stays(void **state) {
    (void)state;
    assert_shell(0, "echo 'long f(long a, long b, long c) {"
                    "return (unsigned long)(a | c) >> 32 ? a / b : (unsigned)a / (unsigned)b; }' |"
                    "gcc -O2 -xc -shared -fPIC -o f.so - && $ASSAY decompile --verify f.so");
    assert_holds(shell_out, ">> 32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_arms_become_one_operation),
        cmocka_unit_test(a_branch_that_matters_stays),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
