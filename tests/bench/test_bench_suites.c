// The suites for whole programs and for speed, and what the decompile suite does beyond scoring.
#include "runs.h"

static void whole_programs_are_rebuilt_and_run(void **state G_GNUC_UNUSED) {
    assert_shell(0, "mkdir programs");
    put("programs/word.h", "#define WORD \"one\"\n");
    put("programs/one.c",
        "#include \"word.h\"\nint puts(const char *);\nint main(void) { puts(WORD); }\n");
    put("programs/two.c", "int puts(const char *);\nint main(void) { puts(\"two\"); }\n");
    put("programs/fails.c", "int main(void) { return 1; }\n");
    put_json("m.json", "{'schema_version': 1, 'suite': 'programs', 'cases': ["
                       "{'id': 'f', 'type': 'folder', 'origin': 'a test', 'path': 'programs'}]}");
    put("one.sh", "echo 'int main(void) { puts(\"one\"); }'\n");
    assert_shell(0, RUN "m.json --out a --peer 'p=sh one.sh'");
    assert_row("a", "p", "f/one/gcc-O2", "status", "passed");
    assert_row("a", "p", "f/two/gcc-O2", "reason",
               "case 1: exit 0; out: one\\n where the original has exit 0; out: two\\n");
    assert_row("a", "p", "f/fails/gcc-O2", "status", "ineligible");

    // An included file is part of the cache's key.
    put("programs/word.h", "#define WORD \"uno\"\n");
    assert_shell(0, RUN "m.json --out b --filter one --peer 'p=sh one.sh'");
    assert_row("b", "p", "f/one/gcc-O2", "status", "failed");
    assert_shell(1, RUN "m.json --filter fails");
    assert_holds(shell_out, "no row has an oracle");
}

static void binaries_are_run_by_their_commands(void **state G_GNUC_UNUSED) {
    put("echo.c", "int puts(const char *);\nint main(int n, char **words) { puts(words[1]); }\n");
    put_json("m.json", "{'schema_version': 1, 'suite': 'programs', 'cases': ["
                       "{'id': 'b', 'type': 'binary', 'origin': 'a test', 'path': 'say', 'runs': "
                       "['./say a', './say b']}]}");
    put("a.sh", "echo 'int main(void) { puts(\"a\"); }'\n");
    assert_shell(0, "gcc -s echo.c -o say; "
                    "echo 'cat \"$1\"' >cat.sh; " RUN
                    "m.json --out d --peer 'half=sh a.sh' --peer 'all=sh cat.sh echo.c'");
    assert_row("d", "all", "b", "score", "1");
    assert_row("d", "half", "b", "score", "0");
}

static void speed_rows_have_times_and_budgets(void **state G_GNUC_UNUSED) {
    put_json("m.json",
             "{'schema_version': 1, 'suite': 'speed', 'repeats': 1, 'matrix': {'jobs': [1, 2]},"
             " 'reference': ['cksum'], 'budgets': {'memory_mb': 200}, 'cases': ["
             "{'id': 's', 'type': 'binary', 'origin': 'a test', 'path': 'small'},"
             "{'id': 'gone', 'type': 'binary', 'origin': 'a test', 'path': 'absent'}]}");
    put("hog.c", "#include <stdlib.h>\n#include <string.h>\n"
                 "int main(void) { return !memset(malloc(1 << 28), 1, 1 << 28); }\n");
    put("bad.sh", "echo 'int f( {'\n");
    assert_shell(
        77,
        "echo 'int main(void) {}' | gcc -s -xc - -o small && gcc -fno-builtin hog.c -o hog && " RUN
        "m.json --out e --peer hog=./hog --peer 'bad=sh bad.sh'");
    assert_holds(shell_out, "times reference  speedup");
    assert_row("e", "assay", "s/jobs2", "status", "passed");
    assert_row("e", "assay", "gone/jobs1", "status", "skipped");
    assert_row("e", "hog", "s/jobs1", "reason", "decompile: over the memory limit");
    assert_row("e", "bad", "s/jobs1", "stage", "compiled");
}

