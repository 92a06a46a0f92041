// The gate as users meet it, through `assay scan`. Each test starts from a reviewed project.
#include "shell.h"

#define SCAN "$ASSAY scan src --baseline known"
#define GIT "git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false"
#define NEW_LEAK "echo 'void more(void) { void *q = __builtin_malloc(9); }'"

static int make_project(void **state) {
    if (shell_enter(state) || shell("mkdir -p first/src"))
        return -1;
    g_file_set_contents("first/src/a.c",
                        "#include <stdlib.h>\n"
                        "void leak(void) { char *p = malloc(4); }\n"
                        "void drop(char *p) { free(p); }\n",
                        -1, NULL);
    g_file_set_contents("first/src/b.c",
                        "void drop(char *p);\n"
                        "void twice(char *p) { drop(p); drop(p); }\n",
                        -1, NULL);
    g_setenv("GIT_CONFIG_GLOBAL", "/dev/null", true);
    return shell(
        "cd first && " SCAN " --update-baseline && sed -i '/memory-leak/,/^reason/{"
        "s/^disposition.*/disposition: accepted/; s/^reason:/reason: It runs once./}' known");
}

static int enter_copy(void **state G_GNUC_UNUSED) {
    return shell("rm -rf copy && cp -r first copy") || chdir("copy");
}

static int leave_copy(void **state G_GNUC_UNUSED) {
    return chdir("..");
}

static void only_new_findings_fail(void **state G_GNUC_UNUSED) {
    assert_shell(0, "sed -i '1i\\\\' src/a.c && " SCAN);
    assert_holds(shell_out, "0 new, 2 persisting, 0 resolved; 50% reviewed; 333.33 for each 1,000");
    assert_null(strstr(shell_out, "never freed"));
    assert_shell(1, SCAN " --require-reasons");
    assert_holds(shell_out, "[double-free]");
    assert_shell(1, NEW_LEAK " >>src/b.c && " SCAN);
    assert_holds(shell_out, "in more: ");
    assert_holds(shell_out, "The gate fails: 1 new finding, and 0 may pass");
    assert_shell(0, SCAN " --max-new-findings 1");
}

static void entries_follow_their_code(void **state G_GNUC_UNUSED) {
    assert_shell(0, "cd src && $ASSAY scan . --baseline ../known --update-baseline");
    assert_shell(0, "$ASSAY scan ../first/src --baseline known --update-baseline");
    assert_shell(0, "cmp known ../first/known");
    assert_shell(0, "mv src/a.c src/renamed.c && " SCAN " --update-baseline");
    assert_holds(shell_out, "0 new, 2 persisting, 0 resolved");
    assert_shell(0, "grep -c '^file: src/renamed.c' known && grep -q 'runs once' known");
    assert_string_equal(shell_out, "2\n");
    assert_shell(1, "mkdir src/more && sed '/drop/d' src/renamed.c >src/more/renamed.c && " SCAN);
    assert_holds(shell_out, "src/more/renamed.c:2:");
    assert_holds(shell_out, "1 new, 2 persisting");
}

static void what_was_not_looked_for_is_not_resolved(void **state G_GNUC_UNUSED) {
    assert_shell(0, SCAN " --exclude-glob b.c --prune-baseline");
    assert_holds(shell_out, "1 persisting, 0 resolved");
    assert_holds(shell_out, "1 of the baseline's findings could not be looked for");
    assert_shell(0, SCAN " --detectors leaks --prune-baseline");
    assert_shell(3, "echo '#error' >>src/b.c && " SCAN " --prune-baseline");
    assert_shell(3, "mv src/b.c src/c.c && " SCAN " --prune-baseline");
    assert_shell(0, "rm src/c.c && " SCAN " --profile fast --prune-baseline");
    assert_shell(0, "cmp known ../first/known && " SCAN);
    assert_holds(shell_out, "src/a.c: resolved: in drop: ");
}

static void an_update_keeps_words_and_line_ends(void **state G_GNUC_UNUSED) {
    assert_shell(
        0, "printf '\\n[quality clone 12]\\nfile: gone.c\\ndisposition: unreviewed\\n' >>known"
           " && sed -i 's/^disposition: accepted/disposition: to-fix/; s/$/\\r/' known");
    assert_shell(0, "echo 'int i;' >src/a.c && " SCAN " --update-baseline -o r && cat known");
    assert_holds(shell_out, "]\r\nresolved: yes\r\nfile: src/a.c\r\nfunction: leak\r\n");
    assert_holds(shell_out, "reason: It runs once.\r\n");
    assert_holds(shell_out, "[quality clone 12]");
    assert_null(strstr(shell_out, "double-free"));
    assert_shell(1, "cp ../first/src/a.c src && " SCAN " --detectors leaks");
    assert_holds(shell_out, "back again, to-fix: It runs once.");
    assert_shell(1, "echo 'int i;' >src/a.c && " SCAN " --prune-baseline && grep once known");
    assert_holds(shell_err, "1 removed");
}

