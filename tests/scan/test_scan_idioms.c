// Habits of large projects. Each must stay quiet, beside a near miss that must not.
#include "shell.h"

// The findings are in the functions that are called `bad...`, and there are `count` of them.
static void assert_finds(const char *name, const char *text, const char *count) {
    assert_true(g_file_set_contents(name, text, -1, NULL));
    assert_shell(1, "$ASSAY scan %s -o found", name);
    assert_shell(
        0, "! grep -E '^[^ ]*: (error|warning): ' found | grep -v ': in bad' && tail -1 found");
    assert_holds(shell_out, count);
}

static void test_a_conversion_to_a_base_class_is_no_test_for_null(void **state) {
    (void)state;
    const char *text =
        "struct A { virtual void f(); }; struct B { virtual void g(); }; struct C : A, B {};\n"
        "void good(C *c) { B *b = c; b->g(); }\n"
        "void bad() { C *c = nullptr; B *b = c; b->g(); }\n";
    assert_finds("base.cpp", text, "1 finding");
    g_setenv("CXX", "clang++", true);
    assert_finds("base.cpp", text, "1 finding");
    g_unsetenv("CXX");
}

static void test_a_constructor_is_found_by_either_name(void **state) {
    (void)state;
    assert_true(g_file_set_contents(
        "made.cpp", "struct Base { int n; Base(); };\nBase::Base() : n(0) {}\n", -1, NULL));
    assert_true(g_file_set_contents("user.cpp",
                                    "struct Base { int n; Base(); }; struct Own : Base {};\nint "
                                    "use() { Own own; return 5 / own.n; }\n",
                                    -1, NULL));
    assert_shell(1, "$ASSAY scan made.cpp user.cpp");
}

static void test_an_index_far_below_its_array(void **state) {
    (void)state;
    assert_finds("far.c",
                 "#define SUM(n) unsigned w[80] = {0}, sum = 0; \\\n"
                 "    for (unsigned long i = 20; i < n; i++) sum += w[i - 16]; return sum;\n"
                 "unsigned good(void) { SUM(96) }\nunsigned bad(void) { SUM(97) }\n",
                 "1 finding");
}

static void test_a_text_that_one_loop_measures_and_another_copies(void **state) {
    (void)state;
    assert_finds(
        "copy.c",
        "#include <locale.h>\n#include <stdlib.h>\n"
        "char *good(void) { const char *s = setlocale(LC_ALL, 0); unsigned n = 0;\n"
        "    if (!s) return 0;\n    while (s[n]) n++;\n    char *p = malloc(n + 1UL), *d = p;\n"
        "    while (p && (*d++ = *s++)) {}\n    return p; }\n"
        "char *bad(void) { const char *s = getenv(\"A\"); char *p = malloc(8), *d = p;\n"
        "    while (s && p && (*d++ = *s++)) {}\n    return p; }\n",
        "1 finding");
}

static void test_a_measured_copy_is_read_to_its_end(void **state) {
    (void)state;
    assert_finds("read.c",
                 "#include <stdlib.h>\n#define MAKE unsigned n = 0, i = 0; while (s[n]) n++; \\\n"
                 "    char *p = malloc(n + 1UL), *d = p; if (!p) return 0;\n"
                 "char *good(const char *s) { MAKE while ((*d++ = *s++)) {}\n"
                 "    while (p[i]) i++;\n    return p; }\n"
                 "char *bad(const char *s) { MAKE for (; i < 6; i++) p[i] = 1;\n    return p; }\n",
                 "1 finding");
}

static void test_a_limit_makes_no_unknown_size_vast(void **state) {
    (void)state;
    assert_finds("grow.c",
                 "#include <stdlib.h>\n#include <string.h>\n"
                 "char *good(const char *s, unsigned n) { char *p = malloc(64);\n"
                 "    if (!n) free(malloc(1));\n    return p ? memcpy(p, s, n - 1) : 0; }\n"
                 "char *good_sum(size_t *used) { char *p = *used + 62 > 32 ? 0 : malloc(32);\n"
                 "    if (p) p[*used] = 0;\n    return p; }\n"
                 "char *bad(int *used) { char *p = malloc(9);\n"
                 "    if (p && *used == -2) p[*used] = 0;\n    return p; }\n",
                 "1 finding");
}

