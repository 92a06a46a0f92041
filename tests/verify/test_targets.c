// The checker on every target, against code that clang made for it.
#include "pairs.h"

enum { FUNCTIONS = 24, MOST_PARAMETERS = 11 };

static const char *const triples[] = {
    "x86_64-linux-gnu",    "x86_64-apple-macos11",    "x86_64-pc-windows-msvc",
    "i686-linux-gnu",      "i686-pc-windows-msvc",    "aarch64-linux-gnu",
    "arm64-apple-macos11", "aarch64-pc-windows-msvc", "thumbv7-linux-gnueabihf",
    "armv7-linux-gnueabi",
};

static const char *const scalars[] = {"signed char", "short", "int",
                                      "long long",   "float", "double"};

// Members by their place in `scalars`. Between them they meet each convention's rules.
static const char *const structs[] = {"2",    "000", "24", "44",  "444", "55",
                                      "5555", "35",  "33", "222", "13",  "32305"};

// Declares a value of a random type, and gives the name of one of its scalars.
static char *add_value(GString *out, GRand *random, const char *name, int *its_kind) {
    int kind = g_rand_int_range(random, 0, G_N_ELEMENTS(scalars)), member = -1;
    if (g_rand_int_range(random, 0, 3)) {
        g_string_append_printf(out, "%s ", scalars[kind]);
    } else {
        int number = g_rand_int_range(random, 0, G_N_ELEMENTS(structs));
        member = g_rand_int_range(random, 0, (int)strlen(structs[number]));
        kind = structs[number][member] - '0';
        g_string_append_printf(out, "struct s%d ", number);
    }
    *its_kind = kind;
    return member < 0 ? g_strdup(name) : g_strdup_printf("%s.m%d", name, member);
}

// The two sides differ in one scalar of the result, and only if one scalar of one of the last
// parameters has a value that nothing else is left with. So the difference is found only if the
// checker knows where both are.
static void add_function(GString *out, GRand *random, int number, const char *attribute) {
    g_autoptr(GString) result = g_string_new(NULL), test = g_string_new(NULL);
    int kind;
    g_autofree char *part = add_value(result, random, "r", &kind);
    g_string_append_printf(out, "%s%s differs_%d(", result->str, attribute, number);
    for (int i = 0, count = g_rand_int_range(random, 1, MOST_PARAMETERS + 1); i < count; i++) {
        g_autofree char *name = g_strdup_printf("a%d", i);
        g_autofree char *scalar = add_value(out, random, name, &kind);
        g_string_append_printf(out, "%s%s", name, i + 1 < count ? ", " : ")");
        if (i == 0 || g_rand_boolean(random))
            g_string_printf(test,
                            kind >= 4 ? "%s < -0.25"
                            : kind    ? "(%s | 6) == -1"
                                      : "%s == 97",
                            scalar);
    }
    g_string_append_printf(out, " { %sr = {0}; if (%s) %s = CHANGE; return r; }\n", result->str,
                           test->str, part);
}

static void write_signatures(const char *triple) {
    static const char *const attributes[] = {"", "__attribute__((stdcall))",
                                             "__attribute__((fastcall))"};
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(triple));
    g_autoptr(GString) out =
        g_string_new("#ifdef CANDIDATE\n#define CHANGE 1\n#else\n#define CHANGE 2\n#endif\n");
    for (size_t i = 0; i < G_N_ELEMENTS(structs); i++) {
        g_string_append_printf(out, "struct s%zu {", i);
        for (const char *kind = structs[i]; *kind; kind++)
            g_string_append_printf(out, " %s m%td;", scalars[*kind - '0'], kind - structs[i]);
        g_string_append(out, " };\n");
    }
    for (int i = 0; i < FUNCTIONS; i++)
        add_function(out, random, i, attributes[g_str_has_prefix(triple, "i686") ? i % 3 : 0]);
    assert_true(g_file_set_contents("signatures.c", out->str, -1, NULL));
}

static void check_target(void **state) {
    const char *triple = *state;
    g_autofree char *build =
        g_strdup_printf("clang -target %s -c -O1 -fstack-protector-strong", triple);
    write_signatures(triple);
    assert_true(check_pairs("signatures.c", build, false) >= FUNCTIONS);
    assert_int_equal(check_pairs(TESTS_DIR "/verify/programs/portable.c", build, false), 13);
    assert_int_equal(check_pairs(TESTS_DIR "/verify/programs/exact.c", build, true), 12);
}

int main(void) {
    struct CMUnitTest tests[G_N_ELEMENTS(triples)];
    for (size_t i = 0; i < G_N_ELEMENTS(triples); i++)
        tests[i] =
            (struct CMUnitTest){triples[i], check_target, .initial_state = (void *)triples[i]};
    void *folder;
    int failed = shell_enter(&folder) || cmocka_run_group_tests(tests, NULL, NULL);
    return shell_leave(&folder) || failed;
}
