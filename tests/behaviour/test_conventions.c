// Arguments and results arrive under every calling convention.
#include "behaviour/rebuild.h"

#define SOURCE "$TESTS/behaviour/programs/conventions.c"

// `system` starts the names of the cross compiler and of its libraries' folder.
static void assert_emulated(const char *system, const char *emulator, const char *build,
                            const char *name) {
    assert_shell(0,
                 "%s -w -s $TESTS/behaviour/programs/%s.c -o p -lm && $ASSAY decompile p -o p.c && "
                 "%s-gcc -O1 " STRICT " p.c -o q -lm",
                 build, name, system);
    if (shell("export QEMU_LD_PREFIX=/usr/%s; %s ./p > expected && test -s expected && "
              "timeout 10 %s ./q | diff expected -",
              system, emulator, emulator))
        fail_msg("%s, by %s: %.2000s", name, build, shell_out);
}

static void check_emulated(const char *system, const char *emulator) {
    static const char *const cases[][2] = {
        {"conventions", "%s-gcc -O0"},
        {"conventions", "%s-gcc -O2"},
        {"conventions", "clang --target=%s -fuse-ld=lld -O2"},
        {"traps", "%s-gcc -O2 -fstack-protector-strong"},
        {"frames", "%s-gcc -Os"},
        {"allocations", "%s-gcc -O1"},
        {"rows", "%s-gcc -O1"},
        {"threads", "%s-gcc -O2"},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *build = g_strdup_printf(cases[i][1], system);
        assert_emulated(system, emulator, build, cases[i][0]);
    }
}

static void on_aarch64(void **state) {
    (void)state;
    check_emulated("aarch64-linux-gnu", "qemu-aarch64");
}

static void on_arm(void **state) {
    (void)state;
    check_emulated("arm-linux-gnueabihf", "qemu-arm");
}

static void on_x86(void **state) {
    (void)state;
    static const char *const builds[][2] = {
        {"gcc -O2", "clang -O1"},
        {"clang -O2", "gcc -O1"},
        {GCC_32 " -O0", GCC_32 " " EXACT_32},
        {GCC_32 " -O2", GCC_32 " " EXACT_32},
        {CLANG_32 " -O2", GCC_32 " " EXACT_32},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(builds); i++)
        assert_round_trip(SOURCE, builds[i][0], builds[i][1]);
}

static void callees_that_show_nothing_get_all_of_their_arguments(void **state) {
    (void)state;
    static const char *const builds[] = {"gcc -O0", "gcc -O2", "clang -O0"};
    for (unsigned i = 0; i < G_N_ELEMENTS(builds); i++)
        assert_round_trip("$TESTS/behaviour/programs/unseen.c", builds[i], "gcc");
    assert_round_trip("$TESTS/behaviour/programs/unseen.c", GCC_32 " -O2", GCC_32 " " EXACT_32);
    assert_emulated("aarch64-linux-gnu", "qemu-aarch64",
                    "clang --target=aarch64-linux-gnu -fuse-ld=lld -O2", "unseen");
}

static void a_library_hands_on_what_it_never_touches(void **state) {
    (void)state;
    static const char *const builds[][3] = {
        {"gcc", "gcc -O0", ""},
        {"clang", "clang -O2", ""},
        {"aarch64-linux-gnu-gcc", "aarch64-linux-gnu-gcc -O0",
         "qemu-aarch64 -L /usr/aarch64-linux-gnu"},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(builds); i++)
        assert_shell(
            0,
            "source=$TESTS/behaviour/programs/forwards.c; "
            "%s -O2 -s -shared -fPIC $source -o p.so && %s -DDRIVER $source ./p.so -o p && "
            "%s ./p > expected && $ASSAY decompile p.so -o p.c && "
            "%s " STRICT " -shared -fPIC p.c -o p.so && %s ./p | diff expected -",
            builds[i][0], builds[i][0], builds[i][2], builds[i][1], builds[i][2]);
}

static void a_vector_that_was_used_up_is_no_result(void **state) {
    (void)state;
    assert_shell(0, "echo '__attribute__((noinline)) void grow(int *b, int k) "
                    "{ b[0] -= k; b[1] -= k; b[2] += k; b[3] += k; } int box[4]; "
                    "int main(int c) { grow(box, c); return 0; }' | gcc -O2 -w -xc - -o p && "
                    "$ASSAY decompile p | grep 'void grow('");
}

static void assert_prototype(const char *target, const char *source, const char *pattern) {
    assert_shell(0,
                 "echo '%s' | clang --target=%s -O1 -xc -c - -o p.o && $ASSAY decompile p.o -o p.c "
                 "&& clang --target=%s -fsyntax-only " STRICT " p.c && cat p.c",
                 source, target, target);
    if (!g_regex_match_simple(pattern, shell_out, G_REGEX_MULTILINE, 0))
        fail_msg("%s: no line matches '%s' in: %.3000s", target, pattern, shell_out);
}

