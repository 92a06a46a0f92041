// Builds each program of programs/ in several ways, decompiles it, and checks that the C behaves
// the same and reads as the comments above each sample say:
//
//     // shows: isspace(
//     // hides at gcc -O2: __ctype
#include "shell.h"

// For x86-64, then as many for 32-bit x86, and last one that widens loops.
enum { BUILDS = 4, WIDENING = 2 * BUILDS };
static const char *const builds[] = {"gcc -O0",
                                     "clang -O0",
                                     "gcc -O2 -D_FORTIFY_SOURCE=2",
                                     "clang -O2 -D_FORTIFY_SOURCE=2",
                                     GCC_32 " -O0",
                                     CLANG_32 " -O0",
                                     GCC_32 " -O2",
                                     CLANG_32 " -O2",
                                     "gcc -O3"};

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

// Leaves the C in `shell_out`.
static void rebuild(const char *path, unsigned build) {
    assert_shell(0,
                 "%s -w -fwrapv -rdynamic %s -o original -lm && strip original && ./original "
                 ">expected && \"$ASSAY\" decompile original -o rebuilt.c",
                 builds[build], path);
    assert_shell(0,
                 "%s -fwrapv -fno-strict-aliasing -Werror=implicit-function-declaration "
                 "-Werror=int-conversion -Werror=incompatible-pointer-types rebuilt.c -o rebuilt "
                 "-lm && ./rebuilt | cmp expected - && cat rebuilt.c",
                 build / BUILDS == 1 ? GCC_32 " -O1 " EXACT_32
                 : build % 3         ? "gcc -O1"
                                     : "clang -O2");
}

static void check_builds(const char *name, unsigned first, unsigned count) {
    g_autofree char *path = g_strdup_printf("\"$TESTS/idioms/programs/%s.c\"", name);
    unsigned faults = 0;
    assert_shell(0, "cat %s", path);
    g_autofree char *source = g_strdup(shell_out);
    for (unsigned i = first; i < first + count; i++) {
        rebuild(path, i);
        faults += check_text(source, shell_out, builds[i]);
    }
    assert_int_equal(faults, 0);
}

static void check_program(const char *name) {
    check_builds(name, 0, BUILDS);
}

static void pairs(G_GNUC_UNUSED void **state) {
    check_builds("pairs", BUILDS, BUILDS);
    assert_shell(0,
                 GCC_32 " -O2 $TESTS/idioms/programs/pairs.c -o named && $ASSAY decompile named");
    assert_holds(shell_out, "return a1 / a2;");
    assert_null(strstr(shell_out, " __divdi3("));
}

static void add_random_test(GString *out, GRand *random, int base) {
    static const char *const casts[] = {"unsigned char", "unsigned short", "unsigned",
                                        "unsigned long"};
    const char *cast = casts[g_rand_int_range(random, 0, G_N_ELEMENTS(casts))];
    int low = base + g_rand_int_range(random, 0, 40), count = g_rand_int_range(random, 1, 40);
    int bit = 1 << g_rand_int_range(random, 0, 8);
    switch (g_rand_int_range(random, 0, 8)) {
    case 0: g_string_append_printf(out, "(%s)(x - %d) < %d", cast, low, count); break;
    case 1: g_string_append_printf(out, "(x & ~%d) == %d", bit, low & ~bit); break;
    case 2: g_string_append_printf(out, "(x | %d) != %d", bit, low | bit); break;
    case 3:
        g_string_append_printf(out, "(%s)(x - %d) < %d && %uUL >> (x - %d & 63) & 1", cast, low,
                               count, g_rand_int(random) & 0x1043, low);
        break;
    case 4:
        g_string_append_printf(out, "(x < %d ? -x : x) %% 7 > (x > %d ? x : %d) %% 5", count % 2,
                               low, low);
        break;
    case 5:
        g_string_append_printf(out, "(%s)((x %s 32) - %d) < %d", cast, bit > 8 ? "& ~" : "|",
                               64 + (low & 32) + count % 4, count);
        break;
    case 6:
        g_string_append_printf(out, "(x >= %d && x <= %d) || (x >= %d && x <= %d)", low,
                               low + count / 2, low + 25, low + 25 + count);
        break;
    default:
        g_string_append_printf(out, "x == %d || x == %d || x == %d || x == %d", low, low + count,
                               base + 3, base + 50);
    }
}

