// bench/starts measures real libraries; these are the rules, one by one.
#include "shell.h"

#define PROGRAMS "\"$TESTS/signatures/programs\""

static void build(const char *triple) {
    assert_shell(0,
                 "%s-gcc -O2 -ffunction-sections -c " PROGRAMS
                 "/library.c && rm -f lib.a && ar rc lib.a library.o && "
                 "%s-gcc -O2 " PROGRAMS
                 "/user.c lib.a -o twin.exe && %s-strip twin.exe -o stripped && "
                 "$ASSAY signatures lib.a -o lib.json",
                 triple, triple, triple);
}

#define NAMES " | awk '$5 ~ /^(mix|fold|by_.*|say_.*)$/ { print $1, $5 }'"

static void check_names(const char *signatures) {
    assert_shell(0,
                 "$ASSAY functions twin.exe" NAMES " >expected && test $(wc -l <expected) = 6 && "
                 "$ASSAY functions stripped --signatures %s | tee listed" NAMES
                 " | diff expected - && "
                 "! grep nothing listed",
                 signatures);
}

static void links_tell_twins_apart(void **state G_GNUC_UNUSED) {
    static const char *const triples[] = {"i686-linux-gnu", "aarch64-linux-gnu",
                                          "arm-linux-gnueabihf", "x86_64-w64-mingw32"};
    for (size_t i = 0; i < G_N_ELEMENTS(triples); i++) {
        build(triples[i]);
        check_names("lib.json");
    }
}

static void a_linked_file_teaches_too(void **state G_GNUC_UNUSED) {
    build("aarch64-linux-gnu");
    assert_shell(0, "aarch64-linux-gnu-gcc -O2 -no-pie library.o " PROGRAMS "/user.c -o other && "
                    "$ASSAY signatures other -o other.json");
    check_names("other.json");
}

static void omitted_code_is_linked_again(void **state G_GNUC_UNUSED) {
    build("x86_64-linux-gnu");
    assert_shell(0, "$ASSAY decompile stripped --signatures lib.json --omit-library -o again.c && "
                    "! grep 12345 again.c && gcc again.c lib.a -o again && "
                    "(./twin.exe; echo $?) >expected; (./again; echo $?) | diff expected -");
}

static void bad_input_gets_its_reason(void **state G_GNUC_UNUSED) {
    static const char *const cases[][2] = {
        {"signatures stripped", "no functions with names"},
        {"functions stripped --omit-library", "needs --signatures"},
        {"functions stripped --signatures lib.a", "not a signature file"},
        {"functions stripped --signatures cut.json", "cut short"},
        {"functions stripped --signatures later.json", "later version"},
        {"functions stripped --signatures holes.json", "is damaged"},
        {"functions stripped --signatures arm.json", "is for AArch64, not x86-64"},
    };
    build("x86_64-linux-gnu");
    assert_shell(0, "head -c 200 lib.json >cut.json && sed 's/version\":1/version\":2/' lib.json "
                    ">later.json && "
                    "sed 's/\"holes\":\\[/&[9999,1],/' lib.json >holes.json && sed "
                    "s/x86-64/AArch64/ lib.json >arm.json");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_shell(2, "$ASSAY %s", cases[i][0]);
        assert_holds(shell_err, cases[i][1]);
    }
}

// Files of each released version must go on working.
static void version_1_is_read(void **state G_GNUC_UNUSED) {
    assert_shell(0, "gcc -nostdlib -s " PROGRAMS "/fixed.s -o fixed && "
                    "$ASSAY functions fixed --signatures " PROGRAMS "/version-1.json");
    assert_holds(shell_out, "checksum");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_tell_twins_apart),
        cmocka_unit_test(a_linked_file_teaches_too),
        cmocka_unit_test(omitted_code_is_linked_again),
        cmocka_unit_test(bad_input_gets_its_reason),
        cmocka_unit_test(version_1_is_read),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
