// The verdicts that pairs of functions get on x86-64.
#include "pairs.h"

#define PAIRS TESTS_DIR "/verify/programs/pairs.c"
#define EXACT TESTS_DIR "/verify/programs/exact.c"
#define SHARED " -shared -fPIC"

static void other_peoples_c_against_gcc(void **state) {
    (void)state;
    assert_true(check_pairs(PAIRS, "gcc -O2 -fstack-protector-strong -D_FORTIFY_SOURCE=2" SHARED,
                            false) >= 37);
}

static void other_peoples_c_against_clang(void **state) {
    (void)state;
    assert_true(check_pairs(PAIRS, "clang -O1" SHARED, false) >= 37);
}

static void faults_of_a_decompiler(void **state) {
    (void)state;
    assert_int_equal(check_pairs(EXACT, "gcc -O2 -fstack-protector-strong" SHARED, true), 12);
    assert_int_equal(check_pairs(EXACT, "clang -O0" SHARED, true), 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_peoples_c_against_gcc),
        cmocka_unit_test(other_peoples_c_against_clang),
        cmocka_unit_test(faults_of_a_decompiler),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
