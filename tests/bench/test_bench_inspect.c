#include "runs.h"

#define SERVED(command) "python3 \"$TESTS/bench/serve_corpus.py\" '" command "'"

static void labels_are_scored_and_floors_gate(void **state) {
    (void)state;
    assert_shell(
        0,
        RUN "\"$TESTS/../bench/inspect/fixtures.json\" --out good "
            "--filter '^(greet|unpack|trace-.*|cut-short)/gcc-O[02]$|^win-inject/gcc-O2-mingw32'");
    assert_holds(shell_out, "holdout");
    assert_holds(shell_out, "risk at least");
    assert_row("good", "assay", "win-inject/gcc-O2-mingw32", "status", "passed");
    assert_schema("good/summary.json", "summary");
    assert_shell(0, "head -1 good/rows.jsonl >row.json");
    assert_schema("row.json", "row");
    put("a.c", "int unlink(char *); int main() { return unlink(\"a\"); }");
    put("peer.sh", "echo '{\"hashes\": {\"md5\": \"0\"}}'");
    put_json(
        "wrong.json",
        "{'schema_version': 1, 'suite': 'inspect', 'floors': {'recall': 0.9}, 'cases': ["
        "{'id': 'a', 'type': 'source', 'origin': 'x', 'path': 'a.c', 'expect': 'packer/packed'}]}");
    assert_shell(1, RUN "wrong.json --out wrong --peer 'other=sh peer.sh'");
    assert_holds(shell_out, "recall is under the floor of 0.9");
    assert_holds(shell_out, "Agreement with peers");
    assert_row("wrong", "assay", "a/gcc-O2", "reason",
               "missed packer/packed; false host/delete-files");
    assert_row("wrong", "other", "a/gcc-O2", "status", "failed");
}

static void the_history_rolls_and_is_drawn(void **state) {
    (void)state;
    assert_shell(1, "yes \"$(tail -1 assay/bench-history.jsonl)\" | head -400 >year; " RUN
                    "wrong.json --history year");
    assert_shell(0, "wc -l <year; " BENCH "history --history year --format html");
    assert_true(g_str_has_prefix(shell_out, "365\n<!DOCTYPE html>"));
    assert_holds(shell_out, "<polyline");
    assert_holds(shell_out, "By version and host");
}

static void put_private(const char *path, const char *corpus, const char *digest) {
    g_autofree char *text =
        g_strdup_printf("{'schema_version': 1, 'suite': 'inspect', 'variables': {'port': null}, "
                        "'floors': {'completion': 1},"
                        "'corpus': {%s, 'token_variable': 'TOKEN'}, 'cases': [{'id': 'secret', "
                        "'type': 'sample', 'origin': 'x',"
                        "'sha256': '%s', 'expect': 'host/delete-files'}]}",
                        corpus, digest);
    put_json(path, text);
}

static void a_private_corpus_leaves_only_totals(void **state) {
    (void)state;
    assert_shell(
        0, "gcc a.c -o sample && tar czf all.tgz sample && set $(sha256sum sample all.tgz) && "
           "cp sample $1 && printf \"$1 $3\"");
    g_auto(GStrv) digests = g_strsplit(shell_out, " ", 2);
    g_autofree char *archive = g_strdup_printf(
        "'archive': 'http://127.0.0.1:${port}/all.tgz', 'sha256': '%s'", digests[1]);
    put_private("archive.json", archive, digests[0]);
    put_private("each.json", "'url': 'http://127.0.0.1:${port}/{sha256}'", digests[0]);
    assert_shell(
        0, "TOKEN=sesame " SERVED(
               "for m in archive each; do " RUN "$m.json --set port=$PORT --keep-all "
               "--out private/$m --cache private/cache --history private/history || exit; done"));
    assert_holds(shell_out, "holdout      1       0      0");
    assert_shell(1, "grep -rE 'secret|sesame|127.0|%s' private", digests[0]);
    assert_shell(2, "TOKEN=wrong " SERVED(RUN "archive.json --set port=$PORT"));
    assert_holds(shell_err, "401");
    assert_shell(2, SERVED(RUN "archive.json --set port=$PORT"));
    assert_holds(shell_err, "set TOKEN");
    assert_shell(1, "echo >>%s; TOKEN=sesame " SERVED(RUN "each.json --set port=$PORT"),
                 digests[0]);
    assert_shell(2, "echo >>all.tgz; TOKEN=sesame " SERVED(RUN "archive.json --set port=$PORT"));
    assert_holds(shell_err, "SHA-256");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_are_scored_and_floors_gate),
        cmocka_unit_test(the_history_rolls_and_is_drawn),
        cmocka_unit_test(a_private_corpus_leaves_only_totals),
    };
    return cmocka_run_group_tests(tests, runs_enter, shell_leave);
}
