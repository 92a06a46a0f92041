// Each rule in rules.txt gives its stated form and keeps the value. So do the expressions that
// nearly match a rule, which is where a missing condition shows.
#include "expression.h"

#include "test.h"

#include <inttypes.h>

enum { MUTANTS_PER_NODE = 12, ROUNDS = 32 };

typedef struct {
    Arena arena;
    GRand *random;
    unsigned misses;
} Run;

typedef void Visit(Run *run, const char *input, const char *expected);

static unsigned below(const Run *run, unsigned count) {
    return g_rand_int(run->random) % count;
}

// Another operation that takes and gives the same sizes.
static IrOp sibling(const Run *run, IrOp op) {
    static const IrOp families[][2] = {
        {IR_ADD, IR_MUL},   {IR_UMULH, IR_SMULH}, {IR_UDIV, IR_SREM}, {IR_AND, IR_XOR},
        {IR_SHL, IR_ROTL},  {IR_NEG, IR_NOT},     {IR_ZEXT, IR_SEXT}, {IR_EQ, IR_SLE},
        {IR_FADD, IR_FDIV}, {IR_FNEG, IR_FABS},   {IR_STOF, IR_UTOF}, {IR_FLAGS_SUB, IR_FLAGS_ADD}};
    for (unsigned i = 0; i < G_N_ELEMENTS(families); i++)
        if (op >= families[i][0] && op <= families[i][1])
            return families[i][0] + below(run, families[i][1] - families[i][0] + 1);
    return op;
}

static uint64_t nearby(const Run *run, uint64_t value, unsigned size) {
    switch (below(run, 4)) {
    case 0: return value + below(run, 5) - 2;
    case 1: return value ^ 1ULL << below(run, size * 8);
    case 2: return below(run, 2) ? -value : value * 2;
    default: return expression_boundary(run->random, value);
    }
}

// A value of the same size with one more step in it.
static IrRef wrapped(const Run *run, IrFunc *f, IrRef ref) {
    static const IrOp ops[] = {IR_ADD, IR_MUL, IR_AND, IR_LSHR, IR_ASHR, IR_UDIV, IR_SDIV, IR_UREM};
    IrNode node = {.op = ops[below(run, G_N_ELEMENTS(ops))], .size = ir_size(f, ref), .a = ref};
    unsigned other = 1U << below(run, 4);
    if (other == node.size || below(run, 2)) {
        node.b = ir_const(f, node.size, 1 + below(run, MIN(node.size, 8) * 8 - 1));
        return ir_make_raw(f, node);
    }
    IrOp extension = IR_ZEXT + below(run, 2);
    if (other < node.size) {
        node.op = extension;
        node.a = ir_make_raw(f, (IrNode){.op = IR_EXTRACT, .size = other, .a = ref});
        return ir_make_raw(f, node);
    }
    node.op = IR_EXTRACT;
    node.a = wrapped(run, f, ir_make_raw(f, (IrNode){.op = extension, .size = other, .a = ref}));
    return ir_make_raw(f, node);
}

static IrNode mutated(const Run *run, IrFunc *f, IrNode node) {
    unsigned operands = ir_ops[node.op].operands, index = below(run, MAX(operands, 1));
    IrNode operand = ir_node(f, node.in[index]);
    // The other operands are counts, flags or booleans, which cannot hold just anything.
    bool is_plain = operands && (node.op == IR_SELECT ? index > 0 : node.op < IR_FLAGS_WITH) &&
                    operand.op < IR_FLAGS_SUB && operand.op != IR_SELECT;
    if (node.op == IR_CONST)
        node.imm = nearby(run, node.imm, node.size) & bits_mask(node.size);
    else if (node.op == IR_TEST || node.op == IR_FCMP)
        node.aux = below(run, node.op == IR_TEST ? 8 : 16);
    else if (node.op == IR_EXTRACT && below(run, 2))
        node.aux = below(run, operand.size - node.size + 1);
    else if (!is_plain || below(run, 2))
        node.op = sibling(run, node.op);
    else if (operand.op == IR_CONST)
        node.in[index] = ir_const(f, operand.size, nearby(run, operand.imm, operand.size));
    else if (below(run, 2))
        node.in[index] = wrapped(run, f, node.in[index]);
    else
        node.in[index] = expression_variable(f, below(run, VARIABLES), operand.size);
    return node;
}

