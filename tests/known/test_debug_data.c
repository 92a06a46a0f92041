// What DWARF adds to the C, wherever it is kept, and that the C still behaves the same.
#include "rebuild.h"

static void assert_declarations(void) {
    static const char *const parts[] = {
        "long total_price(const Item *first, int percent)",
        "double scale(double factor, int count, float bias, long unused)",
        "int widen(char small, short medium, bool flag)",
        "long seven(long a, long b, long c, long d, long e, long f, int g)",
        "union amount {",
        "Item stock[2] = {",
        ".name = \"kettle\"",
        "->discount(",
        "item->weight.exact",
        "STATE_LOST",
        "text->bytes[",
        "struct stat status;",
        "char message[40];",
        "Item extra;",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_holds(decompiled, parts[i]);
}

static void test_compilers(void **state) {
    (void)state;
    static const char *const builds[][2] = {{"gcc -O0 -g", "clang -O1"},
                                            {"gcc -O2 -g", "gcc -O2"},
                                            {"clang -O0 -gdwarf-4", "gcc -O0"},
                                            {"clang -O1 -gdwarf-5", "clang -O0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        assert_shell(0, "%s " SHOP " -o shop", builds[i][0]);
        decompile_with(0, "shop", "");
        assert_declarations();
        assert_holds(decompiled, "long total");
        assert_holds(decompiled, "size_t length = strlen(source);");
        assert_behaves_as("shop", builds[i][1]);
    }
}

static void test_structs_by_value(void **state) {
    (void)state;
    for (unsigned level = 0; level <= 2; level += 2) {
        assert_shell(0, "gcc -O%u -g $TESTS/idioms/programs/values.c -o values", level);
        decompile_with(0, "values", "");
        assert_holds(decompiled, "Slice rest(Slice s, size_t count)");
        assert_holds(decompiled, "return (Point){p.y, p.x + step};");
        assert_holds(decompiled, "t.weight / ");
        assert_holds(decompiled, level ? "= rest(" : "Slice s = rest(");
        assert_behaves_as("values", "clang -O1");
    }
}

static void test_unions_vectors_and_taken_functions(void **state) {
    (void)state;
    assert_shell(0, "gcc -O2 -g $TESTS/known/programs/passed.c -o passed");
    decompile_with(0, "passed", "");
    assert_holds(decompiled, "void show(Value v)");
    assert_holds(decompiled, "Point turn(Point p)");
    assert_holds(decompiled, "int16x8 second(int16x8 a, int16x8 b)");
    assert_holds(decompiled, " stack->items[");
    assert_behaves_as("passed", "clang -O2");
}

static void test_hinted_structs_leave_out_only_what_is_unused(void **state) {
    (void)state;
    assert_shell(0, "gcc -O2 $TESTS/known/programs/passed.c -o passed && "
                    "echo 'typedef struct { unsigned char r, g, b; } Rgb;' >right.h && "
                    "cp right.h wrong.h && echo 'Rgb mix(Rgb a, Rgb b);' >>right.h && "
                    "echo 'long high(Rgb word);' >>wrong.h");
    decompile_with(0, "passed", "--types right.h");
    assert_holds(decompiled, "Rgb mix(Rgb a, Rgb b)");
    assert_behaves_as("passed", "gcc");
    shell("\"$ASSAY\" decompile passed --types wrong.h -o out.c");
    assert_holds(shell_err, "wrong.h:2: this prototype would change behaviour");
    assert_behaves_as("passed", "gcc");
}

static void test_temporaries_take_in_no_variable(void **state) {
    (void)state;
    assert_shell(0, "echo 'void (*use)(int *); "
                    "int main(int argc, char **argv) { long double total = argc; int count = 0; "
                    "if (use) use(&count), use((int[]){1, argc}); return count * total; }' | "
                    "clang -g -xc - -o temporary");
    decompile_with(0, "temporary", "");
    assert_holds(decompiled, "int count");
    assert_null(strstr(decompiled, "local.count"));
}

static void test_least_debug_data(void **state) {
    (void)state;
    assert_shell(0, "gcc -O1 -g1 " SHOP " -o shop");
    decompile_with(0, "shop", "");
    assert_behaves_as("shop", "gcc");
}

static void test_same_for_any_jobs(void **state) {
    (void)state;
    assert_shell(
        0, "\"$ASSAY\" decompile plain -j1 >one.c && \"$ASSAY\" decompile plain -j3 | cmp - one.c");
}

// Only arrays whose ends are pointed to must stay with what follows them.
static void test_extents(void **state) {
    (void)state;
    assert_shell(0, "echo 'void use(void *); void f(void) { char a[16], b[32]; int n; use(a); "
                    "use(b); use(&n); for (int i = 0; i < n; i++) a[i] = b[i]; }' "
                    "| gcc -g -xc -shared -fPIC - -o apart.so");
    decompile_with(0, "apart.so", "");
    assert_holds(decompiled, "char a[16];");
    assert_holds(decompiled, "char b[32];");
    assert_holds(decompiled, "use(&n);");
    decompile_with(0, "plain", "-f neighbours");
    assert_holds(decompiled, "int right[8];\n    int left[8];");
}

// AddressSanitizer puts a gap after each variable, so it sees any wrong split.
static void test_edges(void **state) {
    (void)state;
    static const char *const builds[] = {"gcc -O0", "gcc -O1", "gcc -O2", "clang -O0", "clang -O2"};
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        assert_shell(0, "%s -g \"$TESTS/known/programs/edges.c\" -o edges", builds[i]);
        decompile_with(0, "edges", "");
        assert_behaves_as("edges", "gcc -fsanitize=address");
        assert_behaves_as("edges", "gcc -O2");
    }
}

static void test_object_file(void **state) {
    (void)state;
    assert_shell(0, "gcc -g -gz -gdwarf-2 -c -ffunction-sections " SHOP " -o shop.o");
    decompile_with(0, "shop.o", "");
    assert_declarations();
    assert_holds(decompiled, "unsigned short colour_and_size;");
    assert_behaves_as("plain", "gcc");
}

static void test_separate_files(void **state) {
    (void)state;
    assert_shell(0,
                 "objcopy --only-keep-debug --compress-debug-sections plain shop.debug && "
                 "objcopy -S --add-gnu-debuglink=shop.debug plain linked && strip plain -o bare");
    decompile_with(0, "linked", "");
    assert_declarations();
    assert_shell(0, "\"$ASSAY\" functions linked | grep -w find_item");
    assert_shell(1, "ASSAY_DEBUG_PATH= \"$ASSAY\" functions linked | grep -w find_item");
    assert_shell(
        0,
        "mkdir .debug && mv shop.debug .debug && \"$ASSAY\" functions linked | grep -w find_item");

    assert_shell(1, "\"$ASSAY\" functions bare | grep -w find_item");
    assert_shell(
        0, "id=$(readelf -n bare | sed -n 's|.*Build ID: \\(..\\)|\\1/|p') && "
           "mkdir -p ids/.build-id/${id%%/*} && cp .debug/shop.debug ids/.build-id/$id.debug");
    assert_shell(0, "ASSAY_DEBUG_PATH=missing:ids \"$ASSAY\" decompile bare | sed 1d >bare.c && "
                    "sed 1d out.c | cmp - bare.c");
}

// A debug file of another build is no use, whether a build id or a checksum tells that.
static void test_stale_files(void **state) {
    (void)state;
    assert_shell(0, "objcopy --only-keep-debug plain old.debug && objcopy -S "
                    "--add-gnu-debuglink=old.debug plain by_id && "
                    "objcopy -R .note.gnu.build-id by_id by_sum && \"$ASSAY\" functions by_sum | "
                    "grep -w find_item");
    assert_shell(0, "gcc -g \"$TESTS/known/programs/guessed.c\" -o old.debug");
    assert_shell(1, "\"$ASSAY\" functions by_id | grep -w -e show_help -e find_item");
    assert_shell(1, "\"$ASSAY\" functions by_sum | grep -w -e show_help -e find_item");
    assert_shell(0, "rm old.debug && mkfifo old.debug && \"$ASSAY\" functions by_id");
}

static void test_clashing_and_hostile_names(void **state) {
    (void)state;
    assert_shell(
        0,
        "f=\"$TESTS/known/programs/clashes.c\"; gcc -g -c -DSECOND \"$f\" -o second.o && gcc -g "
        "\"$f\" second.o -o clashes && "
        "sed -i 's|HOSTILE|*/;\\x1b\"\\\\\\n|; s|weight|return|g; s|linux_|linux\\x00|' clashes");
    decompile_with(0, "clashes", "");
    assert_holds(decompiled, "struct node_2 {");
    assert_holds(decompiled, "->return_");
    assert_holds(decompiled, "RED_2");
    assert_lacks(decompiled, "\033");
    assert_behaves_as("clashes", "gcc -O2");
}

static void test_names_from_strings(void **state) {
    (void)state;
    static const char *const builds[] = {"gcc -O0", "gcc -O2", "clang -O2"};
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        assert_shell(0, "%s -s \"$TESTS/known/programs/guessed.c\" -o guessed", builds[i]);
        assert_shell(0, "\"$ASSAY\" functions guessed");
        assert_holds(shell_out, " parse_digit");
        assert_holds(shell_out, " usage");
        assert_lacks(shell_out, "halve");
    }
    decompile_with(0, "guessed", "");
    assert_behaves_as("guessed", "gcc");
}

static int set_up(void **state) {
    return shell_enter(state) || shell("gcc -g " SHOP " -o plain");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_compilers),
        cmocka_unit_test(test_same_for_any_jobs),
        cmocka_unit_test(test_extents),
        cmocka_unit_test(test_edges),
        cmocka_unit_test(test_least_debug_data),
        cmocka_unit_test(test_structs_by_value),
        cmocka_unit_test(test_unions_vectors_and_taken_functions),
        cmocka_unit_test(test_hinted_structs_leave_out_only_what_is_unused),
        cmocka_unit_test(test_temporaries_take_in_no_variable),
        cmocka_unit_test(test_object_file),
        cmocka_unit_test(test_separate_files),
        cmocka_unit_test(test_stale_files),
        cmocka_unit_test(test_clashing_and_hostile_names),
        cmocka_unit_test(test_names_from_strings),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