// Ranges and sets of each type, near the places where numbers wrap.
static void random_tests(void **state) {
    (void)state;
    enum { COUNT = 150 };
    static const char *const types[] = {"char", "unsigned char", "short", "unsigned short",
                                        "int",  "unsigned",      "long"};
    static const int bases[] = {-150, -30, 0, 60, 100, 230, 32740};
    const char *seed = g_getenv("ASSAY_TEST_SEED");
    g_autoptr(GRand) random = g_rand_new_with_seed(seed ? g_str_hash(seed) : 1);
    g_autoptr(GString) text =
        g_string_new("int printf(const char *, ...);\nunsigned hash;\n"
                     "__attribute__((noinline)) void hit(int n) { hash = hash * 31 + n; }\n");
    for (unsigned i = 0; i < COUNT; i++) {
        g_string_append_printf(text,
                               "__attribute__((noinline)) void f%u(const void *p) { %s x = *(const "
                               "__typeof__(x) *)p; if (%s(",
                               i, types[g_rand_int_range(random, 0, G_N_ELEMENTS(types))],
                               i % 2 ? "!" : "");
        add_random_test(text, random, bases[g_rand_int_range(random, 0, G_N_ELEMENTS(bases))]);
        g_string_append_printf(text, ")) hit(%u); }\n", i);
    }
    g_string_append(text, "void all(long x) {\n");
    for (unsigned i = 0; i < COUNT; i++)
        g_string_append_printf(text, "f%u(&x);\n", i);
    g_string_append(text, "printf(\"%x\\n\", hash); }\n"
                          "int main(void) { for (long x = -300; x < 400; x++) all(x), all(x + "
                          "0x8000), all(x + 0x80000000), all(x + 0x100000000); }\n");
    assert_true(g_file_set_contents("random.c", text->str, -1, NULL));
    for (unsigned i = 1; i < BUILDS; i++)
        rebuild("random.c", i);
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

static void loops(G_GNUC_UNUSED void **state) {
    check_program("loops");
    check_builds("loops", WIDENING, 1);
}

static void vectors(G_GNUC_UNUSED void **state) {
    check_builds("vectors", 2, 2);
}

static void indices(G_GNUC_UNUSED void **state) {
    check_builds("indices", BUILDS + 2, 1);
}

static void results(G_GNUC_UNUSED void **state) {
    check_builds("results", BUILDS, BUILDS);
}

static void values(G_GNUC_UNUSED void **state) {
    check_program("values");
}

static void statements(G_GNUC_UNUSED void **state) {
    check_program("statements");
}

// A program's own names win over the library's.
static void names_taken(void **state) {
    (void)state;
    assert_true(g_file_set_contents("taken.c",
                                    "int SIGINT = 4, MAX = 5, raise(int);\n"
                                    "void memset(long *p) { p[0] = p[1] = p[2] = p[3] = 0; }\n"
                                    "int fabs(void) { return SIGINT + MAX; }\n"
                                    "int f(int a, int b, double x) { return raise(2) + (a > b ? a "
                                    ": b) + __builtin_fabs(x); }\n",
                                    -1, NULL));
    assert_shell(0, "gcc -w -O2 -shared -fPIC taken.c -o taken.so && \"$ASSAY\" decompile taken.so "
                    "| tee out.c && gcc -w -c out.c");
    assert_holds(shell_out, "raise(2)");
    assert_holds(shell_out, "__builtin_fabs(");
    assert_null(strstr(shell_out, "MAX("));
    assert_null(strstr(shell_out, "__builtin_memset"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs),   cmocka_unit_test(library), cmocka_unit_test(numbers),
        cmocka_unit_test(memory),  cmocka_unit_test(loops),   cmocka_unit_test(statements),
        cmocka_unit_test(results), cmocka_unit_test(values),  cmocka_unit_test(names_taken),
        cmocka_unit_test(vectors), cmocka_unit_test(indices), cmocka_unit_test(random_tests)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
