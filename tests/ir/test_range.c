// Random guarded loops do the same before and after ir_use_ranges, above all at the limits of
// their types; and compiled loops get their counters back.
#include "expression.h"
#include "ir/facts.h"
#include "ir/range.h"
#include "opt/opt.h"

#include "shell.h"

enum { PROGRAMS = 20000, RUNS = 24, LONGEST_TRACE = 48, MOST_VALUES = 32 };

typedef struct {
    IrFunc *f;
    GRand *random;
    IrRef values[MOST_VALUES]; // those in scope
    unsigned count;
} Maker;

static unsigned below(const Maker *m, unsigned count) {
    return g_rand_int(m->random) % count;
}

static IrRef small(const Maker *m, unsigned size) {
    return ir_const(m->f, size, (uint64_t)below(m, 5) - 2);
}

static IrRef resized(const Maker *m, IrRef ref, unsigned size) {
    if (ir_size(m->f, ref) < size && below(m, 2))
        return ir_convert(m->f, IR_SEXT, size, ref);
    return ir_resize(m->f, ref, size);
}

static IrRef value(const Maker *m, unsigned size, unsigned depth) {
    static const IrOp scalings[] = {IR_MUL,  IR_MUL,  IR_SDIV, IR_UDIV,
                                    IR_UREM, IR_SREM, IR_LSHR, IR_ASHR};
    IrFunc *f = m->f;
    unsigned kind = depth ? below(m, 12) : 0;
    if (kind < 4)
        return below(m, 6) ? resized(m, m->values[below(m, m->count)], size) : small(m, size);
    if (kind < 6)
        return resized(m, value(m, 12 - size, depth - 1), size);
    IrRef a = value(m, size, depth - 1);
    if (kind < 9)
        return ir_binary(f, IR_ADD, a, small(m, size));
    if (kind == 10 && below(m, 2)) {
        IrRef b = value(m, size, 0), less = ir_binary(f, IR_ULT + below(m, 4), a, b);
        return below(m, 2) ? ir_select(f, less, a, b) : ir_select(f, less, b, a);
    }
    if (kind == 9 && !below(m, 4))
        return ir_binary_const(f, IR_AND, a, 1);
    if (kind < 11)
        return ir_binary(f, IR_ADD + below(m, 2), a, value(m, size, depth - 1));
    return ir_binary_const(f, scalings[below(m, G_N_ELEMENTS(scalings))], a, 1 + below(m, 4));
}

static IrRef comparison(const Maker *m, IrOp op, IrRef a, IrRef b) {
    return below(m, 3) ? ir_binary(m->f, op, a, b) : ir_binary(m->f, op, b, a);
}

static IrRef condition(const Maker *m) {
    unsigned size = below(m, 4) ? 4 : 8;
    IrRef a = value(m, size, below(m, 3)), b = below(m, 2) ? small(m, size) : value(m, size, 1);
    return comparison(m, below(m, 2) ? IR_SLT : IR_EQ + below(m, 6), b, a);
}

static void observe(const Maker *m) {
    IrFunc *f = m->f;
    IrRef seen = below(m, 3) ? value(m, 8, 3) : condition(m);
    if (!below(m, 8))
        seen = ir_binary(f, IR_SHL, value(m, 4, 0), ir_binary_const(f, IR_AND, value(m, 4, 1), 31));
    ir_store(f, resized(m, m->values[m->count - 1], 8), seen);
}

static void branch(const Maker *m, IrRef test, uint32_t then, uint32_t otherwise) {
    IrFunc *f = m->f;
    bool swap = below(m, 2);
    ir_set_exit(f, f->block, IR_BRANCH, swap ? ir_negate(f, test) : test);
    ir_add_edge(f, f->block, swap ? otherwise : then);
    ir_add_edge(f, f->block, swap ? then : otherwise);
}

static void guard(const Maker *m, IrRef test, uint32_t otherwise) {
    uint32_t next = ir_add_block(m->f, 0);
    branch(m, test, next, otherwise);
    m->f->block = next;
}

static void go_to(IrFunc *f, uint32_t block) {
    ir_set_exit(f, f->block, IR_GOTO, 0);
    ir_add_edge(f, f->block, block);
    f->block = block;
}

static void add_region(Maker m, unsigned depth);

