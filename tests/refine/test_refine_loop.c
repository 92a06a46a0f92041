// What is accepted, and what the model is told of the rest.
#include "refine/model.h"

#define WRONG CODE("int next(int x) { return x + 2; }")
#define RARELY_WRONG CODE("int next(int x) { return x == 123456 ? 0 : x + 1; }")
// The same, with no comparison to give the number away.
#define SECRETLY_WRONG                                                                             \
    CODE("int next(int x) { return x + 1 + (int)((((unsigned)x ^ 123456) - 1ULL) >> 63); }")

static void each_round_gets_the_last_fault(void **state) {
    (void)state;
    script("It adds one.", CODE("#include \"mine.h\"\nint next(int x) { return 1; }"),
           CODE("int next(int x) {\nreturn y;\n}"), CODE("int other(int x) { return x; }"), WRONG,
           "{'say': '```c\\nint ne', 'reason': 'length'}", NEXT);
    assert_shell(0, ASK "sample.so -f next --rounds 9 --verbose");
    assert_report(
        "next: no_code forbidden not_compiled not_compiled differs cut_off accepted = refined 7");
    assert_holds(shell_err, "next, round 5: differs\n    int next");
    assert_holds(shell_out, "// Written by m in round 7. It agrees on");
    assert_report_fits_schema();
    static const char *const told[] = {"It has no code",
                                       "only system headers",
                                       "line 2: use of undeclared identifier 'y'\n    return y;",
                                       "It does not define next",
                                       "\nFor next(",
                                       "was cut off"};
    for (size_t i = 0; i < G_N_ELEMENTS(told); i++) {
        const char *prompt = request(i + 1, true);
        assert_holds(prompt, told[i]);
        assert_holds(prompt, "The decompiled function:\n```c\nint next(");
        assert_true(!i || !strstr(prompt, told[i - 1]));
    }
    assert_holds(request(5, true), "Your last version:\n```c\nint next(int x) { return x + 2; }");
}

static void falls_back_on_checked_c(void **state) {
    (void)state;
    script(WRONG);
    assert_shell(3, REFINE "--endpoint {endpoint} sample.so -f next --rounds 2");
    assert_holds(shell_out,
                 "// Assay's own C, since none of 2 answers was accepted.\n// Verdict: agrees");
    assert_holds(shell_out, "+ 1;");
    assert_holds(shell_err, "next: no answer was accepted, so Assay's own C stands");
}

static void agreeing_is_not_enough(void **state) {
    (void)state;
    script(CODE("void next(int x) { }"), CODE("int next(char x) { return x + 1; }"),
           CODE("static int next(int x) { return x + 1; }"),
           CODE("int next(int x) { static int n; return x + ++n; }"),
           CODE("int next(int x) { return x + 1; }\nint main(void) { return 0; }"),
           CODE("int next(int x) { return x + 1; }\nint both(int x) { return 0; }"),
           CODE("#include <xmmintrin.h>\nint next(int x, __m128 y) { return x + 1; }"), NEXT);
    assert_shell(0, ASK "sample.so -f next --rounds 9");
    static const char *const told[] = {
        "returns a value of type",  "Parameter 1, not counting floats, has 4 bytes",
        "next must not be static",  "next.n would keep its value",
        "main must not be defined", "both must not be defined"};
    for (size_t i = 0; i < G_N_ELEMENTS(told); i++)
        assert_holds(request(i + 1, true), told[i]);
    assert_report("next: breaks_contract breaks_contract breaks_contract breaks_contract "
                  "breaks_contract breaks_contract unchecked accepted = refined 8");
    script(CODE("void next(int x) { }"));
    assert_shell(0, ASK "sample.so -f next --features fuzzer");
    assert_holds(shell_err, "compiler is on, since fuzzer needs it");
}

static void less_coverage_is_refused(void **state) {
    (void)state;
    put("flag.c",
        "void g(int); int f(unsigned char *p) { if (*p > 1) { g(*p); return 6; } return 5; }");
    script(CODE("int f(_Bool *p) { return 5; }"));
    assert_shell(3, "gcc -O1 -shared -fPIC flag.c -o flag.so && " ASK "flag.so -f f --rounds 1");
    assert_report("f: breaks_contract = own");
    assert_holds(shell_out, "the inputs reach only");
}

// Most inputs never reach the mistake, and the original would overrun too if they were long.
static void an_overrun_is_not_excused(void **state) {
    (void)state;
#define HEAD(step)                                                                                 \
    "int atoi(const char *);\nint f(const char *s) { char t[10], v[10]; int i, j;\n"               \
    "for (i = 0; s[i] != '/'; i" step ") t[i] = s[i];\nt[i] = 0;\n"                                \
    "for (j = 0, i++; s[i]; i++, j++) v[j] = s[i];\nv[j] = 0; return atoi(t) > atoi(v); }"
    put("head.c", HEAD("++"));
    script(CODE(HEAD("--")));
    assert_shell(3, "gcc -O2 -shared -fPIC head.c -o head.so && " ASK
                    "head.so -f f --rounds 1 --inputs 3000");
    assert_report("f: differs = own");
}

