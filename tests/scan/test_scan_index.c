// The index: what it spares, what makes it stale, and that no mishap makes it wrong.
#include "scan/index/store.h"
#include "shell.h"

#include <signal.h>
#include <sys/resource.h>

#define SCAN "$ASSAY scan a.c b.c --index ix "

static void put(const char *path, const char *text) {
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

static int start_afresh(void **state) {
    (void)state;
    put("a.c", "#include \"odd $ #.h\"\nint b(void);\nint a(void) { return 1 / (b() + N); }\n");
    put("b.c", "int first(int n) { return n + 1; }\nint b(void) { return 0; }\n");
    put("odd $ #.h", "#define N 0\n");
    return shell("rm -rf ix");
}

#define assert_spares(counts, ...)                                                                 \
    do {                                                                                           \
        assert_shell(1, __VA_ARGS__ " --stats");                                                   \
        assert_holds(shell_err, "from the index: " counts);                                        \
    } while (0)

static void test_only_what_changed_is_done_again(void **state) {
    (void)state;
    assert_spares("0 units, 0 functions", SCAN);
    assert_spares("2 units, 3 functions", "touch a.c b.c && " SCAN);
    assert_spares("1 units, 2 functions", "sed -i '1s/n + 1/n * n - 2/; 1i// moved' b.c && " SCAN);
    assert_spares("2 units, 0 functions", SCAN "--profile deep");
    assert_spares("2 units, 3 functions", SCAN);
    assert_spares("0 units, 0 functions", SCAN "--no-index");
    // The size and the time stay the same.
    assert_shell(0, "cp -p odd*.h old && sed -i s/0/1/ odd*.h && touch -r old odd*.h && " SCAN);
}

static void test_another_compiler_or_assay_starts_afresh(void **state) {
    (void)state;
    put("cc", "#!/bin/sh\nexec $BEHIND \"$@\"\n");
    assert_spares("0 units", "chmod +x cc && BEHIND=gcc CC=./cc " SCAN);
    assert_spares("2 units", "BEHIND=gcc CC=./cc " SCAN);
    assert_spares("0 units", "BEHIND=gcc CPATH=. CC=./cc " SCAN);
    assert_spares("0 units", "echo >> cc && BEHIND=gcc CC=./cc " SCAN);
    assert_spares("0 units", "BEHIND=aarch64-linux-gnu-gcc CC=./cc " SCAN);
    assert_spares("0 units", "CC=clang " SCAN);
    assert_spares("2 units", "CC=clang " SCAN);
    assert_spares("0 units, 0 functions",
                  "cp $ASSAY other && echo >> other && ASSAY=./other && CC=clang " SCAN);
}

static void test_an_edit_during_the_scan_is_not_missed(void **state) {
    (void)state;
    put("cc", "#!/bin/sh\ngcc \"$@\" || exit\ncase $* in *a.c*) sed -i s/0/1/ odd*.h; esac\n");
    assert_shell(1, "chmod +x cc && CC=./cc " SCAN);
    assert_shell(0, "CC=./cc " SCAN);
}

// The compiler notes each use of the precompiled form, and may lose it first.
static void test_a_forced_header_is_compiled_once_and_still_watched(void **state) {
    (void)state;
    put("cc", "#!/bin/sh\nfor w; do test -f $w.gch && $LOSE $w.gch; done\nexec gcc \"$@\"\n");
    put("note", "#!/bin/sh\necho >> uses\n");
    put("n.h", "#define N 0\n");
    put("forced.h", "#include \"n.h\"\nstatic inline int shared(void) { return 1 / 0; }\n");
    assert_shell(0, "chmod +x cc note && mkdir many && for i in 1 2 3 4 5 6; do "
                    "echo \"int f$i(void) { int n = N; return 1 / n; }\" > many/$i.c; done");
#define MANY "CC='./cc -include forced.h' $ASSAY scan many --format json "
    assert_shell(1, "LOSE=./note " MANY "--index ix -o with");
    assert_shell(1, "LOSE=rm " MANY "--no-index --jobs 1 -o without");
    assert_shell(0, "cmp with without && test $(wc -l < uses) = 6");
    assert_shell(1, "sed -i s/0/1/ n.h && LOSE=: " MANY "--index ix --format text");
    assert_holds(shell_out, "1 finding");
}

static void test_damage_is_never_trusted(void **state) {
    (void)state;
    static const char *const harms[] = {
        "truncate -s -1 $f",
        "printf '\\377' | dd of=$f bs=1 seek=$(($(wc -c < $f) - 9)) conv=notrunc",
        "printf '\\002' | dd of=$f bs=1 seek=12 conv=notrunc", // a later format
        "cp b.entry $f; test $f != $first || : > $f", "rm $f; mkfifo $f"};
    assert_shell(1, SCAN "--format json -o cold.json");
    for (size_t i = 0; i < G_N_ELEMENTS(harms); i++) {
        assert_shell(0, "set ix/*; first=$1; cp $1 b.entry; for f; do %s; done", harms[i]);
        assert_spares("0 units, 0 functions", SCAN);
        assert_shell(0, SCAN "--format json | cmp - cold.json");
    }
}

static void test_scans_share_it_and_may_be_killed(void **state) {
    (void)state;
    assert_shell(1, SCAN "--no-index --format json -o cold.json");
    assert_shell(0, "for t in 0.02 0.04 0.06 0.1; do timeout -s KILL $t " SCAN "> /dev/null &" SCAN
                    "--format json > $t.json & done; wait; "
                    "for f in 0.*.json; do cmp $f cold.json || exit; done");
    assert_spares("2 units, 3 functions", SCAN);
}

static void test_a_full_disk_leaves_no_part_of_an_entry(void **state) {
    (void)state;
    Index *index;
    Arena arena = {0};
    struct rlimit before;
    assert_true(index_open("ix", &index, NULL));
    g_autoptr(GString) draft = g_string_append(store_draft(), "longer than the room that is left");
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){30, before.rlim_max});
    store_write(index, 1, draft);
    setrlimit(RLIMIT_FSIZE, &before);
    const char *problem = index_close(index, &arena);
    assert_holds(problem, "cannot be written");
    assert_shell(0, "rmdir ix");
    arena_free(&arena);
}

