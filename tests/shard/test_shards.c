// A merge of shards gives what an undivided run does.
#include "base/shard.h"
#include "cli/sample.h"

#define SCRIPTED "python3 -S \"$TESTS/../bench/peers/scripted_model.py\" script.json "
#define REFINE "\"$ASSAY\" refine sample.so --model m --inputs 20 --retries 0 "

// Takes out what differs between any two runs: times, and the ids that STIX and MISP draw anew.
#define STEADY                                                                                     \
    "sed -E 's/seconds(\": ?|<.th><td>)[-+.e0-9]+//g; s/[-0-9]{10}T[:.0-9]+Z//g; "                 \
    "s/\"(timestamp|date)\": ?\"[-0-9]+\"//g; s/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}//g'"

static int set_up(void **state) {
    if (sample_set_up(state))
        return -1;
    g_setenv("XDG_CACHE_HOME", *state, true);
    g_setenv("XDG_STATE_HOME", *state, true);
    return shell(
        "gcc -O1 -shared -fPIC -s \"$TESTS/refine/programs/sample.c\" -o sample.so && "
        "mkdir set && cp sample sample.so set && cp hostile \"set/$(printf 'a\\377 b')\" && "
        "head -c 900 sample >set/cut && echo text >set/-note");
}

// `command` is run as each of `count` shards, which go in a new folder.
static void divide(const char *prefix, const char *command, unsigned count) {
    assert_shell(0, "rm -rf parts && mkdir parts");
    for (unsigned i = 1; i <= count; i++)
        assert_shell(0, "%s %s --shard %u/%u -o parts/%u.shard", prefix, command, i, count, i);
}

static void assert_merges(const char *whole, const char *format, int status) {
    assert_shell(status, "%s --format %s >whole.out", whole, format);
    assert_shell(status, "\"$ASSAY\" merge parts --format %s -o merged.out", format);
    assert_shell(0, "test -s whole.out && " STEADY " whole.out >a && " STEADY
                    " merged.out | diff a -");
}

static void every_piece_goes_to_one_shard_and_the_shares_are_even(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        enum { MOST = 60, HEAVIEST = 1000 };
        uint64_t weights[MOST], least = UINT64_MAX, most = 0;
        unsigned owners[MOST] = {0}, pieces = g_rand_int_range(random, 0, MOST),
                 count = g_rand_int_range(random, 1, 9);
        for (unsigned i = 0; i < pieces; i++)
            weights[i] = g_rand_int_range(random, 0, HEAVIEST);
        for (unsigned number = 1; number <= count; number++) {
            g_autoptr(Shards) shard = shard_new(number, count, (const char *[]){"x", NULL}, NULL);
            g_autofree bool *chosen = shard_choose(shard, weights, pieces);
            uint64_t sum = 0;
            for (unsigned i = 0; i < pieces; i++) {
                owners[i] += chosen[i];
                sum += chosen[i] ? weights[i] : 0;
            }
            least = MIN(least, sum);
            most = MAX(most, sum);
        }
        for (unsigned i = 0; i < pieces; i++)
            assert_int_equal(owners[i], 1);
        assert_true(most - least < HEAVIEST);
    }
}

static void inspect_merges_in_every_format(void **state) {
    (void)state;
    static const char *const formats[] = {"text",  "json", "jsonl", "csv",
                                          "sarif", "html", "stix",  "misp"};
    const char *command = "\"$ASSAY\" inspect set absent --profile fast --explain";
    divide("", command, 3);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        assert_merges(command, formats[i], 3);
    // Some of these have nothing to do.
    assert_shell(0, "echo 'rule each { condition: true }' >any.yar");
    command = "\"$ASSAY\" inspect sample --yara any.yar --fail-on info";
    divide("", command, 3);
    assert_merges(command, "json", 1);
    divide("", "\"$ASSAY\" inspect --format csv set/cut set/-note", 2);
    assert_shell(0, "mv set away; \"$ASSAY\" merge parts/2.shard parts/1.shard; mv away set");
    assert_holds(shell_out, "\nset/-note,");
}

