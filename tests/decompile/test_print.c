// Printed expressions must have the types and values that their trees have. The compiler is the
// judge: it compiles each beside a form in which every operand is an opaque, bracketed value.
#include "shell.h"
#include "sketch.h"

#include "decompile/tidy.h"

#include <stdlib.h>

static const char flags[] = "-std=gnu11 -trigraphs -fwrapv -Wno-everything -Werror=parentheses";

typedef struct {
    Sketch sketch;
    TypeTable *types;
    GRand *random;
    GString *text, *checks;
} Bench;

static void start(Bench *b) {
    const char *seed = g_getenv("ASSAY_SEED");
    *b = (Bench){
        .types = type_table_new((TypeModel){8, 8, 16, 4, 8, true, .va_list_size = 24}),
        .random = g_rand_new_with_seed(seed ? strtoul(seed, NULL, 10) : 1),
        .text = g_string_new(
            "#include <limits.h>\n#include <stddef.h>\n#include <stdbool.h>\n"
            "#include <stdio.h>\n#include <string.h>\n"
            "#define BITS(type, high, low) (((union { unsigned __int128 bits; type value; })"
            "{(unsigned __int128)high << 64 | low}).value)\n"),
        .checks = g_string_new("int main(void) {\n")};
}

static void finish(Bench *b) {
    g_string_append_printf(b->text, "%s}\n", b->checks->str);
    assert_true(g_file_set_contents("printed.c", b->text->str, -1, NULL));
    if (g_getenv("ASSAY_SEED"))
        assert_shell(0, "cp printed.c " BUILD_DIR);
    assert_shell(0, "clang %s printed.c -o printed && ./printed", flags);
    g_string_free(b->text, TRUE);
    g_string_free(b->checks, TRUE);
    g_rand_free(b->random);
    type_table_free(b->types);
}

static int pick(Bench *b, int count) {
    return g_rand_int_range(b->random, 0, count);
}

static Uint128 random_bits(Bench *b) {
    Uint128 bits = 0;
    for (int i = 0; i < 4; i++)
        bits = bits << 32 | g_rand_int(b->random);
    return bits;
}

// Mostly at the edges of the types.
static Uint128 edgy_bits(Bench *b) {
    static const int edges[] = {0, 0, 0, 7, 8, 15, 16, 31, 31, 32, 32, 63, 63, 64, 127};
    Uint128 bits = ((Uint128)1 << edges[pick(b, G_N_ELEMENTS(edges))]) + pick(b, 5) - 2;
    return !pick(b, 6) ? random_bits(b) >> pick(b, 128) : pick(b, 3) ? bits : -bits;
}

static const Type *integer_type(Bench *b) {
    static const unsigned sizes[] = {1, 2, 4, 4, 4, 8, 8, 8, 16};
    unsigned size = sizes[pick(b, G_N_ELEMENTS(sizes))];
    return type_int(b->types, size, pick(b, 2));
}

static void print_opaque(GString *out, const CExpr *expr) {
    static const char *const operators[] = {
        [C_NEGATE] = "-",      [C_COMPLEMENT] = "~",     [C_NOT] = "!",    [C_MULTIPLY] = "*",
        [C_DIVIDE] = "/",      [C_REMAINDER] = "%",      [C_ADD] = "+",    [C_SUBTRACT] = "-",
        [C_SHIFT_LEFT] = "<<", [C_SHIFT_RIGHT] = ">>",   [C_LESS] = "<",   [C_LESS_EQUAL] = "<=",
        [C_GREATER] = ">",     [C_GREATER_EQUAL] = ">=", [C_EQUAL] = "==", [C_NOT_EQUAL] = "!=",
        [C_BIT_AND] = "&",     [C_BIT_XOR] = "^",        [C_BIT_OR] = "|", [C_AND] = "&&",
        [C_OR] = "||",         [C_CONDITIONAL] = "?",    [C_ASSIGN] = "="};
    g_string_append_c(out, '(');
    if (expr->kind <= C_FLOAT) {
        g_string_append(out, "BITS(");
        type_print(out, expr->type, NULL);
        g_string_append_printf(out, ", %lluULL, %lluULL)", (unsigned long long)(expr->value >> 64),
                               (unsigned long long)expr->value);
    } else if (expr->kind == C_VARIABLE) {
        g_string_append(out, expr->variable->name);
    } else if (expr->kind == C_CAST) {
        g_string_append_c(out, '(');
        type_print(out, expr->type, NULL);
        g_string_append_c(out, ')');
    } else {
        if (expr->b)
            print_opaque(out, expr->a);
        g_string_append(out, operators[expr->kind]);
    }
    if (expr->a)
        print_opaque(out, expr->b ? expr->b : expr->a);
    if (expr->c) {
        g_string_append_c(out, ':');
        print_opaque(out, expr->c);
    }
    g_string_append_c(out, ')');
}