static void comments_hide_only_with_a_reason(void **state G_GNUC_UNUSED) {
    assert_shell(1, "sed -i '2s|$| // assay-ignore memory-leak|' src/a.c && $ASSAY scan src/a.c");
    assert_holds(shell_err, "src/a.c:2: this comment hides nothing; write");
    assert_shell(0, "sed -i '2s|$|: a test|; 3s|$| // assay-ignore bad-free: no|' src/a.c && "
                    "$ASSAY scan src/a.c --show all");
    assert_holds(shell_out, "persisting, ignored: a test");
    assert_string_equal(shell_err, "assay: src/a.c:3: this comment hides nothing\n");
    assert_shell(0, "$ASSAY scan src/a.c --format sarif");
    assert_holds(shell_out, "{\"kind\": \"inSource\", \"status\": \"accepted\", \"justification\": "
                            "\"a test\"}");
}

static void documents_give_each_state(void **state G_GNUC_UNUSED) {
    assert_shell(1, NEW_LEAK " >src/b.c && " SCAN " --format json -o r.json");
    assert_shell(0, "/usr/bin/python3 -m jsonschema -i r.json "
                    "\"$TESTS/../docs/schemas/scan.schema.json\" && cat r.json");
    assert_holds(shell_out, "\"total\": {\"new\": 1, \"persisting\": 1, \"resolved\": 1, ");
    assert_holds(shell_out, "\"review_coverage\": 0.5, \"per_1000_lines\": 500.0");
    const char *marks = " --format sarif | grep -oE '(baselineState|kind)\": \"(new|unch|abs|ext)'";
    assert_shell(0, SCAN "%s | cut -d'\"' -f3 | xargs", marks);
    assert_string_equal(shell_out, "ext unch new abs\n");
    assert_shell(0, SCAN " --show open %s | cut -d'\"' -f3 | xargs", marks);
    assert_string_equal(shell_out, "new\n");
}

static void changed_files_narrow_by_whole_traces(void **state G_GNUC_UNUSED) {
    assert_shell(1, "printf 'src\\\\b.c\\r\\ngone.c\\r\\n' | $ASSAY scan src --changed-files -");
    assert_holds(shell_out, "[double-free]");
    assert_holds(shell_out, "1 finding in 2 files; 1 more left out");
    assert_shell(1, "cd src && echo src/b.c | $ASSAY scan . --changed-files -");
    assert_shell(0, ": >list && $ASSAY scan src --changed-files list");
    assert_shell(2, "echo src/a.c src/b.c >list && $ASSAY scan src --changed-files list");
    assert_holds(shell_err, "list:1: has more than a path");
    assert_shell(2, "$ASSAY scan src --changed-files src/a.c");
    assert_holds(shell_err, "is source");
}

static void a_header_answers_for_new_findings(void **state G_GNUC_UNUSED) {
    assert_shell(0, "echo '#define ROOM 8' >src/c.h && printf '#include \"c.h\"\\nint f(void) { "
                    "char b[ROOM]; return b[4] = 1; }\\n' >src/c.c && echo src/c.h >list && " SCAN
                    " --changed-files list");
    assert_shell(1, "sed -i s/8/2/ src/c.h && " SCAN " --changed-files list");
    assert_holds(shell_out, "1 new, 0 persisting");
    assert_shell(0, "echo src/a.c | " SCAN " --changed-files -");
}

static void a_comment_resolves_nothing(void **state G_GNUC_UNUSED) {
    assert_shell(0, "sed -i '2s|$| // assay-ignore memory-leak: a test|' src/a.c && " SCAN);
    assert_holds(shell_out, "0 new, 2 persisting, 0 resolved");
}

static void since_asks_git(void **state G_GNUC_UNUSED) {
    assert_shell(0,
                 "git init -q -b main && git add . && " GIT " commit -qm 1 && git branch work && "
                 "echo >>src/a.c && " GIT " commit -qam 2 && git checkout -q work");
    assert_shell(0, "$ASSAY scan src --since main");
    assert_shell(1, NEW_LEAK " >'src/n\xc3\xa9w.c' && cd src && $ASSAY scan . --since main");
    assert_holds(shell_out, "1 finding in 3 files; 2 more left out");
    assert_shell(1, "$ASSAY scan ../first/src --since main");
    assert_shell(
        2, "$ASSAY scan src --since=--output=lost; status=$?; test ! -e lost && exit $status");
    assert_holds(shell_err, "--since: git says");
}

static void bad_usage_loses_nothing(void **state G_GNUC_UNUSED) {
    assert_shell(2, "$ASSAY scan src --baseline missing");
    assert_holds(shell_err, "--update-baseline makes one");
    assert_shell(2, "$ASSAY scan src --update-baseline");
    assert_shell(2, "$ASSAY scan src --baseline src/a.c --update-baseline");
    assert_holds(shell_err, "src/a.c:2: is not a baseline");
    assert_shell(2, SCAN " -o ./known");
    assert_shell(2, SCAN " --max-new-findings -1");
    assert_shell(2, SCAN " --show some");
    assert_shell(0, "diff -r . ../first");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_copy, leave_copy)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(only_new_findings_fail),
        TEST(entries_follow_their_code),
        TEST(what_was_not_looked_for_is_not_resolved),
        TEST(an_update_keeps_words_and_line_ends),
        TEST(comments_hide_only_with_a_reason),
        TEST(documents_give_each_state),
        TEST(changed_files_narrow_by_whole_traces),
        TEST(a_header_answers_for_new_findings),
        TEST(a_comment_resolves_nothing),
        TEST(since_asks_git),
        TEST(bad_usage_loses_nothing),
    };
    return cmocka_run_group_tests(tests, make_project, shell_leave);
}
