// The scan command as users call it: inputs, statuses, formats and replays.
#include "shell.h"

#include <glib/gstdio.h>

#define GOLDENS "\"$TESTS/../bench/scan/goldens\""
#define PAIRS "\"$TESTS/../bench/scan/pairs\""

static void write_file(const char *path, const char *text) {
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0777), 0);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void test_goldens_hold(void **state) {
    (void)state;
    assert_shell(0, "$ASSAY bench run " GOLDENS
                    ".json --out goldens --no-cache --history history --filter goldens/");
}

static void test_a_pair_is_confirmed_and_scored(void **state) {
    (void)state;
    assert_shell(0, "$ASSAY bench run " GOLDENS
                    "/../smoke.json --out smoke --no-cache --history history --filter pair");
    assert_shell(0, "grep -c '\"passed\"' smoke/rows.jsonl");
    assert_string_equal(shell_out, "4\n");
}

static void test_formats_do_not_depend_on_jobs_or_order(void **state) {
    (void)state;
    assert_shell(1,
                 "$ASSAY scan -j1 " GOLDENS "/units.c " GOLDENS "/parts --format json -o one.json");
    assert_shell(1, "$ASSAY scan -j3 " GOLDENS "/parts " GOLDENS
                    "/units.c --format json -o three.json");
    assert_shell(0, "cmp one.json three.json && /usr/bin/python3 -m jsonschema -i one.json "
                    "\"$TESTS/../docs/schemas/scan.schema.json\"");
    assert_shell(1, "$ASSAY scan " PAIRS "/greeting.c --format sarif");
    assert_holds(shell_out, "external/cwe/cwe-121");
    assert_holds(shell_out, "codeFlows");
}

static void test_a_database_keeps_its_flags_and_writes_nothing(void **state) {
    (void)state;
    write_file("my project/a b.c", "int f(int n) { int a[SIZE] = {0}, i = 4; return a[i] + n; }\n");
    write_file("my project/deep/vendor/v.c", "#error left out\n");
    write_file("my project/needs.c", "#include \"generated.h\"\n");
    write_file(
        "my project/compile_commands.json",
        "[{\"directory\": \".\", \"file\": \"a b.c\", \"command\": \"gcc -DSIZE=4 -O2 -MD -MF a.d "
        "-save-temps=cwd -fplugin=./none.so -Werror -c 'a b.c' -o a.o\"},"
        " {\"directory\": \".\", \"file\": \"needs.c\", \"arguments\": [\"gcc\", \"-c\", "
        "\"needs.c\"]},"
        " {\"directory\": \"deep\", \"file\": \"vendor/v.c\", \"arguments\": [\"gcc\", "
        "\"vendor/v.c\"]}]");
    assert_shell(1, "$ASSAY scan 'my project' --exclude-glob 'vendor/*' --stats");
    assert_holds(shell_out, "my project/a b.c:1:");
    assert_holds(shell_err, "generated.h");
    assert_holds(shell_err,
                 "2 selected, 1 excluded, 1 completed, 0 partial, 0 timed out, 1 failed");
    assert_shell(0, "find 'my project' -type f | wc -l");
    assert_string_equal(shell_out, "4\n");
    assert_shell(3, "$ASSAY scan 'my project' --exclude-glob vendor --detectors=-bounds");
}

static void test_no_spelling_of_an_option_writes_or_loads(void **state) {
    (void)state;
    write_file("spelt/a.c", "int f(void) { return FIRST + SECOND; }\n");
    write_file("spelt/header.c", "\n");
    write_file("spelt/compile_commands.json",
               "[{\"file\": \"a.c\", \"command\": \"gcc -Wp,-MD,1,-DFIRST -Xpreprocessor -DSECOND "
               "--plugin=./none.so --dump-tree-original=2 -Wp,-aux-info,3 --for-assembler=-al=4 "
               "--dumpdir ./5 --stack-usage --std=c11 -c a.c\"},"
               " {\"file\": \"header.c\", \"command\": \"gcc -x c-header -c header.c\"}]");
    assert_shell(0, "$ASSAY scan spelt --stats");
    assert_holds(shell_err, "1 selected, 1 excluded, 1 completed");
    assert_shell(0, "ls spelt");
    assert_string_equal(shell_out, "a.c\ncompile_commands.json\nheader.c\n");
    assert_shell(2, "$ASSAY scan spelt -o spelt/compile_commands.json");
    assert_holds(shell_err, "would be lost");
    assert_shell(3, "$ASSAY scan spelt --cflags @missing.rsp");
    assert_holds(shell_err, "missing.rsp");
}

static void test_containers_of_cpp(void **state) {
    (void)state;
    write_file("kept.cpp", "#include <memory>\n#include <vector>\n"
                           "int main() { auto p = std::make_unique<int>(1); std::vector<int> v;\n"
                           "    v.push_back(*p.get()); v.push_back(2); return v[0]; }\n");
    assert_shell(0, "g++ -s kept.cpp -o kept && $ASSAY scan kept");
    write_file("ping.cpp", "#include <string>\n"
                           "int main(int, char **v) { std::string host = v[1], other;\n"
                           "    other = v[2]; return system(host.c_str()); }\n");
    assert_shell(1, "$ASSAY scan ping.cpp");
    assert_holds(shell_out, "[command-injection]");
    assert_holds(shell_out, "1 finding in");
}

