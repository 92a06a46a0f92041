// Ranges must hold every value that the evaluator gives, before and after a path narrows them.
#include "scan/engine/explorer.h"
#include "test.h"

static Uint128 value_at(const Explorer *x, Term a, uint8_t input) {
    IrNode node = term_node(x, a);
    Uint128 in[3] = {0}, result = node.op == IR_PARAM ? input : node.imm;
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++)
        in[i] = value_at(x, node.in[i], input);
    if (ir_ops[node.op].operands)
        assert_true(ir_evaluate(x->terms, &node, in, &result));
    return result;
}

static Term random_term(Explorer *x, GRand *random, Term symbol) {
    static const IrOp ops[] = {IR_ADD,  IR_SUB,  IR_MUL,  IR_AND, IR_OR,   IR_XOR, IR_UDIV,
                               IR_SDIV, IR_UREM, IR_SREM, IR_SHL, IR_LSHR, IR_ASHR};
    Term a = symbol;
    for (int steps = g_rand_int_range(random, 1, 4); steps > 0; steps--) {
        IrOp op = ops[g_rand_int_range(random, 0, G_N_ELEMENTS(ops))];
        a = term_resize(x, a, 1U << g_rand_int_range(random, 0, 4), g_rand_boolean(random));
        int low = op == IR_ADD || op == IR_MUL ? -100 : 1, high = op >= IR_SHL ? 8 : 100;
        a = term_binary(
            x, op, a,
            term_const(x, term_size(x, a), (uint64_t)g_rand_int_range(random, low, high)));
    }
    return a;
}

static void test_ranges_are_sound(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (unsigned round = 0; round < 3000; round++) {
        Arena arena = {0};
        Explorer x = {.arena = &arena, .word = 8, .epoch = 1, .terms = ir_new(&arena, NULL, 0, 64)};
        ir_add_block(x.terms, 0);
        Term symbol = term_symbol(&x, 1, FROM_INPUT), tested = random_term(&x, random, symbol),
             other = random_term(&x, random, symbol);
        Term bound =
            term_const(&x, term_size(&x, tested), (uint64_t)g_rand_int_range(random, -130, 300));
        Term condition =
            term_binary(&x, (IrOp)g_rand_int_range(random, IR_EQ, IR_SLE + 1), tested, bound);
        bool is_true = g_rand_boolean(random), is_possible = path_narrow(&x, condition, is_true);
        Range range = range_of(&x, other);
        for (unsigned input = 0; input <= UINT8_MAX; input++) {
            if (value_at(&x, condition, input) != is_true)
                continue;
            uint64_t value = (uint64_t)value_at(&x, other, input);
            int64_t number = bits_signed(value, term_size(&x, other));
            assert_true(is_possible);
            assert_true(value >= range.least && value <= range.most && number >= range.low &&
                        number <= range.high);
        }
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_ranges_are_sound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
