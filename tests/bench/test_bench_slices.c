// Assay itself on the smoke manifests, each of which demands that every row pass.
#include "runs.h"

static void run_slice(const char *suite) {
    assert_shell(0, RUN "\"$TESTS/../bench/%s/smoke.json\" --out %s", suite, suite);
}

static void functions_behave_as_their_source(void **state G_GNUC_UNUSED) {
    run_slice("decompile");
    assert_shell(0, "test $(grep -c '\"status\":\"passed\"' decompile/rows.jsonl) = 22");
}

static void csmith_programs_rebuild(void **state G_GNUC_UNUSED) {
    run_slice("programs");
    assert_shell(0, "test $(grep -c '\"status\":\"passed\"' programs/rows.jsonl) -ge 6");
}

static void verify_tells_sources_from_mutants(void **state G_GNUC_UNUSED) {
    run_slice("verify");
    assert_shell(0, "test $(grep -c '\"verdict\":\"agrees\"' verify/rows.jsonl) = 4");
    assert_shell(0, "test $(grep -c '\"verdict\":\"differs\"' verify/rows.jsonl) = 12");
}

static void functions_are_found_and_named(void **state G_GNUC_UNUSED) {
    run_slice("starts");
    assert_shell(0, "test $(grep -c '\"status\":\"passed\"' starts/rows.jsonl) = 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_behave_as_their_source),
        cmocka_unit_test(csmith_programs_rebuild),
        cmocka_unit_test(functions_are_found_and_named),
        cmocka_unit_test(verify_tells_sources_from_mutants),
    };
    return cmocka_run_group_tests(tests, runs_enter, shell_leave);
}
