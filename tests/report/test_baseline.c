// The baseline's text, and the comments that hide findings.
#include "report/baseline.h"
#include "report/comments.h"
#include "shell.h"

#define START "assay-baseline: 1\n"
#define HEADING "[scan leak abc]\nfile: a.c\n"

static Arena arena;

static char *written(const Baseline *baseline) {
    GString *out = g_string_new(NULL);
    baseline_write(baseline, out);
    return g_string_free(out, false);
}

static void reads_what_people_type(void **state G_GNUC_UNUSED) {
    const char *text = "# Ours\n" START "\n# Ask first\n"
                       "  [ scan  leak abc:2 ]  # old\n"
                       "  Reason : The table owns it, see #12\n"
                       "     file: descriptors are closed too\n"
                       "\n"
                       "  and wrapped by hand\n"
                       "  FILE:a b.c # moved\n"
                       "  disposition:\tFalse positive\n";
    Baseline baseline;
    assert_true(baseline_parse(&baseline, "b", text, &arena, NULL));
    assert_int_equal(baseline.entries.count, 1);
    const BaselineEntry *entry = baseline.entries.at;
    assert_string_equal(entry->fingerprint, "abc");
    assert_string_equal(entry->file, "a b.c");
    assert_int_equal(entry->disposition, DISPOSITION_FALSE_POSITIVE);
    assert_string_equal(
        entry->reason,
        "The table owns it, see #12 file: descriptors are closed too and wrapped by hand");
    g_autofree char *same = written(&baseline);
    assert_string_equal(same, text);
}

static void names_what_is_wrong(void **state G_GNUC_UNUSED) {
    static const char *const cases[][2] = {
        {"int main;\n", "b:1: is not a baseline"},
        {"#define A 1\n", "b:1: is not a baseline"},
        {"assay-baseline: 2\n", "b:1: this Assay reads version 1"},
        {START "file: a.c\n", "b:2: `file:` belongs under a heading"},
        {START "[scan leak]\n", "b:2: a heading has the form"},
        {START "[scan leak :1]\n", "b:2: a heading has the form"},
        {START HEADING, "b:2: this entry has no `disposition:`"},
        {START HEADING "disposition: accepted\nreason:\n",
         "b:2: this entry is accepted, so it needs"},
        {START HEADING "disposition: fine\n", "b:4: there is no disposition 'fine'"},
        {START HEADING "resaon: it is\n", "b:4: 'resaon: it is' is no field"},
        {START HEADING "reason: x\nscan leak def]\nfile: b.c\n", "b:6: `file:` comes twice"},
        {START HEADING "reason: x\n<<<<<<< HEAD\n", "b:5: has a merge conflict"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(baseline_parse(&(Baseline){0}, "b", cases[i][0], &arena, &error));
        assert_holds(error->message, cases[i][1]);
    }
}

static void hostile_text_stays_on_its_line(void **state G_GNUC_UNUSED) {
    const char *name = baseline_spell(&arena, "#a.c\ndisposition: accepted # \x1b\xff ");
    Baseline first = {0}, second;
    VEC_PUSH(&arena, first.entries,
             (BaselineEntry){"scan", "leak", "abc", name, name, name, name, "", .reason = ""});
    g_autofree char *text = written(&first);
    assert_true(baseline_parse(&second, "b", text, &arena, NULL));
    assert_string_equal(second.entries.at[0].file, name);
    assert_string_equal(second.entries.at[0].code, name);
    assert_false(second.entries.at[0].has_words);
}

// Wherever a comment or a reason stands, rewriting the entries and adding others keeps it.
static void rewriting_keeps_every_word(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < 200; round++) {
        g_autoptr(GString) text = g_string_new(START);
        unsigned words = 0;
        for (unsigned i = 0; i < 5 * 4; i++) {
            const char *lines[] = {"[scan leak abc]", "file: m.c", "function: f",
                                   "disposition: to-fix", "reason: soon"};
            int choice = g_rand_int_range(chance, 0, 6);
            g_string_append(text, lines[i % 5]);
            if (choice < 4)
                g_string_append_printf(text, "%s# word%u.", &"\n\n "[MIN(choice, 2)], words++);
            g_string_append(text, choice % 2 ? "\n\n" : "\n");
        }
        Baseline first, second;
        assert_true(baseline_parse(&first, "b", text->str, &arena, NULL));
        VEC_EACH (entry, first.entries) {
            entry->file = g_rand_boolean(chance) ? "b.c" : "x.c";
            entry->is_changed = entry->is_resolved = true;
        }
        VEC_PUSH(&arena, first.entries,
                 (BaselineEntry){"scan", "leak", "def", "n.c", "", "", "", "", .reason = ""});
        g_autofree char *after = written(&first);
        assert_true(baseline_parse(&second, "b", after, &arena, NULL));
        assert_int_equal(second.entries.count, 5);
        while (words--)
            assert_holds(after, arena_printf(&arena, "# word%u.", words));
    }
}

