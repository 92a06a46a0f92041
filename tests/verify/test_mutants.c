// A seeded slice of one-token mutants. The real processor says which of them change behaviour.
#include "shell.h"

#include "assay/verify.h"
#include "bench/mutate.h"

enum { MUTANTS = 24, SEED = 1 };

static AssayStatus check(AssayFile *file, const char *text) {
    AssayVerification *result;
    AssayStatus status = assay_verify(
        file, &(AssayVerifyOptions){.candidate_text = text, .inputs = 1000, .steps = 20000},
        &result, NULL);
    assay_verification_free(result);
    return status;
}

static int run_natively(const char *text) {
    assert_true(g_file_set_contents("mutant.c", text, -1, NULL));
    return shell("gcc -w -DDRIVER mutant.c -o mutant && timeout 1 ./mutant");
}

static void mutants_that_behave_differently_differ(void **state) {
    (void)state;
    g_autofree char *source = NULL;
    assert_true(g_file_get_contents(TESTS_DIR "/verify/programs/tasks.c", &source, NULL, NULL));
    assert_int_equal(run_natively(source), 0);
    g_autofree char *expected = g_strdup(shell_out);
    assert_shell(0, "gcc -O2 -shared -fPIC -s mutant.c -o tasks.so");
    AssayFile *file;
    assert_int_equal(assay_open("tasks.so", 2, &file, NULL), ASSAY_OK);
    assert_int_equal(check(file, source), ASSAY_OK);

    Arena arena = {0};
    Mutations mutations = mutations_find(&arena, source, strstr(source, "int longest_run") - source,
                                         strstr(source, "// Mutants end") - source, SEED);
    assert_true(mutations.count >= MUTANTS);
    unsigned changed = 0;
    for (const Mutation *mutation = mutations.at; mutation < mutations.at + MUTANTS; mutation++) {
        const char *mutant = mutation_apply(&arena, source, mutation);
        if ((run_natively(mutant) == 0 && g_str_equal(shell_out, expected)) ||
            strstr(shell_err, "error:"))
            continue;
        changed++;
        if (check(file, mutant) != ASSAY_FINDINGS)
            fail_msg("%s was not found", mutation_describe(&arena, source, mutation));
    }
    assert_true(changed >= MUTANTS / 2);
    arena_free(&arena);
    assay_close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(mutants_that_behave_differently_differ)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
