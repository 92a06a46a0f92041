// Manifests, statistics and mutations, with no command run.
#include "bench/manifest.h"
#include "bench/mutate.h"
#include "bench/statistics.h"
#include "runs.h"

#define START "{'schema_version': 1, 'suite': 'programs', "
#define SEEDS "'id': 'g', 'type': 'generator', 'origin': 'a test', 'command': ['make']"

static void bad_manifests_name_the_field(void **state G_GNUC_UNUSED) {
    static const char *const examples[][2] = {
        {"[]", "the manifest must be an object"},
        {"{'schema_version': 1,}", "m.json:1:22: is not JSON"},
        {"{'schema_version': 2}", "a later one needs a later Assay"},
        {START "'cases': []}", "cases must be an array that is not empty"},
        {START "'cases': [{" SEEDS "}]}", "cases[0].seeds is missing"},
        {START "'cases': [{" SEEDS ", 'seeds': 1.5}]}", "cases[0].seeds must be a whole number"},
        {START "'cases': [{" SEEDS ", 'seeds': 2000000}]}", "use fewer seeds"},
        {START "'cases': [{" SEEDS ", 'seeds': 1, 'tag': 1}]}",
         "cases[0].tag is not a known field"},
        {START "'cases': [{" SEEDS ", 'seeds': 1}, {" SEEDS ", 'seeds': 1}]}",
         "cases[1].id is used twice"},
        {START "'cases': [{'id': '../up', 'type': 'source', 'origin': ''}]}",
         "cases[0].id must be a short name"},
        {START "'cases': [{'id': 'a', 'type': 'dataset', 'origin': ''}]}",
         "cases[0].type, in this suite,"},
        {START "'cases': [{'id': 'a', 'type': 'source', 'origin': '', 'path': 'no.c'}]}",
         "cases[0].path: "},
        {START "'matrix': {'level': [2]}, 'cases': [{" SEEDS "}]}", "matrix.level[0] must be"},
        {START "'variables': {'data': null}}", "give one with --set data=VALUE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        put_json("m.json", examples[i][0]);
        g_auto(Manifest) manifest = {0};
        g_autoptr(GError) error = NULL;
        assert_false(manifest_load(&manifest, "m.json", NULL, &error));
        assert_holds(error->message, examples[i][1]);
    }
}

static char *ids_of(const char *const *settings, const char *filter, uint32_t sample) {
    g_auto(Manifest) manifest = {0};
    assert_true(manifest_load(&manifest, "m.json", settings, NULL));
    assert_true(manifest_select(&manifest, filter, sample, 0, NULL));
    GString *ids = g_string_new(NULL);
    VEC_EACH (unit, manifest.units)
        shell_append(ids, unit->id);
    return g_string_free(ids, false);
}

static void a_matrix_expands_in_order(void **state G_GNUC_UNUSED) {
    put_json("m.json", "\xef\xbb\xbf" START "'variables': {'n': 1},\r\n"
                       "'matrix': {'compiler': ['gcc', 'clang'], 'stripped': [true, false]},"
                       "'cases': [{" SEEDS ", 'seeds': '${n}'}]}");
    g_autofree char *all = ids_of(NULL, NULL, 0), *some = ids_of(LIST("n=3"), "gcc-O2$", 0);
    assert_string_equal(all, "g/1/gcc-O2 g/1/clang-O2 g/1/gcc-O2-symbols g/1/clang-O2-symbols");
    assert_string_equal(some, "g/1/gcc-O2 g/2/gcc-O2 g/3/gcc-O2");
    g_autofree char *one = ids_of(LIST("n=50"), NULL, 1), *five = ids_of(LIST("n=50"), NULL, 5);
    g_auto(GStrv) sample = g_strsplit(five, " ", -1);
    assert_int_equal(g_strv_length(sample), 5);
    assert_true(g_strv_contains((const char *const *)sample, one));
}

static void statistics_have_their_textbook_values(void **state G_GNUC_UNUSED) {
    assert_true(sign_test(0, 0) == 1 && sign_test(5, 5) == 1);
    assert_float_equal(sign_test(10, 0) * 1024, 2, 1e-6);
    assert_float_equal(sign_test(2, 8) * 1024, 2 * (1 + 10 + 45), 1e-4);
    assert_float_equal(sign_test(5100, 4900), 0.0466, 1e-4);
    Sample sample = {(double[]){40, 10, 20, 30}, 4, 4};
    assert_true(percentile(sample, 0) == 10 && percentile(sample, 0.5) == 25 &&
                percentile(sample, 1) == 40);
    assert_true(isnan(percentile((Sample){0}, 0.5)) && isnan(ratio_of(0, 0)));
}

static void matching_accounts_for_every_member(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        json_auto_t *a = json_object(), *b = json_object(), *missing = json_object(),
                    *extra = json_object();
        for (int i = 0; i < 12; i++)
            add_number(g_rand_boolean(random) ? a : b,
                       (char[]){(char)g_rand_int_range(random, 'a', 'e'), 0}, 1);
        double pairs = multiset_match(a, b, missing, extra);
        assert_true(pairs + multiset_size(missing) == multiset_size(a));
        assert_true(pairs + multiset_size(extra) == multiset_size(b));
        assert_true(multiset_match(missing, extra, NULL, NULL) == 0);
    }
}

static void mutations_change_one_token_of_code(void **state G_GNUC_UNUSED) {
    const char *text =
        "int f(int *p) { /* 1 + 2 */ puts(\"a < \\\" 3\");\n return p->x1 <<= 0 == 'a'; }";
    Arena arena = {0};
    json_auto_t *changes = json_object();
    Mutations found = mutations_find(&arena, text, strcspn(text, "{"), strlen(text), 1);
    VEC_EACH (mutation, found)
        set_text(changes, mutation_describe(&arena, text, mutation),
                 mutation_apply(&arena, text, mutation));
    assert_int_equal(json_object_size(changes), 3);
    assert_holds(get_text(changes, "line 2: == to !="), "<<= 0 != 'a'; }");
    assert_non_null(get_text(changes, "line 2: 0 to 1"));
    assert_non_null(get_text(changes, "line 2: 'a' to 'b'"));
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_manifests_name_the_field),
        cmocka_unit_test(a_matrix_expands_in_order),
        cmocka_unit_test(statistics_have_their_textbook_values),
        cmocka_unit_test(matching_accounts_for_every_member),
        cmocka_unit_test(mutations_change_one_token_of_code),
    };
    return cmocka_run_group_tests(tests, runs_enter, shell_leave);
}
