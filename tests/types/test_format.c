#include "test.h"
#include "types/library.h"

static TypeTable *table;

static void expect(FormatKind kind, const char *format, const char *expected) {
    const Type *types[6];
    int count = format_arguments(table, kind, format, types, G_N_ELEMENTS(types));
    g_autoptr(GString) text = g_string_new(count < 0 ? "refused" : "");
    for (int i = 0; i < count; i++) {
        g_string_append(text, i ? ", " : "");
        type_print(text, types[i], NULL);
    }
    assert_string_equal(text->str, expected);
}

static void printf_arguments_are_promoted(void **state) {
    (void)state;
    expect(FORMAT_PRINTF, "100%% %m", "");
    expect(FORMAT_PRINTF, "%hhu %c %-08x %lld %zu", "int, int, unsigned, long long, size_t");
    expect(FORMAT_PRINTF, "%f %.3le %Lg", "double, double, long double");
    expect(FORMAT_PRINTF, "%*.*s %p", "int, int, const char *, void *");
    expect(FORMAT_PRINTF, "%ls %hn %'jd", "const wchar_t *, short *, long");
    expect(FORMAT_PRINTF, "%2$s %1$*3$d %2$s", "int, const char *, int");
}

static void scanf_arguments_are_pointers(void **state) {
    (void)state;
    expect(FORMAT_SCANF, "%d %*s %hhu %f %lf", "int *, unsigned char *, float *, double *");
    expect(FORMAT_SCANF, "%9[^]%d] %ms%n", "char *, char **, int *");
}

static void doubtful_formats_are_refused(void **state) {
    (void)state;
    const char *formats[] = {"%", "%l", "%y", "%2$d", "%1$d %d", "%0$d", "%d%d%d%d%d%d%d"};
    for (unsigned i = 0; i < G_N_ELEMENTS(formats); i++) {
        expect(FORMAT_PRINTF, formats[i], "refused");
        expect(FORMAT_SCANF, formats[i], "refused");
    }
    expect(FORMAT_SCANF, "%[abc", "refused");
}

int main(void) {
    table = type_table_new((TypeModel){8, 8, 16, 4, 8, true, .va_list_size = 24});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printf_arguments_are_promoted),
        cmocka_unit_test(scanf_arguments_are_pointers),
        cmocka_unit_test(doubtful_formats_are_refused),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    type_table_free(table);
    return failed;
}
