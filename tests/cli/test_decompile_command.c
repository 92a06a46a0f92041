#include "sample.h"

#include <jansson.h>

static void the_c_compiles_and_does_the_same(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" decompile hostile -o out.c");
    assert_string_equal(shell_out, "");
    assert_string_equal(shell_err, "");
    assert_shell(0, "gcc out.c -o again && ./again");
    assert_string_equal(shell_out, "=SUM(1,2) \"quoted\"\n\ncounter is 14\n");
    assert_shell(0, "cat out.c");
    assert_plain_ascii(shell_out);
}

static void a_project_builds_and_replaces_nothing(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" decompile sample --project new/project");
    assert_string_equal(shell_out, "");
    assert_shell(0, "make -sC new/project && new/project/build/sample");
    assert_holds(shell_out, "counter is 14");
    assert_refused("decompile sample --project new/project", "not an empty folder");
    assert_refused("decompile sample --project sample", "not an empty folder");
    assert_refused("decompile sample --project other -f main", "the whole file");
}

static void functions_are_chosen_by_name_or_address(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" decompile sample --function square | tee one.c && gcc -c one.c");
    assert_holds(shell_out, "square(");
    assert_null(strstr(shell_out, "main("));
    assert_shell(0, "nm sample | grep ' square$' >nm.txt && cut -c1-16 nm.txt >plain.txt && "
                    "printf '\\357\\273\\277# saved on Windows\\r\\n\\r\\n 0X%%s \\r\\n' "
                    "$(cat plain.txt) >saved.txt");
    const char *const ways[] = {"--addresses-file nm.txt", "--addresses-file plain.txt",
                                "--addresses-file saved.txt", "-f 0x$(cat plain.txt) -f square"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        assert_shell(0, "\"$ASSAY\" decompile sample %s | cmp - one.c", ways[i]);
}

static void json_describes_each_function(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" decompile hostile --format json --stats -o decompile.json");
    assert_holds(shell_err, "simplify");
    assert_follows_schema("decompile");
    assert_shell(0, "\"$ASSAY\" decompile sample -f square --format jsonl");
    json_t *function = json_loads(shell_out, 0, NULL), *lines;
    const char *name, *c, *printed;
    assert_int_equal(json_unpack(function, "{s:s,s:s,s:o,s:{s:s}}", "name", &name, "c", &c, "lines",
                                 &lines, "stages", "print", &printed),
                     0);
    assert_string_equal(name, "square");
    assert_string_equal(printed, "ok");
    assert_holds(c, "return");
    assert_true(json_array_size(lines) > 0);
    json_decref(function);
}

static void dumps_show_the_ir(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" decompile sample -f square --dump lift");
    size_t lifted = strlen(shell_out);
    assert_shell(0, "\"$ASSAY\" decompile sample -f square --dump simplify");
    assert_holds(shell_out, "mul");
    assert_true(strlen(shell_out) < lifted);
}

static void output_is_the_same_for_any_number_of_jobs(void **state) {
    (void)state;
    assert_shell(0, "for jobs in 1 2 7; do "
                    "\"$ASSAY\" decompile /usr/bin/true --format json -j$jobs >$jobs.json; done; "
                    "grep -q '\"main\"' 1.json && cmp 1.json 2.json && cmp 1.json 7.json");
}

static void one_bad_function_leaves_the_others(void **state) {
    (void)state;
    assert_shell(0, "gcc -shared \"$TESTS/cli/programs/broken.s\" -o broken.so");
    assert_shell(3, "\"$ASSAY\" decompile broken.so -o broken.c");
    assert_holds(shell_err, "broken at 0x");
    assert_shell(0, "gcc -c broken.c && cat broken.c");
    assert_holds(shell_out, "return 7;");
    assert_shell(3, "\"$ASSAY\" decompile broken.so --format json -o decompile.json");
    assert_follows_schema("decompile");
}

static void colour_follows_the_terminal(void **state) {
    (void)state;
    assert_shell(0, "NO_COLOR= " ON_TERMINAL("\"$ASSAY\" decompile sample") " | tee coloured");
    assert_holds(shell_out, "\033[35mreturn\033[0m");
    assert_shell(
        0, "NO_COLOR=1 " ON_TERMINAL(
               "\"$ASSAY\" decompile sample") " >plain && "
                                              "sed 's/\033\\[[0-9]*m//g' coloured | cmp - plain");
}

static void bad_usage_is_refused(void **state) {
    (void)state;
    assert_refused("decompile sample --dump parse", "lift, simplify or notes");
    assert_refused("decompile sample -f squar", "did you mean 'square'");
    assert_refused("decompile sample -f puts", "is imported");
    assert_refused("decompile sample -f 0x1", "no function holds 0x1");
    assert_refused("decompile sample --addresses-file /dev/null", "no addresses");
    assert_refused("decompile sample --addresses-file sample", "is binary");
    assert_shell(0, "printf '0x1000\\nsquare\\n' >names.txt");
    assert_refused("decompile sample --addresses-file names.txt", "names.txt:2: 'square'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_c_compiles_and_does_the_same),
        cmocka_unit_test(a_project_builds_and_replaces_nothing),
        cmocka_unit_test(functions_are_chosen_by_name_or_address),
        cmocka_unit_test(json_describes_each_function),
        cmocka_unit_test(dumps_show_the_ir),
        cmocka_unit_test(output_is_the_same_for_any_number_of_jobs),
        cmocka_unit_test(one_bad_function_leaves_the_others),
        cmocka_unit_test(colour_follows_the_terminal),
        cmocka_unit_test(bad_usage_is_refused),
    };
    return cmocka_run_group_tests(tests, sample_set_up, shell_leave);
}