static void test_library_functions_of_posix_and_windows(void **state) {
    (void)state;
    write_file(
        "posix.c",
        "#include <stdio.h>\n#include <string.h>\n#include <unistd.h>\n"
        "void first(void) { char *p = 0; size_t n = 0; getline(&p, &n, stdin); }\n"
        "void target(void) { char b[8]; long n = readlink(\"a\", b, 8); if (n > 0) b[n] = 0; }\n"
        "int main(int c, char **v) { char b[8]; return c > 1 && *strcpy(b, v[1]); }\n");
    assert_shell(1, "$ASSAY scan posix.c");
    assert_holds(shell_out, "in first: the block from getline is never freed");
    assert_holds(shell_out, "in target: write at index");
    assert_holds(shell_out, "argument 1 is 10000 bytes");
    write_file("wide.c", "#include <stdio.h>\n#include <stdlib.h>\n"
                         "int main(void) { wchar_t b[80] = L\"dir \";\n"
                         "    return fgetws(b + 4, 70, stdin) && _wsystem(b); }\n");
    assert_shell(1, "x86_64-w64-mingw32-gcc -s wide.c -o wide.exe && $ASSAY scan wide.exe");
    assert_holds(shell_out, "reaches the command of _wsystem");
}

static void test_no_finding_shows_the_line_of_a_secret(void **state) {
    (void)state;
    write_file("secret.c", "int f(void) { const char *password = \"Tr0ub4dor\"; return 1 / 0; }\n");
    assert_shell(1, "$ASSAY scan secret.c");
    assert_holds(shell_out, "2 findings");
    assert_null(strstr(shell_out, "Tr0ub4dor"));
}

static void test_fingerprints_outlast_moved_lines(void **state) {
    (void)state;
    assert_shell(
        0, "cp " PAIRS "/pair.h " PAIRS "/copy_name.c . && for i in 1 2; do "
           "$ASSAY scan copy_name.c --format jsonl | grep -o '\"fingerprint\": *\"[0-9a-f]*' > $i; "
           "sed -i '1i\\\\' copy_name.c; done; test -s 1 && cmp 1 2");
}

static void test_cpp_and_other_processors(void **state) {
    (void)state;
    write_file(
        "shape.cpp",
        "struct Shape { virtual void drop(int *p) { delete[] p; } };\n"
        "int use() { Shape s, *any = &s; int *p = new int[2](); any->drop(p); return p[0]; }\n");
    assert_shell(1, "CXX=clang++ $ASSAY scan shape.cpp");
    assert_holds(shell_out, "[use-after-free]");
    assert_shell(1, "aarch64-linux-gnu-gcc -w -s " PAIRS
                    "/record_length.c -o arm64 && $ASSAY scan arm64");
    assert_holds(shell_out, "[stack-overflow]");
    assert_shell(1, "i686-linux-gnu-gcc -w -s " PAIRS "/parse_owns.c -o i686 && $ASSAY scan i686");
    assert_holds(shell_out, "[double-free]");
}

static void test_witnesses_replay(void **state) {
    (void)state;
    assert_shell(1, "$ASSAY scan --confirm " GOLDENS "/units.c " GOLDENS "/parts");
    assert_holds(shell_out, "  confirmed: freed memory was used");
    assert_holds(shell_out, "  confirmed: the edge of the buffer was crossed");
}

static void test_bad_usage_names_its_cause(void **state) {
    (void)state;
    write_file("bad.json", "[{\"file\": \"a.c\"}]");
    assert_shell(2, "$ASSAY scan bad.json");
    assert_holds(shell_err, "entry 1 has no");
    assert_shell(2, "$ASSAY scan --detectors nothing bad.json");
    assert_holds(shell_err, "no rule or group");
    assert_shell(2, "$ASSAY scan --mode hybrid " PAIRS "/average.c");
    assert_holds(shell_err, "no binary");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_goldens_hold),
        cmocka_unit_test(test_a_pair_is_confirmed_and_scored),
        cmocka_unit_test(test_formats_do_not_depend_on_jobs_or_order),
        cmocka_unit_test(test_a_database_keeps_its_flags_and_writes_nothing),
        cmocka_unit_test(test_no_spelling_of_an_option_writes_or_loads),
        cmocka_unit_test(test_containers_of_cpp),
        cmocka_unit_test(test_library_functions_of_posix_and_windows),
        cmocka_unit_test(test_no_finding_shows_the_line_of_a_secret),
        cmocka_unit_test(test_fingerprints_outlast_moved_lines),
        cmocka_unit_test(test_cpp_and_other_processors),
        cmocka_unit_test(test_witnesses_replay),
        cmocka_unit_test(test_bad_usage_names_its_cause),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
