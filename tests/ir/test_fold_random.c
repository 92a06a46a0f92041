// Folding keeps the value of random expressions, and known bits hold of them.
#include "expression.h"

#include "test.h"

typedef struct {
    IrFunc *f;
    GRand *random;
    unsigned size; // of most values
} Maker;

static unsigned below(const Maker *m, unsigned count) {
    return g_rand_int(m->random) % count;
}

static IrRef make(const Maker *m, IrOp op, unsigned size, unsigned aux, IrRef a, IrRef b) {
    return ir_make_raw(m->f, (IrNode){.op = op, .size = size, .aux = aux, .a = a, .b = b});
}

static unsigned any_size(const Maker *m) {
    return below(m, 2) ? m->size : 1U << below(m, 4);
}

static IrRef constant(const Maker *m, unsigned size) {
    return ir_wide_const(m->f, size,
                         below(m, 3) ? expression_boundary(m->random, 10) : below(m, 9));
}

static IrRef value(const Maker *m, unsigned size, unsigned depth);

static bool is_value(const IrFunc *f, IrRef ref, unsigned size) {
    IrOp op = ir_op(f, ref);
    if (op == IR_SELECT)
        return is_value(f, f->nodes[ref].b, size);
    return ir_size(f, ref) == size && op < IR_FLAGS_SUB;
}

// Rules mostly need one value in two places, so a leaf is often something made earlier.
static IrRef leaf(const Maker *m, unsigned size) {
    for (unsigned tries = below(m, 4); tries; tries--) {
        IrRef ref = below(m, m->f->count);
        if (is_value(m->f, ref, size))
            return ref;
    }
    if (size == 8 && !below(m, 8))
        return ir_leaf(m->f, below(m, 3) ? IR_FRAME : IR_ADDR, below(m, 16) * 4 - 32ULL);
    return below(m, 5) ? expression_variable(m->f, below(m, 5) / 2, size) : constant(m, size);
}

static IrRef second(const Maker *m, unsigned size, unsigned depth) {
    return below(m, 5) < 2 ? constant(m, size) : value(m, size, depth);
}

static IrRef boolean(const Maker *m, unsigned depth);

static IrRef flags(const Maker *m, unsigned depth) {
    IrOp op = IR_FLAGS_SUB + below(m, depth ? 6 : 4);
    if (op == IR_FLAGS_WITH) {
        IrRef base = flags(m, depth - 1), bit = boolean(m, depth - 1);
        return make(m, op, 1, below(m, IR_IF_PARITY + 1), base, bit);
    }
    if (op > IR_FLAGS_WITH) {
        IrRef test = boolean(m, depth - 1), then = flags(m, depth - 1), other = flags(m, depth - 1);
        return ir_make_raw(m->f, (IrNode){.op = IR_SELECT, .size = 1, .in = {test, then, other}});
    }
    unsigned size = op == IR_FLAGS_FLOAT ? 4 : m->size;
    IrRef a = value(m, size, depth);
    return make(m, op, 1, 0, a, op == IR_FLAGS_VALUE ? 0 : second(m, size, depth));
}

static IrRef boolean(const Maker *m, unsigned depth) {
    unsigned kind = below(m, depth ? 10 : 6), next = depth ? depth - 1 : 0;
    if (kind >= 7) {
        IrRef a = boolean(m, next);
        if (kind == 7)
            return make(m, IR_EQ, 1, 0, a, ir_const(m->f, 1, 0));
        return make(m, IR_AND + below(m, 3), 1, 0, a, boolean(m, next));
    }
    if (kind == 6) {
        IrRef a = flags(m, next);
        return make(m, IR_TEST, 1, below(m, IR_IF_LESS_OR_EQUAL + 1), a, 0);
    }
    IrOp op = IR_EQ + below(m, 7);
    unsigned size = op == IR_FCMP ? 4 : any_size(m);
    IrRef a = value(m, size, next),
          b = below(m, 5) ? second(m, size, next) : ir_const(m->f, size, 0);
    bool swap = below(m, 2);
    return make(m, op, 1, op == IR_FCMP ? below(m, 16) : 0, swap ? b : a, swap ? a : b);
}

