// Programs behave the same once they are decompiled and built again, by the other compiler too.
#include "behaviour/rebuild.h"

static void check(const char *name) {
    static const char *const builds[][2] = {
        {"gcc -O0", "clang -O2"}, {"gcc -O2", "gcc -O0"},
        {"gcc -Os", "gcc -O2"},   {"gcc -O3 -fstack-protector-strong", "clang -O2"},
        {"clang -O0", "gcc -O2"}, {"clang -O2", "clang -O0"},
    };
    g_autofree char *source = g_strdup_printf("$TESTS/behaviour/programs/%s.c", name);
    for (unsigned i = 0; i < G_N_ELEMENTS(builds); i++)
        assert_round_trip(source, builds[i][0], builds[i][1]);
}

static void the_known_traps_are_avoided(void **state) {
    (void)state;
    check("traps");
}

static void arguments_and_results_arrive(void **state) {
    (void)state;
    check("calls");
}

static void frames_keep_their_objects_whole(void **state) {
    (void)state;
    check("frames");
}

static void allocations_on_the_stack_stay_apart(void **state) {
    (void)state;
    check("allocations");
}

static void programs_for_32_bit_x86_behave(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"traps", GCC_32 " -O2 -fstack-protector-strong"},
                                           {"frames", CLANG_32 " -O0"},
                                           {"allocations", GCC_32 " -Os -fno-pie -no-pie"},
                                           {"allocations", CLANG_32 " -O2"},
                                           {"threads", CLANG_32 " -O2"}};
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *source = g_strdup_printf("$TESTS/behaviour/programs/%s.c", cases[i][0]);
        assert_round_trip(source, cases[i][1], GCC_32 " " EXACT_32);
    }
}

static void programs_with_avx_behave(void **state) {
    (void)state;
    if (shell("grep -qw avx2 /proc/cpuinfo"))
        skip();
    assert_round_trip("$TESTS/behaviour/programs/calls.c", "gcc -O3 -march=x86-64-v3", "gcc");
    assert_round_trip("$TESTS/behaviour/programs/frames.c", "clang -O2 -march=x86-64-v3", "gcc");
}

static void probes_of_the_stack_are_left_out(void **state) {
    (void)state;
    static const char *const builds[] = {"gcc -O0", "gcc -O2", "clang -O0", "clang -O2"};
    for (unsigned i = 0; i < G_N_ELEMENTS(builds); i++)
        assert_round_trip("-fstack-clash-protection $TESTS/behaviour/programs/allocations.c",
                          builds[i], "gcc -O1");
}

static void loops_see_what_a_signal_handler_stores(void **state) {
    (void)state;
    check("polls");
}

static void thread_local_data_is_found_in_every_model(void **state) {
    (void)state;
    static const char *const builds[] = {"gcc -O2", "clang -O2", "gcc -O2 -mtls-dialect=gnu2",
                                         "gcc -O0 -ftls-model=initial-exec"};
    assert_round_trip("$TESTS/behaviour/programs/threads.c", "gcc -O2", "clang -O1");
    for (unsigned i = 0; i < G_N_ELEMENTS(builds); i++)
        assert_shell(0,
                     "%s -s -shared -fPIC $TESTS/behaviour/programs/threads.c -o p.so && "
                     "$ASSAY decompile p.so -o p.c && gcc " STRICT
                     " p.c -o q && ./q | diff expected -",
                     builds[i]);
}

static void indirect_functions_are_resolved(void **state) {
    (void)state;
    assert_round_trip("$TESTS/behaviour/programs/indirect.c", "gcc -O2", "clang -O2");
    assert_round_trip("-rdynamic $TESTS/behaviour/programs/indirect.c", "clang -O0", "gcc -O2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_known_traps_are_avoided),
        cmocka_unit_test(arguments_and_results_arrive),
        cmocka_unit_test(frames_keep_their_objects_whole),
        cmocka_unit_test(allocations_on_the_stack_stay_apart),
        cmocka_unit_test(programs_for_32_bit_x86_behave),
        cmocka_unit_test(programs_with_avx_behave),
        cmocka_unit_test(probes_of_the_stack_are_left_out),
        cmocka_unit_test(loops_see_what_a_signal_handler_stores),
        cmocka_unit_test(thread_local_data_is_found_in_every_model),
        cmocka_unit_test(indirect_functions_are_resolved),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