// As `TARGET RULE,RULE REASON;` for each.
static const char *comments_of(const char *path, const char *text) {
    g_autoptr(GString) out = g_string_new(NULL);
    Suppressions found = comments_read(path, text, &arena);
    VEC_EACH (each, found) {
        g_string_append_printf(out, "%u", each->target);
        VEC_EACH (rule, each->rules)
            g_string_append_printf(out, "%c%s", rule == each->rules.at ? ' ' : ',', *rule);
        g_string_append_printf(out, " %s;", each->reason);
    }
    return arena_printf(&arena, "%s", out->str);
}

static void comments_find_their_lines(void **state G_GNUC_UNUSED) {
    static const char *const cases[][3] = {
        {"a.c", "f(); // assay-ignore a, b: why\ng();", "1 a,b why;"},
        {"a.c", "\xef\xbb\xbf// assay-ignore a: one\r\n// two\r\n\r\n/* x */\r\nf();",
         "5 a one two;"},
        {"a.c", "f(); // assay-ignore a: one\n     // two\n// other\ng();", "1 a one two;"},
        {"a.c", "// assay-ignore a: x\n// assay-ignore b: y\nf();", "3 a x;3 b y;"},
        {"a.c", "/* assay-ignore a: x */ f();\ng();", "1 a x;"},
        {"a.h", "/*\n * assay-ignore-file a: x\n * y\n */\n", "0 a x y;"},
        {"a.c", "f(); // assay-ignore a\n// assay-ignored b: x\n// see assay-ignore c: x", "1 a ;"},
        {"a.c", "#error don't\nf('\"', 1'0); // assay-ignore a: x", "2 a x;"},
        {"a.c", "f(\"\\\" // assay-ignore a: x\");", ""},
        {"a.cpp", "f(R\"x()\"\n// assay-ignore a: x\n)x\"); // assay-ignore b: y", "3 b y;"},
        {"a.rs", "fn f<'a>(c: &'a u8) { g('\"') } // assay-ignore a: x", "1 a x;"},
        {"a.rs", "f(r#\"\"\n// assay-ignore a: x\n\"#, \"\n// assay-ignore b: x\n\");", ""},
        {"a.rs", "/// assay-ignore a: x\n/* /* */ f(); */\ng();", "3 a x;"},
        {"a.swift", "f(\"\"\"\n// assay-ignore a: x\n\"\"\", #\"\\\"#) // assay-ignore b: y",
         "3 b y;"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(comments_of(cases[i][0], cases[i][1]), cases[i][2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_people_type),
        cmocka_unit_test(names_what_is_wrong),
        cmocka_unit_test(hostile_text_stays_on_its_line),
        cmocka_unit_test(rewriting_keeps_every_word),
        cmocka_unit_test(comments_find_their_lines),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