// `printed` must have the value of `reference`, to the bit, and the size and sign of its type.
static void compare(Bench *b, const CExpr *printed, const CExpr *reference) {
    GString *out = b->checks;
    const Type *type = reference->type;
    g_string_append(out, "{ __auto_type got = +(");
    c_print_expr(out, printed);
    g_string_append(out, ");\n  __auto_type want = +");
    print_opaque(out, reference);
    g_string_append_printf(
        out,
        ";\n  if (sizeof got != sizeof want || sizeof got != %d ||"
        " ((__typeof__(got))-1 < 0) != %d || memcmp(&got, &want, %d))"
        " return printf(\"line %%d differs\", __LINE__), 1; }\n",
        (int)MAX(type->size, 4), type->is_signed || type->size < 4 || type->kind == TYPE_FLOAT,
        type->kind == TYPE_FLOAT ? (int)MIN(type->size, 10) : (int)MAX(type->size, 4));
}

static const CExpr *random_expr(Bench *b, int depth) {
    CTree *tree = &b->sketch.tree;
    int choice = pick(b, depth ? 14 : 2);
    if (choice == 0) {
        const Type *type = integer_type(b);
        Uint128 bits = edgy_bits(b);
        return c_integer(tree, type, bits, pick(b, 2) ? C_ANY_BASE : pick(b, 4));
    }
    if (choice == 1)
        return b->sketch.variables[pick(b, SKETCH_VARIABLES)];
    const CExpr *a = random_expr(b, depth - 1);
    if (choice < 5)
        return c_cast(tree, integer_type(b), a);
    if (choice == 5)
        return c_unary(tree, C_NEGATE + pick(b, 3), a);
    const CExpr *second = random_expr(b, pick(b, depth));
    if (choice == 6)
        return c_conditional(tree, a, second, random_expr(b, pick(b, depth)));
    CKind kind = C_MULTIPLY + pick(b, C_OR - C_MULTIPLY + 1);
    if (kind == C_DIVIDE || kind == C_REMAINDER || kind == C_SHIFT_LEFT || kind == C_SHIFT_RIGHT) {
        const Type *type = integer_type(b);
        second = c_integer(tree, type, 1 + pick(b, 31), C_ANY_BASE);
    }
    return c_binary(tree, kind, a, second);
}

static void integer_expressions_are_exact(void **state) {
    (void)state;
    Bench b;
    start(&b);
    for (int group = 0; group < 30; group++) {
        const Type *types[SKETCH_VARIABLES];
        for (int i = 0; i < SKETCH_VARIABLES; i++)
            types[i] = integer_type(&b);
        sketch_start(&b.sketch, b.types, "f", types);
        CTree *tree = &b.sketch.tree;
        g_string_append(b.checks, "{\n");
        for (int i = 0; i < SKETCH_VARIABLES; i++) {
            const CExpr *variable = b.sketch.variables[i];
            type_print(b.checks, variable->type, variable->variable->name);
            g_string_append(b.checks, " = ");
            print_opaque(b.checks, c_integer(tree, variable->type, edgy_bits(&b), C_ANY_BASE));
            g_string_append(b.checks, ";\n");
        }
        for (int i = 0; i < 50; i++) {
            const CExpr *expr = random_expr(&b, pick(&b, 4));
            compare(&b, i % 2 ? expr : tidy_value(tree, expr), expr);
        }
        g_string_append(b.checks, "}\n");
        arena_free(&b.sketch.arena);
    }
    finish(&b);
}

