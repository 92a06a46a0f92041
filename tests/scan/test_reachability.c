// Labels as users get them. Above all, code that can run must never be called dead.
#include "shell.h"

#define CASES "\"$TESTS/../bench/reachability\""
#define WHOLE "\"schema_version\": 1, \"inputs\": [\".\"], \"complete\": true"
#define OF_MAIN "{" WHOLE ", \"entry_points\": [\"main\"]}"

static void write_file(const char *path, const char *text) {
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0777), 0);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void list(const char *compiler, const char *folder, const char *more) {
    assert_shell(0,
                 "CC='%s' $ASSAY scan -j1 --no-index --manifest %s/builds.json --functions "
                 "--detectors secrets %s",
                 compiler, folder, more);
}

static bool has_label(const char *function, const char *label) {
    g_autofree char *pattern = g_strdup_printf("^(%s) +%s ", label, function);
    return g_regex_match_simple(pattern, shell_out, G_REGEX_MULTILINE, 0);
}

static void expect(const char *label, const char *functions) {
    g_auto(GStrv) names = g_strsplit(functions, " ", -1);
    for (char **name = names; *name; name++)
        if (!has_label(*name, label))
            fail_msg("%s is not %s in: %s", *name, label, shell_out);
}

static void test_formats_and_the_filter(void **state) {
    (void)state;
    const char *scan = "$ASSAY scan --manifest " CASES "/inactive/builds.json";
    assert_shell(1, "%s --functions --format json -o all.json", scan);
    assert_shell(0, "S=\"$TESTS/../docs/schemas\"; /usr/bin/python3 -m jsonschema -i all.json "
                    "\"$S/scan.schema.json\" && /usr/bin/python3 -m jsonschema -i " CASES
                    "/inactive/builds.json \"$S/builds.schema.json\"");
    assert_shell(1, "%s --format sarif", scan);
    assert_holds(shell_out, "\"variant\": \"debug\"");
    assert_shell(0, "%s --reachability production,unknown --functions", scan);
    expect("production", "serve");
    assert_null(strstr(shell_out, "dump_state"));
    assert_shell(1, "%s --reachability inactive", scan);
    assert_holds(shell_out, "inactive in the default configuration");
    assert_holds(shell_out, "chain: main -> dump_state");
    assert_shell(2, "%s --reachability dead", scan);
    assert_holds(shell_err, "test-only");
    // Without the manifest, one build says nothing of the others.
    assert_shell(1, "$ASSAY scan --functions " CASES "/infeasible");
    assert_false(has_label("\\w+", "infeasible"));
}

static void test_hidden_ways_in_are_not_dead(void **state) {
    (void)state;
    write_file("ways/builds.json", OF_MAIN);
    write_file("ways/a.c",
               "#include <signal.h>\n"
               "static int stopped, unset, lent, *loan = &lent;\n"
               "static void on_signal(int n) { stopped = n; }\n"
               "static void after_signal(void) {}\n"
               "static void after_loan(void) {}\n"
               "static void never(void) {}\n"
               "int shared;\nstatic void after_sharing(void) {}\n"
               "static void tidy(int *p) {}\n"
               "static void listed(void) {}\n"
               "static void placed(void) {}\n"
               "static void local(void) {}\n"
               "static void per_thread(void) {}\n"
               "__attribute__((destructor)) static void last(void) {}\n"
               "__attribute__((section(\"steps\"), used)) static void (*a)(void) = listed;\n"
               "__attribute__((section(\".vectors\"), used)) static void (*b)(void) = placed;\n"
               "static __thread void (*own)(void) = per_thread;\n"
               "extern void (*__start_steps[])(void);\n"
               "void other_name(void);\n"
               "int main(int argc, char **argv) {\n"
               "    __attribute__((cleanup(tidy))) int n = argc;\n"
               "    void (*steps[12])(void) = {local, local, local, local, local, local, local};\n"
               "    struct sigaction action = {.sa_handler = on_signal};\n"
               "    sigaction(SIGINT, &action, 0);\n"
               "    *loan = argc;\n"
               "    if (stopped) after_signal();\n"
               "    if (lent) after_loan();\n"
               "    if (unset) never();\n"
               "    if (shared) after_sharing();\n"
               "    __start_steps[0](); steps[argc & 3](); own(); other_name();\n"
               "}\n");
    write_file("ways/b.c", "int shared;\nvoid aliased(void) { shared = 1; }\n"
                           "void other_name(void) __attribute__((alias(\"aliased\")));\n"
                           "int rand(void) { register int four = 4; return four; }\n"
                           "void spare(void) {}\n");
    for (const char *const *compiler =
             (const char *[]){"gcc", "clang", "gcc -fPIC", "aarch64-linux-gnu-gcc",
                              "arm-linux-gnueabihf-gcc", "i686-linux-gnu-gcc", NULL};
         *compiler; compiler++) {
        list(*compiler, "ways", "");
        expect("production",
               "on_signal after_signal after_loan tidy listed local last (aliased|other_name)");
        expect("production", "after_sharing");
        expect("production|unknown", "placed per_thread rand");
        expect("infeasible", "never spare");
    }
}