static void reads_no_header_of_the_users(void **state) {
    (void)state;
    put("mine.h", "int my_secret = ;\n");
    script(CODE("#include <mine.h>\nint next(int x) { return x + 1; }"));
    assert_shell(3,
                 "CPATH=. C_INCLUDE_PATH=. " ASK "sample.so -f next --rounds 1 --fallback false");
    assert_holds(shell_out, "'mine.h' file not found");
}

static void strings_stay_in_their_block(void **state) {
    (void)state;
    script(ECHO);
    assert_shell(0, ASK "sample.so -f greeting --prompt simple");
    assert_holds(request(0, true), "function:\n````c\n");
    assert_holds(request(0, false), "You rewrite decompiled C so that");
}

static void starts_from_another_decompiler(void **state) {
    (void)state;
    // Its names for the file's data end in their addresses.
    assert_shell(0, "gcc -O1 -shared -fPIC \"$TESTS/refine/programs/sample.c\" -o twin.so && nm "
                    "twin.so | sed -n 's/^0*\\(.*\\) b calls/DAT_0010\\1/p' | tr -d '\\n'");
    g_autofree char *text =
        g_strdup_printf("\xef\xbb\xbf"
                        "extern int %s;\r\nint count_calls(void) {\r\nreturn ++%s;\r\n}\r\n",
                        shell_out, shell_out);
    put("theirs.c", text);
    script(ECHO);
    assert_shell(0, ASK "sample.so -f count_calls --from theirs.c");
    assert_holds(request(0, true), "```c\nextern int DAT_0010");
    assert_null(strchr(request(0, true), '\r'));
    assert_shell(2, ASK "sample.so --from theirs.c");
    assert_holds(shell_err, "--from needs one --function");
    assert_shell(2, ASK "sample.so -f next --from twin.so");
    assert_holds(shell_err, "is binary or UTF-16");
}

#define STUDY ASK "sample.so --fallback false "

static void the_compiler_arm_runs_nothing(void **state) {
    (void)state;
    script(WRONG);
    assert_shell(0, STUDY "-f next --arm compiler");
    assert_holds(shell_out, "It compiles, and was not run.");
}

static void observing_finds_stores_and_shows_calls(void **state) {
    (void)state;
    script(CODE("int store(int *to, int value) { return (*to = value) * 3; }"));
    assert_shell(0, STUDY "-f store --arm fuzzer");
    assert_shell(3, STUDY "-f store --rounds 1 --features rich_observables");
    assert_null(strstr(shell_out, "For store("));
    assert_shell(3, STUDY "-f store --rounds 1 --features rich_observables,typed_decode");
    assert_holds(shell_out, "For store(");
}

static void a_moved_string_differs_only_as_a_number(void **state) {
    (void)state;
    script("````c\n{function}````");
    assert_shell(3, STUDY "-f greeting --rounds 1 --features rich_observables");
    assert_report("greeting: differs = rejected 1");
    assert_shell(0, STUDY "-f greeting --features address_free");
}

static void typed_seeds_follow_the_pointers(void **state) {
    (void)state;
    script(CODE("int first_letter(char **words) { return 0; }"));
    assert_shell(3, STUDY "-f first_letter --rounds 1 --features typed_decode,typed_seeds");
    assert_holds(shell_out, "first_letter({\\\"");
    assert_shell(3, STUDY "-f first_letter --rounds 1 --features typed_decode");
    assert_null(strstr(shell_out, "first_letter({\\\""));
}

static void memory_retests_counterexamples(void **state) {
    (void)state;
    script(RARELY_WRONG, SECRETLY_WRONG);
    assert_shell(0, STUDY "-f next --rounds 2 --arm observe");
    assert_report("next: differs accepted = refined 2");
    assert_shell(3, STUDY "-f next --rounds 2 --arm memory");
    assert_report("next: differs differs = rejected 2");
}

static void keep_best_judges_all_on_the_same_inputs(void **state) {
    (void)state;
    script(RARELY_WRONG, WRONG, CODE("int next(int x) { return y; }"));
    assert_shell(3, STUDY "-f next --rounds 3 --arm memory");
    assert_report("next: differs differs not_compiled = rejected 3");
    assert_shell(3, STUDY "-f next --rounds 3");
    assert_report("next: differs differs not_compiled = rejected 1");
    assert_holds(shell_out, "and NOT accepted: differs.");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_round_gets_the_last_fault),
        cmocka_unit_test(falls_back_on_checked_c),
        cmocka_unit_test(agreeing_is_not_enough),
        cmocka_unit_test(less_coverage_is_refused),
        cmocka_unit_test(an_overrun_is_not_excused),
        cmocka_unit_test(reads_no_header_of_the_users),
        cmocka_unit_test(strings_stay_in_their_block),
        cmocka_unit_test(starts_from_another_decompiler),
        cmocka_unit_test(the_compiler_arm_runs_nothing),
        cmocka_unit_test(observing_finds_stores_and_shows_calls),
        cmocka_unit_test(a_moved_string_differs_only_as_a_number),
        cmocka_unit_test(typed_seeds_follow_the_pointers),
        cmocka_unit_test(memory_retests_counterexamples),
        cmocka_unit_test(keep_best_judges_all_on_the_same_inputs),
    };
    return cmocka_run_group_tests(tests, model_enter, shell_leave);
}
