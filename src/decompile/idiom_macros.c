// The usual macros, and the plain calls that headers and compilers turn into others.
#include "decompile/idiom.h"

#include "decompile/tidy.h"

#include <sys/stat.h>

enum { DECIMAL = 10, MESSAGES_CATEGORY = 5 };

static const Type *giving(const Idioms *idioms, const Type *result) {
    return type_function(idioms->tree->types, result, NULL, 0, true);
}

static const CExpr *call_or(Idioms *idioms, const CExpr *callee, const CExpr *const *arguments,
                            unsigned count, const CExpr *otherwise) {
    if (!callee)
        return otherwise;
    idiom_borrow(idioms, callee);
    return c_call(idioms->tree, callee, arguments, count);
}

static const CExpr *expansion_of(Idioms *idioms, const CExpr *expr, const char *name,
                                 const char *definition, const CExpr *const *arguments,
                                 unsigned count) {
    const CExpr *macro = idiom_macro(idioms->tree, idioms->globals, name,
                                     giving(idioms, expr->type), definition, NULL);
    return call_or(idioms, macro, arguments, count, expr);
}

static bool is_negation(const CExpr *negated, const CExpr *of) {
    if (negated->kind == C_NEGATE)
        return c_equal(negated->a, of);
    return negated->kind == C_SUBTRACT && of->kind == C_SUBTRACT && c_equal(negated->a, of->b) &&
           c_equal(negated->b, of->a);
}

// A macro, since the library's abs is not defined for the least integer.
static const CExpr *absolute(Idioms *idioms, const CExpr *expr, const CExpr *x) {
    return expansion_of(idioms, expr, "ABS", "#define ABS(x) ((x) < 0 ? -(x) : (x))\n", &x, 1);
}

static bool is_signed_integer(const Idioms *idioms, const CExpr *expr) {
    const Type *type = type_promote(idioms->tree->types, expr->type);
    return type->kind == TYPE_INT && type->is_signed;
}

// `less` < `more`, or <= if not `strict`, chooses `then`.
typedef struct {
    const CExpr *less, *more, *then, *otherwise;
    bool strict;
} Choice;

static const CExpr *absolute_in(const Idioms *idioms, const Choice *c) {
    if (!is_signed_integer(idioms, c->less) || !is_signed_integer(idioms, c->more))
        return NULL;
    bool opposite = is_negation(c->then, c->otherwise) || is_negation(c->otherwise, c->then);
    const CExpr *positive = c->then->kind == C_NEGATE ? c->otherwise : c->then;
    if (opposite && c_is_integer(c->more, 0) && c_equal(c->less, c->otherwise))
        return positive;
    if (opposite && (c_is_integer(c->less, 0) || c_equal(c->less, c->otherwise)) &&
        c_equal(c->more, c->then))
        return positive;
    return NULL;
}

const CExpr *idiom_choice(Idioms *idioms, const CExpr *expr) {
    const CExpr *test = expr->a;
    if (test->kind < C_LESS || test->kind > C_GREATER_EQUAL || expr->effects & C_CHANGES)
        return expr;
    bool rises = test->kind <= C_LESS_EQUAL;
    Choice c = {rises ? test->a : test->b, rises ? test->b : test->a, expr->b, expr->c,
                test->kind == C_LESS || test->kind == C_GREATER};
    const CExpr *x = absolute_in(idioms, &c);
    if (x)
        return absolute(idioms, expr, x);
    bool least = c_equal(c.less, c.then) && c_equal(c.more, c.otherwise);
    if (!least && !(c_equal(c.more, c.then) && c_equal(c.less, c.otherwise)))
        return expr;
    // Floats that are unordered, or zeros of two signs, show which operand came first.
    bool exact = expr->type->kind == TYPE_FLOAT;
    if (exact && !c.strict)
        return expr;
    bool swaps = !exact && c.then->kind == C_INTEGER;
    const CExpr *arguments[] = {swaps ? c.otherwise : c.then, swaps ? c.then : c.otherwise};
    return expansion_of(idioms, expr, least ? "MIN" : "MAX",
                        least ? "#define MIN(a, b) ((a) < (b) ? (a) : (b))\n"
                              : "#define MAX(a, b) ((a) > (b) ? (a) : (b))\n",
                        arguments, 2);
}

static const CExpr *plainly(Idioms *idioms, const CExpr *call, const char *name,
                            const CExpr *const *arguments, unsigned count) {
    return call_or(idioms, idiom_library(idioms->tree, idioms->globals, name), arguments, count,
                   call);
}

static bool is_zero(const CExpr *expr) {
    return c_is_integer(idiom_uncast(expr), 0);
}

// `s + strlen(s)` gives s.
static const CExpr *end_of(const CExpr *expr) {
    bool ends = expr->kind == C_ADD && strcmp(idiom_callee(expr->b), "strlen") == 0 &&
                c_equal(expr->a, expr->b->items[0]) && !(expr->effects & C_CHANGES);
    return ends && expr->a->type->target->size == 1 ? expr->a : NULL;
}

