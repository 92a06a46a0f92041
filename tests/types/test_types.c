// Parsing, spelling and converting types. A compiler is the judge of the conversions.
#include "shell.h"
#include "types/parse.h"

static TypeTable *table;
static Arena arena;

static void ignore_struct(TypeTable *types, const char *tag) {
    (void)types;
    (void)tag;
}

static const Type *parse(const char *text) {
    Declaration declaration;
    ParseScope scope = {library_type, ignore_struct};
    bool parsed = parse_declaration(table, &arena, &scope, &text, &declaration);
    return parsed ? declaration.entry.type : NULL;
}

static const char *spell(const Type *type, const char *name) {
    g_autoptr(GString) text = g_string_new(NULL);
    type_print(text, type, name);
    return arena_printf(&arena, "%s", text->str);
}

static const char *const declarations[] = {
    "_Bool x",
    "char x",
    "signed char x",
    "unsigned char x",
    "short x",
    "unsigned short x",
    "int x",
    "unsigned x",
    "long x",
    "unsigned long x",
    "long long x",
    "unsigned long long x",
    "__int128 x",
    "size_t x",
    "float x",
    "double x",
    "long double x",
    "void *x",
    "const void *x",
    "char *x",
    "const char *x",
    "unsigned char *x",
    "long *x",
    "long long *x",
    "char **x",
    "const char **x",
    "char *const *x",
    "int (*x)[3]",
    "int (*x)(char *)",
    "int (*x)(void)",
    "int (*x)()",
    "int (*x)(float)",
    "int (*x)(int, ...)",
    "struct a *x",
    "void (*(*x)(int, void (*)(int)))(int)",
};

static const Type *example(unsigned index) {
    return parse(arena_printf(&arena, "%s;", declarations[index]));
}

static void spelling_gives_back_what_was_parsed(void **state) {
    (void)state;
    for (unsigned i = 1; i < G_N_ELEMENTS(declarations); i++) {
        assert_string_equal(spell(example(i), "x"), declarations[i]);
        assert_ptr_equal(example(i), example(i));
    }
    assert_string_equal(spell(parse("long int const unsigned /* c */ x[2][3];"), "y"),
                        "const unsigned long y[2][3]");
    assert_string_equal(spell(parse("int f(char *argv[], int g(void));"), "f"),
                        "int f(char **argv, int (*g)(void))");
}

static void malformed_declarations_are_refused(void **state) {
    (void)state;
    g_autofree char *stars = g_strnfill(1000, '*'), *opens = g_strnfill(1000, '(');
    const char *texts[] = {"",
                           "int x",
                           "unknown x;",
                           "int f(int,);",
                           "int f(void)(void);",
                           "void x[2];",
                           "char x[99999999999];",
                           "struct b { int bits : 3; };",
                           "union c { int i; };",
                           "void f(void *p SPAN(missing));",
                           arena_printf(&arena, "int %sx;", stars),
                           arena_printf(&arena, "int %sx;", opens)};
    for (unsigned i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_null(parse(texts[i]));
}

// Every assignment that we allow compiles with no warning, and arithmetic has the type that we say.
static void conversions_agree_with_the_compiler(void **state) {
    (void)state;
    g_autoptr(GString) out = g_string_new("#include <stdbool.h>\n#include <stddef.h>\nstruct a;\n");
    for (unsigned i = 0; i < G_N_ELEMENTS(declarations); i++)
        g_string_append_printf(out, "%s;\n", spell(example(i), arena_printf(&arena, "v%u", i)));
    g_string_append(out, "void f(void) {\n");
    for (unsigned i = 0; i < G_N_ELEMENTS(declarations); i++)
        for (unsigned j = 0; j < G_N_ELEMENTS(declarations); j++) {
            const Type *a = example(i), *b = example(j);
            g_string_append_printf(
                out, "_Static_assert(__builtin_types_compatible_p(%s, %s) == %d, \"\");\n",
                spell(a, NULL), spell(b, NULL), type_compatible(a, b));
            if (type_assignable(a, b))
                g_string_append_printf(out, "v%u = v%u;\n", i, j);
            if (a->kind == TYPE_POINTER || b->kind == TYPE_POINTER)
                continue;
            const char *common = spell(type_common(table, a, b), NULL);
            g_string_append_printf(out,
                                   "_Static_assert(sizeof(v%u + v%u) == sizeof(%s) && "
                                   "(__typeof__(v%u + v%u))-3 / 2 == (%s)-3 / 2, \"\");\n",
                                   i, j, common, i, j, common);
        }
    g_string_append(out, "}\n");
    assert_true(g_file_set_contents("convert.c", out->str, -1, NULL));
    assert_shell(0, "gcc -Werror -Wpointer-sign -Wno-overflow -fsyntax-only convert.c");
}

static void structs_keep_their_offsets(void **state) {
    (void)state;
    const Type *inner = type_struct(table, "inner"), *outer = type_struct(table, "outer");
    const Type *alias = type_alias(table, "outer_t", outer), *word = type_int(table, 4, true);
    type_define(table, inner, (TypeField[]){{"odd", word, 1}}, 1, 7);
    type_define(table, outer,
                (TypeField[]){{"next", type_pointer(table, alias), 0},
                              {"rows", type_array(table, inner, 2), 16},
                              {"last", word, 32}},
                3, 48);
    assert_int_equal(alias->size, 48);
    g_autoptr(GString) out = g_string_new("#include <stddef.h>\n");
    type_print_definitions(out, &alias, 1);
    g_string_append(out, "_Static_assert(sizeof(outer_t) == 48 && offsetof(outer_t, last) == 32 &&"
                         " offsetof(outer_t, rows[1].odd) == 24, \"\");\n");
    assert_true(g_file_set_contents("structs.c", out->str, -1, NULL));
    assert_shell(0, "gcc -Werror -fsyntax-only structs.c");
}

int main(void) {
    table = type_table_new((TypeModel){8, 8, 16, 4, 8, true, .va_list_size = 24});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spelling_gives_back_what_was_parsed),
        cmocka_unit_test(malformed_declarations_are_refused),
        cmocka_unit_test(conversions_agree_with_the_compiler),
        cmocka_unit_test(structs_keep_their_offsets),
    };
    int failed = cmocka_run_group_tests(tests, shell_enter, shell_leave);
    arena_free(&arena);
    type_table_free(table);
    return failed;
}