static void only_the_whole_of_one_run_is_merged(void **state) {
    (void)state;
#define FAST "\"$ASSAY\" inspect set --profile fast"
    divide("", FAST, 7);
    assert_refused("merge parts/[1346].shard", "of 7 shards, these are missing: 2,5,7;");
    assert_refused("merge parts/[15].shard", "these are missing: 2-4,6-7;");
    assert_refused("merge parts/[1-6].shard", "this one is missing: 7;");
    assert_refused("merge parts parts/3.shard", "are both shard 3/7");
    assert_refused("merge parts -o parts", "is a folder");
    assert_refused("merge parts --format dot", "inspect has no format 'dot'");
    assert_refused("merge parts --out run", "--out is for");
    assert_refused("merge sample", "is not a shard");
    assert_refused("merge set", "has no file named *.shard");
    assert_refused("inspect set --shard 0/7", "K from 1 to N");
    assert_refused("inspect set --shard 8/7", "K from 1 to N");
    assert_refused("inspect set --shard 1/10001", "N up to 10000");
    static const char *const cases[][2] = {
        {FAST " --shard 1/6", "different runs: one has 6 shards, the other 7"},
        {FAST " --shard 1/7 --explain",
         "different runs: `inspect --profile=fast --explain -- set`"},
        {"echo >>set/-note; " FAST " --shard 1/7; echo text >set/-note", "their inputs"},
        {"head -c -1 parts/1.shard", "cut short or damaged; run shard 1/7 again"},
        {"sed 2s/file/File/ parts/1.shard", "cut short or damaged"},
        {"true", "cut short or damaged"},
        {"sed '1s/:\"/:\"9/' parts/1.shard", "was made by Assay 9"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_shell(0, "{ %s; } >other", cases[i][0]);
        assert_refused("merge parts/[2-7].shard other", cases[i][1]);
    }
    // Neither the order of the options nor the machine's own choices make another run.
    assert_shell(0, "\"$ASSAY\" inspect --shard=1/7 -j1 --profile=fast set >other");
    assert_shell(3, "\"$ASSAY\" merge parts/[2-7].shard other");
}

static void refine_asks_the_same_and_prints_the_same(void **state) {
    (void)state;
    assert_shell(0, "printf %%s '[{\"say\": \"```c\\n{function}\\n```\"}]' >script.json");
    const char *command = SCRIPTED REFINE "--endpoint {endpoint}";
    divide("ask() { \"$@\" && cat requests.jsonl >>all; }; ask", command, 3);
    assert_shell(0, "sort all >asked");
    assert_merges(command, "json", 0);
    assert_shell(0, "grep -q 'functions that it calls' asked && sort requests.jsonl | cmp - asked");
    assert_shell(0, "\"$ASSAY\" merge parts | grep 'int next('");
    assert_shell(0, "cp sample.so kept && echo >>sample.so");
    assert_refused("merge parts", "the inputs here are not those that the shards had");
    assert_shell(0, "mv kept sample.so");
    assert_shell(2, SCRIPTED REFINE "--endpoint {closed} --shard 1/2 -o dead.shard");
    assert_shell(1, "test -e dead.shard");
}

static void names_are_saved_by_the_merge(void **state) {
    (void)state;
    assert_shell(
        0, "printf %%s '[{\"say\": \"{\\\"comment\\\": \\\"Counts.\\\", \\\"names\\\": {}}\"}]' "
           ">script.json");
    const char *command = SCRIPTED REFINE "--endpoint {endpoint} --callees false --names-only n";
    divide("", command, 2);
    assert_string_equal(shell_err, "");
    assert_shell(0, "test ! -e n && \"$ASSAY\" merge parts >merged.c && mv n merged.notes");
    assert_shell(0, "%s | cmp - merged.c && grep Counts n && cmp n merged.notes", command);
}

static void a_benchmark_merges_with_its_kept_files(void **state) {
    (void)state;
    assert_shell(0, "mkdir cases && for n in 1 2 3; do echo \"int f(int x) { return x * $n; }\" "
                    ">cases/$n.c; done && echo 'echo \"int f(int x) { return x; }\"' >peer && "
                    "echo '{\"schema_version\": 1, \"suite\": \"decompile\", \"matrix\": "
                    "{\"compiler\": [\"gcc\"], \"level\": [\"-O1\"]}, \"cases\": [{\"id\": \"c\", "
                    "\"origin\": \"test\", \"type\": \"folder\", \"path\": \"cases\"}]}' >m.json");
    const char *command = "\"$ASSAY\" bench run m.json --peer 'wrong=sh peer' --history h";
    divide("", command, 2);
    assert_shell(0, "test ! -e bench-runs && test ! -e h");
    assert_shell(
        0, "\"$ASSAY\" merge parts --out run --format json >merged.out && mv run merged && rm h");
    assert_shell(0, "%s --out run --format json >whole.out", command);
    assert_shell(0, "diff -r run/kept merged/kept && test -x merged/kept/c/2/*/wrong/reproduce.sh");
    assert_shell(0, "cmp run/rows.jsonl merged/rows.jsonl && \"$ASSAY\" bench score merged");
    assert_shell(0, "sed '/^  \"timing\"/,/^  }/d' whole.out >a && "
                    "sed '/^  \"timing\"/,/^  }/d' merged.out | diff a -");
    assert_shell(0, "echo >>cases/1.c && %s --shard 1/2 -o parts/1.shard", command);
    assert_refused("merge parts", "their inputs or tools differed");
}

static void scan_merges_with_its_labels_and_its_baseline(void **state) {
    (void)state;
    static const char *const formats[] = {"text", "json", "jsonl", "sarif"};
    assert_shell(0, "cp -R \"$TESTS/../bench/reachability/inactive\" project");
    const char *command = "\"$ASSAY\" scan --manifest project/builds.json -DX --no-index";
    divide("", command, 2);
    assert_merges(command, "json", 1);
    assert_shell(0, "grep -q inactive merged.out");

    assert_shell(0, "mkdir two && echo 'void put(char *to) { to[COUNT] = 1; }' >two/a.c && "
                    "echo 'void put(char *); int main(void) { char b[4]; put(b); }' >two/b.c && "
                    "echo 'int *p; int cut(int x) { int zero = 0; return x / zero; }' >two/c.c");
    command = "\"$ASSAY\" scan two sample.so sample -DCOUNT=4 --no-index --baseline known";
    assert_shell(0, "\"$ASSAY\" scan two/c.c --baseline known --update-baseline");
    divide("", command, 3);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        assert_merges(command, formats[i], 1);
    assert_shell(0, "grep -q stack-overflow merged.out");

    g_autofree char *updating = g_strconcat(command, " --update-baseline --stats", NULL);
    assert_shell(0, "cp known before");
    divide("", updating, 3);
    assert_shell(0, "cmp known before && \"$ASSAY\" merge parts");
    assert_holds(shell_err, "from the index: 3 units");
    assert_shell(0,
                 "mv known merged.known && cp before known && %s && cmp known merged.known && ! "
                 "cmp known before",
                 updating);
    assert_shell(0, "echo >>two/a.c && %s --shard 1/3 -o parts/1.shard", updating);
    assert_refused("merge parts", "shard 2/3 is of a different run");
    assert_refused("scan two --changed-files - --shard 1/2", "a merge could not read that again");
}

static void the_job_array_writes_a_shard_for_each_task(void **state) {
    (void)state;
    assert_shell(0,
                 "rm -rf parts; for k in 1 2; do SLURM_ARRAY_TASK_ID=$k "
                 "\"$TESTS/../packaging/assay.sbatch\" 2 parts inspect set --profile fast; done; "
                 "ls parts");
    assert_string_equal(shell_out, "1.shard\n2.shard\n");
    assert_merges(FAST, "text", 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_piece_goes_to_one_shard_and_the_shares_are_even),
        cmocka_unit_test(inspect_merges_in_every_format),
        cmocka_unit_test(only_the_whole_of_one_run_is_merged),
        cmocka_unit_test(refine_asks_the_same_and_prints_the_same),
        cmocka_unit_test(names_are_saved_by_the_merge),
        cmocka_unit_test(a_benchmark_merges_with_its_kept_files),
        cmocka_unit_test(scan_merges_with_its_labels_and_its_baseline),
        cmocka_unit_test(the_job_array_writes_a_shard_for_each_task),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