static IrRef shift(const Maker *m, unsigned size, unsigned depth) {
    IrRef a = value(m, size, depth);
    unsigned last = MAX(size * 8, 32) - 1, kind = below(m, 8);
    unsigned count = kind < 2 ? size * 8 - 1 : kind < 4 ? below(m, size) * 8 : below(m, size * 8);
    IrRef b = ir_const(m->f, 1, count);
    if (kind == 7)
        b = make(m, IR_AND, 1, 0, value(m, 1, depth), ir_const(m->f, 1, last));
    return make(m, IR_SHL + below(m, 4), size, 0, a, b);
}

static IrRef piece(const Maker *m, unsigned size, unsigned depth) {
    unsigned other = 1U << below(m, below(m, 8) ? 4 : 5);
    IrRef part = value(m, other, depth);
    if (other == size)
        return part;
    unsigned small = MIN(other, size), room = MAX(other, size) - small;
    unsigned offset = below(m, 2) ? 0 : below(m, room + 1) & (below(m, 8) ? -small : ~0U);
    if (other > size)
        return make(m, IR_EXTRACT, size, offset, part, 0);
    if (below(m, 3))
        return make(m, IR_ZEXT + below(m, 2), size, 0, part, 0);
    return make(m, IR_INSERT, size, offset, value(m, size, depth), part);
}

static IrRef value(const Maker *m, unsigned size, unsigned depth) {
    static const IrOp common[] = {IR_ADD, IR_ADD, IR_ADD, IR_SUB, IR_SUB, IR_MUL,
                                  IR_MUL, IR_AND, IR_AND, IR_OR,  IR_XOR};
    if (!depth-- || !below(m, 8))
        return leaf(m, size);
    unsigned kind = below(m, 20);
    if (kind < 9) {
        IrOp op = kind ? common[below(m, G_N_ELEMENTS(common))] : IR_UMULH + below(m, 6);
        IrRef a = value(m, size, depth);
        return make(m, op, size, 0, a, second(m, size, depth));
    }
    if (kind < 11)
        return shift(m, size, depth);
    if (kind < 16)
        return piece(m, size, depth);
    if (kind == 16)
        return make(m, IR_NEG + below(m, below(m, 4) ? 2 : 6), size, 0, value(m, size, depth), 0);
    IrRef test = boolean(m, depth);
    if (kind == 17)
        return size == 1 ? test : make(m, IR_ZEXT, size, 0, test, 0);
    IrRef then = second(m, size, depth), other = second(m, size, depth);
    return ir_make_raw(m->f, (IrNode){.op = IR_SELECT, .size = size, .in = {test, then, other}});
}

// Folds `ref` twice over, as the passes do, and checks the value and the form of each result.
static void check(const Maker *m, IrRef ref) {
    const IrFunc *from = m->f;
    IrRef folded = ref;
    for (unsigned pass = 0; pass < 2; pass++) {
        IrFunc *to = expression_function(m->f->arena, NULL);
        folded = expression_fold(from, to, folded);
        from = to;
        to->blocks.at[0].exit = ir_add(to, (IrNode){.op = IR_RETURN}, &folded, 1);
        const char *fault = ir_verify(to);
        if (fault)
            fail_msg("%s: %s", expression_text(m->f, ref), fault);
    }
    expression_check(m->f, ref, from, folded, m->random, 32);
}

static void run(unsigned size, unsigned count) {
    Maker m = {.random = expression_random(), .size = size};
    Arena arena = {0};
    for (unsigned i = 0; i < count; i++) {
        m.f = expression_function(&arena, NULL);
        unsigned depth = 2 + i % 3;
        check(&m, below(&m, 4) ? value(&m, size, depth) : boolean(&m, depth - 1));
        arena_reset(&arena);
    }
    arena_free(&arena);
    g_rand_free(m.random);
}

static void bytes_keep_their_value(void **state) {
    (void)state;
    run(1, 6000);
}

static void wider_values_keep_their_value(void **state) {
    (void)state;
    for (unsigned size = 2; size <= 8; size *= 2)
        run(size, 6000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_keep_their_value),
        cmocka_unit_test(wider_values_keep_their_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