static void add_loop(Maker m, uint32_t after, unsigned depth) {
    static const int steps[] = {1, 1, 1, -1, -1, 4, -4, 2};
    IrFunc *f = m.f;
    IrRef starts[3], phis[3], nexts[3];
    int step = steps[below(&m, 8)];
    unsigned size = 4 << below(&m, 2), tested = below(&m, 3) ? size : 12 - size;
    starts[0] = value(&m, size, below(&m, 3));
    starts[1] = value(&m, 4 << below(&m, 2), 1);
    starts[2] = below(&m, 2) ? ir_const(f, 4, 0) : value(&m, 4, 1);
    IrRef end = value(&m, tested, 2);
    if (below(&m, 2))
        end = ir_binary(f, IR_ADD, ir_resize(f, starts[0], tested),
                        ir_binary_const(f, IR_MUL, end, step));
    uint32_t header = ir_add_block(f, 0), back = below(&m, 3) ? header : ir_add_block(f, 0);
    go_to(f, header);
    for (unsigned i = 0; i < 3; i++) {
        m.values[m.count++] = phis[i] = ir_phi(f, header, ir_size(f, starts[i]));
        nexts[i] = ir_binary_const(f, IR_ADD, phis[i], i ? steps[below(&m, 8)] : step);
    }
    // The third moves in some turns only, or shrinks.
    IrRef moved = ir_binary_const(f, IR_ADD, phis[2], below(&m, 4) ? 1 : step);
    nexts[2] = below(&m, 3) ? ir_select(f, condition(&m), moved, phis[2])
                            : ir_binary_const(f, IR_UDIV + below(&m, 2), phis[2], 2);
    IrRef moving = resized(&m, below(&m, 3) ? nexts[0] : phis[0], below(&m, 16) ? tested : 4);
    IrRef goes_on = comparison(&m, below(&m, 2) ? IR_NE : IR_EQ + below(&m, 6),
                               resized(&m, moving, tested), end);
    observe(&m);
    if (!below(&m, 4))
        guard(&m, goes_on, after);
    if (depth)
        add_region(m, depth - 1);
    if (!below(&m, 3)) {
        uint32_t rest = ir_add_block(f, 0);
        guard(&m, condition(&m), rest);
        observe(&m);
        branch(&m, below(&m, 4) ? goes_on : condition(&m), back, after);
        f->block = rest;
    }
    uint32_t last = ir_add_block(f, 0);
    branch(&m, goes_on, back, last);
    if (back != header) {
        f->block = back;
        observe(&m);
        go_to(f, header);
    }
    f->block = last;
    observe(&m);
    for (unsigned i = 0; i < 3; i++) {
        IrRef inputs[] = {starts[i], nexts[i], nexts[i]};
        uint32_t count = f->blocks.at[header].predecessors.count;
        IrRef model = ir_add(f, ir_node(f, phis[i]), inputs, count);
        f->nodes[phis[i]] = f->nodes[model];
    }
}

static void add_region(Maker m, unsigned depth) {
    uint32_t after = ir_add_block(m.f, 0);
    for (unsigned guards = below(&m, 4); guards; guards--)
        guard(&m, condition(&m), after);
    observe(&m);
    add_loop(m, after, below(&m, 2) * depth);
    go_to(m.f, after);
    IrRef merged = ir_phi(m.f, after, 4);
    for (uint32_t i = 0; i < m.f->nodes[merged].c; i++) {
        IrRef input = value(&m, 4, 1);
        ir_list(m.f, merged)[i] = input;
    }
    m.values[m.count++] = merged;
    observe(&m);
}

typedef struct {
    unsigned count;
    uint64_t words[LONGEST_TRACE];
} Trace;

typedef struct {
    const IrFunc *f;
    const uint64_t *inputs;
    uint64_t *phis;
} Machine;

static uint64_t evaluate(const Machine *machine, IrRef ref) {
    const IrNode *node = &machine->f->nodes[ref];
    Uint128 in[3] = {0}, result = 0;
    if (node->op == IR_PARAM)
        return machine->inputs[node->aux] & bits_mask(node->size);
    if (!ir_ops[node->op].operands)
        return node->op == IR_PHI ? machine->phis[ref] : node->imm;
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
        in[i] = evaluate(machine, node->in[i]);
    assert_true(ir_evaluate(machine->f, node, in, &result));
    return result;
}

// The first stores that the function makes.
static Trace run(const IrFunc *f, const uint64_t *inputs) {
    Machine machine = {f, inputs, ARENA_NEW(f->arena, uint64_t, f->count)};
    Trace trace = {0};
    for (uint32_t at = 0;;) {
        const IrBlock *block = &f->blocks.at[at];
        VEC_EACH (store, block->pinned) {
            trace.words[trace.count++] = evaluate(&machine, f->nodes[*store].a);
            trace.words[trace.count++] = evaluate(&machine, f->nodes[*store].b);
            if (trace.count == LONGEST_TRACE)
                return trace;
        }
        IrNode exit = ir_node(f, block->exit);
        if (exit.op == IR_RETURN)
            return trace;
        uint32_t to = block->successors.at[exit.op == IR_BRANCH && !evaluate(&machine, exit.a)];
        IrRefs phis = f->blocks.at[to].phis;
        uint64_t arriving[MOST_VALUES];
        for (uint32_t i = 0; i < phis.count; i++)
            arriving[i] = evaluate(&machine, ir_phi_input(f, phis.at[i], at));
        for (uint32_t i = 0; i < phis.count; i++)
            machine.phis[phis.at[i]] = arriving[i];
        at = to;
    }
}

