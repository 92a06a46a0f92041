// The project suite, and each way in which it fails.
#include "bench/runs.h"

// It is the project's compiler, and its first option says how it misbehaves.
static const char compiler[] = "#!/bin/sh\n"
                               "case $1 in\n"
                               "-DCRASH) kill -SEGV $PPID;;\n"
                               "-DHANG) exec sleep 100;;\n"
                               "-DFAIL) exit 1;;\n"
                               "-DNO_LINES) exec gcc \"$@\" -g0;;\n"
                               "-DDRIFT) mkdir once 2>/dev/null && exec gcc \"$@\" -DMORE;;\n"
                               "esac\n"
                               "exec gcc \"$@\"\n";

static int enter(void **state) {
    if (runs_enter(state) != 0 || g_mkdir_with_parents("p", 0777) != 0)
        return -1;
    put("p/cc", compiler);
    put("p/a.c",
        "int a[2];\nint past(void) { int i = 2; return a[i]; }\n"
        "#ifdef MORE\nint zero(void) { int z = 0; return 1 / z; }\n#endif\n"
        "#ifdef HARD\nlong hard(const unsigned char *p) {\n"
        "    unsigned long x = *(unsigned long *)p, y = *(unsigned long *)(p + 8), z = 0;\n"
        "    return (x * y ^ x / (y | 1)) * (x * x + y) % (x | 5) == 0x123456789abcdef ? 1 / z : "
        "0;\n"
        "}\n#endif\n");
    put_json("p/compile_commands.json", "[{'file': 'a.c', 'command': './cc'}]");
    return shell("chmod +x p/cc");
}

// `fields` go in the manifest and `own` in its case, each with a comma after it.
static int run(const char *fields, const char *own) {
    g_autofree char *text = g_strdup_printf(
        "{'schema_version': 1, 'suite': 'project', 'repeats': 1, %s"
        " 'cases': [{'id': 'p', 'type': 'project', 'origin': 'a test', %s 'path': 'p'}]}",
        fields, own);
    put_json("m.json", text);
    return shell("rm -rf out && " RUN "m.json --out out");
}

static void assert_fails(const char *fields, const char *own, const char *row, const char *why) {
    assert_int_equal(run(fields, own), 1);
    g_autofree char *reason = row_field("out", "assay", row, "reason");
    assert_holds(reason, why);
}

static void test_the_smoke_manifest(void **state) {
    (void)state;
    assert_shell(0, RUN "\"$TESTS/../bench/project/smoke.json\" --out smoke");
    assert_row("smoke", "assay", "cves/jobs3-1", "jaccard", "1");
    assert_row("smoke", "assay", "cves/unchanged", "indexed_units", "4");
    assert_row("smoke", "assay", "cves/unchanged", "findings", "4");
    assert_row("smoke", "assay", "cves/edit1", "indexed_units", "3");
    assert_row("smoke", "assay", "cves/edit1", "findings", "3");
    assert_shell(0, "head -1 smoke/rows.jsonl > row.json && test ! -e assay/scan");
    assert_schema("row.json", "row");
    assert_schema("smoke/summary.json", "summary");
    assert_schema("\"$TESTS/../bench/project/smoke.json\"", "manifest");
}

static void test_a_scan_must_end_well(void **state) {
    (void)state;
    assert_int_equal(run("", "'flags': ['-DCRASH'],"), 1);
    assert_row("out", "assay", "p/jobs1-1", "status", "failed");
    assert_fails("'budgets': {'wall_seconds': 0.1}, 'matrix': {'jobs': [1]},",
                 "'flags': ['-DHANG'],", "p/jobs1-1", "wall limit");
    assert_fails("", "'flags': ['-DFAIL'],", "p/jobs1-1", "a.c was not scanned whole");
    assert_fails("", "'flags': ['-DNO_LINES'],", "p/jobs4-1", "no location");
}

static void test_drift_is_measured(void **state) {
    (void)state;
    assert_fails("", "'flags': ['-DDRIFT'],", "p/jobs4-1", "differ from those of jobs1-1");
    assert_row("out", "assay", "p/jobs4-1", "churn", "1");
    assert_row("out", "assay", "p/jobs4-1", "jaccard", "0.5");
}

static void test_budgets(void **state) {
    (void)state;
    assert_fails("'budgets': {'cutoffs': 0}, 'matrix': {'jobs': [1]},",
                 "'flags': ['-DHARD'], 'arguments': ['--profile=fast'],", "p/jobs1-1",
                 "cutoffs is 1");
    assert_fails("'budgets': {'output_mb': 0.0001},", "", "p/jobs1-1", "output_mb");
    assert_fails("'budgets': {'memory_mb': 1},", "", "p/jobs1-1", "memory limit");
    assert_fails("'budgets': {'times_build': 1e-6, 'rescan_share': 1e-6},", "", "p/jobs1-1",
                 "times_build");
    assert_holds(shell_out, "rescan_share is");
}

static void test_accuracy_by_rule(void **state) {
    (void)state;
    const char *labels =
        "'flags': ['-DMORE'], 'true': ['rule=buffer-overread function=past', 'rule=double-free'],";
    assert_int_equal(
        run("'accuracy': {'*': {'precision': 0.5}, 'double-free': {'recall': 0.5}},", labels), 1);
    assert_holds(shell_out, "the precision of division-by-zero is under 0.5");
    assert_holds(shell_out, "the recall of double-free is under 0.5");
    assert_null(strstr(shell_out, "of buffer-overread"));
    assert_int_equal(run("'accuracy': {'*': {'precision': 1, 'recall': 1}}, 'experimental': "
                         "['division-by-zero', 'double-free'],",
                         labels),
                     0);
    assert_int_equal(run("'accuracy': {'dubble-free': {'recall': 1}},", ""), 2);
    assert_int_equal(run("", "'true': ['path=a.c'],"), 2);
}

static void test_the_project_itself_is_never_edited(void **state) {
    (void)state;
    assert_shell(0, "echo kept > outside.h && ln -s \"$PWD/outside.h\" p/link.h");
    assert_fails("", "'edits': [{'file': 'link.h', 'find': 'kept', 'replace': 'lost'}],",
                 "p/jobs1-1", "not in the project");
    assert_shell(0, "grep kept outside.h");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_smoke_manifest),
        cmocka_unit_test(test_a_scan_must_end_well),
        cmocka_unit_test(test_drift_is_measured),
        cmocka_unit_test(test_budgets),
        cmocka_unit_test(test_accuracy_by_rule),
        cmocka_unit_test(test_the_project_itself_is_never_edited),
    };
    return cmocka_run_group_tests(tests, enter, shell_leave);
}