static void try_mutants(Run *run, const char *input, const char *expected) {
    (void)expected;
    IrFunc *original = expression_function(&run->arena, NULL);
    IrRef root = expression_parse(original, input);
    IrRef *copies = ARENA_NEW(&run->arena, IrRef, root + 1);
    for (unsigned i = 0; i < MUTANTS_PER_NODE * root; i++) {
        IrFunc *raw = expression_function(&run->arena, NULL);
        IrRef first = 1 + i / 2 % root, second = i % 2 ? 1 + below(run, root) : 0;
        for (IrRef ref = 1; ref <= root; ref++) {
            IrNode node = ir_node(original, ref);
            for (unsigned j = 0; j < ir_ops[node.op].operands; j++)
                node.in[j] = copies[node.in[j]];
            copies[ref] =
                ir_make_raw(raw, ref == first || ref == second ? mutated(run, raw, node) : node);
            if (node.op == IR_PARAM && !below(run, 8))
                copies[ref] = wrapped(run, raw, copies[ref]);
        }
        IrFunc *f = expression_function(&run->arena, NULL);
        IrRef folded = expression_fold(raw, f, copies[root]);
        expression_check(raw, copies[root], f, folded, run->random, ROUNDS);
    }
}

static void try_rule(Run *run, const char *input, const char *expected) {
    IrFunc *raw = expression_function(&run->arena, NULL);
    IrFunc *f = expression_function(&run->arena, NULL);
    IrFunc *wanted = expression_function(&run->arena, NULL);
    IrRef root = expression_parse(raw, input), folded = expression_fold(raw, f, root);
    IrRef goal = expression_parse(wanted, strcmp(expected, "same") == 0 ? input : expected);
    if (strcmp(expression_text(f, folded), expression_text(wanted, goal)) != 0) {
        print_error("%s\n    gives %s\n", input, expression_text(f, folded));
        run->misses++;
    }
    expression_check(raw, root, f, folded, run->random, strstr(input, "y1") ? 1 << 16 : 1024);
}

static void visit_at_size(Run *run, Visit *visit, const char *line, unsigned size) {
    Arena *arena = &run->arena;
    g_autoptr(GString) text = g_string_new(line);
    g_string_replace(text, "TOP", arena_printf(arena, "%u", size * 8 - 1), 0);
    g_string_replace(text, "LEAST", arena_printf(arena, "%" PRIu64, bits_sign(size)), 0);
    g_string_replace(text, "MOST", arena_printf(arena, "%" PRIu64, bits_sign(size) - 1), 0);
    g_string_replace(text, "N", arena_printf(arena, "%u", size), 0);
    g_auto(GStrv) sides = g_strsplit(text->str, " = ", 2);
    assert_non_null(sides[1]);
    visit(run, sides[0], sides[1]);
    arena_reset(arena);
}

static void visit_rules(Visit *visit) {
    g_autofree char *contents = NULL;
    assert_true(g_file_get_contents(TESTS_DIR "/ir/rules.txt", &contents, NULL, NULL));
    g_autoptr(GString) text = g_string_new(contents);
    g_string_replace(text, "\n    ", " ", 0);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", 0);
    Run run = {.random = expression_random()};
    for (char **line = lines; *line; line++)
        for (unsigned size = strchr(*line, 'N') ? 1 : 8; size <= 8 && **line == '('; size *= 2)
            visit_at_size(&run, visit, *line, size);
    arena_free(&run.arena);
    g_rand_free(run.random);
    assert_int_equal(run.misses, 0);
}

static void rules_give_their_form(void **state) {
    (void)state;
    visit_rules(try_rule);
}

static void near_misses_keep_their_value(void **state) {
    (void)state;
    visit_rules(try_mutants);
}

static void any_factor_divides_rightly_or_stays(void **state) {
    (void)state;
    static const char *const forms[] = {
        "(lshr (umulh x1 K) S)",
        "(lshr (add (lshr (sub x1 (umulh x1 K)) 1) (umulh x1 K)) S)",
        "(sub (ashr (smulh x1 K) S) (ashr x1 7))",
        "(sub (ashr (add (smulh x1 K) x1) S) (ashr x1 7))",
        "(add (ashr (smulh x1 K) S) (lshr (smulh x1 K) 7))",
        "(ule (rotl (mul x1 205) S) K)",
        "(ule (rotl (add (mul x1 171) 42) S) K)",
        "(ule (rotl (add (mul x1 171) K) S) 42)",
    };
    GRand *random = expression_random();
    Arena arena = {0};
    for (unsigned i = 0; i < G_N_ELEMENTS(forms) * 256 * 8; i++) {
        g_autoptr(GString) text = g_string_new(forms[i / 256 / 8]);
        g_string_replace(text, "K", arena_printf(&arena, "%u", i / 8 % 256), 0);
        g_string_replace(text, "S", arena_printf(&arena, "%u", i % 8), 0);
        IrFunc *raw = expression_function(&arena, NULL), *f = expression_function(&arena, NULL);
        IrRef root = expression_parse(raw, text->str);
        expression_check(raw, root, f, expression_fold(raw, f, root), random, 256);
        arena_reset(&arena);
    }
    arena_free(&arena);
    g_rand_free(random);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_give_their_form),
        cmocka_unit_test(near_misses_keep_their_value),
        cmocka_unit_test(any_factor_divides_rightly_or_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
