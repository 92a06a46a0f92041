// Random expressions over every integer type keep their values, at the types' edges too. The casts
// that the decompiler leaves out are where this would fail. Arguments: a first seed and a count.
#include "behaviour/rebuild.h"

enum { FUNCTIONS = 80, DEPTH = 4 };

static const char *const types[] = {
    "signed char", "unsigned char", "short",     "unsigned short",
    "int",         "unsigned",      "long long", "unsigned long long"};
static const char *const edges[] = {
    "0",
    "1",
    "-1",
    "7",
    "127",
    "-128",
    "255",
    "32767",
    "-32768",
    "65535",
    "0x7fffffff",
    "0x80000000",
    "0xffffffff",
    "-0x80000000LL",
    "0x123456789a",
    "0x7fffffffffffffff",
    "0x8000000000000000",
    "-1000",
};
static unsigned first_seed = 1, seeds = 2;

#define PICK(random, array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

// In a form, E is an expression, T a type and K a constant.
static void add_form(GString *out, GRand *random, const char *form, unsigned depth) {
    static const char *const leaves[] = {"a", "b",    "c",       "a",       "b",
                                         "K", "(T)c", "*(T *)p", "p[b & 7]"};
    static const char *const forms[] = {
        "(E + E)",
        "(E - E)",
        "(E * E)",
        "(E & E)",
        "(E | E)",
        "(E ^ E)",
        "(E < E)",
        "(E >= E)",
        "(E == E)",
        "(E != K)",
        "(E > K)",
        "(E & K)",
        "(E << (E & 31))",
        "(E >> (E & 31))",
        "((long long)E << (E & 63))",
        "((unsigned long long)E >> (E & 63))",
        "(E >> 7)",
        "(E << 9)",
        "(E / 10)",
        "(E % 7)",
        "(E / (E & 63 | 1))",
        "(E % (E & 255 | 2))",
        "(T)E",
        "(T)E",
        "(T)E",
        "(-E)",
        "(~E)",
        "(E && E)",
        "(E ? E : E)",
        "(E < E ? E : K)",
        "(long long)(double)(int)E",
    };
    for (; *form; form++) {
        if (*form == 'E')
            add_form(out, random,
                     depth && g_rand_int_range(random, 0, 6) ? PICK(random, forms)
                                                             : PICK(random, leaves),
                     depth - !!depth);
        else if (*form == 'T')
            g_string_append(out, PICK(random, types));
        else if (*form == 'K')
            g_string_append_printf(out, "(%s)", PICK(random, edges));
        else
            g_string_append_c(out, *form);
    }
}

static void write_program(unsigned seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) out =
        g_string_new("#include <stdio.h>\nstatic volatile long long edges[] = {");
    for (unsigned i = 0; i < G_N_ELEMENTS(edges); i++)
        g_string_append_printf(out, "%s, ", edges[i]);
    g_string_append_printf(out, "};\nenum { N = %zu };\n", G_N_ELEMENTS(edges));
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        g_string_append(out, "__attribute__((noinline)) ");
        add_form(out, random, "T", 0);
        g_string_append_printf(out, " f%u", i);
        add_form(out, random, "(T a, T b, T c, const char *p) { return E; }\n", DEPTH);
    }
    g_string_append_printf(out,
                           "int main(void) {\nunsigned long long sums[%u] = {0};\n"
                           "for (int i = 0; i < N * N * N; i++) {\n"
                           "long long a = edges[i %% N], b = edges[i / N %% N], c = edges[i / N / "
                           "N], word = a ^ c << 3;\n",
                           FUNCTIONS);
    for (unsigned i = 0; i < FUNCTIONS; i++)
        g_string_append_printf(out, "sums[%u] = sums[%u] * 31 + f%u(a, b, c, (char *)&word);\n", i,
                               i, i);
    g_string_append_printf(
        out, "}\nfor (int i = 0; i < %u; i++) printf(\"f%%d %%llx\\n\", i, sums[i]);\n}\n",
        FUNCTIONS);
    assert_true(g_file_set_contents("random.c", out->str, -1, NULL));
}

static void try_builds(const char *const builds[4], const char *rebuild) {
    for (unsigned seed = first_seed; seed < first_seed + seeds; seed++) {
        write_program(seed);
        for (unsigned i = 0; i < 4; i++) {
            g_autofree char *build =
                g_strdup_printf("%s -fwrapv -fno-strict-aliasing -DSEED=%u", builds[i], seed);
            assert_round_trip("random.c", build, rebuild);
        }
    }
}

static void values_are_kept(void **state) {
    (void)state;
    try_builds((const char *[]){"gcc -O0", "gcc -O2", "clang -O0", "clang -O2"}, "gcc -O0");
}

// Here the widest are computed half by half.
static void values_are_kept_in_32_bit_code(void **state) {
    (void)state;
    try_builds((const char *[]){GCC_32 " -O0", GCC_32 " -O2", CLANG_32 " -O0", CLANG_32 " -O2"},
               GCC_32 " -O0 " EXACT_32);
}

int main(int argc, char **argv) {
    if (argc > 2) {
        first_seed = g_ascii_strtoull(argv[1], NULL, 10);
        seeds = g_ascii_strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_are_kept),
                                       cmocka_unit_test(values_are_kept_in_32_bit_code)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
