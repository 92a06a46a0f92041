// Random vector code is built, decompiled and built again, and must print the same.
#include "shell.h"

enum { FUNCTIONS = 12, STEPS = 9, VARIABLES = 3 };

static const struct {
    const char *element;
    int count;
} kinds[] = {{"signed char", 16}, {"unsigned char", 16}, {"short", 8},    {"unsigned short", 8},
             {"int", 4},          {"unsigned", 4},       {"long long", 2}};

static int below(GRand *random, size_t end) {
    return g_rand_int_range(random, 0, (int)end);
}

static void add_shuffle(GString *out, GRand *random, int count) {
    int style = below(random, 4), first = below(random, count);
    g_string_append(out, "__builtin_shufflevector(x, y");
    for (int i = 0; i < count; i++) {
        int choices[] = {i / 2 + i % 2 * count, i + first, i * 2, below(random, 2UL * count)};
        g_string_append_printf(out, ", %d", choices[style]);
    }
    g_string_append(out, ")");
}

// Sets one variable from two, all seen as one kind of vector.
static void add_step(GString *out, GRand *random, int function) {
    static const char *const values[] = {"x + y",
                                         "x - y",
                                         "x * y",
                                         "x & y",
                                         "x | y",
                                         "x ^ y",
                                         "~x & y",
                                         "x >> 3",
                                         "x << 2",
                                         "x > y",
                                         "x + (E)k",
                                         "x * 5 - 100",
                                         "x & 15",
                                         "*(T *)(p + 7)",
                                         "(*(T *)(p + 32) = x, y)",
                                         "(x[1] = y[0], x)",
                                         "(hash += x[1], y)",
                                         "(T){k, x[1]}",
                                         "(T)F(R(x) * R(y) + (float)k)",
                                         "(T)F(R(x) - R(y))",
                                         "(T)((V5)x >> 16)",
                                         "(T)((V6)x << 16)",
                                         "(T)((V3)x >> 8) + (T)((V3)y & 255)"};
    int kind = below(random, G_N_ELEMENTS(kinds)), form = below(random, 8);
    if (form < 2)
        g_string_append_printf(out, form ? "if (k & %d) " : "for (int i = k & %d; i--;) ",
                               1 + below(random, 7));
    int x = below(random, VARIABLES), y = below(random, VARIABLES);
    g_string_append_printf(out, "{ typedef V%d T; typedef %s E; T x = (T)v%d, y = (T)v%d; ", kind,
                           kinds[kind].element, x, y);
    g_string_append_printf(out, "v%d = (V4)(", below(random, 2) ? x : below(random, VARIABLES));
    int choice = below(random, 8);
    if (choice < 2)
        add_shuffle(out, random, kinds[kind].count);
    else if (choice == 2 && function)
        g_string_append_printf(out, "f%d((V4)x, (V4)y, p, k >> 1)",
                               below(random, MIN(function, 3)));
    else
        g_string_append(out, values[below(random, G_N_ELEMENTS(values))]);
    g_string_append(out, "); }\n");
}

static void write_program(GRand *random) {
    g_autoptr(GString) out = g_string_new(
        "int printf(const char *, ...);\nunsigned long long hash;\nunsigned char bytes[64];\n"
        "typedef float Floats __attribute__((vector_size(16)));\n"
        "#define R(x) __builtin_convertvector((V4)x & 1023, Floats)\n"
        "#define F(x) __builtin_convertvector(x, V4)\n");
    for (unsigned i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_string_append_printf(out,
                               "typedef %s V%u __attribute__((vector_size(16), aligned(1)));\n",
                               kinds[i].element, i);
    for (int i = 0; i < FUNCTIONS; i++) {
        g_string_append_printf(out,
                               "__attribute__((noinline)) V4 f%d(V4 v0, V4 v1, unsigned char *p, "
                               "int k) {\nV4 v2 = *(V4 *)p;\n",
                               i);
        for (int step = below(random, i < 3 ? 3 : STEPS); step >= 0; step--)
            add_step(out, random, i);
        g_string_append(out,
                        i % 2 ? "return v0 + v1 - v2; }\n" : "*(V4 *)p = v1 ^ v2; return v0; }\n");
    }
    g_string_append(
        out,
        "__attribute__((noinline)) void note(V4 v) {\n"
        "for (int i = 0; i < 64; i++) hash = hash * 1000003 + bytes[i], bytes[i] = hash >> 40;\n"
        "printf(\"%x %x %x %x %llx\\n\", v[0], v[1], v[2], v[3], hash); }\n"
        "int main(void) { hash = 1; for (volatile int k = 0; k < 20; k++) {\n");
    for (int i = 0; i < FUNCTIONS; i++)
        g_string_append_printf(
            out, "note(f%d(*(V4 *)(bytes + 16), *(V4 *)(bytes + 48), bytes, k));\n", i);
    g_string_append(out, "} }\n");
    assert_true(g_file_set_contents("random.c", out->str, -1, NULL));
}

static void check(const char *compiler, const char *rebuilder, const char *runner) {
    const char *seed = g_getenv("ASSAY_TEST_SEED");
    g_autoptr(GRand) random =
        g_rand_new_with_seed(g_str_hash(compiler) + (seed ? g_str_hash(seed) : 0));
    write_program(random);
    assert_shell(
        0,
        "%s -w -fwrapv -fno-strict-aliasing -s random.c -o original && %s ./original >expected && "
        "\"$ASSAY\" decompile --jobs 1 original -o rebuilt.c && "
        "%s -w -fwrapv -fno-strict-aliasing rebuilt.c -o rebuilt -lm && %s ./rebuilt | cmp "
        "expected - && "
        "cat rebuilt.c",
        compiler, runner, rebuilder, runner);

    assert_null(strstr(shell_out, "<< 64"));
    assert_null(strstr(shell_out, ">> 64"));
}

static void sse(G_GNUC_UNUSED void **state) {
    check("gcc -O2", "clang", "");
    check("clang -O2 -msse4.1", "gcc", "");
}

static void unoptimised(G_GNUC_UNUSED void **state) {
    check("clang -O0", "gcc", "");
}

static void neon(G_GNUC_UNUSED void **state) {
    check("aarch64-linux-gnu-gcc -O2", "aarch64-linux-gnu-gcc",
          "qemu-aarch64 -L /usr/aarch64-linux-gnu");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sse), cmocka_unit_test(unoptimised),
                                       cmocka_unit_test(neon)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
