// Builds each program of programs/ in several ways, decompiles it, and checks that the C behaves
// the same and reads as the comments above each sample say:
//
//     // shows: isspace(
//     // hides at gcc -O2: __ctype
#include "shell.h"

static const char *const builds[] = {"gcc -O0", "gcc -O2 -D_FORTIFY_SOURCE=2",
                                     "clang -O2 -D_FORTIFY_SOURCE=2"};

static char *first_match(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        fail_msg("nothing matches %s", pattern);
    return g_match_info_fetch(match, 1);
}

// Returns how many of the comments are not true.
static unsigned check_text(const char *source, const char *output, const char *build) {
    g_autoptr(GRegex) regex =
        g_regex_new("^// (shows|hides)(?: at ([^:]*))?: (.*)$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    unsigned faults = 0;
    assert_true(g_regex_match(regex, source, 0, &match));
    do {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        int end = 0;
        g_match_info_fetch_pos(match, 0, NULL, &end);
        g_autofree char *name = first_match("^SAMPLE .*?(\\w+)\\(", source + end);
        g_autofree char *pattern = g_strdup_printf("^(\\w.*\\b%s\\(.*\\)\\s\\{(?s).*?^\\})", name);
        g_autofree char *text = first_match(pattern, output);
        if (strstr(build, parts[2]) && !strstr(text, parts[3]) == (parts[1][0] == 's')) {
            print_error("%s: %s\n%s\n", build, parts[0], text);
            faults++;
        }
    } while (g_match_info_next(match, NULL));
    return faults;
}

static void check_program(const char *name) {
    unsigned faults = 0;
    assert_shell(0, "cat \"$TESTS/idioms/programs/%s.c\"", name);
    g_autofree char *source = g_strdup(shell_out);
    for (unsigned i = 0; i < G_N_ELEMENTS(builds); i++) {
        assert_shell(
            0,
            "%s -w -fwrapv -rdynamic \"$TESTS/idioms/programs/%s.c\" -o original -lm && strip "
            "original && ./original >expected && \"$ASSAY\" decompile original | tee rebuilt.c",
            builds[i], name);
        faults += check_text(source, shell_out, builds[i]);
        assert_shell(0,
                     "%s -fwrapv -fno-strict-aliasing -Werror=implicit-function-declaration "
                     "-Werror=int-conversion -Werror=incompatible-pointer-types rebuilt.c -o "
                     "rebuilt -lm && ./rebuilt | cmp expected -",
                     i % 2 ? "clang -O2" : "gcc -O2");
    }
    assert_int_equal(faults, 0);
}

static void library(void **state) {
    (void)state;
    check_program("library");
}

static void numbers(void **state) {
    (void)state;
    check_program("numbers");
}

static void memory(void **state) {
    (void)state;
    check_program("memory");
}

// A program's own names win over the library's.
static void names_taken(void **state) {
    (void)state;
    assert_true(g_file_set_contents("taken.c",
                                    "int SIGINT = 4, MAX = 5, raise(int);\n"
                                    "int fabs(void) { return SIGINT + MAX; }\n"
                                    "int f(int a, int b, double x) { return raise(2) + (a > b ? a "
                                    ": b) + __builtin_fabs(x); }\n",
                                    -1, NULL));
    assert_shell(0, "gcc -w -O2 -shared -fPIC taken.c -o taken.so && \"$ASSAY\" decompile taken.so "
                    "| tee out.c && gcc -w -c out.c");
    assert_holds(shell_out, "raise(2)");
    assert_holds(shell_out, "__builtin_fabs(");
    assert_null(strstr(shell_out, "MAX("));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(library), cmocka_unit_test(numbers),
                                       cmocka_unit_test(memory), cmocka_unit_test(names_taken)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
