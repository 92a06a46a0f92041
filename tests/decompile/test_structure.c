// The shapes that structuring gives, and its limits. test_structure_random.c checks behaviour.
#include "shell.h"
#include "sketch.h"

static Sketch sketch, *const s = &sketch;
static TypeTable *types;
static const CExpr *a, *b, *c, *d;

static int set_up(void **state) {
    (void)state;
    types = type_table_new((TypeModel){8, 8, 16, 4, 8, true, .va_list_size = 24});
    sketch_start(s, types, "f", NULL);
    a = s->variables[0], b = s->variables[1], c = s->variables[2], d = s->variables[3];
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    arena_free(&s->arena);
    type_table_free(types);
    return 0;
}

static const CExpr *number(int value) {
    return sketch_int(s, value);
}

static const CExpr *op(const CExpr *left, CKind kind, const CExpr *right) {
    return c_binary(&s->tree, kind, left, right);
}

static void set(uint32_t block, const CExpr *variable, const CExpr *value) {
    sketch_step(s, block, op(variable, C_ASSIGN, value));
}

static void note(uint32_t block, const CExpr *value) {
    sketch_step(s, block, sketch_note(s, value));
}

// Compares the body, with each run of white space as one space.
static void assert_body(const char *expected) {
    g_autoptr(GRegex) space = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *text =
        g_regex_replace(space, strchr(sketch_print(s).text, '{'), -1, 0, " ", 0, NULL);
    assert_string_equal(g_strchomp(text), expected);
}

static void branches_join_into_conditions(void **state) {
    (void)state;
    sketch_branch(s, 0, op(a, C_LESS, number(1)), 2, 1);
    sketch_branch(s, 1, op(b, C_GREATER, number(2)), 3, 2);
    sketch_branch(s, 2, op(a, C_EQUAL, b), 3, 4);
    note(3, a);
    sketch_goto(s, 3, 4);
    sketch_return(s, 4, b);
    assert_body("{ if ((a >= 1 && b > 2) || a == b) note(a); return b; }");
}

static void a_diamond_is_a_choice(void **state) {
    (void)state;
    sketch_branch(s, 0, op(a, C_LESS, b), 1, 2);
    set(1, c, a);
    sketch_goto(s, 1, 3);
    set(2, c, number(7));
    sketch_goto(s, 2, 3);
    note(3, c);
    sketch_return(s, 3, b);
    assert_body("{ note(a < b ? a : 7); return b; }");
}

// if (a > 0) { c = 0; d = 0; do { d += c; c++; } while (c < limit); return d; } return skipped;
static void add_guarded_loop(const CExpr *limit, int skipped) {
    sketch_branch(s, 0, op(a, C_GREATER, number(0)), 1, 4);
    set(1, d, number(0));
    set(1, c, number(0));
    sketch_goto(s, 1, 2);
    set(2, d, op(d, C_ADD, c));
    set(2, c, op(c, C_ADD, number(1)));
    sketch_branch(s, 2, op(limit, C_GREATER, c), 2, 3);
    sketch_return(s, 3, d);
    sketch_return(s, 4, number(skipped));
}

static void a_guarded_loop_is_a_for(void **state) {
    (void)state;
    add_guarded_loop(a, 0);
    assert_body("{ int d = 0; for (int c = 0; c < a; c++) d += c; return d; }");
}

static void a_guard_with_another_result_stays(void **state) {
    (void)state;
    add_guarded_loop(a, -1);
    assert_body(
        "{ if (a <= 0) return -1; int d = 0; for (int c = 0; c < a; c++) d += c; return d; }");
}

static void a_loop_that_always_runs_once_stays_so(void **state) {
    (void)state;
    add_guarded_loop(op(a, C_SUBTRACT, number(1)), 0);
    assert_body("{ if (a <= 0) return 0; int d = 0; int c = 0; do d += c; while (++c < a - 1); "
                "return d; }");
}

static void a_flag_starts_before_its_loop(void **state) {
    (void)state;
    set(0, c, number(0));
    sketch_goto(s, 0, 1);
    sketch_branch(s, 1, op(c, C_LESS, a), 2, 5);
    sketch_branch(s, 2, sketch_note(s, c), 4, 3);
    set(3, c, op(c, C_ADD, number(1)));
    sketch_goto(s, 3, 1);
    set(4, d, number(1));
    sketch_goto(s, 4, 6);
    set(5, d, number(0));
    sketch_goto(s, 5, 6);
    for (int i = 0; i < 8; i++)
        note(6, d);
    sketch_return(s, 6, b);
    assert_holds(sketch_print(s).text, "    int d = 0;\n"
                                       "    for (int c = 0; c < a; c++) {\n"
                                       "        if (note(c)) {\n"
                                       "            d = 1;\n"
                                       "            break;\n");
}

