// Several functions at once, resuming, and the notes file.
#include "refine/model.h"

#define GONE "{'status': 404, 'body': ''}"
#define TEXT REFINE "--endpoint {endpoint} "

static void goes_callee_first_and_resumes(void **state) {
    (void)state;
    put("chain.c", "static int inner(int);\nint outer(int x) { return inner(x) + 1; }\nstatic int "
                   "inner(int x) { return 3 * x; }\n");
    script(CODE("int inner(int amount) { return 3 * amount; }"), GONE);
    assert_shell(3, "gcc -shared -fPIC chain.c -o chain.so && " ASK "chain.so --resume journal");
    assert_report("inner: accepted = refined 1");
    assert_holds(shell_err, "the 1 finished so far is kept");
    assert_holds(shell_out, "since the model was not asked");
    assert_holds(request(1, true), "that it calls:\n```\ninner(int amount)");

    script(ECHO);
    assert_shell(0, "printf '{\"key\":\"half' >>journal && " REFINE
                    "chain.so --resume journal --endpoint {closed} --endpoint {endpoint} -o out.c");
    assert_int_equal(request_count(), 1);
    put("main.c", "int outer(int);\nint main(void) { return outer(2); }\n");
    assert_shell(7, "grep -q amount out.c && gcc out.c main.c && ./a.out");
    assert_shell(2, ASK "chain.so --resume main.c");
    assert_holds(shell_err, "is not a journal");
}

static void answers_keep_out_of_each_others_way(void **state) {
    (void)state;
    script(
        CODE("int abs(int x) { return 1; }\nint next(int x) { return x + 1; }"),
        CODE("#define value 1\nint next(int x) { return x + 1; }"),
        CODE(
            "static int help(int x) { return x + 1; }\ninline int next(int x) { return help(x); }"),
        CODE("static int help(int x) { return x * 3; }\nint store(int *to, int x) { return *to = "
             "help(x); }"));
    assert_shell(3, ASK "sample.so -f next -f store");
    assert_report("next: breaks_contract forbidden accepted = refined 3; store: accepted = own");
    assert_holds(shell_out,
                 "since the answer clashes with another function's.\\n// Verdict: agrees");
    json_auto_t *report = json_loads(shell_out, 0, NULL);
    put("out.c", get_text(report, "c"));
    put("main.c", "int next(int); int store(int *, int);\nint main(void) { int x; store(&x, "
                  "next(1)); return x; }\n");
    assert_shell(6, "gcc out.c main.c && ./a.out");
}

static void names_go_through_notes(void **state) {
    (void)state;
    assert_shell(
        0,
        "\"$ASSAY\" decompile sample.so --dump notes | awk '/ fn_/ { printf \"\\\"%%s\\\": "
        "\\\"scale\\\", \", $3 } / parameter 1/ { printf \"\\\"%%s\\\": \\\"amount\\\", \", $4 }'");
    g_autofree char *answer =
        g_strdup_printf("Sure {here}: {\"comment\": \"Does\\nit. \\\\\", \"names\": {%s \"next\": "
                        "\"mine\", \"a2\": \"int\"}}",
                        shell_out);
    assert_shell(0, "\"$ASSAY\" decompile sample.so -f next --dump notes | sed -n 's/parameter "
                    "1.*/parameter 1 own/p' | tee n.notes");
    script("{\"comment\": \"...\"}", answer);
    assert_shell(0, REFINE "sample.so --names-only n.notes --endpoint {endpoint},{endpoint}");
    assert_string_equal(shell_err, "");
    assert_holds(shell_out, "int next(int own)\n{\n    // Model's guess: Does it. \\.\n");
    assert_holds(shell_out, "scale(amount)");
    assert_holds(shell_out, "scale_2(amount)");
    assert_shell(0, "tail -1 n.notes | grep -q own && cp n.notes before");

    assert_shell(0, ASK "sample.so --names-only n.notes --notes n.notes && cmp before n.notes");
    assert_int_equal(request_count(), 0);
    assert_report_fits_schema();
}

static void given_names_are_not_offered(void **state) {
    (void)state;
    script("{\"names\": {\"to\": \"a\", \"value\": \"b\", \"store\": \"c\"}}");
    assert_shell(0, "gcc -g -shared -fPIC \"$TESTS/refine/programs/sample.c\" -o debug.so && " TEXT
                    "debug.so -f store --names-only d.notes");
    assert_holds(request(0, true), "\"names\": {}}");
    assert_holds(shell_out, "store(int *to, int value)");
}

static void a_renamed_function_is_still_selected(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" functions sample.so | grep -v runtime | grep -om1 'fn_[0-9a-f]*' | "
                    "tr -d '\\n'");
    g_autofree char *name = g_strdup(shell_out),
                    *answer = g_strdup_printf("{\"names\": {\"%s\": \"scale\"}}", name);
    script(answer);
    assert_shell(0, TEXT "sample.so -f %s --names-only r.notes", name);
    assert_holds(shell_out, " scale(");
}

static void files_are_checked_before_the_model_is_asked(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--names-only mine.c", "mine.c:1: not applied"},
        {"--names-only utf16", "is binary or UTF-16"},
        {"--names-only missing/n", "cannot be written"},
        {"--names-only .", "is a folder"},
        {"--names-only sample.so", "two purposes"},
        {"--names-only new -o ./new", "is an input"},
        {"--from mine.c -o mine.c", "is an input"},
        {"-o missing/out.c", "cannot be written"},
        {"-o mine.c/out.c", ""},
        {"--rounds 0", "--rounds takes a number"},
    };
    put("mine.c", "int mine;\n");
    script(ECHO);
    assert_shell(0, "iconv -f UTF-8 -t UTF-16 mine.c >utf16");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_shell(2, ASK "sample.so -f next %s", cases[i][0]);
        assert_holds(shell_err, cases[i][1]);
        assert_int_equal(request_count(), 0);
    }
    assert_shell(0, "test \"$(cat mine.c)\" = 'int mine;'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(goes_callee_first_and_resumes),
        cmocka_unit_test(answers_keep_out_of_each_others_way),
        cmocka_unit_test(names_go_through_notes),
        cmocka_unit_test(given_names_are_not_offered),
        cmocka_unit_test(a_renamed_function_is_still_selected),
        cmocka_unit_test(files_are_checked_before_the_model_is_asked),
    };
    return cmocka_run_group_tests(tests, model_enter, shell_leave);
}