static const CExpr *translation(Idioms *idioms, const CExpr *call) {
    const CExpr *macro =
        idiom_macro(idioms->tree, idioms->globals, "gettext", giving(idioms, call->type),
                    "#define gettext(message) dcgettext(0, message, 5)\n", "dcgettext");
    return call_or(idioms, macro, &call->items[1], 1, call);
}

static const CExpr *longest_character(Idioms *idioms, const CExpr *call) {
    const CExpr *macro =
        idiom_macro(idioms->tree, idioms->globals, "MB_CUR_MAX", call->type,
                    "#define MB_CUR_MAX __ctype_get_mb_cur_max()\n", idiom_callee(call));
    return macro ? macro : call;
}

static bool handles_files(const Idioms *idioms) {
    static const char *const names[] = {"stat",   "fstat",   "lstat",   "fstatat", "statx",
                                        "stat64", "fstat64", "__xstat", "__fxstat"};
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++)
        if (globals_has_name(idioms->globals, names[i]))
            return true;
    return false;
}

// `(mode & S_IFMT) == S_IFDIR` gives S_ISDIR(mode).
const CExpr *idiom_file_test(Idioms *idioms, const CExpr *expr) {
    static const struct {
        unsigned type;
        const char *name;
    } tests[] = {{S_IFDIR, "S_ISDIR"},  {S_IFREG, "S_ISREG"}, {S_IFLNK, "S_ISLNK"},
                 {S_IFCHR, "S_ISCHR"},  {S_IFBLK, "S_ISBLK"}, {S_IFIFO, "S_ISFIFO"},
                 {S_IFSOCK, "S_ISSOCK"}};
    const CExpr *masked = expr->a;
    if (masked->kind != C_BIT_AND || !c_is_integer(masked->b, S_IFMT) || !handles_files(idioms))
        return NULL;
    for (unsigned i = 0; i < G_N_ELEMENTS(tests); i++) {
        if (!c_is_integer(expr->b, tests[i].type))
            continue;
        const char *definition =
            arena_printf(idioms->tree->arena, "#define %s(mode) (((mode) & %#o) == %#o)\n",
                         tests[i].name, S_IFMT, tests[i].type);
        const CExpr *test = expansion_of(idioms, expr, tests[i].name, definition, &masked->a, 1);
        return test == expr            ? NULL
               : expr->kind == C_EQUAL ? test
                                       : c_unary(idioms->tree, C_NOT, test);
    }
    return NULL;
}

static bool uses_errno(const Globals *globals) {
    return globals_has_name(globals, "__errno_location") || globals_has_name(globals, "__error") ||
           globals_has_name(globals, "_errno");
}

const CExpr *idiom_call(Idioms *idioms, const CExpr *call, const Type *wanted) {
    const char *name = idiom_callee(call);
    if (!*name || call->count != call->a->type->count)
        return call;
    const CExpr *const *items = call->items;
    bool unused = wanted && wanted->kind == TYPE_VOID;
    bool narrowed = wanted && wanted->kind == TYPE_INT && wanted->size <= 4;
    // Compilers take atoi to leave errno alone.
    bool parses = name[0] == 's' && !unused && !uses_errno(idioms->globals);
    if (parses && strcmp(name, "strtol") == 0 && is_zero(items[1]) &&
        c_is_integer(items[2], DECIMAL))
        return plainly(idioms, call, narrowed ? "atoi" : "atol", items, 1);
    if (strcmp(name, "__ctype_get_mb_cur_max") == 0)
        return longest_character(idioms, call);
    if (parses && strcmp(name, "strtod") == 0 && is_zero(items[1]))
        return plainly(idioms, call, "atof", items, 1);
    if (strcmp(name, "strcpy") == 0 && unused && end_of(items[0]))
        return plainly(idioms, call, "strcat", (const CExpr *[]){end_of(items[0]), items[1]}, 2);
    if (strcmp(name, "dcgettext") == 0 && is_zero(items[0]) &&
        c_is_integer(items[2], MESSAGES_CATEGORY))
        return translation(idioms, call);
    return call;
}

// The message is part of what the program does, so ours takes it as arguments.
void idiom_assertion(Idioms *idioms, CStmt *test) {
    const CStmt *body = test->body;
    if (!body || body->next || test->other || body->kind != C_STEP ||
        strcmp(idiom_callee(body->expr), "__assert_fail") != 0 || body->expr->count != 4)
        return;
    CTree *tree = idioms->tree;
    const CExpr *const *items = body->expr->items;
    const CExpr *arguments[] = {tidy_condition(tree, c_negate(tree, test->expr)), items[0],
                                items[1], items[2], items[3]};
    const CExpr *macro =
        idiom_macro(tree, idioms->globals, "assert", giving(idioms, type_void(tree->types)),
                    "#define assert(test, ...) ((test) ? (void)0 : __assert_fail(__VA_ARGS__))\n",
                    "__assert_fail");
    if (macro)
        *test = (CStmt){.kind = C_STEP,
                        .next = test->next,
                        .expr = call_or(idioms, macro, arguments, G_N_ELEMENTS(arguments), NULL),
                        .origin = c_join_origins(tree, test->origin, body->origin)};
}
