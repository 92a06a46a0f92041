#include "test.h"

#include "report/escape.h"
#include "report/table.h"

#include <string.h>

static void assert_escapes(void (*escape)(GString *, const char *), const char *text,
                           const char *expected) {
    g_autoptr(GString) out = g_string_new(NULL);
    escape(out, text);
    assert_string_equal(out->str, expected);
}

static void hostile_text_stays_text(void **state) {
    (void)state;
    assert_escapes(escape_terminal, "caf\xc3\xa9\n\033[2J", "caf\xc3\xa9\\n\\x1b[2J");
    assert_escapes(escape_terminal, "\xe2\x80\xae \xc2\x9b \xff\xc3",
                   "\\xe2\\x80\\xae \\xc2\\x9b \\xff\\xc3");
    assert_escapes(escape_csv, "plain", "plain");
    assert_escapes(escape_csv, "a,\"b\"", "\"a,\"\"b\"\"\"");
    assert_escapes(escape_csv, " =1+2", "\"' =1+2\"");
    assert_escapes(escape_dot, "a\"]\\", "\"a\\\"]\\\\\"");
}

static void any_bytes_become_one_line_of_json(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < 2000; round++) {
        char text[8] = {0};
        for (size_t i = 0; i < sizeof text - 1; i++)
            text[i] = (char)g_rand_int_range(random, 1, round % 2 ? 256 : 128);
        g_autoptr(GString) out = g_string_new(NULL);
        escape_json_append(out, escape_json(text));
        assert_null(strpbrk(out->str, "\n\033"));
        json_t *value = json_loads(out->str, JSON_DECODE_ANY, NULL);
        assert_non_null(value);
        if (g_utf8_validate(text, -1, NULL))
            assert_string_equal(json_string_value(value), text);
        json_decref(value);
    }
}

static void assert_table(TableFormat format, const char *expected) {
    static const Column columns[] = {{"at", CELL_ADDRESS, 6, COLOUR_NONE},
                                     {"size", CELL_NUMBER, 5, COLOUR_NONE},
                                     {"name", CELL_TEXT, 5, COLOUR_NONE},
                                     {"tags", CELL_WORDS, 0, COLOUR_NONE},
                                     {0}};
    g_autoptr(GString) out = g_string_new(NULL);
    Table table = {out, format, false, "rows", "file", columns, 1, 0};
    table_start(&table);
    table_row(&table, (Cell[]){{.number = 255},
                               {.number = 12},
                               {.text = NULL},
                               {.words = (const char *[]){"x", "y", NULL}}});
    table_row(
        &table,
        (Cell[]){{.number = 0}, {.number = 0}, {.text = "a,b"}, {.words = (const char *[]){NULL}}});
    table_end(&table);
    assert_string_equal(out->str, expected);
}

static void tables_take_each_form(void **state) {
    (void)state;
    assert_table(TABLE_TEXT, "at       size  name   tags\n"
                             "0xff       12         x y\n"
                             "0x0         0  a,b\n");
    assert_table(TABLE_CSV, "at,size,name,tags\n0xff,12,,x y\n0x0,0,\"a,b\",\n");
    assert_table(TABLE_JSON,
                 "{\"schema_version\": 1, \"file\": \"file\", \"rows\": [\n"
                 "{\"at\": \"0xff\", \"size\": 12, \"name\": null, \"tags\": [\"x\", \"y\"]},\n"
                 "{\"at\": \"0x0\", \"size\": 0, \"name\": \"a,b\", \"tags\": []}\n]}\n");
}

static void colour_knows_where_literals_end(void **state) {
    (void)state;
    assert_escapes(colour_append_c, "if (f(\"\\\"if\", '\"')) // if",
                   "\033[35mif\033[0m (\033[1mf\033[0m(\033[32m\"\\\"if\"\033[0m, "
                   "\033[32m'\"'\033[0m)) \033[2m// if\033[0m");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hostile_text_stays_text),
        cmocka_unit_test(any_bytes_become_one_line_of_json),
        cmocka_unit_test(tables_take_each_form),
        cmocka_unit_test(colour_knows_where_literals_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