static void floats_read_back(void **state) {
    (void)state;
    Bench b;
    start(&b);
    sketch_start(&b.sketch, b.types, "f", NULL);
    for (int i = 0; i < 600; i++) {
        static const int widths[] = {32, 64, 80}, exponents[] = {8, 11, 15};
        int width = widths[i % 3], fraction = width - 1 - exponents[i % 3];
        int highest = (1 << exponents[i % 3]) - 1;
        const int choices[] = {
            0, 1, highest, highest - 1, highest / 2 + pick(&b, 60) - 20, pick(&b, highest)};
        Uint128 exponent = choices[pick(&b, 6)] | pick(&b, 2) * (highest + 1);
        Uint128 bits = random_bits(&b) >> (128 - fraction);
        bits &= ~(Uint128)0 << pick(&b, fraction + 10);
        const CExpr *expr =
            c_float(&b.sketch.tree, type_float(b.types, 4 << i % 3), exponent << fraction | bits);
        compare(&b, expr, expr);
    }
    arena_free(&b.sketch.arena);
    finish(&b);
}

static void hostile_strings_stay_text(void **state) {
    (void)state;
    static const char awkward[] = "???\"\\/*=(019afg\n\r\0\1\x1b\x7f\x80\xff";
    Bench b;
    start(&b);
    sketch_start(&b.sketch, b.types, "f", NULL);
    for (int i = 0; i < 300; i++) {
        char bytes[12];
        g_string_append(b.checks, "{ char want[] = {");
        for (size_t k = 0; k < sizeof bytes; k++) {
            bytes[k] = pick(&b, 5) ? awkward[pick(&b, sizeof awkward)] : (char)pick(&b, 256);
            g_string_append_printf(b.checks, "%d, ", bytes[k]);
        }
        g_string_append(b.checks, "0}, got[] = ");
        size_t first = b.checks->len;
        c_print_expr(b.checks, c_string(&b.sketch.tree, bytes, sizeof bytes));
        for (size_t k = first; k < b.checks->len; k++)
            assert_true(g_ascii_isprint(b.checks->str[k]));
        g_string_append(b.checks, "; if (sizeof got != 13 || memcmp(got, want, 13)) return 1; }\n");
    }
    arena_free(&b.sketch.arena);
    finish(&b);
}

static void assert_prints(const CExpr *expr, const char *expected) {
    g_autoptr(GString) out = g_string_new("");
    c_print_expr(out, expr);
    assert_string_equal(out->str, expected);
}

static void literals_read_as_a_person_writes_them(void **state) {
    (void)state;
    TypeTable *types = type_table_new((TypeModel){8, 8, 16, 4, 8, true, .va_list_size = 24});
    Sketch s;
    sketch_start(&s, types, "f", NULL);
    CTree *tree = &s.tree;
    const CExpr *a = s.variables[0], *b = s.variables[1];
    assert_prints(c_float(tree, type_float(types, 8), 0x3fb999999999999a), "0.1");
    assert_prints(c_float(tree, type_float(types, 4), 0xc61c4000), "-10000.0f");
    assert_prints(c_float(tree, type_float(types, 8), 0x7ff0000000000000), "__builtin_inf()");
    assert_prints(c_float(tree, type_float(types, 8), 0x43e0000000000000), "9223372036854775808.0");
    assert_prints(sketch_int(&s, 1000000), "1000000");
    assert_prints(sketch_int(&s, 0x100000), "0x100000");
    assert_prints(c_binary(tree, C_BIT_AND, a, sketch_int(&s, -16)), "a & ~0xf");
    assert_prints(c_binary(tree, C_ADD, a, c_binary(tree, C_MULTIPLY, a, b)), "a + a * b");
    assert_prints(c_binary(tree, C_OR, a, c_binary(tree, C_AND, a, b)), "a || (a && b)");
    assert_prints(c_unary(tree, C_NEGATE, c_unary(tree, C_NEGATE, a)), "- -a");
    arena_free(&s.arena);
    type_table_free(types);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_expressions_are_exact),
        cmocka_unit_test(floats_read_back),
        cmocka_unit_test(hostile_strings_stay_text),
        cmocka_unit_test(literals_read_as_a_person_writes_them),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
