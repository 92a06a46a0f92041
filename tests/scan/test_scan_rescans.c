// A rescan gives the cold scan's whole report, whatever was edited. ASSAY_TEST_SEED picks other
// edits, and ASSAY_TEST_ROUNDS adds rounds of several at once.
#include "shell.h"

#include <glib/gstdio.h>

// `[[A|B]]` is a switch, each of which changes the report. Most do so in main.c, which they leave
// alone. A file whose text is empty is not there.
static const struct {
    const char *path, *text;
} project[] = {
    {"main.c",
     "#include \"decl.h\"\n#include <sizes.h>\n"
     "static int room[4];\n"
     "[[|static const char *earlier(int n) { return n + 1 ? \"moves\" : \"all\"; }\n]]"
     "int by_header(void) { int i = BY_HEADER; return room[i]; }\n"
     "int by_shadow(void) { int i = BY_SHADOW; return room[i]; }\n"
     "int by_neighbour(void) { int i = BY_NEIGHBOUR; return room[i]; }\n"
     "int by_option(void) { int i = BY_OPTION; return room[i]; }\n"
     "int by_flag(void) { int i = BY_FLAG + BY_RESPONSE; return room[i]; }\n"
     "int by_result(void) { return room[outer()]; }\n"
     "int by_range(int n) { return 9 / heavy(n); }\n"
     "int by_bulk(void) { return room[bulky(21)]; }\n"
     "int by_summary(int n) { int *p = malloc(4); if (!p) return 0; large(p, n); return *p; }\n"
     "int by_constant(void) { return room[table[1]]; }\n"
     "int by_variable(void) { return room[setting]; }\n"
     "int by_pointer(void) { return room[hooks[0]()]; }\n"
     "int by_target(void) { return room[*chosen]; }\n"
     "void by_text(void) { char b[6]; strcpy(b, name); }\n"
     "int by_ending(void) { int i = 5; fail(); return room[i]; }\n"
     "int by_definition(void) { return room[optional()]; }\n"
     "int by_strength(void) { return room[replaced()]; }\n"
     "int uncalled(const char *bytes) { return room[(unsigned char)bytes[0]]; }\n"
     "int main(void) { return room[counter]; }\n"},
    {"parts.c",
     "[[|// This moves every line.\n]]#include \"decl.h\"\n"
     "#define TEN(x) x x x x x x x x x x\n"
     "#define TOO_HEAVY_TO_FOLLOW int k = 0; if (n & 2) { TEN(TEN(k ^= n; k |= n;)) }\n"
     "int bulky(int n) { [[TOO_HEAVY_TO_FOLLOW|]] return n; }\n"
     "static int inner(void) { return [[3|6]]; }\n"
     "int outer(void) { return inner(); }\n"
     "int heavy(int n) { TOO_HEAVY_TO_FOLLOW return [[1|0]]; }\n"
     "void large(int *p, unsigned n) { if (n == 7) large(p, 0); else [[free(p)|*p = 1]]; }\n"
     "const int table[] = {0, [[2|7]]};\n"
     "int setting = 8, counter = 9;\n"
     "static int low(void) { return 1; }\nstatic int high(void) { return 10; }\n"
     "int (*const hooks[])(void) = {[[low, high|high, low]]};\n"
     "static const int pair[] = {1, 11};\nconst int *const chosen = pair + [[0|1]];\n"
     "const char name[12] = \"[[short|too long]]\";\n"
     "__attribute__((weak)) int replaced(void) { return 12; }\n"
     "int own(void) { int zero = 0; return 1 / zero; }\n"},
    {"other.c", "#include \"decl.h\"\n"
                "void count(void) { counter++; [[|setting = 0;]] }\n"
                "void fail(void) [[|__attribute__((noreturn))]];\n"
                "void give_up(void) { fail(); }\n"
                "int uncalled(const char *);\n[[|int (*kept)(const char *) = uncalled;\n]]"
                "[[|__attribute__((constructor)) ]]void start(void) {}\n"
                "[[|int replaced(void) { return 0; }\n]]"},
    {"extra.c", "int optional(void) { return 13; }\n"},
    {"decl.h", "void *malloc(unsigned long), free(void *), large(int *, unsigned), fail(void);\n"
               "char *strcpy(char *, const char *);\n"
               "int outer(void), heavy(int), bulky(int), optional(void), replaced(void);\n"
               "extern const int table[], *const chosen;\nextern const char name[];\n"
               "extern int setting, counter, (*const hooks[])(void);\n"},
    {"late/sizes.h",
     "#define BY_HEADER [[0|14]]\n#include <deep/shadow.h>\n#include \"deep/far.h\"\n"
     "#if __has_include(<option.h>)\n#define BY_OPTION 15\n"
     "#else\n#define BY_OPTION 0\n#endif\n"},
    {"late/deep/shadow.h", "#define BY_SHADOW 0\n"},
    {"early/deep/shadow.h", "[[|#define BY_SHADOW 16\n]]"},
    {"late/deep/far.h", "#include \"near.h\"\n"},
    {"late/near.h", "#define BY_NEIGHBOUR 0\n"},
    {"late/deep/near.h", "[[|#define BY_NEIGHBOUR 17\n]]"},
    {"late/option.h", "[[|\n]]"},
    {"more.rsp", "-DBY_RESPONSE=[[0|20]]\n"},
    {"compile_commands.json",
     "[{\"file\": \"main.c\", \"command\": \"gcc -Iearly -Ilate -DBY_FLAG=[[0|40]] @more.rsp\"},\n"
     "[[|{\"file\": \"extra.c\", \"command\": \"gcc\"},\n]]"
     " {\"file\": \"parts.c\", \"command\": \"gcc\"}, {\"file\": \"other.c\", \"command\": "
     "\"gcc\"}]"},
    {"options", "[[|--profile fast]] [[|--detectors=-arithmetic]]\n"},
};