static void test_entry_points_of_a_cpp_library(void **state) {
    (void)state;
    write_file("api/builds.json", "{" WHOLE ", \"entry_points\": [\"lib::Box::*\"]}");
    write_file("api/a.cpp",
               "template <class T> struct List {};\n"
               "namespace { void inner(int) {} void unused() {} }\n"
               "struct Note { ~Note(); };\nNote::~Note() {}\n"
               "namespace lib { struct Box { void add(List<int>); }; }\n"
               "static bool is_off;\nvoid off() { throw 1; }\n"
               "void lib::Box::add(List<int>) { Note note; inner(1); if (is_off) off(); }\n");
    list("gcc", "api", "");
    expect("production", "lib::Box::add inner Note::~Note");
    expect("infeasible", "unused off");
}

static void test_rust_is_followed_and_never_dead(void **state) {
    (void)state;
    write_file("crate/m.rs",
               "trait Go { fn go(&self); }\nstruct A;\nimpl Go for A { fn go(&self) {} }\n"
               "fn spare() {}\nfn main() { (&A as &dyn Go).go(); }\n");
    write_file("crate/builds.json", OF_MAIN);
    list("gcc", "crate", "");
    expect("production", "main A::go");
    expect("unknown", "spare");
}

static void test_what_is_missing_leaves_doubt(void **state) {
    (void)state;
    write_file("gaps/builds.json", OF_MAIN);
    write_file("gaps/a.c", "#include <dlfcn.h>\nint in_assembly(void), has_turbo(void);\n"
                           "void spare(void) {}\nstatic void turbo(void) {}\n"
                           "int main(void) {\n#if WAY == 1\n return !dlsym(0, \"spare\");\n"
                           "#elif WAY == 2\n return in_assembly();\n"
                           "#elif WAY == 3\n if (has_turbo()) turbo();\n#endif\n}\n");
    write_file("gaps/b.c", "#if WAY == 4\n#error lost\n#endif\nint b;\n");
    list("gcc", "gaps", "");
    expect("infeasible", "spare turbo");
    const char *const ways[][2] = {{"-DWAY=1", "dlsym"},
                                   {"-DWAY=2", "in_assembly"},
                                   {"-DWAY=3", "a test of has_turbo"},
                                   {"--exclude-glob b.c", "left out"}};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        list("gcc", "gaps", ways[i][0]);
        expect("unknown", "spare");
        assert_holds(shell_out, ways[i][1]);
    }
    write_file("gaps/builds.json",
               "{" WHOLE ", \"entry_points\": [\"main\"], \"variants\": [{\"name\": \"a\"}, "
               "{\"name\": \"broken\", \"flags\": [\"-DWAY=4\"]}]}");
    assert_shell(3, "$ASSAY scan --manifest gaps/builds.json --functions");
    assert_holds(shell_err, "in the variant broken");
    assert_false(has_label("\\w+", "infeasible"));
    write_file("gaps/builds.json", OF_MAIN);
    write_file("gaps/compile_commands.json", "[{\"file\": \"a.c\", \"command\": \"gcc -DWAY=0\"},"
                                             " {\"file\": \"a.c\", \"command\": \"gcc -DWAY=3\"}]");
    list("gcc", "gaps", "");
    expect("unknown", "spare turbo");
}

static void test_a_line_has_its_own_label(void **state) {
    (void)state;
    write_file("test/project/a.c", "extern int mode;\nint main(int argc, char **argv) {\n"
                                   "    int a[2] = {0}, i = 2;\n"
                                   "    if (mode == 3)\n        return a[i];\n    return 0;\n}\n");
    assert_shell(1, "$ASSAY scan test/project --functions");
    expect("production", "main");
    assert_holds(shell_out, "reachability unknown: it lies behind a test of mode");
    assert_shell(1, "gcc -s -pthread " CASES "/production/*.c -o linked && "
                    "$ASSAY scan linked --functions");
    assert_holds(shell_out, "reachable in production");
    assert_false(has_label("\\w+", "infeasible|inactive|test-only"));
}

