#include "reports.h"

#include "inspect/rules/rules.h"

static int set_up(void **state) {
    if (shell_enter(state))
        return -1;
    put_file("a.c",
             "#include <unistd.h>\n#include <stdio.h>\n"
             "static const unsigned char table[] = {1, 2, 3, 0xfe, 5, 6};\n"
             "void mix(int *p, int n) { while (n--) p[11] ^= 0x12345678 + n * p[n]; }\n"
             "void nap(void) { sleep(77); sleep(1); puts(\"Good Night\"); write(1, table, 6); }\n"
             "int main() { return chdir(\"/\"); }");
    return shell("gcc -O1 a.c -o x86 && aarch64-linux-gnu-gcc -O1 a.c -o arm64 && "
                 "arm-linux-gnueabihf-gcc -O1 a.c -o thumb && i686-linux-gnu-gcc -O1 a.c -o i686");
}

static void add_rule(GString *text, const char *name, const char *scope, const char *feature) {
    g_string_append_printf(
        text,
        "---\nrule:\n  meta: {name: %s, namespace: test/%s, scopes: {static: %s}}\n"
        "  features: [%s]\n",
        name, name, scope, feature);
}

// A rule's name starts with "yes" if it must match.
static void each_feature_works_in_its_scope_on_each_processor(void **state) {
    (void)state;
    static const char *const rules[][3] = {
        {"yes-later", "file", "and: [match: yes-api, match: test/yes-loop]"},
        {"yes-api", "instruction", "api: libc.sleep = the library's name is ignored"},
        {"yes-block", "basic block", "and: [api: sleep, number: 77]"},
        {"no-instruction", "instruction", "and: [api: sleep, api: puts]"},
        {"no-function", "function", "and: [api: sleep, api: chdir]"},
        {"yes-parts", "file", "and: [function: [api: sleep], function: [api: chdir]]"},
        {"yes-count", "function", "count(api(sleep)): 2"},
        {"no-count", "function", "count(api(sleep)): 3 or more"},
        {"yes-range", "function", "and: [api: puts, count(basic blocks): '(1, 2)']"},
        {"yes-not", "function", "and: [api: sleep, not: [api: chdir], optional: [api: x]]"},
        {"no-not", "function", "and: [api: sleep, not: [api: puts]]"},
        {"yes-some", "function", "2 or more: [api: x, api: sleep, api: write]"},
        {"no-some", "function", "2 or more: [api: x, api: sleep, api: chdir]"},
        {"yes-string", "function", "and: [string: Good Night, substring: d N, string: /^good.n/i]"},
        {"no-string", "file", "or: [string: Good, substring: good, string: /^good/]"},
        {"yes-bytes", "function", "bytes: 01 02 03 FE"},
        {"yes-loop", "function",
         "and: [characteristic: tight loop, characteristic: nzxor, offset: 44]"},
        {"yes-file", "file", "and: [import: sleep, section: .text, os: linux, format: elf]"},
        {"no-system", "file", "or: [os: windows, format: pe]"},
        {"yes-mnemonic", "instruction",
         "or: [mnemonic: imul, mnemonic: mul, mnemonic: madd, mnemonic: mla]"},
        {"yes-partly-dynamic", "function", "or: [call: [api: x], api: sleep]"},
        {"no-dynamic", "unsupported", "api: sleep"},
        {"no-managed", "function", "and: [api: sleep, class: System.Object]"},
    };
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        add_rule(text, rules[i][0], rules[i][1], rules[i][2]);
    put_file("rules.yml", text->str);
    for (const char *const *path = (const char *[]){"x86", "i686", "arm64", "thumb", NULL}; *path;
         path++) {
        json_auto_t *report = report_of(*path, PROFILE_STANDARD, "rules.yml");
        assert_value(report, "rules/unsupported", "2");
        for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
            if (!find_by(json_object_get(report, "capabilities"), "name", rules[i][0]) ==
                (*rules[i][0] == 'y'))
                fail_msg("%s is wrong on %s", rules[i][0], *path);
    }
}

static void bad_rules_are_refused_by_line(void **state) {
    (void)state;
    static const char *const faults[][2] = {{"apy: sleep", "bad.yml:4: 'apy' is no feature"},
                                            {"number: ten", "'ten' is not a number"},
                                            {"bytes: 0g", "hexadecimal"},
                                            {"string: /(/", "bad.yml:4: "},
                                            {"count(api(a)): many", "a count is"},
                                            {"or: []", "a list of features"},
                                            {"&a {or: [*a]}", "nested"},
                                            {"{", "not YAML"}};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        add_rule(text, "bad", "function", faults[i][0]);
        put_file("bad.yml", text->str);
        assert_refused("inspect x86 --rules bad.yml", faults[i][1]);
    }
}

static void names_of_any_script_give_ids_and_unknown_traits_are_counted(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new(NULL);
    add_rule(text, "Cafe\u0301 \u0414\u0430", "file", "format: elf");
    add_rule(text, "misspelt", "function", "characteristic: nzxr");
    put_file("more.yml", text->str);
    json_auto_t *report = report_of("x86", PROFILE_STANDARD, "more.yml");
    assert_true(has_finding(report, "rules/test/caf\u00e9-\u0434\u0430"));
    assert_value(report, "rules/unsupported", "1");
}

static void note_match(void *matched, const Feature *feature) {
    *(bool *)matched |= feature->key.kind == FEATURE_REGEX;
}

static GString *random_text(GRand *random, const char *const *pieces, int count) {
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 1, 9); left; left--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, count)]);
    return text;
}

static void clues_never_hide_a_match(void **state) {
    (void)state;
    static const char *const pieces[] = {"ab",    "abab",  "B",     "a",    "|",    "?",
                                         "*",     "+",     "(a|b)", "[^b]", "\\.",  ".",
                                         "{0,1}", "\\x61", "[]a]",  "\\w",  "(?i)", "^"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (unsigned round = 0; round < 1500; round++) {
        g_autoptr(GString) pattern = random_text(random, pieces, G_N_ELEMENTS(pieces)),
                           rule = g_string_new(NULL);
        g_autofree char *feature =
            g_strdup_printf("string: '/%s/%s'", pattern->str, round % 2 ? "i" : "");
        add_rule(rule, "a", "file", feature);
        RuleSet *set = rules_new();
        bool is_valid = rules_parse(set, "a", reader_over(rule->str, rule->len), true, NULL);
        for (unsigned i = 0; is_valid && i < 20; i++) {
            g_autoptr(GString) text = random_text(random, (const char *[]){"ab", "a", "B", "."}, 4);
            bool matched = false;
            rules_match_text(set, text->str, true, note_match, &matched);
            if (matched !=
                g_regex_match(set->features.at[set->features.count - 1]->regex, text->str, 0, NULL))
                fail_msg("%s on %s", feature, text->str);
        }
        rules_free(set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_feature_works_in_its_scope_on_each_processor),
        cmocka_unit_test(bad_rules_are_refused_by_line),
        cmocka_unit_test(names_of_any_script_give_ids_and_unknown_traits_are_counted),
        cmocka_unit_test(clues_never_hide_a_match),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
