// Tools that are wrong in known ways must lose exactly the rows that they are wrong on.
#include "runs.h"

static const char source[] = "int seen;\n"
                             "int twice(int a) { return a * 2; }\n"
                             "int larger(int a, int b) { if (a > b) return a; return b; }\n"
                             "int quadruple(int a) { return twice(twice(a)); }\n"
                             "void note(int a) { seen = a + 1; }\n"
                             "void fill(short *to, int n) { while (n--) to[n] = 7; }\n"
                             "int follow(int **p) { return **p; }\n";

static const char *const judged[] = {"twice", "larger", "quadruple", "note", "fill", NULL};

// Checks that the tool passes the functions named in `passed`, and fails the others.
static void assert_passes(const char *run, const char *tool, const char *passed) {
    for (const char *const *function = judged; *function; function++) {
        g_autofree char *name = g_strconcat("s/gcc-O0/", *function, NULL);
        assert_row(run, tool, name, "status", strstr(passed, *function) ? "passed" : "failed");
    }
}

static void assert_all(const char *run, const char *tool, const char *key, const char *value) {
    for (const char *const *function = judged; *function; function++) {
        g_autofree char *name = g_strconcat("s/gcc-O0/", *function, NULL);
        assert_row(run, tool, name, key, value);
    }
}

// A peer that prints the source as a sed script changes it.
static void run_edited(const char *name, const char *script) {
    put(name, script);
    assert_shell(0, RUN "m.json --out %s.run --peer \"p=sh edit.sh %s s.c\"", name, name);
}

static int set_up(void **state) {
    if (runs_enter(state) != 0)
        return -1;
    put("s.c", source);
    put("edit.sh", "sed -f \"$1\" \"$2\"\n");
    put_json("m.json", "{'schema_version': 1, 'suite': 'decompile', 'matrix': {'level': ['-O0']},"
                       " 'variables': {'wall': 60}, 'budgets': {'wall_seconds': '${wall}'},"
                       " 'cases': [{'id': 's', 'type': 'source', 'origin': 'a test', 'path': 's.c',"
                       "  'functions': {'note': {'globals': ['seen']},"
                       "                'fill': {'cases': [[[1, 2, 3], 0], [[1, 2, 3], 2]]}}}]}");
    return 0;
}

static void the_source_scores_one(void **state G_GNUC_UNUSED) {
    run_edited("same", "");
    assert_passes("same.run", "p", "twice larger quadruple note fill");
    assert_all("same.run", "p", "score", "1");
    assert_all("same.run", "p", "same_flow", "1");
    assert_row("same.run", "p", "s/gcc-O0/fill", "parameters_right", "2");
    // No case can be made for this one: it stays a row, and scores nothing.
    assert_row("same.run", "p", "s/gcc-O0/follow", "status", "ineligible");
    assert_row("same.run", "p", "s/gcc-O0/follow", "score", "0");
}

static void tools_that_give_nothing_lose_every_row(void **state G_GNUC_UNUSED) {
    // The crashing tool prints the right answer first.
    put("crash.sh", "cat \"$1\"; kill -SEGV $$\n");
    put("hang.sh", "sleep 100\n");
    assert_shell(0, RUN
                 "m.json --out none --set wall=1 --peer mute=true --peer 'crash=sh crash.sh s.c' "
                 "--peer 'hang=sh hang.sh'");
    for (const char *const *tool = LIST("mute", "crash", "hang"); *tool; tool++) {
        assert_passes("none", *tool, "");
        assert_all("none", *tool, "score", "0");
    }
    assert_all("none", "mute", "reason", "decompile: printed nothing");
    assert_all("none", "crash", "reason", "decompile: signal 11");
    assert_all("none", "hang", "reason", "decompile: over the wall limit");
}

static void negated_conditions_lose_the_rows_with_conditions(void **state G_GNUC_UNUSED) {
    run_edited("negated", "s/if (\\([^)]*\\))/if (!(\\1))/");
    assert_passes("negated.run", "p", "twice quadruple note fill");
    assert_row("negated.run", "p", "s/gcc-O0/larger", "behaviour_status", "differs");
    // It has one feature, the negation, beside the source's seven.
    assert_row("negated.run", "p", "s/gcc-O0/larger", "similarity", "0.875");
    assert_shell(
        0, "cd negated.run/kept/s/gcc-O0/p && test -f cases.c && ! cmp -s oracle.out rebuilt.out "
           "&& TMPDIR=$OLDPWD sh reproduce.sh && cmp rebuilt.out $OLDPWD/tmp.*/rebuilt.out");
}

static void effects_and_extra_output_count(void **state G_GNUC_UNUSED) {
    run_edited("effects", "s/a + 1/a/; s/= 7/= 8/; s/if (a/puts(\"x\"); &/");
    assert_passes("effects.run", "p", "twice quadruple");
    assert_row("effects.run", "p", "s/gcc-O0/fill", "behaviour", "0.5");
}

static void a_function_that_crashes_or_hangs_fails_alone(void **state G_GNUC_UNUSED) {
    run_edited("stuck", "s/seen = /for (;;) &/; s/if (a > b)/*(volatile int *)0 = 0; &/");
    assert_passes("stuck.run", "p", "twice quadruple fill");
    assert_row("stuck.run", "p", "s/gcc-O0/note", "behaviour_status", "hangs");
    assert_row("stuck.run", "p", "s/gcc-O0/note", "same_flow", "0");
    assert_row("stuck.run", "p", "s/gcc-O0/larger", "behaviour_status", "crashes");
}

static void bad_or_missing_code_takes_only_its_callers(void **state G_GNUC_UNUSED) {
    run_edited("broken",
               "s/a \\* 2/a * unknown/; /^void fill/d; 1i char [16] odd(void) { return 0; }");
    assert_passes("broken.run", "p", "larger note");
    assert_row("broken.run", "p", "s/gcc-O0/quadruple", "stage", "compiled");
    assert_row("broken.run", "p", "s/gcc-O0/fill", "stage", "printed");
    assert_all("broken.run", "p", "compiles", "0");
}

static void inlining_and_names_cost_nothing(void **state G_GNUC_UNUSED) {
    put("rename.sh", "sed \"s/twice(twice(a))/a * 2 * 2/; s/larger/sub_$(nm -D input | "
                     "sed -n 's/^0*\\(.*\\) T larger/\\1/p')/\" \"$1\"\n");
    assert_shell(0, RUN "m.json --out renamed --peer 'p=sh rename.sh s.c'");
    assert_all("renamed", "p", "score", "1");
}

static void a_missing_tool_is_a_skip(void **state G_GNUC_UNUSED) {
    assert_shell(77, RUN "m.json --out absent --peer p=no-such-tool --ghidra-home .");
    assert_holds(shell_out, "no-such-tool is not installed");
    assert_all("absent", "p", "status", "skipped");
    assert_all("absent", "ghidra", "status", "skipped");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_source_scores_one),
        cmocka_unit_test(tools_that_give_nothing_lose_every_row),
        cmocka_unit_test(negated_conditions_lose_the_rows_with_conditions),
        cmocka_unit_test(effects_and_extra_output_count),
        cmocka_unit_test(a_function_that_crashes_or_hangs_fails_alone),
        cmocka_unit_test(bad_or_missing_code_takes_only_its_callers),
        cmocka_unit_test(inlining_and_names_cost_nothing),
        cmocka_unit_test(a_missing_tool_is_a_skip),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
