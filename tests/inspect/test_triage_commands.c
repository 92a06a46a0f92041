#include "reports.h"

static int set_up(void **state) {
    int failed = sample_set_up(state);
    return failed ||
           shell("mkdir -p set/inner && gcc -DVERSION=1 " TOOL " -o set/one && "
                 "gcc -DVERSION=2 " TOOL
                 " -o set/two && strip set/one -o one && strip set/two -o two && "
                 "aarch64-linux-gnu-gcc -O2 -s -DVERSION=1 " TOOL " -o set/inner/arm && "
                 "gcc -s -DSHOW=give_shell " FIXTURES "/unix.c -o set/shell && "
                 "head -c 20 one >set/stump && cp hostile \"set/=<b>$(printf '\\033')\" && "
                 "mkfifo set/pipe && ln -s .. set/loop");
}

static json_t *printed(void) {
    json_t *document = json_loads(shell_out, 0, NULL);
    assert_non_null(document);
    return document;
}

static void the_status_tells_the_outcome(void **state) {
    (void)state;
    assert_shell(0, ASSAY "inspect one");
    assert_holds(shell_out, "url         https://tool.example/manual\n");
    assert_shell(1, ASSAY "inspect set/shell --explain");
    assert_holds(shell_out, "high     give a shell to a socket  T1059");
    assert_holds(shell_out, "api: dup2");
    assert_shell(0, ASSAY "inspect set/shell --fail-on critical");
    assert_shell(3, ASSAY "inspect set/stump");
    assert_shell(3, ASSAY "inspect one absent");
    assert_holds(shell_out, "absent: No such file");
    assert_refused("inspect absent", "absent: No such file");
    assert_refused("inspect set/pipe", "not a regular file");
    assert_refused("inspect one --profile quick", "use fast, standard or deep");
    assert_refused("inspect one --profile fast --yara one", "runs no rules");
    assert_refused("inspect set --resume", "needs the --output");
}

static void every_format_keeps_text_as_text(void **state) {
    (void)state;
    assert_shell(1, ASSAY "inspect set --profile deep --format json -o inspect.json");
    assert_follows_schema("inspect");
    static const char *const formats[][2] = {
        {"text --explain", "=<b>\\x1b"}, {"csv", "network/give-a-shell-to-a-socket"},
        {"html", "=&lt;b&gt;\\x1b"},     {"sarif", "\"executionSuccessful\": false"},
        {"stix", "\"suspicious\""},      {"misp", "\"https://tool.example/manual\""},
        {"jsonl", "\"set/inner/arm\""}};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        assert_shell(1, ASSAY "inspect set --format %s", formats[i][0]);
        assert_holds(shell_out, formats[i][1]);
        assert_plain_ascii(shell_out);
    }
    assert_shell(0, "for j in 1 5; do " ASSAY "inspect set -j$j --explain >$j; done; cmp 1 5");
}

static void every_format_tells_what_was_not_inspected(void **state) {
    (void)state;
    static const char *const formats[] = {"html", "stix", "misp"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        assert_shell(3, ASSAY "inspect set/stump absent --format %s", formats[i]);
        assert_holds(shell_out, "Not inspected in full: format (failed)");
        assert_holds(shell_out, "Not inspected: No such file");
    }
    assert_shell(3, ASSAY "inspect one set/stump absent");
    assert_holds(shell_out, "; 2 not inspected in full\n");
    assert_shell(0, "gzip <one >one.gz && " ASSAY "inspect one one.gz");
    assert_holds(shell_out, "one.gz: an archive that was not opened");
    assert_shell(0, ASSAY "inspect one.gz --format json >inspect.json");
    assert_follows_schema("inspect");
}

static void a_slow_analyzer_costs_only_itself(void **state) {
    (void)state;
    put_file(
        "a.yar",
        "rule quick { meta: severity = \"high\" strings: $a = \"Good morning\" condition: $a }");
    assert_shell(1, ASSAY "inspect one --yara a.yar --format json");
    json_auto_t *quick = printed();
    assert_value(quick, "findings/0/rule_id", "'yara/quick'");
    put_file(
        "b.yar",
        "rule slow { condition: for any i in (1..9000000000000) : (i == filesize - filesize) }");
    assert_shell(3, ASSAY "inspect one --yara b.yar --timeout 1 --format json");
    json_auto_t *slow = printed();
    assert_string_equal(status_of(slow, "yara"), "timed_out");
    assert_string_equal(status_of(slow, "functions"), "completed");
    put_file("c.yar", "rule {");
    assert_refused("inspect one --yara c.yar", "c.yar:1: ");
    put_file("c.yar", "// To do\n");
    assert_refused("inspect one --yara c.yar", "c.yar: holds no rule");
}