static void compare_runs(const Maker *m, const IrFunc *before, const IrFunc *after) {
    static const uint64_t edges[] = {0, 0, 0, 3, INT32_MAX, INT32_MAX, UINT32_MAX, INT64_MAX};
    for (unsigned round = 0; round < RUNS; round++) {
        uint64_t inputs[VARIABLES];
        for (unsigned i = 0; i < VARIABLES; i++)
            inputs[i] = edges[below(m, 8)] + below(m, 7) - 3;
        Trace expected = run(before, inputs), found = run(after, inputs);
        if (found.count == expected.count &&
            memcmp(found.words, expected.words, sizeof found.words) == 0)
            continue;
        g_autoptr(GString) text = g_string_new("");
        ir_print(text, before, NULL);
        ir_print(text, after, NULL);
        g_printerr("%s", text->str);
        fail_msg("they differ at %#" G_GINT64_MODIFIER "x, %#" G_GINT64_MODIFIER
                 "x, %#" G_GINT64_MODIFIER "x",
                 inputs[0], inputs[1], inputs[2]);
    }
}

static void random_loops_do_the_same(void **state) {
    (void)state;
    Maker m = {.random = expression_random()};
    Arena arena = {0};
    unsigned changed = 0;
    for (unsigned i = 0; i < PROGRAMS; i++) {
        m.f = expression_function(&arena, NULL);
        m.count = 1 + below(&m, VARIABLES);
        for (unsigned j = 0; j < m.count; j++)
            m.values[j] = expression_variable(m.f, j, below(&m, 4) ? 4 : 8);
        add_region(m, 1);
        ir_set_exit(m.f, m.f->block, IR_RETURN, 0);
        IrFunc *before = opt_simplify(m.f, OPT_USE_UNDEFINED), *after = ir_clone(&arena, before);
        if (ir_use_ranges(after)) {
            after = opt_copy(after);
            assert_null(ir_verify(after));
            compare_runs(&m, before, after);
            changed++;
        }
        arena_reset(&arena);
    }
    assert_in_range(changed, PROGRAMS / 5, PROGRAMS);
    arena_free(&arena);
    g_rand_free(m.random);
}

// Both values are below 8, so every pair can be tried.
static void what_is_proved_holds(void **state) {
    (void)state;
    enum { FACTS = 3 };
    Maker m = {.random = expression_random()};
    Arena arena = {0};
    unsigned proved = 0;
    for (unsigned round = 0; round < PROGRAMS; round++, arena_reset(&arena)) {
        Facts facts = {.f = expression_function(&arena, NULL), .until = 1};
        uint64_t allowed = UINT64_MAX;
        for (unsigned i = 0; i <= FACTS; i++) {
            int factors[] = {(int)below(&m, 7) - 3, (int)below(&m, 7) - 3};
            Form form = {.constant = (int)below(&m, 25) - 10};
            for (unsigned j = 0; j < 2; j++) {
                Form atom = form_atom(
                    ir_binary_const(facts.f, IR_AND, expression_variable(facts.f, j, 4), 7), false);
                form = form_plus(&facts, form, &atom, factors[j]);
            }
            uint64_t holds = 0;
            for (int pair = 0; pair < 64; pair++)
                holds |=
                    (uint64_t)(pair / 8 * factors[0] + pair % 8 * factors[1] + form.constant >= 0)
                    << pair;
            if (facts_prove(&facts, &form)) {
                assert_int_equal(allowed & ~holds, 0);
                proved += holds != UINT64_MAX;
            }
            facts_add(&facts, &form);
            allowed &= holds;
        }
    }
    assert_in_range(proved, PROGRAMS / 4, PROGRAMS * FACTS);
    arena_free(&arena);
    g_rand_free(m.random);
}

static void compiled_loops_get_their_counters_back(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"for (int i = 0; i < n; i++) g(a[i]);", "; i++)"},
        {"for (int i = 1; i < n; i++) g(a[i]);", "int i = 1;"},
        {"for (int i = n - 1; i >= 0; i--) g(a[i]);", "[i]"},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_shell(0,
                     "echo 'void g(int); int f(int *a, int n) { %s return 0; }' |"
                     "gcc -O2 -xc -shared -fPIC -o loop.so - && $ASSAY decompile loop.so",
                     rows[i][0]);
        assert_holds(shell_out, rows[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_loops_do_the_same),
        cmocka_unit_test(what_is_proved_holds),
        cmocka_unit_test(compiled_loops_get_their_counters_back),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