static void test_a_slip_in_a_manifest_is_named(void **state) {
    (void)state;
    const char *const slips[][2] = {
        {"\"complete\": true, \"inputs\": [\".\"]", "needs entry_points"},
        {"\"complete\": true, \"entry_points\": [\"main\"]", "needs inputs"},
        {"\"complete\": \"false\"", "true or false"},
        {"\"entrypoints\": []", "entrypoints is not a field"},
        {"\"inputs\": [\".\"], \"entry_points\": [\"mian\"]", "'mian' names nothing"},
        {"\"variants\": [{\"name\": \"a\"}, {\"name\": \"a\"}]", "variants[1].name"},
        {"\"variants\": [{\"name\": \"a\", \"flags\": [\"-DA -DB\"]}]", "several flags"},
        {"\"flags\": [\"DEBUG\"]", "-DNAME"},
        {"\"inputs\": [\"missing\"]", "missing"},
        {"\"tests\": [\"a\"]", "has no inputs"}};
    write_file("slips/a.c", "int main(void) { return 0; }\n");
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        g_autofree char *text = g_strdup_printf("{\"schema_version\": 1, %s}", slips[i][0]);
        write_file("slips/builds.json", text);
        assert_shell(2, "$ASSAY scan --manifest slips/builds.json");
        assert_holds(shell_err, slips[i][1]);
    }
    write_file("slips/builds.json", OF_MAIN);
    assert_shell(2, "$ASSAY scan --manifest slips/builds.json slips/a.c");
    assert_shell(2, "$ASSAY scan --manifest slips/builds.json -o slips/builds.json");
}

enum { FUNCTIONS = 60, FLAGS = 12 };

static void add_statement(GString *text, GRand *chance, int depth) {
    int a = g_rand_int_range(chance, 0, FLAGS), b = g_rand_int_range(chance, 0, FLAGS);
    int callee = g_rand_int_range(chance, 0, FUNCTIONS);
    switch (g_rand_int_range(chance, depth ? 0 : 5, 11)) {
    case 0: g_string_append_printf(text, "if (v%d || get%d()) ", a, b); break;
    case 1: g_string_append_printf(text, "if (v%d == v%d) return; else ", a, b); break;
    case 2: g_string_append_printf(text, "switch (v%d) case 1: case 3: case 4: ", a); break;
    case 3: g_string_append_printf(text, "for (int i = 0; i < v%d; i++) ", a); break;
    case 4: g_string_append_printf(text, "for (int on = !get%d(), n = 1; on && n; n--) ", a); break;
    case 5: g_string_append_printf(text, "v%d = %d; ", a / 2, b % 3); return;
    case 6: g_string_append_printf(text, "(v%d ? f%d : f%d)(); ", a, callee, b); return;
    default: g_string_append_printf(text, "f%d(); ", callee); return;
    }
    add_statement(text, chance, depth - 1);
}

// The oracle is a run of the program itself.
static void test_whatever_runs_is_in_production(void **state) {
    (void)state;
    unsigned dead = 0, alive = 0;
    write_file("random/builds.json", OF_MAIN);
    for (guint32 seed = 1; seed <= 4; seed++) {
        g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new("#include <stdio.h>\nstatic char runs[99];\n");
        for (int i = 0; i < FLAGS; i++)
            g_string_append_printf(text, "int v%d = %d;\nint get%d(void) { return v%d; }\n", i,
                                   g_rand_int_range(chance, 0, 3) / 2, i, i);
        for (int i = 0; i < FUNCTIONS; i++)
            g_string_append_printf(text, "void f%d(void);\n", i);
        for (int i = 0; i < FUNCTIONS; i++) {
            g_string_append_printf(text, "void f%d(void) { if (runs[%d] > 3) return; ", i, i);
            g_string_append_printf(text, "if (!runs[%d]++) puts(__func__); ", i);
            for (int j = 0; j < 3; j++)
                add_statement(text, chance, 2);
            g_string_append(text, "}\n");
        }
        g_string_append(text, "int main(void) { f0(); f1(); f0(); }\n");
        write_file("random/a.c", text->str);
        assert_shell(0, "gcc random/a.c -o program && ./program | xargs");
        g_autofree char *ran = g_strdup(g_strchomp(shell_out));
        list(seed % 2 ? "gcc" : "clang", "random", "");
        expect("production", ran);
        for (const char *at = shell_out; (at = strstr(at, "always leads the other way")); at++)
            dead++;
        alive += strlen(ran) / strlen("f10 ");
    }
    assert_true(dead > 10 && alive > 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_formats_and_the_filter),
        cmocka_unit_test(test_hidden_ways_in_are_not_dead),
        cmocka_unit_test(test_entry_points_of_a_cpp_library),
        cmocka_unit_test(test_rust_is_followed_and_never_dead),
        cmocka_unit_test(test_what_is_missing_leaves_doubt),
        cmocka_unit_test(test_a_line_has_its_own_label),
        cmocka_unit_test(test_a_slip_in_a_manifest_is_named),
        cmocka_unit_test(test_whatever_runs_is_in_production),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