static void windows_and_apple_have_their_own_rules(void **state) {
    (void)state;
    static const char windows[] = "i686-w64-windows-gnu", apple[] = "arm64-apple-macos11";
    assert_prototype(windows, "__stdcall int f(int a, int b, int c) { return a - b; }",
                     "stdcall.* f\\([^,]*,[^,]*,[^,]*\\)$");
    assert_prototype(windows, "__fastcall int f(int a, int b, int c) { return a * b - c; }",
                     "fastcall.* f\\(int \\w+, int \\w+, int \\w+\\)$");
    assert_prototype(windows, "__thiscall int f(int *a, int b) { return *a * b; }",
                     "thiscall.* f\\(.*int \\*\\w+, int \\w+\\)$");
    assert_prototype(windows, "int f(int(__stdcall *g)(int, int)) { return g(1, 2) + 1; }",
                     "stdcall.*\\(1, 2\\) \\+ 1;");
    assert_prototype("x86_64-w64-windows-gnu",
                     "double f(int a, double b, int c) { return a * b + c; }",
                     "^double f\\(int \\w+, double \\w+, int \\w+\\)$");
    assert_prototype(apple,
                     "int printf(const char *, ...); void f(int a) { printf(\"%d %g\", a, 0.5); }",
                     "printf\\(\"%d %g\", .*, 0\\.5\\);");
    assert_prototype(apple,
                     "int vprintf(const char *, char *); int f(char *s, ...) { char *list; "
                     "__builtin_va_start(list, s); return vprintf(s, list) + 1; }",
                     "^int f\\(.*char \\*\\w+, \\.\\.\\.\\)$");
    assert_prototype("i686-linux-gnu",
                     "struct s { int a[4]; } f(int x) { struct s r = {{0}}; "
                     "__asm__(\"bsr %1, %%ecx\" : \"=c\"(r.a[1]) : \"a\"(x)); return r; }",
                     "^struct \\w+ f\\([^,]*\\)$");
    assert_prototype("arm-linux-gnueabihf", "long long f(int a, long long b) { return a * b; }",
                     "^(unsigned )?long long f\\(int \\w+, .*long long \\w+\\)$");
}

static void every_kind_of_list_gives_its_arguments_in_turn(void **state) {
    (void)state;
    static const char loop[] =
        "int f(int n, ...) { __builtin_va_list list; __builtin_va_start(list, n); int x = 0; "
        "while (n--) x = x * 3 + __builtin_va_arg(list, int); return x; }";
    assert_prototype("x86_64-w64-windows-gnu", loop, "va_arg\\(args, int\\)");
    assert_prototype("arm64-apple-macos11", loop, "va_arg\\(args, int\\)");
    assert_round_trip("$TESTS/behaviour/programs/lists.c", GCC_32 " -O0", GCC_32 " " EXACT_32);
    assert_shell(0, "grep 'va_arg(args, double)' p.c && ! grep ' \\*)args' p.c");
    assert_emulated("arm-linux-gnueabihf", "qemu-arm", "arm-linux-gnueabihf-gcc -O0", "lists");
    assert_shell(0, "grep 'va_arg(args, double)' p.c");
    assert_emulated("arm-linux-gnueabihf", "qemu-arm", "arm-linux-gnueabihf-gcc -O2", "lists");
    assert_emulated("aarch64-linux-gnu", "qemu-aarch64", "aarch64-linux-gnu-gcc -O1", "lists");
    assert_emulated("aarch64-linux-gnu", "qemu-aarch64", "aarch64-linux-gnu-gcc -O0", "lists");
    assert_shell(0, "grep 'va_arg(args, double)' p.c && ! grep '(va_list \\*)' p.c");
}

static void a_float_passes_from_one_unknown_function_to_the_next(void **state) {
    (void)state;
    assert_prototype("x86_64-linux-gnu",
                     "double in(void), out(double); double f(void) { return out(in()) + 1; }",
                     "out\\)\\(.*in\\)\\(");
    assert_prototype("aarch64-linux-gnu",
                     "double in(void); void out(double); void f(void) { out(2.5); out(in()); }",
                     "out\\(.*in\\)\\(");
}

static void a_float_that_is_spilled_whole_is_no_vector(void **state) {
    (void)state;
    assert_prototype("x86_64-linux-gnu",
                     "double sqrt(double); double f(double x, double y) "
                     "{ return sqrt(x * x + y * y) + __builtin_fabs(x - y); }",
                     "^double f\\(double \\w+, double \\w+\\)$");
}

static void a_page_stays_with_its_offset(void **state) {
    (void)state;
    assert_shell(0, "aarch64-linux-gnu-gcc -shared -s $TESTS/behaviour/programs/page.s -o p.so && "
                    "$ASSAY decompile p.so | grep 'return [^-]*-[^-]*;'");
}

// This program indexes its last table from an address in the unwind data beyond it.
static void a_base_may_overshoot_the_data(void **state) {
    (void)state;
    assert_shell(0, "csmith --seed 2001 > random.c && "
                    "aarch64-linux-gnu-gcc -O1 -w -s -I/usr/include/csmith random.c -o p && "
                    "$ASSAY decompile p | grep -F 'g_4487[i].f0'");
    assert_null(strstr(shell_out, "&g_data"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_aarch64),
        cmocka_unit_test(a_page_stays_with_its_offset),
        cmocka_unit_test(a_base_may_overshoot_the_data),
        cmocka_unit_test(a_float_that_is_spilled_whole_is_no_vector),
        cmocka_unit_test(a_library_hands_on_what_it_never_touches),
        cmocka_unit_test(a_vector_that_was_used_up_is_no_result),
        cmocka_unit_test(every_kind_of_list_gives_its_arguments_in_turn),
        cmocka_unit_test(on_arm),
        cmocka_unit_test(on_x86),
        cmocka_unit_test(callees_that_show_nothing_get_all_of_their_arguments),
        cmocka_unit_test(a_float_passes_from_one_unknown_function_to_the_next),
        cmocka_unit_test(windows_and_apple_have_their_own_rules),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
