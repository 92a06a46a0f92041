// The user's headers and notes: what they change, what is refused, and that behaviour stays.
#include "rebuild.h"

#define HEADER "\"$TESTS/known/programs/shop.h\""

// Writes the notes, with the address that `shop` has for each @NAME. `bare` is its stripped twin.
static void write_notes(const char *text) {
    assert_true(g_file_set_contents("wanted.notes", text, -1, NULL));
    assert_shell(
        0, "nm shop | sed 's|^0*\\([^ ]*\\) . \\(.*\\)|s/@\\2 /0x\\1 /|' | grep '^s/@[a-z_]* ' "
           "| sed -f - wanted.notes >notes");
}

static void test_header_for_a_library(void **state) {
    (void)state;
    assert_shell(
        0,
        "gcc -O0 -s -shared -fPIC -Dmain=run " SHOP " -o libshop.so && "
        "echo 'int run(int, char **); int main(int n, char **v) { return run(n, v); }' >driver.c");
    assert_true(shell("\"$ASSAY\" decompile libshop.so --types " HEADER " -o out.c") != 2);
    assert_shell(0, "cat out.c");
    static const char *const parts[] = {
        "long total_price(const Item *first, int percent)",
        "double scale(double factor, int count, float bias, long unused)",
        "int add_all(int count, ...)",
        "Item stock[2] = {",
        "STATE_LOST",
        "item->weight.exact",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_holds(shell_out, parts[i]);
    assert_behaves_as("shop", "gcc -O2 driver.c");
}

static void test_imports_and_handles(void **state) {
    (void)state;
    assert_true(g_file_set_contents(
        "lib.h",
        "typedef struct handle Handle;\nint depth(Handle *handle, uint32_t floor);\n"
        "long far(const char *label, double ratio, int number);\nvoid few(int only);\n",
        -1, NULL));
    assert_true(
        g_file_set_contents("user.c",
                            "struct handle { char *label; int depth; };\nlong far(char *, "
                            "double, int); void few(int, int);\n"
                            "int depth(struct handle *h, int n) { getpid(); few(1, 2); return "
                            "far(h->label, 0.5, n) + h->depth; }\n",
                            -1, NULL));
    assert_shell(0, "gcc -O1 -s -include unistd.h -shared -fPIC user.c -o user.so");
    decompile_with(3, "user.so", "--types lib.h");
    assert_holds(decompiled, "long far(const char *label, double ratio, int number);");
    assert_holds(decompiled, "far(handle->field_0, 0.5, floor)");
    assert_holds(decompiled, "few)(1");
    assert_true(g_str_has_prefix(reported, "assay: lib.h:4: "));
    assert_shell(0, "gcc " STRICT_C " -c out.c");
}

static void test_every_kind(void **state) {
    (void)state;
    write_notes("# The shop.\n"
                "@find_item name find_item\n"
                "@find_item comment Walks the list.\n"
                "@find_item comment Ends in */ and \033[2J and \\\n"
                "@fill function static void fill_up(int values[], int count, int seed);\n"
                "@sum_range function sum_range\n"
                "@sum_range parameter 1 first\n"
                "@sum_range parameter 2 const int *past  # the end\n"
                "@origin data Point origin\n"
                "@origin comment Where moves start.\n"
                "@stock name stock\n"
                "@is_folder name old\n"
                "@is_folder name is_folder\n");
    decompile_with(0, "bare", "--notes notes --types " HEADER);
    static const char *const parts[] = {
        "Item *find_item(Item *first, const char *wanted)\n{\n    // Walks the list.\n",
        "// Ends in */ and  [2J and \\.\n",
        "void fill_up(int *values, int count, int seed)",
        "sum_range(int *first, const int *past)",
        "// Where moves start.\n",
        "origin.x",
        ".name = \"kettle\"",
        "is_folder(\"/\")",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_holds(decompiled, parts[i]);
    assert_behaves_as("shop", "clang -O2");
    assert_shell(0, "\"$ASSAY\" disasm bare --notes notes --types " HEADER " -f fill_up");
}

// `edit` turns the listed notes of the function into the user's.
static void edit_listed(const char *function, const char *edit) {
    assert_shell(0,
                 "\"$ASSAY\" decompile bare --dump notes -f 0x$(nm shop | sed -n 's/ . %s$//p') | "
                 "sed -n '%s' >notes && test -s notes",
                 function, edit);
}

static void test_variables(void **state) {
    (void)state;
    edit_listed("total_price", "s/\\(.* variable [0-9 ]*\\)sum .*/\\1unsigned long takings/p;"
                               "s/\\(.*\\) variable .* # unsigned$/\\1 comment The price./p");
    decompile_with(0, "bare", "--notes notes");
    assert_holds(decompiled, "unsigned long takings = 0;");
    assert_holds(decompiled, "takings += ");
    assert_holds(decompiled, "        // The price.\n");
    edit_listed("main", "s/\\(.* stack [^ ]*\\) .*/\\1 struct bounds limits/p");
    decompile_with(0, "bare", "--notes notes --types " HEADER);
    assert_holds(decompiled, "limits.high");
    assert_behaves_as("shop", "gcc -O2");
}

static void test_listed_notes_rename_everything(void **state) {
    (void)state;
    assert_shell(0, "\"$ASSAY\" decompile bare --dump notes | sed 's/  #/_mine #/' >notes");
    decompile_with(0, "bare", "--notes notes");
    assert_behaves_as("shop", "gcc");
    assert_shell(0, "\"$ASSAY\" decompile bare --notes notes --dump notes | grep -c '#' && "
                    "! \"$ASSAY\" decompile bare --notes notes --dump notes | grep '#' | grep -v "
                    "'_mine\\| stack '");
}

static void test_refusals(void **state) {
    (void)state;
    static const char *const lines[][2] = {
        {"@seven function long seven(long a, long b)", "reads 8 bytes in rdx"},
        {"@cut_down function long cut(int a, long *b, int c)", "reads 8 bytes in rdx"},
        {"@total_price function void total(void *list, int percent)", "returns 8 bytes in rax"},
        {"@scale function int scale(int a, int b, int c)", "in xmm0"},
        {"@add_all function int add_all(int count)", "variable number"},
        {"@fill parameter 1 int values", "of 8 bytes"},
        {"@fill parameter 9 extra", "has 3 parameters"},
        {"@fill stack -0x1000 nothing", "keeps nothing there"},
        {"@fill variable 9 nothing", "no such variable"},
        {"@stock data long stock[2]", "can't hold"},
        {"@fill name memcpy", "C library's"},
        {"@fill name printf", "something else is named"},
        {"@fill name while", "own meaning"},
        {"@fill name a-b", "not a name"},
        {"@main name start", "keeps its name"},
        {"@fill function struct nowhere *fill(void)", "'struct nowhere' is not a known type"},
        {"@fill function int int fill(", "neither a name nor"},
        {"@fill rename other", "no kind of note"},
        {"0x1 name nowhere", "no function holds 0x1"},
        {"fill name other", "not a hexadecimal address"},
    };
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_string_append_printf(text, "%s\n", lines[i][0]);
    write_notes(text->str);
    decompile_with(3, "bare", "--notes notes");
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autofree char *start = g_strdup_printf("assay: notes:%zu: ", i + 1);
        assert_holds(reported, start);
        g_autofree char *line =
            g_strndup(strstr(reported, start), strcspn(strstr(reported, start), "\n"));
        assert_holds(line, lines[i][1]);
    }
    assert_behaves_as("shop", "gcc -O2");
}

// These fit the code, so they are applied, and must be harmless though they are false.
static void test_false_hints(void **state) {
    (void)state;
    write_notes("@widen function double *widen(bool a, struct bounds *b, const Item *c, float d)\n"
                "@fill function bool fill(const union amount *values, Point *count, long seed)\n"
                "@total_price function struct text *total(const double *list, unsigned percent)\n"
                "@find_item function long find(unsigned long list, Item **wanted)\n"
                "@origin data float origin[2]\n");
    decompile_with(0, "bare", "--notes notes --types " HEADER);
    assert_behaves_as("shop", "gcc -O2");
    assert_behaves_as("shop", "clang -O2");
}

// Whatever types the variables are given, the program does the same.
static void test_random_types(void **state) {
    (void)state;
    static const char *const types[] = {
        "bool",           "unsigned char", "short",  "int",     "unsigned",
        "float",          "State",         "long",   "double",  "size_t",
        "const Item *",   "char **",       "void *", "Point *", "struct text *",
        "union amount *", "struct bounds"};
    static const char *const builds[] = {"gcc -O0", "gcc -O2", "clang -O1"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        assert_shell(
            0,
            "%s -s " SHOP
            " -o random && \"$ASSAY\" decompile random --dump notes | sed -n 's/ [^ ]*  #.*//p'",
            builds[i]);
        g_auto(GStrv) places = g_strsplit(g_strchomp(shell_out), "\n", -1);
        g_autoptr(GString) text = g_string_new(NULL);
        for (unsigned j = 0; places[j]; j++)
            g_string_append_printf(text, "%s %s x%u\n", places[j],
                                   types[g_rand_int_range(random, 0, G_N_ELEMENTS(types))], j);
        assert_true(g_file_set_contents("notes", text->str, -1, NULL));
        decompile_with(3, "random", "--notes notes --types " HEADER);
        assert_behaves_as("random", "gcc -O2");
    }
}

// A number that is declared a pointer may count up through zero.
static void test_pointer_that_wraps(void **state) {
    (void)state;
    assert_shell(0, "echo 'int main(int n, char **v) { long s = 0; for (long i = -8L * n; i < 0; "
                    "i++) s += i * i %% 7; "
                    "return __builtin_printf(\"%%ld\", s) < 0; }' | gcc -s -xc - -o wraps && "
                    "\"$ASSAY\" decompile wraps --dump notes | sed -n 's/ i  # long/ char *i/p' | "
                    "grep . >notes");
    decompile_with(0, "wraps", "--notes notes");
    assert_holds(decompiled, "char *i");
    assert_behaves_as("wraps", "gcc -O2");
}

static void test_files_as_saved(void **state) {
    (void)state;
    write_notes("@fill function void fill_up(int *values, int count, int seed)\n@fill comment "
                "Caf\xc3\xa9\n");
    decompile_with(0, "bare", "--notes notes");
    assert_holds(decompiled, "// Caf\xc3\xa9\n");
    static const char *const changes[] = {"sed 's/$/\\r/'",
                                          "tr '\\n' '\\r'",
                                          "sed 's/^/\\xef\\xbb\\xbf/'",
                                          "sed 's/^0x/  0000/; s/ fun/:\\tFUN/; s/$/ /'",
                                          "sed 's/ /\\xc2\\xa0/g'",
                                          "head -c -1"};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        assert_shell(0, "%s <notes | \"$ASSAY\" decompile bare --notes /dev/stdin | cmp - out.c",
                     changes[i]);
    assert_shell(2,
                 "iconv -f UTF-8 -t UTF-16 notes >wide && \"$ASSAY\" decompile bare --notes wide");
    assert_holds(shell_err, "wide: is binary or UTF-16");
    assert_shell(2, "\"$ASSAY\" decompile bare --notes missing");
    assert_shell(2, "\"$ASSAY\" decompile bare --notes notes -o notes");
    assert_shell(
        2,
        "printf 'int good;\\nnothing bad;\\n' >bad.h && \"$ASSAY\" decompile bare --types bad.h");
    assert_holds(shell_err, "bad.h:2: unknown type name 'nothing'");
}

static int set_up(void **state) {
    return shell_enter(state) || shell("gcc " SHOP " -o shop && strip shop -o bare");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_header_for_a_library),
        cmocka_unit_test(test_imports_and_handles),
        cmocka_unit_test(test_every_kind),
        cmocka_unit_test(test_variables),
        cmocka_unit_test(test_listed_notes_rename_everything),
        cmocka_unit_test(test_refusals),
        cmocka_unit_test(test_false_hints),
        cmocka_unit_test(test_pointer_that_wraps),
        cmocka_unit_test(test_random_types),
        cmocka_unit_test(test_files_as_saved),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
