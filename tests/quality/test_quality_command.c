// The quality command as users call it: inputs, failures, formats and the gate.
#include "assay/quality.h"
#include "shell.h"

#define CASES "\"$TESTS/quality/cases\""

G_GNUC_PRINTF(2, 3) static void put(const char *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0777), 0);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

static unsigned count_in_output(const char *part) {
    unsigned count = 0;
    for (const char *at = shell_out; (at = strstr(at, part)); at++)
        count++;
    return count;
}

// Enough units for their headers to be precompiled. Each has an unused function.
static void put_program(const char *folder, const char *suffix, const char *header) {
    enum { UNITS = 9 };
    g_autofree char *lead = g_strdup_printf("%s/lead.h", folder);
    put(lead, "#pragma once\n%s\nint shared(void);\nint forgotten(void);\n", header);
    for (int i = 0; i < UNITS; i++) {
        g_autofree char *path = g_strdup_printf("%s/%d.%s", folder, i, suffix);
        put(path,
            "#include \"lead.h\"\n#include <stddef.h>\nstatic size_t spare(void) { return 0; "
            "}\n%s\n",
            i == 0   ? "int main(void) { return shared(); }"
            : i == 1 ? "int shared(void) { return 0; }"
            : i == 2 ? "int forgotten(void) { return 0; }"
            : i < 5  ? "// The largest files are the probes, so the three above are not among them."
                     : "");
    }
}

static void a_header_is_reported_once_for_any_jobs(void **state) {
    (void)state;
    put_program("many", "cpp",
                "#include <utility>\nstruct T { T(); T(T &&); void f(); };\n"
                "inline void slip(T a) { T b = std::move(a); a.f(); }");
    assert_shell(1, "$ASSAY quality many -j1 --format json -o one.json");
    assert_shell(1, "$ASSAY quality many -j3 --format json -o three.json");
    assert_shell(0, "cmp one.json three.json && /usr/bin/python3 -m jsonschema -i one.json "
                    "\"$TESTS/../docs/schemas/quality.schema.json\" && cat one.json");
    assert_int_equal(count_in_output("\"rule_id\": \"use-after-move\""), 1);
    assert_int_equal(count_in_output("\"rule_id\": \"unused-function\""), 9 + 2);
}

static void a_unit_keeps_its_own_feature_macros(void **state) {
    (void)state;
    put("features/probe.c", "#include <fcntl.h>\n// %200s\n", "");
    assert_shell(0, "for n in 1 2 3 4 5 6; do cp features/probe.c features/$n.c; done");
    put("features/own.c", "#define _GNU_SOURCE\n#include <fcntl.h>\n#ifdef O_DIRECT\n"
                          "static void f(void) {}\n#endif\n");
    assert_shell(1, "$ASSAY quality features");
    assert_holds(shell_out, "own.c:4:13: warning: in f: nothing uses it");
}

static void a_crash_costs_one_unit_and_its_evidence(void **state) {
    (void)state;
    put("crash/a.c", "#pragma clang __debug crash\n#define CALL(x) ext##x()\n"
                     "int main(void) { return CALL(ernal); }\n");
    put("crash/b.c", "static void local(void) {}\nint external(void) { return 0; }\n");
    put("crash/c.c", "#include \"generated.h\"\nstatic void unsure(void) {}\n");
    put("crash/d.c", "int main(void) { return 0; }\nint lost(void) { return 0; }\n");
    assert_shell(1, "$ASSAY quality crash -j1");
    assert_holds(shell_err, "a.c: not checked: libclang died of signal");
    assert_holds(shell_err, "c.c: checked in part: ");
    assert_holds(shell_err, "build the project first");
    assert_holds(shell_out, "in local: nothing uses it");
    assert_int_equal(count_in_output("[unused-function]"), 1);
    assert_shell(3, "$ASSAY quality crash --detectors=-unused --format sarif");
    assert_holds(shell_out, "\"executionSuccessful\": false");
}

static void a_hang_is_ended(void **state) {
    (void)state;
    put("hang/a.c", "#include \"pipe\"\n");
    assert_shell(3, "mkfifo hang/pipe && $ASSAY quality hang --timeout 1");
    assert_holds(shell_err, "more than 1 s");
}

static void a_database_may_hold_flags_of_gcc(void **state) {
    (void)state;
    put("my project/a b.c", "#if SIZE == 4 && FORCED\nstatic void seen(void) {}\n#endif\n"
                            "int elsewhere(void) { return 0; }\nint main(void) { return 0; }\n");
    put("my project/forced.h", "#define FORCED 1\n");
    put("my project/forced.h.gch", "gcc's own");
    put("my project/windows/start.c", "int start(void) { return elsewhere(); }\n");
    put("my project/compile_commands.json",
        "[{\"directory\": \".\", \"file\": \"a b.c\", \"command\": \"gcc -DSIZE=4 -O2 -MD -MF a.d "
        "-fconserve-stack -Wlogical-op -Werror -march=none-such -mno-such -std=gnu23 -save-temps "
        "-include forced.h -fplugin=./none.so -c 'a b.c' -o a.o\"}]");
    assert_shell(1, "$ASSAY quality 'my project' --format jsonl");
    assert_string_equal(shell_err, "");
    assert_holds(shell_out, "\"function\": \"seen\"");
    assert_int_equal(count_in_output("\n"), 1);
    assert_shell(0, "find 'my project' -type f | wc -l");
    assert_string_equal(shell_out, "5\n");
}

