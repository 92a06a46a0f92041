// The evaluator against values worked out by hand, and the verifier, the text form and loads.
#include "expression.h"

#include "shell.h"

#include <inttypes.h>

static void operations_have_their_meaning(void **state) {
    (void)state;
    // A NULL result is no value at all.
    static const char *const rows[][2] = {
        {"(add 200.1 100)", "2c"},
        {"(umulh -1.8 -1)", "fffffffffffffffe"},
        {"(smulh -128.1 3)", "fe"},
        {"(sdiv -7.4 2)", "fffffffd"},
        {"(srem -7.4 2)", "ffffffff"},
        {"(urem -7.1 10)", "9"},
        {"(udiv 1.4 0)", NULL},
        {"(sdiv -128.1 -1)", NULL},
        {"(shl 1.1 9)", "0"},
        {"(ashr -128.1 31)", "ff"},
        {"(rotl 0x81.1 9)", "3"},
        {"(bswap 0x11223344.4)", "44332211"},
        {"(popcnt -1.2)", "10"},
        {"(clz 0.4)", "20"},
        {"(ctz 8.8)", "3"},
        {"(sext.4 0x80.1)", "ffffff80"},
        {"(extract.2.1 0x11223344.4)", "2233"},
        {"(insert.4.2 0x11223344 0xaa.1)", "11aa3344"},
        {"(slt -1.4 0)", "1"},
        {"(ult -1.4 0)", "0"},
        {"(fcmp.1.2 0x80000000.4 0)", "1"},
        {"(fcmp.1.7 0x7fc00000.4 0)", "0"},
        {"(fdiv 0x3f800000.4 0x40400000)", "3eaaaaab"},
        {"(fround.4.0 0x40200000)", "40000000"},
        {"(fround.4.1 0xbf000000)", "bf800000"},
        {"(utof.4 -1.8)", "5f800000"},
        {"(ftos.4 0xbfc00000)", "ffffffff"},
        {"(ftos.4 0x7fc00000)", "80000000"},
        {"(ftou.4 0xbf800000)", NULL},
        {"(test.1.3 (flags_add 127.1 1))", "1"},
        {"(test.1.1 (flags_sub 1.1 2))", "1"},
        {"(test.1.4 (flags_float 0x7fc00000.4 0))", "1"},
    };
    Arena arena = {0};
    for (unsigned i = 0; i < G_N_ELEMENTS(rows); i++) {
        IrFunc *f = expression_function(&arena, NULL);
        IrRef ref = expression_parse(f, rows[i][0]);
        Uint128 values[8];
        bool defined[8];
        expression_values(f, &(Inputs){0}, values, defined);
        const char *found =
            defined[ref] ? arena_printf(&arena, "%" PRIx64, (uint64_t)values[ref]) : NULL;
        if (g_strcmp0(found, rows[i][1]) != 0)
            fail_msg("%s gives %s", rows[i][0], found ? found : "nothing");
    }
    arena_free(&arena);
}

typedef struct {
    IrFunc *f;
    IrRef phi, next, load;
} Loop;

static Loop counting_loop(Arena *arena) {
    IrFunc *f = expression_function(arena, NULL);
    ir_add_edge(f, 0, ir_add_block(f, 0x10));
    ir_add_edge(f, 1, 1);
    ir_add_edge(f, 1, ir_add_block(f, 0x20));
    Loop loop = {f, .load = ir_load(f, 4, ir_leaf(f, IR_FRAME, -8))};
    loop.phi = ir_phi(f, 1, 4);
    loop.next = ir_binary_const(f, IR_ADD, loop.phi, 1);
    ir_list(f, loop.phi)[0] = loop.load;
    ir_list(f, loop.phi)[1] = loop.next;
    IrRef test = ir_binary_const(f, IR_SLT, loop.next, 10);
    f->blocks.at[0].exit = ir_add(f, (IrNode){.op = IR_GOTO}, NULL, 0);
    f->blocks.at[1].exit = ir_add(f, (IrNode){.op = IR_BRANCH, .a = test}, NULL, 0);
    f->blocks.at[2].exit = ir_add(f, (IrNode){.op = IR_RETURN}, &loop.next, 1);
    return loop;
}

