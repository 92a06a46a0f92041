// Run folders, the cache, the history, and the commands that compare runs.
#include "bench/manifest.h"
#include "runs.h"

// The peer prints whatever is in answer.c.
#define PEER " --peer 'p=sh answer.sh answer.c'"
#define RIGHT "int f(int a) { return a + 1; }"

static int set_up(void **state) {
    if (runs_enter(state) != 0)
        return -1;
    put_json("data.jsonl",
             "{'id': 1, 'function': '" RIGHT "', 'test': 'int main() { return f(1) != 2; }'}\n"
             "{'id': 2, 'function': 'int f(int a) { return a * 2; }',"
             " 'test': 'int main() { return f(2) != 4; }'}\n");
    put_json("m.json",
             "{'schema_version': 1, 'suite': 'decompile', 'cases': [{'id': 'd',"
             " 'type': 'dataset', 'origin': 'a test', 'path': 'data.jsonl', 'symbol': 'f'}]}");
    put("answer.sh", "cat \"$1\"\n");
    put("answer.c", RIGHT);
    return shell(RUN "m.json --out first --jobs 1" PEER);
}

// Without times, two runs of one plan have the same rows.
static void assert_same_rows(const char *a, const char *b) {
    assert_shell(
        0,
        "for run in %s %s; do sed 's/,\"timing\":{[^}]*}//' $run/rows.jsonl >$run.rows; done; "
        "test -s %s.rows && cmp %s.rows %s.rows",
        a, b, a, a, b);
}

static double timing_of(const char *run, const char *key) {
    g_autofree char *path = g_build_filename(run, "summary.json", NULL);
    json_auto_t *summary = document_read(path, NULL);
    assert_non_null(summary);
    return get_number(json_object_get(summary, "timing"), key);
}

static void a_data_set_is_judged_by_its_tests(void **state G_GNUC_UNUSED) {
    assert_row("first", "p", "d/1/gcc-O2/f", "score", "1");
    assert_row("first", "p", "d/2/gcc-O2/f", "status", "failed");
    put("named.sh",
        "echo \"int sub_$(nm -D input | sed -n 's/ T f$//p')(int a) { return a + 1; }\"\n");
    assert_shell(0, RUN "m.json --out named --filter /1/ --peer 'p=sh named.sh'");
    assert_row("named", "p", "d/1/gcc-O2/f", "score", "1");
    put("exits.c", "int f(int a) { exit(0); }");
    assert_shell(0, RUN "m.json --out exits --filter /1/ --peer 'p=sh answer.sh exits.c'");
    assert_row("exits", "p", "d/1/gcc-O2/f", "status", "failed");
}

static void files_follow_their_schemas(void **state G_GNUC_UNUSED) {
    assert_shell(
        0, "tail -n 1 first/rows.jsonl >row.json; tail -n 1 first/records.jsonl >record.json");
    assert_schema("row.json", "row");
    assert_schema("record.json", "record");
    assert_schema("first/run.json", "run");
    assert_schema("first/summary.json", "summary");
    assert_shell(
        0,
        "/usr/bin/jsonschema $(cp -r \"$TESTS/../bench\" . && printf -- '-i %%s ' bench/*/*.json) "
        "\"$TESTS/../docs/schemas/bench-manifest.schema.json\"");
}

static void jobs_and_the_cache_change_no_result(void **state G_GNUC_UNUSED) {
    assert_shell(0, RUN "m.json --out fresh --jobs 3 --no-cache" PEER);
    assert_same_rows("first", "fresh");
    assert_int_equal(timing_of("fresh", "cache_hits"), 0);
    assert_shell(0, RUN "m.json --out cached" PEER);
    assert_holds(shell_out, "Outcome: unchanged, against");
    assert_holds(shell_out, "/fresh.");
    assert_same_rows("first", "cached");
    assert_int_equal(timing_of("cached", "cache_misses"), 0);
}

static void a_damaged_cache_is_not_believed(void **state G_GNUC_UNUSED) {
    assert_shell(0, "cp -r assay/bench copy && file=$(echo copy/files/*/$(printf '" RIGHT
                    "' | sha256sum | cut -c-64)) && rm $file && : >$file");
    assert_shell(2, RUN "m.json --cache copy --out mended" PEER);
    assert_holds(shell_err, "a damaged file was removed");
    assert_shell(0, RUN "m.json --cache copy --out mended --resume" PEER);
    assert_same_rows("first", "mended");
}

static void a_run_is_never_overwritten(void **state G_GNUC_UNUSED) {
    assert_shell(2, RUN "m.json --out first" PEER);
    assert_holds(shell_err, "first: is not empty");
    assert_shell(2, RUN "m.json --out first --resume" PEER);
    assert_shell(2, BENCH "score first --out first");
}

static void records_score_again_offline(void **state G_GNUC_UNUSED) {
    assert_shell(0, "PATH=/absent " BENCH
                    "score first --out again && cmp first/rows.jsonl again/rows.jsonl");
    assert_shell(2, "cp -r first short && sed -i 2d short/records.jsonl && " BENCH "score short");
    assert_holds(shell_err, "unfinished or damaged");
}