static void a_folder_may_have_a_header_of_the_systems_name(void **state) {
    (void)state;
    put("shadow/a.c", "#include \"errno.h\"\n");
    put("shadow/errno.h", "#include <errno.h>\nint many(int a, int b) { return errno; }\n");
    assert_shell(1, "$ASSAY quality shadow --max-parameters 1");
    assert_string_equal(shell_err, "");
    assert_holds(shell_out, "shadow/errno.h:2:5");
}

static void part_of_a_program_says_nothing_of_the_rest(void **state) {
    (void)state;
    put("part/a.h", "int mine(void), theirs(void);\n");
    put("part/a.c", "#include \"a.h\"\nint mine(void) { return 0; }\n"
                    "int main(void) { return theirs(); }\n");
    assert_shell(0, "$ASSAY quality part/a.c");
    assert_holds(shell_err, "only part of a program");
}

static void line_ends_and_marks_change_nothing(void **state) {
    (void)state;
    assert_shell(1, "cp -r " CASES "/clones plain && cd plain && $ASSAY quality . >../plain.txt");
    assert_shell(1,
                 "cp -r plain saved && cd saved && sed -i 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/' *.c && "
                 "$ASSAY quality . >../saved.txt");
    assert_shell(1, "mkdir mac && cd mac && for f in a.c b.c; do tr '\\n' '\\r' <../plain/$f >$f; "
                    "done; $ASSAY quality . >../mac.txt");
    assert_shell(0, "cmp plain.txt saved.txt && cmp plain.txt mac.txt");
}

static void a_baseline_outlasts_edits_and_failures(void **state) {
    (void)state;
    put("gated/a.c", "int main(void) { return 0; }\nint old(void) { return 0; }\n");
    put("gated/b.c",
        "// assay-ignore unused-function: the debugger calls it\nvoid dump(void) {}\n");
    assert_true(shell("$ASSAY quality gated --baseline known --update-baseline") < 2);
    assert_shell(0, "sed -i '1i\\\\' gated/a.c && $ASSAY quality gated --baseline known");
    assert_shell(3, "echo '#error' >gated/c.c && cp known before && "
                    "$ASSAY quality gated --baseline known --update-baseline");
    assert_shell(0, "cmp known before");
    assert_shell(1,
                 "echo 'void fresh(void) {}' >gated/c.c && $ASSAY quality gated --baseline known");
    assert_int_equal(count_in_output("[unused-function]"), 1);
}

static void bad_usage_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "needs INPUT"},
        {"/bin/sh", "is not C or C++ source"},
        {"bad --detectors clone", "'clone' is no rule or group"},
        {"bad --max-nesting deep", "--max-nesting"},
        {"bad --exclude-glob '*.c'", "leaves nothing to check"},
        {"bad -o bad/a.h", "would be lost"},
    };
    put("bad/a.c", "#include \"a.h\"\n");
    put("bad/a.h", "int f(void);\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_shell(2, "$ASSAY quality %s", cases[i][0]);
        assert_holds(shell_err, cases[i][1]);
    }
}

static void the_library_gives_the_findings(void **state) {
    (void)state;
    AssayQuality *quality;
    AssayQualityOptions options = {.max_parameters = 3};
    assert_int_equal(assay_quality((const char *[]){TESTS_DIR "/quality/cases/debt.c", NULL},
                                   &options, &quality, NULL),
                     ASSAY_FINDINGS);
    assert_int_equal(assay_quality_count(quality), 1);
    assert_string_equal(assay_quality_finding(quality, 0).function, "four");
    assert_int_equal(assay_quality_finding(quality, 0).value, 4);
    assay_quality_free(quality);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_is_reported_once_for_any_jobs),
        cmocka_unit_test(a_unit_keeps_its_own_feature_macros),
        cmocka_unit_test(a_crash_costs_one_unit_and_its_evidence),
        cmocka_unit_test(a_hang_is_ended),
        cmocka_unit_test(a_database_may_hold_flags_of_gcc),
        cmocka_unit_test(a_folder_may_have_a_header_of_the_systems_name),
        cmocka_unit_test(part_of_a_program_says_nothing_of_the_rest),
        cmocka_unit_test(line_ends_and_marks_change_nothing),
        cmocka_unit_test(a_baseline_outlasts_edits_and_failures),
        cmocka_unit_test(bad_usage_is_named),
        cmocka_unit_test(the_library_gives_the_findings),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