static void a_tree_of_comparisons_is_a_switch(void **state) {
    (void)state;
    sketch_branch(s, 0, op(a, C_EQUAL, number(5)), 5, 1);
    sketch_branch(s, 1, op(a, C_GREATER, number(5)), 3, 2);
    sketch_branch(s, 2, op(a, C_EQUAL, number(-1)), 4, 7);
    sketch_branch(s, 3, op(a, C_LESS, number(8)), 6, 7);
    for (uint32_t block = 4; block < 8; block++) {
        note(block, number((int)block));
        sketch_goto(s, block, block == 4 ? 5 : 8);
    }
    sketch_return(s, 8, b);
    assert_body("{ switch (a) { case -1: note(4); case 5: note(5); break; case 6: case 7: note(6); "
                "break; default: note(7); break; } return b; }");
}

static void lines_have_their_addresses(void **state) {
    (void)state;
    note(0, a);
    sketch_branch(s, 0, a, 1, 2);
    sketch_branch(s, 1, b, 3, 2);
    note(2, b);
    sketch_goto(s, 2, 3);
    sketch_return(s, 3, b);
    CText text = sketch_print(s);
    g_autoptr(GString) lines = g_string_new("");
    VEC_EACH (line, text.lines)
        g_string_append_printf(lines, "%u:%x ", line->line, (unsigned)line->address);
    assert_string_equal(lines->str, "2:100 3:2ff 3:1ff 4:300 5:4ff ");
    assert_string_equal(text.prototype, "int f(int a, int b)");
    assert_int_equal(text.symbols.count, 1);
}

static void long_conditions_wrap(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 12; i++)
        sketch_branch(s, i, sketch_note(s, number(1000 + (int)i)), 12, i + 1 + (i == 11));
    note(12, a);
    sketch_goto(s, 12, 13);
    sketch_return(s, 13, b);
    CText text = sketch_print(s);
    g_auto(GStrv) lines = g_strsplit(text.text, "\n", -1);
    for (char **line = lines; *line; line++)
        assert_in_range(strlen(*line), 0, 104);
    assert_string_equal(lines[text.lines.at[text.lines.count - 1].line], "    return b;");
}

enum { BLOCKS = 10000 };

// Compilers refuse brackets that nest more than 256 deep.
static void assert_compiles(void) {
    g_autofree char *text = g_strconcat("int note(int);\n", sketch_print(s).text, NULL);
    assert_true(g_file_set_contents("large.c", text, -1, NULL));
    assert_shell(0, "clang -fsyntax-only -w large.c");
}

static void add_ladder(uint32_t (*target)(uint32_t block), bool has_steps) {
    for (uint32_t i = 0; i < BLOCKS; i++) {
        if (has_steps)
            note(i, number((int)i));
        sketch_branch(s, i, op(op(a, C_BIT_XOR, b), C_LESS, number((int)i)), target(i), i + 1);
    }
    for (int i = 0; i < 10; i++)
        note(BLOCKS, b);
    sketch_return(s, BLOCKS, b);
}

static uint32_t to_end(uint32_t block) {
    (void)block;
    return BLOCKS;
}

static uint32_t mirrored(uint32_t block) {
    return BLOCKS - 1 - block;
}

static uint32_t nested_loops(uint32_t block) {
    return block < BLOCKS / 2 ? block + 1 : mirrored(block);
}

static uint32_t scattered(uint32_t block) {
    return block * 7919 % BLOCKS;
}

static uint32_t overlapping(uint32_t block) {
    return MIN(block + 3, BLOCKS);
}

static void huge_functions_compile(void **state) {
    uint32_t (*const targets[])(uint32_t) = {to_end, mirrored, nested_loops, scattered,
                                             overlapping};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(targets); i++) {
        add_ladder(targets[i / 2], i % 2);
        assert_compiles();
        tear_down(state);
        set_up(state);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(branches_join_into_conditions),
        TEST(a_diamond_is_a_choice),
        TEST(a_guarded_loop_is_a_for),
        TEST(a_guard_with_another_result_stays),
        TEST(a_loop_that_always_runs_once_stays_so),
        TEST(a_flag_starts_before_its_loop),
        TEST(a_tree_of_comparisons_is_a_switch),
        TEST(lines_have_their_addresses),
        TEST(long_conditions_wrap),
        TEST(huge_functions_compile),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