// Returns how many switches there are.
static unsigned write_project(uint64_t switches) {
    unsigned count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(project); i++) {
        g_auto(GStrv) parts = g_strsplit(project[i].text, "[[", -1);
        g_autoptr(GString) text = g_string_new(parts[0]);
        for (char **part = parts + 1; *part; part++) {
            const char *bar = strchr(*part, '|'), *end = strstr(bar, "]]");
            bool is_on = switches >> count++ & 1;
            g_string_append_len(text, is_on ? bar + 1 : *part, is_on ? end - bar - 1 : bar - *part);
            g_string_append(text, end + 2);
        }
        g_autofree char *folder = g_path_get_dirname(project[i].path);
        g_unlink(project[i].path);
        if (text->len)
            assert_true(g_mkdir_with_parents(folder, 0777) == 0 &&
                        g_file_set_contents(project[i].path, text->str, -1, NULL));
    }
    return count;
}

static char *rescan(uint64_t switches, unsigned jobs) {
    write_project(switches);
    assert_shell(1, "$ASSAY scan . $(cat options) --format json --no-index");
    char *cold = g_steal_pointer(&shell_out);
    assert_null(strstr(cold, "\"status\": \"failed\""));
    assert_shell(1, "$ASSAY scan . $(cat options) --format json --jobs %u", jobs);
    if (!g_str_equal(cold, shell_out))
        fail_msg("the rescan differs with switches %" G_GINT64_MODIFIER "x", switches);
    return cold;
}

static unsigned setting(const char *name, unsigned usual) {
    return g_getenv(name) ? (unsigned)g_ascii_strtoull(g_getenv(name), NULL, 10) : usual;
}

static void test_a_rescan_is_the_cold_scan(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(setting("ASSAY_TEST_SEED", 1));
    unsigned count = write_project(0);
    uint64_t all = ((uint64_t)1 << count) - 1, switches = 0;
    g_autofree char *before = rescan(switches, 1);
    // One at a time, so that no edit's miss hides behind another's hit.
    while (switches != all) {
        unsigned next = (unsigned)g_rand_int_range(random, 0, (int)count);
        if (switches >> next & 1)
            continue;
        switches |= (uint64_t)1 << next;
        char *after = rescan(switches, 1 + next % 3);
        if (g_str_equal(before, after))
            fail_msg("switch %u changes nothing, so it tests nothing", next);
        g_free(before);
        before = after;
    }
    for (unsigned round = setting("ASSAY_TEST_ROUNDS", 3); round > 0; round--) {
        uint64_t some = g_rand_int(random);
        switches ^= some & g_rand_int(random) & all;
        g_free(rescan(switches, 1 + round % 3));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_rescan_is_the_cold_scan)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