static void an_interrupted_run_goes_on(void **state G_GNUC_UNUSED) {
    // At the second binary, this peer signals the evaluator: the parent of its launcher.
    put("stop.sh", "echo >>\"$2/calls\"; test $(wc -l <\"$2/calls\") != 2 || kill $(cut -d' ' -f4 "
                   "/proc/$PPID/stat); cat \"$1\"\n");
    assert_shell(0, "mkdir notes");
    const char *run = RUN "m.json --out cut --jobs 1 --peer 'p=sh stop.sh answer.c notes'";
    assert_int_not_equal(shell("%s", run), 0);
    assert_holds(shell_err, "interrupted; to go on, add --resume");
    assert_shell(
        0, "test $(wc -l <cut/records.jsonl) = 1 && printf '{\"unit\": \"to' >>cut/records.jsonl");
    assert_shell(2, "%s --resume --filter /1/", run);
    assert_shell(0, "%s --resume --no-cache && test $(wc -l <notes/calls) = 3", run);
    assert_same_rows("first", "cut");
}

static void comparisons_name_their_outcome(void **state G_GNUC_UNUSED) {
    put("worse.c", "long f(void) { return 9; }");
    put("other.c", "int f(int a) { return a * 2; }");
    assert_shell(1, RUN "m.json --out worse --baseline first --peer 'p=sh answer.sh worse.c'");
    assert_holds(shell_out, "Outcome: regressed");
    assert_holds(shell_out, "passed to failed");
    assert_shell(0, BENCH "compare worse first/rows.jsonl");
    assert_holds(shell_out, "Outcome: improved");
    assert_shell(1, RUN "m.json --out other --baseline first --peer 'p=sh answer.sh other.c'");
    assert_holds(shell_out, "Outcome: mixed");
    assert_shell(1, "head -n 2 first/rows.jsonl >part.jsonl; " BENCH "compare first part.jsonl");
    assert_holds(shell_out, "Outcome: mixed");
    assert_holds(shell_out, "0 are new and 2 are gone");
    assert_shell(0, BENCH "history");
    assert_holds(shell_out, "/worse\n");
}

static void a_gate_needs_a_sound_baseline(void **state G_GNUC_UNUSED) {
    const char *gate = BENCH "gate m.json --baselines accepted";
    assert_shell(1, "%s" PEER, gate);
    assert_shell(1, "mkdir accepted; echo '{\"tool\": 1}' >accepted/decompile-m.jsonl; %s" PEER,
                 gate);
    assert_holds(shell_out, "row 1 needs a tool");
    assert_shell(1, ": >accepted/decompile-m.jsonl; %s" PEER, gate);
    assert_shell(0, "cp first/rows.jsonl accepted/decompile-m.jsonl; %s" PEER, gate);
    assert_shell(1, "%s --peer p=true", gate);
}

static void a_folder_is_gated_in_every_suite(void **state G_GNUC_UNUSED) {
    const char *gate = BENCH "gate all --baselines rows";
    assert_shell(1, "mkdir -p all/one && cp m.json data.jsonl all/one && %s" PEER, gate);
    assert_holds(shell_out, "none of its manifests has a baseline");
    assert_shell(0, BENCH "gate all/one/m.json --baselines rows --accept" PEER);
    assert_shell(0, "%s" PEER, gate);
    assert_holds(shell_out, "unchanged");
    assert_shell(1, "%s --peer p=true", gate);
    assert_holds(shell_out, "regressed");
}

// The release gate runs them; this only sees that no suite is forgotten.
static void each_suite_has_accepted_rows(void **state G_GNUC_UNUSED) {
    for (const char *const *suite = suite_names; *suite; suite++)
        assert_shell(0, "ls \"$TESTS\"/../bench/baselines/%s-*.jsonl", *suite);
}

static void ab_times_two_builds_and_checks_their_results(void **state G_GNUC_UNUSED) {
    put("quick", "#!/bin/sh\necho same\n");
    put("slow", "#!/bin/sh\nsleep 0.02; echo same\n");
    put("wrong", "#!/bin/sh\necho different\n");
    assert_shell(0, "chmod +x quick slow wrong; " BENCH
                    "ab m.json quick slow --rounds 2 --format json >ab.json");
    assert_schema("ab.json", "summary");
    json_auto_t *report = document_read("ab.json", NULL);
    const json_t *line =
        json_array_get(json_object_get(json_object_get(report, "timing"), "builds"), 0);
    assert_true(get_number(line, "b") >= 0.04);
    assert_shell(1, BENCH "ab m.json quick wrong --rounds 1");
    assert_shell(0, BENCH "ab m.json quick wrong --rounds 1 --allow-differences");
}

static void what_tools_print_stays_text(void **state G_GNUC_UNUSED) {
    put("noisy.sh", "printf '<script>|\\033[2J\\377' >&2; exit 1\n");
    assert_shell(0, RUN "m.json --out noisy --peer 'p=sh noisy.sh'");
    assert_null(strchr(shell_out, '\033'));
    assert_shell(
        0, "grep -q '&lt;script&gt;' noisy/summary.html && grep -q '<svg' noisy/summary.html && "
           "! grep -e '<script' -e 'http' noisy/summary.html && grep -qF '\\<script\\>\\|' "
           "noisy/summary.md");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_data_set_is_judged_by_its_tests),
        cmocka_unit_test(files_follow_their_schemas),
        cmocka_unit_test(jobs_and_the_cache_change_no_result),
        cmocka_unit_test(a_damaged_cache_is_not_believed),
        cmocka_unit_test(a_run_is_never_overwritten),
        cmocka_unit_test(records_score_again_offline),
        cmocka_unit_test(an_interrupted_run_goes_on),
        cmocka_unit_test(comparisons_name_their_outcome),
        cmocka_unit_test(a_gate_needs_a_sound_baseline),
        cmocka_unit_test(a_folder_is_gated_in_every_suite),
        cmocka_unit_test(each_suite_has_accepted_rows),
        cmocka_unit_test(ab_times_two_builds_and_checks_their_results),
        cmocka_unit_test(what_tools_print_stays_text),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
