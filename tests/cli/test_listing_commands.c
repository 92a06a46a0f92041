#include "sample.h"

static const char *const commands[] = {"functions", "disasm", "xrefs", "strings", "callgraph"};

// The rows of a listing, with only the columns that `fields` names for cut.
static const char *rows(const char *arguments, const char *fields) {
    assert_shell(0, "\"$ASSAY\" %s --format csv -o rows.csv && tail -n+2 rows.csv | cut -d, -f%s",
                 arguments, fields);
    return shell_out;
}

static void functions_are_found_without_symbols(void **state) {
    (void)state;
    assert_shell(0, "strip sample -o stripped");
    g_autofree char *named = g_strdup(rows("functions sample", "1-4,6"));
    assert_string_equal(rows("functions stripped", "1-4,6"), named);
    assert_string_equal(rows("functions stripped -f main", "5,6"), "main,main address-taken\n");
    assert_string_equal(rows("functions sample -f square", "3-6"), "1,1,square,\n");
    assert_shell(0, "\"$ASSAY\" functions sample -f square -o listed");
    assert_string_equal(rows("functions sample --addresses-file listed", "5"), "square\n");
}

static void instructions_show_names_and_strings(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" disasm sample -f main");
    assert_true(g_str_has_prefix(shell_out, "main:\n"));
    assert_holds(shell_out, "push rbp\n");
    assert_holds(shell_out, "; printf\n");
    assert_holds(shell_out, "; \"counter is %d\\n\"\n");
    assert_null(strstr(shell_out, "imul"));
    assert_shell(0, "gcc -shared \"$TESTS/cli/programs/broken.s\" -o broken.so");
    assert_shell(3, "\"$ASSAY\" disasm broken.so");
    assert_holds(shell_out, "; incomplete: the bytes are no instruction");
    assert_holds(shell_out, "mov eax, 0x7");
}

static void references_go_both_ways(void **state) {
    (void)state;
    assert_string_equal(rows("xrefs sample counter", "3"), "read\nwrite\nread\n");
    assert_true(g_str_has_prefix(rows("xrefs sample puts", "2"), "hostile+0x"));
    assert_string_equal(rows("xrefs sample counter -f main", "3,5"), "read,counter\n");
    assert_holds(rows("xrefs sample -f main", "3,5"), "call,square\ncall,hostile\naddress,");
    assert_string_equal(rows("xrefs sample 0x$(nm sample | sed -n 's/ T square//p')", "3"),
                        "call\n");
    assert_refused("xrefs sample 0xffffff00", "none of its sections");
    assert_refused("xrefs sample squar", "did you mean 'square'");
}

static void strings_name_their_users(void **state) {
    (void)state;
    assert_string_equal(rows("strings sample -f main", "2-"), "1,counter is %d\\n,main\n");
    assert_holds(rows("strings sample -f hostile", "3"), "\"'=SUM");
    assert_holds(rows("strings sample", "3"), "unused");
    assert_null(strstr(rows("strings sample --min-length 7", "3"), "unused"));
}

static void calls_are_followed_to_a_depth(void **state) {
    (void)state;
    assert_string_equal(rows("callgraph sample -f main --depth 1", "2,4-"),
                        "main,square,1,local\nmain,hostile,1,local\nmain,printf,1,import\n");
    assert_holds(rows("callgraph sample -f main", "2,4"), "hostile,puts\n");
    assert_shell(
        0, "\"$ASSAY\" callgraph sample -f hostile --format dot | sed 's/f[0-9a-f]\\{4,\\}/N/g'");
    assert_holds(shell_out,
                 "N [label=\"hostile\"];\n    N [label=\"puts\", style=dashed];\n    N -> N;\n}\n");
    assert_refused("callgraph sample --depth 2", "--function");
}

static void json_follows_the_schemas(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        assert_shell(0, "\"$ASSAY\" %s hostile --format json -o %s.json", commands[i], commands[i]);
        assert_follows_schema(commands[i]);
    }
}

static void hostile_names_stay_text(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        assert_shell(0, "\"$ASSAY\" %s hostile", commands[i]);
        assert_plain_ascii(shell_out);
    }
}

static void each_command_has_help_with_an_example(void **state) {
    (void)state;
    assert_shell(
        0, "for name in $(\"$ASSAY\" --help | sed -n 's/^  \\([a-z]*\\)  .*/\\1/p'); do "
           "\"$ASSAY\" $name --help | grep -A3 ^Example | grep \"assay $name\" || exit 1; done");
    assert_holds(shell_out, "assay callgraph");
}

static void bad_input_gets_one_line(void **state) {
    (void)state;
    assert_shell(0, "echo text >text && : >empty && head -c 300 sample >cut && cp sample other && "
                    "printf '\\363' | dd of=other bs=1 seek=18 conv=notrunc");
    assert_refused("functions missing", "missing: ");
    assert_refused("functions .", "is a folder");
    assert_refused("functions text", "text: ");
    assert_refused("functions empty", "empty: ");
    assert_refused("functions cut", "cut short");
    assert_refused("functions other", "RISC-V");
    assert_refused("functions", "needs FILE");
    assert_refused("functions sample sample", "one too many");
    assert_refused("functions sample --format dot", "no format 'dot'");
    assert_refused("functions sample --jobs 0", "from 1 to");
    assert_refused("functions sample --colour", "--help");
    assert_refused("function sample", "not a command");
    assert_refused("sample", "a command comes first");
}

static void output_is_written_whole_or_not_at_all(void **state) {
    (void)state;
    assert_refused("functions sample -o ./sample", "would be lost");
    assert_refused("functions sample -o no/such/folder", "cannot be written");
    assert_refused("functions sample >/dev/full", "cannot be written");
    assert_shell(0, "echo before >kept");
    assert_refused("functions sample -f nothing -o kept", "no function");
    assert_shell(2, "trap '' XFSZ; ulimit -f 1; \"$ASSAY\" disasm sample -o kept");
    assert_shell(0, "cat kept*");
    assert_string_equal(shell_out, "before\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_found_without_symbols),
        cmocka_unit_test(instructions_show_names_and_strings),
        cmocka_unit_test(references_go_both_ways),
        cmocka_unit_test(strings_name_their_users),
        cmocka_unit_test(calls_are_followed_to_a_depth),
        cmocka_unit_test(json_follows_the_schemas),
        cmocka_unit_test(hostile_names_stay_text),
        cmocka_unit_test(each_command_has_help_with_an_example),
        cmocka_unit_test(bad_input_gets_one_line),
        cmocka_unit_test(output_is_written_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, sample_set_up, shell_leave);
}
