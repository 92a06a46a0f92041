#include "bench/mutate.h"

// A token, and what it may become.
static const char *const swaps[][4] = {
    {"+", "-"},
    {"-", "+"},
    {"*", "+"},
    {"/", "*"},
    {"%", "/"},
    {"<", "<=", ">"},
    {"<=", "<", ">="},
    {">", ">=", "<"},
    {">=", ">", "<="},
    {"==", "!="},
    {"!=", "=="},
    {"&&", "||"},
    {"||", "&&"},
    {"++", "--"},
    {"--", "++"},
    {"+=", "-=", "="},
    {"-=", "+="},
    {"*=", "+="},
    {"/=", "*="},
    {"&", "|"},
    {"|", "&"},
    {"^", "|"},
    {"<<", ">>"},
    {">>", "<<"},
    {"!", " "},
    {"true", "false"},
    {"false", "true"},
    {"break", "continue"},
    {"continue", "break"},
};

// Comments and strings are matched whole, so that nothing inside them is taken for a token.
static const char token_pattern[] =
    "//.*|/\\*(?s:.*?)\\*/|\"(\\\\.|[^\"\\\\])*\"|'(\\\\.|[^'\\\\])*'|"
    "\\.?\\d[\\w.]*|\\w+|->|\\+\\+|--|&&|\\|\\||(<<|>>|[-+*/%&|^<>=!])=?";

static void add_changes(Arena *arena, Mutations *found, size_t offset, const char *token) {
    Mutation mutation = {offset, strlen(token), NULL};
    guint64 number;
    if (g_ascii_string_to_unsigned(token, 10, 0, G_MAXINT32 - 1, &number, NULL)) {
        mutation.replacement = arena_printf(arena, "%d", (int)number + 1);
        VEC_PUSH(arena, *found, mutation);
        mutation.replacement = arena_printf(arena, "%d", (int)number - 1);
        if (number)
            VEC_PUSH(arena, *found, mutation);
    } else if (mutation.length == 3 && *token == '\'' && g_ascii_isalnum(token[1])) {
        mutation.replacement = arena_printf(arena, "'%c'", token[1] + 1);
        VEC_PUSH(arena, *found, mutation);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(swaps); i++)
        for (int k = 1; strcmp(swaps[i][0], token) == 0 && (mutation.replacement = swaps[i][k]);
             k++)
            VEC_PUSH(arena, *found, mutation);
}

Mutations mutations_find(Arena *arena, const char *text, size_t start, size_t end, uint32_t seed) {
    Mutations found = {0};
    g_autoptr(GRegex) tokens = g_regex_new(token_pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(tokens, text, (gssize)end, (int)start, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *token = g_match_info_fetch(match, 0);
        int offset;
        g_match_info_fetch_pos(match, 0, &offset, NULL);
        add_changes(arena, &found, (size_t)offset, token);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(text) + seed);
    for (uint32_t i = found.count; i > 1; i--) {
        Mutation last = found.at[i - 1], *other = &found.at[g_rand_int_range(random, 0, (int)i)];
        found.at[i - 1] = *other;
        *other = last;
    }
    return found;
}

const char *mutation_apply(Arena *arena, const char *text, const Mutation *mutation) {
    return arena_printf(arena, "%.*s%s%s", (int)mutation->offset, text, mutation->replacement,
                        text + mutation->offset + mutation->length);
}

const char *mutation_describe(Arena *arena, const char *text, const Mutation *mutation) {
    int line = 1;
    for (size_t i = 0; i < mutation->offset; i++)
        line += text[i] == '\n';
    return arena_printf(arena, "line %d: %.*s to %s", line, (int)mutation->length,
                        text + mutation->offset,
                        *mutation->replacement == ' ' ? "nothing" : mutation->replacement);
}
