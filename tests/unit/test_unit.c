// Whole files are decompiled, built as their first line or their Makefile says, and run.
#include "shell.h"

// Builds NAME.c by its first line, with `compiler` for cc.
static void rebuild(const char *name, const char *compiler, const char *output) {
    assert_shell(0,
                 "%s -Werror=implicit-function-declaration -Werror=int-conversion "
                 "-Werror=incompatible-pointer-types $(sed -n '1s/.*Build: cc//p' %s.c) -o %s",
                 compiler, name, output);
}

static void check_program(const char *name) {
    static const char *const builds[] = {"gcc -O0 -s", "gcc -O2", "gcc -O2 -s",
                                         "gcc -O2 -s -fno-pie -no-pie", "clang -O2 -s"};
    for (unsigned i = 0; i < G_N_ELEMENTS(builds); i++) {
        assert_shell(0, "%s $TESTS/unit/programs/%s.c -o p && $ASSAY decompile p -o p.c", builds[i],
                     name);
        rebuild("p", i % 2 ? "clang -O2" : "gcc -O2", "again");
        assert_shell(0, "./p > expected && timeout 5 ./again | diff expected - # %s", builds[i]);
    }
}

static void addresses_outside_objects_keep_their_meaning(void **state) {
    (void)state;
    check_program("edges");
}

static void data_keeps_its_linkage(void **state) {
    (void)state;
    check_program("linkage");
}

static void build_library(void) {
    assert_shell(0, "mkdir -p old new && echo 'V1 { add_*; }; V2 { limits; };' > map && "
                    "gcc -O2 -s -shared -fPIC -Wl,-soname,libx.so.1,--version-script=map "
                    "$TESTS/unit/programs/library.c -o old/libx.so.1 && "
                    "gcc $TESTS/unit/programs/library_user.c old/libx.so.1 -o user && "
                    "LD_LIBRARY_PATH=old ./user > expected");
}

static void a_library_keeps_its_exports(void **state) {
    (void)state;
    build_library();
    assert_shell(0, "$ASSAY decompile old/libx.so.1 -o libx.so.1.c");
    rebuild("libx.so.1", "gcc -O2", "new/libx.so.1");
    assert_shell(0, "gcc $TESTS/unit/programs/library_user.c new/libx.so.1 -o user && "
                    "LD_LIBRARY_PATH=new ./user | diff expected -");
}

static void a_project_replaces_a_versioned_library(void **state) {
    (void)state;
    build_library();
    assert_shell(0, "$ASSAY decompile old/libx.so.1 --project x && make -C x CC=clang && "
                    "LD_LIBRARY_PATH=x/build ./user 2>&1 | diff expected -");
}

static void hostile_names_stay_text(void **state) {
    (void)state;
    assert_shell(0, "name='-a $(shell touch hit);touch hit #\\' && mkdir hostile && cd hostile && "
                    "gcc -shared -fPIC -Xlinker -soname -Xlinker \"$name\" "
                    "$TESTS/unit/programs/library.c -o \"./$name\" && "
                    "$ASSAY decompile \"./$name\" --project p && make -C p && ! test -e p/hit && "
                    "$ASSAY decompile \"./$name\" | head -1");
    assert_null(strpbrk(strstr(shell_out, "Build:"), "$;#\\"));
}

static void a_selection_compiles_alone_for_any_jobs(void **state) {
    (void)state;
    assert_shell(0, "gcc -O1 $TESTS/unit/programs/linkage.c -o p && "
                    "$ASSAY decompile p --function main -o p.c && "
                    "$ASSAY decompile p --jobs 1 > one && $ASSAY decompile p --jobs 5 | cmp one -");
    rebuild("p", "gcc", "p.o");
    assert_shell(0, "$ASSAY decompile p --function twice");
    assert_null(strstr(shell_out, "printf"));
    assert_null(strstr(shell_out, "struct"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_outside_objects_keep_their_meaning),
        cmocka_unit_test(data_keeps_its_linkage),
        cmocka_unit_test(a_library_keeps_its_exports),
        cmocka_unit_test(a_project_replaces_a_versioned_library),
        cmocka_unit_test(hostile_names_stay_text),
        cmocka_unit_test(a_selection_compiles_alone_for_any_jobs),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
