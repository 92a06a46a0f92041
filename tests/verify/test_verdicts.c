// Pairs of functions whose names say which verdict they must get.
#include "shell.h"

#include "api/verification.h"

static const char *const names[] = {"", "agrees", "differs", "unchecked"};

// Returns how many functions were checked.
static unsigned check_pairs(const char *source, const char *build, bool exact) {
    assert_shell(0, "%s -w -shared -fPIC \"$TESTS/verify/programs/%s\" -o pairs.so", build, source);
    g_autofree char *text = g_strdup_printf(
        "#define CANDIDATE\n#include \"%s/verify/programs/%s\"\n", TESTS_DIR, source);
    AssayFile *file;
    assert_int_equal(assay_open("pairs.so", 2, &file, NULL), ASSAY_OK);
    const Program *program = api_program(file);
    Verification found = {0};
    g_autoptr(GError) error = NULL;
    if (!verify(program, &(VerifyUnit){.path = source, .text = text, .exact = exact},
                &(VerifyOptions){.jobs = 2, .inputs = exact ? 0 : 1000, .steps = 20000}, &found,
                &error))
        fail_msg("%s", error->message);
    unsigned count = 0, wrong = 0;
    VEC_EACH (function, program->functions) {
        const Verdict *verdict = &found.verdicts[function - program->functions.at];
        count += verdict->kind != VERDICT_NONE;
        if (g_str_has_prefix(function->name, names[verdict->kind]) ||
            g_str_equal(function->name, "compare_ints"))
            continue;
        print_error("%s %s: %s %s\n", function->name, names[verdict->kind], verdict->call,
                    verdict->reason ? verdict->reason : verdict->where);
        wrong++;
    }
    arena_free(&found.arena);
    assay_close(file);
    assert_int_equal(wrong, 0);
    return count;
}

static void other_peoples_c_against_gcc(void **state) {
    (void)state;
    assert_true(check_pairs("pairs.c", "gcc -O2 -fstack-protector-strong -D_FORTIFY_SOURCE=2",
                            false) >= 37);
}

static void other_peoples_c_against_clang(void **state) {
    (void)state;
    assert_true(check_pairs("pairs.c", "clang -O1", false) >= 37);
}

static void faults_of_a_decompiler(void **state) {
    (void)state;
    assert_int_equal(check_pairs("exact.c", "gcc -O2 -fstack-protector-strong", true), 10);
    assert_int_equal(check_pairs("exact.c", "clang -O0", true), 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_peoples_c_against_gcc),
        cmocka_unit_test(other_peoples_c_against_clang),
        cmocka_unit_test(faults_of_a_decompiler),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
