// The benchmark of labels, with one repeat.
#include "shell.h"

#define CASES "\"$TESTS/../bench/reachability\""

static void test_the_suite_holds_and_can_fail(void **state) {
    (void)state;
    const char *run = "$ASSAY bench run cases/labels.json --no-cache --history history";
    assert_shell(0,
                 "cp -r " CASES " cases && sed -i 's/\"repeats\": 5/\"repeats\": 1/' cases/*.json");
    assert_shell(0, "%s --out all", run);
    assert_shell(0, "sed -i 's/function: unknown/function: infeasible/' cases/library/inner.c");
    assert_shell(1, "%s --out wrong --filter library", run);
    assert_holds(shell_out, "should be infeasible");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_suite_holds_and_can_fail)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
