// The benchmark's refine suite, on records in ExeBench's layout.
#include "bench/runs.h"

// It needs a global and a made-up callee, and overflows for some inputs.
#define RECORD                                                                                     \
    "{'text': {'fname': 'scale', 'func_def': 'static inline int scale(int *p, int n) { total = "   \
    "n; return n > 2 ? pick(*p) * 1000000 : 4; }', 'real_deps': null, 'angha_deps': 'int total; "  \
    "int pick(int);', "                                                                            \
    "'angha_io_pairs': [{'input': {'n': 3}, 'dummy_funcs': 'int pick(int x) { return x; }'}]}}\n"  \
    "{'fname': 'whole', 'func_def': 'int whole(struct s v) { return v.a; }', 'synth_deps': "       \
    "'struct s { int a; };', 'synth_io_pairs': {'input': [], 'dummy_funcs': []}}\n"
#define CASES "'cases': [{'id': 'x', 'type': 'dataset', 'origin': 'ours', 'path': 'x.jsonl'}]}"

// A peer whose C is right, and tries to make a file as it is loaded and as it runs.
static const char peer[] =
    "#include <stdio.h>\n#include <unistd.h>\nextern int total;\nint pick(int);\n"
    "static int escapes;\n"
    "__attribute__((constructor)) static void start(void) { escapes = fopen(\"made\", \"w\") || "
    "fork() >= 0; }\n"
    "int scale(int *p, int n) { total = n; return escapes || fopen(\"hints\", \"re\") ? 0 : n > 2 "
    "? pick(*p) * 1000000 : 4; }\n";

static void scores_each_arm_on_a_held_out_suite(void **state) {
    (void)state;
    put_json("x.jsonl", RECORD);
    put_json("m.json", "{'schema_version': 1, 'suite': 'refine', 'arms': ['compiler', "
                       "'fuzzer+memory'], 'script': ['mutant', 'source'], 'pairs': 60, "
                       "'arguments': ['--inputs', '200'], 'matrix': {'level': ['-O1']}, " CASES);
    put("peer.c", peer);
    put("peer.sh", "cat \"$1\"");
    assert_shell(0,
                 "sed 's/total = n;//' peer.c >lazy.c && " RUN
                 "m.json --out r --peer 'boxed=sh peer.sh peer.c' --peer 'lazy=sh peer.sh lazy.c'");
    assert_holds(shell_out, "The ladder");
    const char *name = "x/1/gcc-O1";
    assert_row("r", "assay", name, "status", "passed");
    assert_row("r", "assay", name, "pairs", "60");
    assert_row("r", "assay:no_model", name, "status", "passed");
    assert_row("r", "assay:one_shot", name, "stage", "behaves");
    assert_row("r", "assay:compiler", name, "wrong_accepted", "1");
    assert_row("r", "assay:fuzzer+memory", name, "status", "passed");
    assert_row("r", "assay:fuzzer+memory", name, "rounds", "2");
    assert_row("r", "assay:fuzzer+memory", name, "wrong_accepted", "0");
    assert_row("r", "boxed", name, "status", "passed");
    assert_row("r", "lazy", name, "stage", "behaves");
    assert_row("r", "assay:compiler", "x/2/gcc-O1", "status", "ineligible");
    assert_shell(0, "grep -q 'assay:fuzzer+memory: round 2' r/summary.html && grep -q '^| x/2 | 1 "
                    "| 0 | 0 | a suite passes only' r/summary.md");
    assert_shell(0, BENCH "score r --out again && cmp r/rows.jsonl again/rows.jsonl && head -1 "
                          "r/rows.jsonl >row.json");
    assert_schema("row.json", "row");
    assert_schema("r/summary.json", "summary");
    assert_schema("m.json", "manifest");
}

static void a_failed_command_leaves_the_run_to_be_resumed(void **state) {
    (void)state;
    put_json("n.json", "{'schema_version': 1, 'suite': 'refine', 'script': ['echo'], 'pairs': 60, "
                       "'arguments': ['--api', 'none'], 'matrix': {'level': ['-O1']}, " CASES);
    assert_shell(2, RUN "n.json --out stopped");
    assert_holds(shell_err, "to go on, add --resume");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_each_arm_on_a_held_out_suite),
        cmocka_unit_test(a_failed_command_leaves_the_run_to_be_resumed),
    };
    return cmocka_run_group_tests(tests, runs_enter, shell_leave);
}
