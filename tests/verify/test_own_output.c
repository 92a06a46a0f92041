// Assay's own C for linked Windows files, where compilers bend the calling convention.
#include "shell.h"

#define LINK "lld-link /dll /noentry /nodefaultlib /safeseh:no /out:p.dll p.obj "

static void check_funclets(const char *processor, const char *machine) {
    assert_shell(0,
                 "printf 'LIBRARY "
                 "other\\nEXPORTS\\nwork\\nfinish\\nmeasure\\nreport\\n__std_terminate\\n__"
                 "CxxFrameHandler3\\n' >other.def && "
                 "lld-link /def:other.def /machine:%s /out:other.lib && "
                 "clang -target %s-pc-windows-msvc -O2 -fexceptions -c "
                 "$TESTS/verify/programs/funclets.cc -o p.obj && " LINK
                 "other.lib && $ASSAY verify --inputs 100 p.dll",
                 machine, processor);
    assert_shell(0, "$ASSAY decompile p.dll | grep -c 'finish(a[12] [-+] '");
    assert_true(strtol(shell_out, NULL, 10) >= 2);
    assert_shell(0, "$ASSAY decompile p.dll | grep 'report)*(.*v1'");
}

static void handlers_get_their_parents_frame(void **state G_GNUC_UNUSED) {
    check_funclets("aarch64", "arm64");
    check_funclets("i686", "x86");
    check_funclets("x86_64", "x64");
}

static void scratch_is_no_float(void **state G_GNUC_UNUSED) {
    assert_shell(
        0,
        "clang -target x86_64-pc-windows-msvc -c $TESTS/verify/programs/scratch.s -o p.obj && " LINK
        "/export:peek /export:spill && $ASSAY decompile p.dll | grep ' "
        "\\**\\(peek\\|spill\\)(.*)$'");
    assert_null(strstr(shell_out, "double peek"));
    assert_holds(shell_out, "peek(");
    assert_null(strstr(shell_out, "spill(double"));
    assert_null(strstr(shell_out, "spill(float"));
}

static void private_results_are_compared(void **state G_GNUC_UNUSED) {
    assert_shell(
        0,
        "clang -target i686-pc-windows-msvc -c $TESTS/verify/programs/private.s -o p.obj && " LINK
        "/export:area && $ASSAY verify --inputs 100 p.dll");
    assert_holds(shell_out, "2 agree");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handlers_get_their_parents_frame),
        cmocka_unit_test(scratch_is_no_float),
        cmocka_unit_test(private_results_are_compared),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