static void test_one_call_that_gives_null_is_one_fault(void **state) {
    (void)state;
    assert_finds("once.c",
                 "#include <stdlib.h>\n"
                 "static int *make(void) { int *p = malloc(8); if (!p) return 0; return p; }\n"
                 "int *bad(int n) { int *p = make();\n    if (n)\n        p[0] = 1;\n    else\n    "
                 "    p[1] = 1;\n    return p; }\n",
                 "1 finding");
}

static void test_a_test_that_a_macro_hides_is_only_caution(void **state) {
    (void)state;
    assert_finds("macro.c",
                 "#include <stdlib.h>\nvoid note(int);\n"
                 "#define LOG(n) note(n)\n#define CHECK(p) if (!p) note(0)\n"
                 "int good(int *p) {\n    CHECK(p);\n    return *p; }\n"
                 "int bad_open(int *p) {\n    if (!p) note(0);\n    return *p; }\n"
                 "int bad_argument(int *p) {\n    LOG(p ? (note(1), 1) : 0);\n    return *p; }\n"
                 "int *bad_block(void) { int *p = malloc(4);\n    CHECK(p);\n    *p = 0;\n"
                 "    return p; }\n",
                 "3 findings");
}

static void test_a_callee_is_as_cautious_the_second_time(void **state) {
    (void)state;
    assert_finds("pass.c",
                 "struct list { int *at; unsigned first; };\n"
                 "static int *items(struct list *l) { return l->at ? l->at + l->first : 0; }\n"
                 "int good(struct list *l) { items(l); return *items(l); }\n"
                 "int bad(void) { struct list l = {0}; return *items(&l); }\n",
                 "1 finding");
}

static void test_a_limit_makes_no_loop_endless(void **state) {
    (void)state;
    assert_finds("endless.c",
                 "struct key { char salt[16]; unsigned size; }; void note(void);\n"
                 "#define FILL for (unsigned i = 0; i < n; i++) k->salt[i] = 0;\n"
                 "void good(struct key *k) { unsigned n = k->size;\n"
                 "    if (n > 1U << 31) note();\n    FILL }\n"
                 "void bad(struct key *k) { unsigned n = 17; FILL }\n",
                 "1 finding");
}

static void test_checks_whose_arguments_are_on_the_stack(void **state) {
    (void)state;
    g_setenv("CC", "i686-linux-gnu-gcc", true);
    assert_finds("stack.c",
                 "struct s { int a[4], b; } s;\n"
                 "int good(void) { int n = 0x7ffffffe, i = 3; return s.a[i] ^ (n + 1); }\n"
                 "int bad_sum(void) { int n = 0x7fffffff; return n + 1; }\n"
                 "int bad_index(void) { int i = 4; return s.a[i]; }\n",
                 "2 findings");
    g_unsetenv("CC");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_conversion_to_a_base_class_is_no_test_for_null),
        cmocka_unit_test(test_a_constructor_is_found_by_either_name),
        cmocka_unit_test(test_an_index_far_below_its_array),
        cmocka_unit_test(test_a_text_that_one_loop_measures_and_another_copies),
        cmocka_unit_test(test_a_measured_copy_is_read_to_its_end),
        cmocka_unit_test(test_a_limit_makes_no_unknown_size_vast),
        cmocka_unit_test(test_one_call_that_gives_null_is_one_fault),
        cmocka_unit_test(test_a_test_that_a_macro_hides_is_only_caution),
        cmocka_unit_test(test_a_callee_is_as_cautious_the_second_time),
        cmocka_unit_test(test_a_limit_makes_no_loop_endless),
        cmocka_unit_test(test_checks_whose_arguments_are_on_the_stack),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