static void main_is_run_and_bad_rows_are_triaged(void **state G_GNUC_UNUSED) {
    put("p.c", "int puts(const char *);\n"
               "static int gone(int a) { return a + 1; }\n"
               "int main(int n, char **words) { int unused = 6 * 7; puts(words[n - 1]); return "
               "gone(n); }\n");
    put("edit.sh", "sed 's/n - 1/0/' \"$1\"\n");
    put_json("m.json",
             "{'schema_version': 1, 'suite': 'decompile', 'cases': [{'id': 'p', 'type': 'source',"
             " 'origin': 'a test', 'path': 'p.c', 'functions': {'main': {'cases': [[], ['x', "
             "'y']]}}}]}");
    assert_shell(0, RUN "m.json --out f --triage --peer 'p=sh edit.sh p.c'");
    assert_row("f", "assay", "p/gcc-O2/main", "behaviour", "1");
    assert_row("f", "p", "p/gcc-O2/main", "behaviour", "0.5");
    assert_row("f", "p", "p/gcc-O2/main", "standing", "ahead");
    assert_row("f", "p", "p/gcc-O2/gone", "stage", "mapped");
    assert_shell(
        0,
        "cd f/triage/p/gcc-O2/main && grep -q puts disassembly.txt && grep -q puts function.c && "
        "grep -q call lifted.txt && grep -q prototype facts.json && grep -q main references.txt");
}

static void projects_are_scored_without_running(void **state G_GNUC_UNUSED) {
    assert_shell(0, "mkdir -p project/include");
    put("project/include/both.h", "#define BOTH(a, b) __builtin_expect(((a) && (b)) != 0, 1)\nvoid "
                                  "abort(void) __attribute__((noreturn));\n");
    put("project/a.c", "#include <both.h>\nstatic int own(int x) { return x + 1; }\n"
                       "int first(int x, char *p) { if (BOTH(x, p)) return own(x); return 0; }\n");
    put("project/b.c",
        "#include <both.h>\nstatic long own(long x) { return x * 3; }\n"
        "long second(long x) { if (x) abort(); else x = 4; (void)(x || own(x)); return x; }\n");
    put("project/c.c", "not C");
    put("answer.c", "int first(unsigned x, long *p) { if (!x || !p) return 0; return x + 1; }\n"
                    "long second(int x) { if (x) abort(); x = 4; if (!x) x *= 3; return x; }\n");
    put("cat.sh", "cat \"$1\"\n");
    put_json("m.json", "{'schema_version': 1, 'suite': 'decompile', 'matrix': {'level': ['-O0']}, "
                       "'cases': [{'id': 'p', 'type': 'project',"
                       " 'origin': 'a test', 'path': 'project', 'files': ['*.c', '*/*.h'], "
                       "'except': ['c.c'], 'flags': ['-Iinclude']}]}");
    assert_shell(0, RUN "m.json --out h --peer 'p=sh cat.sh answer.c'");
    assert_row("h", "assay", "p/gcc-O0/a.c/own", "score", "1");
    assert_row("h", "assay", "p/gcc-O0/b.c/own", "parameter_kinds", "1");
    assert_row("h", "p", "p/gcc-O0/a.c/own", "stage", "printed");
    assert_row("h", "p", "p/gcc-O0/a.c/first", "same_flow", "1");
    assert_row("h", "p", "p/gcc-O0/a.c/first", "parameter_kinds", "1");
    assert_row("h", "p", "p/gcc-O0/b.c/second", "same_flow", "1");
    assert_row("h", "p", "p/gcc-O0/b.c/second", "parameter_kinds", "0");
}

static void a_missing_compiler_is_a_skip(void **state G_GNUC_UNUSED) {
    put("p.c", "int f(void) { return 1; }\n");
    put_json(
        "m.json",
        "{'schema_version': 1, 'suite': 'decompile', 'floor': 1, 'matrix': {'compiler': ['no-cc']},"
        " 'cases': [{'id': 'p', 'type': 'source', 'origin': 'a test', 'path': 'p.c'}]}");
    assert_shell(77, RUN "m.json --out g");
    assert_row("g", "assay", "p/no-cc-O2/f", "reason", "no-cc is not installed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_programs_are_rebuilt_and_run),
        cmocka_unit_test(binaries_are_run_by_their_commands),
        cmocka_unit_test(speed_rows_have_times_and_budgets),
        cmocka_unit_test(main_is_run_and_bad_rows_are_triaged),
        cmocka_unit_test(projects_are_scored_without_running),
        cmocka_unit_test(a_missing_compiler_is_a_skip),
    };
    return cmocka_run_group_tests(tests, runs_enter, shell_leave);
}
