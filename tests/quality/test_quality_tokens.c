// Tokens that are joined at random, with anything that may lie between them, are read back.
#include "quality/tokens.h"
#include "test.h"

static const struct {
    const char *text;
    TokenKind kind;
} samples[] = {
    {"name", TOKEN_NAME},     {"caf\xc3\xa9", TOKEN_NAME},
    {"R", TOKEN_NAME},        {"while", TOKEN_KEYWORD},
    {"unsigned", TOKEN_TYPE}, {"1'000u", TOKEN_NUMBER},
    {".5e-3f", TOKEN_NUMBER}, {"\"/* \\\" \\\\\"", TOKEN_TEXT},
    {"'\"'", TOKEN_TEXT},     {"u8\"a\\\nb\"", TOKEN_TEXT},
    {"L'\\''", TOKEN_TEXT},   {"R\"x()\"\n// )x\"", TOKEN_TEXT},
    {"->", TOKEN_MARK},       {"/", TOKEN_MARK},
    {"{", TOKEN_MARK},
};
static const char *const gaps[] = {" ", "\t\r\n", " /* ' \n */", " // \" \\\r\n x\n", " \\\n"};

static void joined_tokens_are_read_back(void **state) {
    (void)state;
    enum { COUNT = 5000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("\xef\xbb\xbf");
    Arena arena = {0};
    Tokens expected = {0};
    for (int i = 0; i < COUNT; i++) {
        int choice = g_rand_int_range(random, 0, G_N_ELEMENTS(samples));
        VEC_PUSH(&arena, expected,
                 (Token){(uint32_t)text->len, (uint32_t)strlen(samples[choice].text),
                         .kind = samples[choice].kind});
        g_string_append(text, samples[choice].text);
        g_string_append(text, gaps[g_rand_int_range(random, 0, G_N_ELEMENTS(gaps))]);
    }
    Tokens tokens = tokens_read(text->str, (uint32_t)text->len, &arena);
    assert_int_equal(tokens.count, COUNT);
    for (uint32_t i = 0, at = 0, line = 1; i < COUNT; i++) {
        for (; at < expected.at[i].offset; at++)
            line += text->str[at] == '\n';
        assert_int_equal(tokens.at[i].offset, at);
        assert_int_equal(tokens.at[i].length, expected.at[i].length);
        assert_int_equal(tokens.at[i].kind, expected.at[i].kind);
        assert_int_equal(tokens.at[i].line, line);
        assert_int_equal(tokens_find(tokens, at), i);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(joined_tokens_are_read_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
