// `assay verify` and `assay decompile --verify`, as users meet them.
#include "shell.h"

#define VERIFY "\"$ASSAY\" verify --inputs 200 "

static void write_file(const char *path, const char *text) {
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

static int build(void **state) {
    if (shell_enter(state))
        return -1;
    return shell("cp \"$TESTS/verify/programs/tasks.c\" . && gcc -O2 -shared -fPIC -s tasks.c -o "
                 "tasks.so && "
                 "sed 's/run > best/run < best/' tasks.c >wrong.c");
}

static void assert_valid(const char *schema) {
    assert_shell(0, "/usr/bin/jsonschema -i out.json \"$TESTS/../docs/schemas/%s.schema.json\"",
                 schema);
}

static void a_counterexample_is_small_and_names_both_results(void **state) {
    (void)state;
    assert_shell(1, VERIFY "tasks.so --candidate wrong.c");
    assert_holds(shell_out, "  call       longest_run(values, 1)\n"
                            "  where      the result\n"
                            "  original   1\n"
                            "  candidate  0\n");
    assert_holds(shell_out, "4 functions: 3 agree (0 thin), 1 differ, 0 unchecked");
}

static void results_depend_on_the_seed_and_not_on_jobs(void **state) {
    (void)state;
    assert_shell(1, VERIFY "tasks.so -c wrong.c --format json -j1 -o out.json");
    assert_valid("verify");
    assert_shell(0, VERIFY "tasks.so -c wrong.c --format json -j3 | cmp - out.json");
    assert_shell(1, VERIFY "tasks.so -c wrong.c --format jsonl --seed 1 >one; " VERIFY
                           "tasks.so -c wrong.c --format jsonl | cmp - one");
}

static void our_own_c_agrees_and_says_so(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" verify tasks.so");
    assert_holds(shell_out, "4 functions: 4 agree");
    assert_shell(0,
                 "\"$ASSAY\" decompile --verify tasks.so -f read_time | tee own.c && gcc -c own.c");
    assert_holds(shell_out, "\n// Verdict: agrees on ");
    assert_shell(0, VERIFY "tasks.so --candidate own.c");
    assert_shell(0,
                 "\"$ASSAY\" decompile --verify --inputs 50 tasks.so --format json | tee out.json");
    assert_holds(shell_out, "\"verdict\": \"agrees\"");
    assert_valid("decompile");
}

static void little_coverage_is_marked(void **state) {
    (void)state;
    write_file("guarded.c", "int other(int);\n"
                            "int guarded(unsigned x) {\n"
                            "    if (x * x % 4 != 3) return 0;\n"
                            "    return other(1) ? other(2) ? other(3) ? 4 : 5 : 6 : 7;\n"
                            "}\n");
    assert_shell(0, "gcc -c guarded.c && " VERIFY "guarded.o -c guarded.c");
    assert_holds(shell_out, " blocks (thin)\n");
}

static void a_stripped_function_is_paired_by_selection(void **state) {
    (void)state;
    write_file("main.c",
               "int twice(int x) { return 2 * x; }\nint main(int n) { return twice(n); }\n");
    write_file("guess.c", "\xef\xbb\xbfint doubled(int x) {\r\n    return x + x;\r\n}\r\n");
    assert_shell(0, "gcc -no-pie main.c -o named && strip named -o program && " VERIFY
                    "program -c guess.c -f 0x$(nm named | sed -n 's/ T twice//p')");
    assert_holds(shell_out, " agrees on ");
    assert_shell(2, VERIFY "program -c guess.c");
    assert_holds(shell_err, "guess.c: defines no function of program");
    assert_shell(3, VERIFY "tasks.so -c guess.c -f evaluate");
    assert_holds(shell_out, "is unchecked: the candidate does not define it");
}

static void bad_input_gets_one_line(void **state) {
    (void)state;
    write_file("broken.c", "int evaluate(void) {\n    return missing;\n}\n");
    assert_shell(2, VERIFY "tasks.so -c broken.c");
    assert_string_equal(shell_err, "assay: broken.c does not compile: line 2:12: error: use of "
                                   "undeclared identifier 'missing'\n");
    assert_shell(2, VERIFY "tasks.so -c absent.c");
    assert_holds(shell_err, "absent.c: No such file");
    assert_shell(2, "PATH=/nowhere " VERIFY "tasks.so -c tasks.c");
    assert_holds(shell_err, "apt-get install clang");
    assert_shell(2, VERIFY "tasks.so --steps many");
    assert_holds(shell_err, "--steps takes a number");
    assert_shell(2, "\"$ASSAY\" decompile tasks.so --seed 1");
    assert_holds(shell_err, "need --verify");
}

static void a_worker_that_dies_costs_one_verdict(void **state) {
    (void)state;
    write_file("assay-emulator", "#!/bin/sh\n"
                                 "[ -e died ] && exec \"$ASSAY-emulator\"\n"
                                 "touch died\n"
                                 "kill -KILL $$\n");
    assert_shell(3, "chmod +x assay-emulator && cp \"$ASSAY\" . && ./assay verify --inputs 50 -j1 "
                    "tasks.so -c tasks.c");
    assert_holds(shell_out, "is unchecked: the emulator died of signal 9");
    assert_holds(shell_out, "3 agree");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counterexample_is_small_and_names_both_results),
        cmocka_unit_test(results_depend_on_the_seed_and_not_on_jobs),
        cmocka_unit_test(our_own_c_agrees_and_says_so),
        cmocka_unit_test(little_coverage_is_marked),
        cmocka_unit_test(a_stripped_function_is_paired_by_selection),
        cmocka_unit_test(bad_input_gets_one_line),
        cmocka_unit_test(a_worker_that_dies_costs_one_verdict),
    };
    return cmocka_run_group_tests(tests, build, shell_leave);
}