static void a_function_prints_as_text(void **state) {
    (void)state;
    Arena arena = {0};
    g_autoptr(GString) text = g_string_new("");
    ir_print(text, counting_loop(&arena).f, NULL);
    assert_string_equal(text->str, "b0: ; 0x0\n"
                                   "    %2 = load.4 frame-8\n"
                                   "    goto -> b1\n"
                                   "b1: ; 0x10, from b0 b1\n"
                                   "    %3 = phi.4 %2, %5\n"
                                   "    %5 = add.4 %3, 1\n"
                                   "    %7 = slt %5, 10\n"
                                   "    branch %7 -> b1 b2\n"
                                   "b2: ; 0x20, from b1\n"
                                   "    return %5\n");
    arena_free(&arena);
}

#define assert_fault(damage, fault)                                                                \
    do {                                                                                           \
        Loop loop = counting_loop(&arena);                                                         \
        IrFunc *f = loop.f;                                                                        \
        assert_null(ir_verify(f));                                                                 \
        damage;                                                                                    \
        assert_non_null(ir_verify(f));                                                             \
        assert_holds(ir_verify(f), fault);                                                         \
    } while (0)

static void the_verifier_names_each_fault(void **state) {
    (void)state;
    Arena arena = {0};
    assert_fault(f->nodes[loop.load].size = 8, "operand of another size");
    assert_fault(f->nodes[f->nodes[loop.next].b].size = 8, "sizes that disagree");
    assert_fault(f->nodes[loop.next].a = loop.next, "precedes its operand");
    assert_fault(ir_list(f, loop.phi)[0] = 0, "missing operand");
    assert_fault(f->nodes[loop.phi].c = 1, "one operand for each predecessor");
    assert_fault(f->blocks.at[0].pinned.count = 0, "is in no block");
    assert_fault(f->blocks.at[0].pinned.at[0] = loop.next, "pins a node that floats");
    assert_fault(f->blocks.at[2].exit = 0, "no exit");
    assert_fault(f->blocks.at[2].predecessors.count = 0, "not once among");
    assert_fault(ir_add_edge(f, 0, 2), "wrong number of successors");
    arena_free(&arena);
}

static void only_constant_data_is_read(void **state) {
    (void)state;
    assert_shell(0, "echo 'const int fixed[] = {7, 9}; int changing = 7;"
                    "int *const pointer = &changing;' | gcc -xc -shared -fPIC -o data.so -");
    Image *image = image_open("data.so", NULL);
    Arena arena = {0};
    IrFunc *f = expression_function(&arena, image);
    IrRef fixed = ir_leaf(f, IR_ADDR, image_symbol_named(image, "fixed")->address);
    IrRef changing = ir_leaf(f, IR_ADDR, image_symbol_named(image, "changing")->address);
    IrRef pointer = ir_leaf(f, IR_ADDR, image_symbol_named(image, "pointer")->address);
    assert_true(ir_is_const(f, ir_load(f, 4, ir_binary_const(f, IR_ADD, fixed, 4)), 9));
    assert_int_equal(ir_load(f, 8, pointer), changing);
    assert_int_equal(ir_op(f, ir_load(f, 4, pointer)), IR_LOAD);
    assert_int_equal(ir_op(f, ir_load(f, 4, changing)), IR_LOAD);
    arena_free(&arena);
    image_close(image);
}

static void long_chains_make_few_nodes(void **state) {
    (void)state;
    enum { STEPS = 20000 };
    static const IrOp ops[] = {IR_ADD, IR_SUB, IR_MUL, IR_AND, IR_OR, IR_XOR};
    Arena arena = {0};
    for (unsigned i = 0; i < G_N_ELEMENTS(ops); i++) {
        IrFunc *f = expression_function(&arena, NULL);
        IrRef total = expression_variable(f, 0, 8);
        for (unsigned step = 1; step < STEPS; step++) {
            IrRef term = ir_binary_const(f, IR_ADD, expression_variable(f, step, 4), step);
            total = ir_binary(f, ops[i], ir_resize(f, total, 4), term);
            total = ir_convert(f, IR_SEXT, 8, total);
        }
        assert_in_range(f->count, STEPS, 12 * STEPS);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_have_their_meaning),
        cmocka_unit_test(a_function_prints_as_text),
        cmocka_unit_test(the_verifier_names_each_fault),
        cmocka_unit_test(only_constant_data_is_read),
        cmocka_unit_test(long_chains_make_few_nodes),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
