// The reading of answers and of settings.
#include "refine/answer.h"
#include "refine/settings.h"
#include "shell.h"

#define F "int f(int x) {\nreturn x;\n}\n"

static void finds_the_code(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"Here:\n```c\n" F "```\nDone.", F},
        {"```\r\nint f(int x) {\r\nreturn x;\r\n}\r\n```\r\n", F},
        {"```c\n" F, F},
        {F, F},
        {"```c\nint f(int y) {\nreturn 0;\n}\n```\nBetter:\n```c\n" F "```", F},
        {"```c\n" F
         "```\n```c\nint main(void) {\n    if (f(1)) {\n        puts(\"a long example\");\n}}\n```",
         F},
        {"<think>\n```c\nint f(void) { return 1 + 2 + 3 + 4 + 5 + 6 + 7 + 8 + 9 + 10 + 11 + 12; "
         "}\n```\n</think>\n" F,
         F},
        {"```c\nchar *f(void) { return \"</think>\"; }\n```",
         "char *f(void) { return \"</think>\"; }\n"},
        {"I cannot help with that.", NULL},
        {"```sh\ngcc f.c\n```", NULL},
        {"", NULL},
    };
    Arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (g_strcmp0(answer_code(&arena, cases[i][0], "f"), cases[i][1]))
            fail_msg("wrong code from: %s", cases[i][0]);
    arena_free(&arena);
}

static void refuses_what_could_read_a_file_or_escape_the_check(void **state) {
    (void)state;
    static const char *const cases[] = {
        "#include \"notes.txt\"",
        "#include </tmp/a.h>",
        "#include <../../tmp/a.h>",
        "#include_next <a.h>",
        "# import <a.h>",
        "#embed \"a\"",
        "%:include \"a\"",
        "?\?=include \"a\"",
        "/* */ #include \"a\"",
        "/*\n*/#include \"a\"",
        "#/**/include \"a\"",
        "#inc\\\nlude \"a\"",
        "#inc\\\\\n\nlude \"a\"",
        "#define A \"a\"\n#include A",
        "#include <a.h> // */ #include \"a\"",
        "#define A /*\n*/ /**/ #include \"a\"",
        "int a;\r#include \"a\"",
        "\xef\xbb\xbf#include \"a\"",
        "\xc2\xa0#include \"a\"",
        "#if 1\n#endif",
        "#ifdef __clang__\n#endif",
        "#pragma once",
        "#line 1 \"a\"",
        "_Pragma(\"GCC dependency \\\"a\\\"\")",
        "#define P(a, b) a##b",
        "asm(\".incbin \\\"a\\\"\");",
        "int puts(const char *) __asm__(\"system\");",
        "__attribute__((constructor)) void g(void) {}",
        "__attribute__((unused, constructor)) void g(void) {}",
        "[[gnu::constructor]] void g(void) {}",
        "// \033[2J",
        "// \xe2\x80\xae",
        "// \xff",
    };
    Arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (answer_screen(&arena, arena_printf(&arena, "%s\n" F, cases[i]), false).code)
            fail_msg("this was let through: %s", cases[i]);
    arena_free(&arena);
}

static void lets_plain_c_through(void **state) {
    (void)state;
    static const char *const cases[] = {
        "#include <sys/types.h> // for off_t\n" F, "#define MOST 3\n#undef MOST\n" F,
        "// no asm ## here [[\n" F,
        "const char *s = \"asm ## [[ \\\" #\", c = '\"'; // caf\xc3\xa9\n",
        "_Alignas(16) int a __attribute__((aligned(16)));\n"};
    Arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (g_strcmp0(answer_screen(&arena, cases[i], false).code, cases[i]))
            fail_msg("this was changed or refused: %s", cases[i]);
    assert_string_equal(
        answer_screen(&arena, "#include <stdio.h>\n#include <stdbool.h>\n" F, true).code,
        "#include <stdbool.h>\n" F);
    assert_null(answer_screen(&arena, "#define MOST 3\n" F, true).code);
    arena_free(&arena);
}

static void reads_settings(void **state) {
    (void)state;
    static const char text[] = "\xef\xbb\xbf# Mine\r\nmodel: coder:7b\r\nendpoint: [http://a, "
                               "'https://b/v1']\r\noutput_length:\xc2\xa0"
                               "99\r\n"
                               "---\r\nfallback: False\r\nfeatures:\r\n - keep-best\r\n---\r\n";
    Settings settings = settings_new();
    Texts notices = {0};
    assert_true(settings_parse(&settings, "s.yml", text, strlen(text), NULL));
    settings_complete(&settings, &notices);
    assert_string_equal(settings.model, "coder:7b");
    assert_string_equal(settings.endpoints.at[1], "https://b/v1");
    assert_int_equal(settings.output_length, 99);
    assert_false(settings.fallback);
    assert_int_equal(settings.features,
                     FEATURE_KEEP_BEST | FEATURE_MEMORY | FEATURE_FUZZER | FEATURE_COMPILER);
    assert_int_equal(notices.count, 3);
    assert_string_equal(notices.at[0], "memory is on, since keep_best needs it");
    arena_free(&settings.arena);

    settings = settings_new();
    settings_complete(&settings, &notices);
    assert_string_equal(*settings.endpoints.at, "http://127.0.0.1:11434");
    assert_int_equal(settings_feature_names(&settings.arena, settings.features).count, 9);
    arena_free(&settings.arena);
}

static void names_the_fault_in_settings(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"model: a\nrounds: 0", "s.yml:2: rounds takes a number from 1 to 100"},
        {"temperature: 0,2", "with a point"},
        {"temperature: nan", "from 0 to 2"},
        {"api: other", "ollama or openai"},
        {"endpoint: localhost:11434", "starts with http://"},
        {"endpoint: file:///a", "starts with http://"},
        {"endpoint:", "needs an address"},
        {"arm: best", "retain_best, not 'best'"},
        {"features: []", "at least one"},
        {"features: [memory, luck]", "not 'luck'"},
        {"model:", "needs a name"},
        {"key: sk-secret", "'key' is not a setting"},
        {"key-variable: sk-secret", "and not the key"},
        {"model: {a: b}", "a name with a value"},
        {"just text", "needs lines such as"},
        {"model: [", "is not YAML"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Settings settings = settings_new();
        g_autoptr(GError) error = NULL;
        assert_false(settings_parse(&settings, "s.yml", cases[i][0], strlen(cases[i][0]), &error));
        assert_holds(error->message, cases[i][1]);
        assert_null(strstr(error->message, "secret"));
        arena_free(&settings.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_code),
        cmocka_unit_test(refuses_what_could_read_a_file_or_escape_the_check),
        cmocka_unit_test(lets_plain_c_through),
        cmocka_unit_test(reads_settings),
        cmocka_unit_test(names_the_fault_in_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
