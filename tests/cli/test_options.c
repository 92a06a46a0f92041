// What holds for the options of every command.
#include "cli/sample.h"

static void a_value_may_follow_its_letter(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" decompile sample -fsquare -j1 -oout.c && grep ' square(' out.c");
    assert_shell(0, "echo 'int f(void) { return ONE + TWO; }' >a.c");
    assert_shell(0, "\"$ASSAY\" scan a.c -DONE=1 -D TWO=2 -UTHREE");
    assert_shell(0, "printf '\\357\\273\\277[{\"file\": \"a.c\",\\r\\n\"command\": \"cc a.c\"}]' "
                    ">A.JSON && \"$ASSAY\" scan A.JSON -DONE -DTWO");
    // These are values, whatever they look like.
    assert_shell(0, "\"$ASSAY\" scan --cflags '-DONE=1 -DTWO=2' a.c");
    assert_shell(0, "\"$ASSAY\" scan --cflags -DONE=1 --cflags=-DTWO=2 a.c");
    assert_refused("scan a.c --detectors -other", "'other'");
    assert_refused("functions -- -j4", "-j4: No such file");
}

static void the_output_gives_the_format(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" functions sample -o a.CSV && grep ^address, a.CSV");
    assert_shell(0, "\"$ASSAY\" functions sample -o a.csv --format json && grep '^{' a.csv");
    assert_refused("functions sample -o a.sarif", "functions has no format 'sarif'");
    assert_shell(0,
                 "\"$ASSAY\" functions sample -o a.sarif --format text && grep ' main ' a.sarif");
    assert_shell(0,
                 "\"$ASSAY\" inspect sample --profile fast --format json --shard 1/1 -o 1.shard && "
                 "\"$ASSAY\" merge 1.shard | grep '^{' && \"$ASSAY\" merge 1.shard --format text | "
                 "grep ^sample:");
}

static void no_input_is_written_over(void **state) {
    (void)state;
    static const char *const commands[] = {"verify sample --candidate",
                                           "decompile sample --notes",
                                           "inspect sample --yara",
                                           "cluster sample --index",
                                           "scan sample --baseline",
                                           "scan sample --changed-files",
                                           "scan --manifest",
                                           "bench history --history",
                                           "bench score run --baseline",
                                           "merge"};
    assert_shell(0, "echo mine >mine && ln mine hard");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *command = g_strconcat(commands[i], " mine -o hard", NULL);
        assert_refused(command, "hard: is an input, and would be lost");
    }
    assert_refused("cluster sample --index new -o ./new", "is an input");
    assert_shell(0, "touch square && \"$ASSAY\" disasm sample -f square -o square");
}

static void slips_get_a_hint(void **state) {
    (void)state;
    assert_refused("decompil sample", "did you mean 'decompile'");
    assert_refused("--format json functions sample", "a command comes before its options");
    assert_refused("decompile sample main", "give --function main");
    assert_refused("refine sample --resume --verbose", "--resume needs FILE, not '--verbose'");
    assert_refused("verify sample -c a.c --candidate=b.c", "--candidate takes one file");
    assert_refused("decompile sample --project ''", "needs the name of a folder");
    assert_shell(0, "mkdir none && \"$ASSAY\" cluster none | grep 'No files'");
    assert_refused("report sample --seed 1", "need --verify");
    assert_refused("scan --list --format json", "only text");
    assert_shell(
        0, "\"$ASSAY\" help bench run | grep -e --peer && \"$ASSAY\" -V | grep '^assay [0-9]'");
}

static void addresses_are_read_as_they_are_listed(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" functions sample -f square -o list.csv && "
                    "\"$ASSAY\" disasm sample -f square | tee expected | "
                    "awk 'NR == 2 { print $1 }' >bare && sed 's/.*/\"&\";/' bare >quoted");
    static const char *const ways[] = {"-f $(cat bare)", "--addresses-file list.csv",
                                       "--addresses-file quoted"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        assert_shell(0, "\"$ASSAY\" disasm sample %s | cmp - expected", ways[i]);
    assert_shell(0, "echo $(cat bare bare) >two");
    assert_refused("disasm sample --addresses-file two", "two:1: has several addresses");
}

static void every_command_tells_of_partial_work(void **state) {
    (void)state;
    static const char *const commands[] = {"functions", "verify --inputs 1", "decompile"};
    assert_shell(0, "echo 'nowhere name x' >bad.notes && head -c 3000 sample >cut");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        assert_shell(3, "\"$ASSAY\" %s sample -f square --notes bad.notes", commands[i]);
        assert_holds(shell_err, "bad.notes:1: not applied");
    }
    assert_shell(3, "\"$ASSAY\" decompile cut --project part");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_may_follow_its_letter),
        cmocka_unit_test(the_output_gives_the_format),
        cmocka_unit_test(no_input_is_written_over),
        cmocka_unit_test(slips_get_a_hint),
        cmocka_unit_test(addresses_are_read_as_they_are_listed),
        cmocka_unit_test(every_command_tells_of_partial_work),
    };
    return cmocka_run_group_tests(tests, sample_set_up, shell_leave);
}