static void test_where_it_lives_and_how_large(void **state) {
    (void)state;
    assert_shell(0, "$ASSAY scan b.c --no-index && test ! -e .cache/assay/scan && $ASSAY scan b.c "
                    "&& stat -c %%a .cache/assay/scan");
    assert_holds(shell_out, "700");
    assert_shell(2, "$ASSAY scan b.c --index a.c");
    assert_holds(shell_err, "a.c: cannot hold the index");
    assert_shell(0, "XDG_CACHE_HOME=$PWD/a.c $ASSAY scan b.c");
    assert_holds(shell_err, "will not be quicker");
    assert_shell(
        0, "mkdir ix && old() { truncate -s $2 ix/$1 && touch -d \"$3 days ago\" ix/$1; } && "
           "e=000000000000000 && old ${e}1.assay-index 600M 3 && old ${e}2.assay-index 600M 2 && "
           "old notes 2G 90 && $ASSAY scan b.c --index ix && ls ix/notes ix/${e}2* && ! ls "
           "ix/${e}1* && "
           "old ${e}2.assay-index 1 31 && $ASSAY scan b.c -DNEW --index ix && ! ls ix/${e}2*");
}

static void test_names_in_directives(void **state) {
    (void)state;
    Arena arena = {0};
    Words quoted = {0}, angled = {0};
    bool computes = false;
    headers_named(
        "# include \"a b.h\"\n\"not.h\"\n#if X < 2 && \\\r\n HAS(<c.h>)\n#error \"in words\"\n",
        &quoted, &angled, &computes, &arena);
    assert_true(quoted.count == 1 && angled.count == 1 && !computes);
    assert_string_equal(quoted.at[0], "a b.h");
    assert_string_equal(angled.at[0], "c.h");
    headers_named("#include NAME", &quoted, &angled, &computes, &arena);
    assert_true(computes);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_only_what_changed_is_done_again, start_afresh),
        cmocka_unit_test_setup(test_another_compiler_or_assay_starts_afresh, start_afresh),
        cmocka_unit_test_setup(test_an_edit_during_the_scan_is_not_missed, start_afresh),
        cmocka_unit_test_setup(test_a_forced_header_is_compiled_once_and_still_watched,
                               start_afresh),
        cmocka_unit_test_setup(test_damage_is_never_trusted, start_afresh),
        cmocka_unit_test_setup(test_scans_share_it_and_may_be_killed, start_afresh),
        cmocka_unit_test_setup(test_a_full_disk_leaves_no_part_of_an_entry, start_afresh),
        cmocka_unit_test_setup(test_where_it_lives_and_how_large, start_afresh),
        cmocka_unit_test(test_names_in_directives),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
