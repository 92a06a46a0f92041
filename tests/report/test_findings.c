#include "test.h"

#include "report/sarif.h"

static const FindingRule rule = {"double-free", "memory",        SEVERITY_HIGH, CONFIDENCE_HIGH,
                                 "Double free", "Free it once.", "T1055 T1622", {415}};

static Finding example(Arena *arena) {
    Finding finding = finding_of(&rule, "[p](http://x) \033 is freed twice");
    VEC_PUSH(arena, finding.locations, (Place){.file = "src/a b.c", .line = 12, .column = 3});
    VEC_PUSH(arena, finding.trace,
             (Place){.file = "/bin/x", .has_address = true, .address = 0x1040, .note = "freed"});
    finding.fingerprint = finding_fingerprint(arena, &rule, (const char *[]){"main", NULL});
    return finding;
}

static void equal_fingerprints_are_numbered(void **state) {
    (void)state;
    Arena arena = {0};
    Findings findings = {0};
    VEC_PUSH(&arena, findings, example(&arena));
    VEC_PUSH(&arena, findings, example(&arena));
    findings_distinguish(findings, &arena);
    assert_int_equal(strlen(findings.at[0].fingerprint), 32);
    assert_string_equal(findings.at[1].fingerprint + 32, ":2");
    arena_free(&arena);
}

static void sarif_has_what_code_scanning_reads(void **state) {
    (void)state;
    Arena arena = {0};
    Finding finding = example(&arena);
    Sarif *sarif = sarif_new("scan");
    json_auto_t *written = finding_json(&finding);
    sarif_add_rule(sarif, finding.rule);
    sarif_add_json(sarif, written, ".");
    sarif_add_failure(sarif, "b.c", "does not compile");
    g_autoptr(GString) out = g_string_new(NULL);
    sarif_finish(sarif, NULL, out);
    static const char *const parts[] = {
        "\"tags\": [\"security\", \"memory\", \"external/cwe/cwe-415\", \"external/attack/T1055\"",
        "\"help\": {\"text\": \"Free it once.\"}",
        "\"ruleIndex\": 0, \"level\": \"error\"",
        "[p] (http://x) \\\\x1b is",
        "\"uri\": \"src/a%20b.c\"",
        "\"startLine\": 12, \"startColumn\": 3",
        "\"uri\": \"file:///bin/x\"",
        "\"absoluteAddress\": 4160",
        "\"executionSuccessful\": false",
        "primaryLocationLineHash"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (!strstr(out->str, parts[i]))
            fail_msg("%s is not in %s", parts[i], out->str);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_fingerprints_are_numbered),
        cmocka_unit_test(sarif_has_what_code_scanning_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