// The first run is stopped in its third file. A mark in its journal shows what is reused.
static void a_run_can_be_resumed(void **state) {
    (void)state;
    put_file(
        "b.yar",
        "rule slow { condition: uint8(0) == 35 and for any i in (1..9000000000000) : (i < 0) }");
    assert_shell(
        0,
        "mkdir again && cp one again/a && cp two again/b && echo '#' >again/c && "
        "(" ASSAY "inspect again --yara b.yar -j1 --format jsonl -o again/out --timeout 9 & "
        "until [ \"$(cat again/out.partial | wc -l)\" = 3 ]; do sleep 0.05; done; "
        "kill $! $(cat /proc/$!/task/$!/children)) && test ! -e again/out && "
        "sed -i 's/\"standard\"/\"reused\"/' again/out.partial && echo >again/c && cp one again/b");
    assert_shell(0, ASSAY "inspect again --yara b.yar --format jsonl -o again/out --resume && "
                          "test ! -e again/out.partial && grep -o '\"profile\": \"[a-z]*' "
                          "again/out | cut -c13- | xargs");
    assert_string_equal(shell_out, "reused standard standard\n");
}

static char *digest_with(const char *included) {
    put_file("inner.yar", included);
    g_autoptr(Inspector) inspector =
        inspector_new(PROFILE_STANDARD, NULL, (const char *[]){"outer.yar", NULL}, NULL);
    assert_non_null(inspector);
    return g_strdup(inspector->digest);
}

static void reports_are_reused_only_for_the_same_included_rules(void **state) {
    (void)state;
    static const char rule[] = "import \"pe\" rule a { strings: $a = \"word\" $b = /o[a-z]+ne/ "
                               "$c = {01 02 ?? 04} condition: any of them or pe.is_dll() }";
    put_file("outer.yar", "include \"inner.yar\"\n");
    g_autofree char *first = digest_with(rule), *other = digest_with("rule a { condition: true }"),
                    *again = digest_with(rule);
    assert_string_not_equal(first, other);
    assert_string_equal(first, again);
}

static void related_builds_are_grouped_and_indexed(void **state) {
    (void)state;
    assert_shell(
        0, ASSAY
        "inspect set/inner set/shell --fail-on none --format jsonl >known.jsonl && " ASSAY
        "cluster known.jsonl set/two sample --index known.db --format json | tee cluster.json");
    json_auto_t *result = printed();
    assert_value(result, "groups/0/members/0/path", "'set/inner/arm'");
    assert_value(result, "groups/0/members/1/path", "'set/two'");
    assert_value(result, "groups/0/members/2", "none");
    assert_value(result, "groups/1", "none");
    assert_follows_schema("cluster");
    assert_shell(0, ASSAY "cluster --index known.db --like two");
    assert_holds(
        shell_out,
        "two is like\n  1.00  set/two\n        100% of strings and symbols, 100% of functions");
    assert_null(strstr(shell_out, "shell"));
    assert_shell(0, "cp one kept; sed '$s/.\\{9\\}$//' known.jsonl >torn.jsonl");
    assert_refused("cluster torn.jsonl", "is damaged");
    assert_refused("cluster two --index kept", "not a database");
    assert_refused("cluster two --index known.db -o known.db", "would be lost");
    assert_shell(0, "cmp one kept");
}

static void diff_pairs_functions_with_or_without_names(void **state) {
    (void)state;
    assert_shell(0, ASSAY "diff one set/one");
    assert_shell(1, ASSAY "diff set/one set/two --format json >diff.json");
    assert_follows_schema("diff");
    json_auto_t *named = json_load_file("diff.json", 0, NULL);
    assert_value(named, "functions/removed/0/name", "'count_words'");
    assert_value(named, "functions/changed/0/after/name", "'checksum'");
    assert_value(named, "functions/changed/1/after/name", "'main'");
    assert_value(named, "imports/added", "[{'name':'unlink'}]");
    assert_value(named, "findings/added/0/rule_id", "'host/delete-files'");
    assert_shell(1, ASSAY "diff one two");
    assert_holds(shell_out, "Functions: 0 added, 1 removed, 2 changed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_status_tells_the_outcome),
        cmocka_unit_test(every_format_keeps_text_as_text),
        cmocka_unit_test(every_format_tells_what_was_not_inspected),
        cmocka_unit_test(a_slow_analyzer_costs_only_itself),
        cmocka_unit_test(a_run_can_be_resumed),
        cmocka_unit_test(reports_are_reused_only_for_the_same_included_rules),
        cmocka_unit_test(related_builds_are_grouped_and_indexed),
        cmocka_unit_test(diff_pairs_functions_with_or_without_names),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
