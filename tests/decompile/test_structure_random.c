// Random functions in goto form must behave the same once structured. Both forms are compiled,
// and their results, stores and calls are compared. ASSAY_SEED picks another set of functions.
#include "shell.h"
#include "sketch.h"

#include <stdlib.h>

enum { FUNCTIONS = 500, NONE = UINT32_MAX };

typedef struct {
    Sketch sketch;
    GRand *random;
    uint32_t blocks;
    const CExpr *last_step, *last_test; // repeated at times, as compilers repeat code
} Maker;

static int pick(Maker *m, int count) {
    return g_rand_int_range(m->random, 0, count);
}

static const CExpr *binary(Maker *m, CKind kind, const CExpr *a, const CExpr *b) {
    return c_binary(&m->sketch.tree, kind, a, b);
}

static const CExpr *number(Maker *m, int value) {
    return sketch_int(&m->sketch, value);
}

static const CExpr *variable(Maker *m) {
    return m->sketch.variables[pick(m, SKETCH_VARIABLES)];
}

static const CExpr *cell(Maker *m) {
    return binary(m, C_INDEX, c_symbol(&m->sketch.tree, &m->sketch.memory),
                  binary(m, C_BIT_AND, variable(m), number(m, 7)));
}

static const Type *integer_type(Maker *m) {
    static const unsigned sizes[] = {1, 2, 4, 4, 4, 4, 8, 8};
    return type_int(m->sketch.tree.types, sizes[pick(m, 8)], pick(m, 3));
}

static const CExpr *value(Maker *m, int depth) {
    static const CKind kinds[] = {C_ADD,     C_ADD,     C_SUBTRACT, C_MULTIPLY,
                                  C_BIT_XOR, C_BIT_AND, C_LESS};
    switch (pick(m, depth ? 9 : 4)) {
    case 0: return number(m, pick(m, 4) ? pick(m, 2) : pick(m, 9) - 3);
    case 4: return cell(m);
    case 5: return c_cast(&m->sketch.tree, integer_type(m), value(m, depth - 1));
    case 6:
    case 7:
    case 8: {
        const CExpr *left = value(m, depth - 1);
        const CExpr *right = value(m, depth - 1);
        return binary(m, kinds[pick(m, G_N_ELEMENTS(kinds))], left, right);
    }
    default: return variable(m);
    }
}

static const CExpr *comparison(Maker *m, const CExpr *left, const CExpr *right) {
    return binary(m, C_LESS + pick(m, 6), left, right);
}

static const CExpr *test(Maker *m) {
    if (m->last_test && !pick(m, 5))
        return m->last_test;
    const CExpr *left = pick(m, 8) ? value(m, 1) : sketch_note(&m->sketch, variable(m));
    return m->last_test = comparison(m, left, left->effects ? number(m, 1) : value(m, 0));
}

static const CExpr *step(Maker *m) {
    const CExpr *target = variable(m);
    switch (pick(m, 12)) {
    case 10: {
        // As a conditional move gives it.
        const CExpr *test = m->last_test && !m->last_test->effects ? m->last_test : variable(m);
        const CExpr *arms[] = {target, value(m, 0)};
        int side = pick(m, 2);
        return binary(m, C_ASSIGN, target,
                      c_conditional(&m->sketch.tree, test, arms[side], arms[!side]));
    }
    case 0: return sketch_note(&m->sketch, value(m, 1));
    case 1: return binary(m, C_ASSIGN, target, sketch_note(&m->sketch, value(m, 0)));
    case 2: target = cell(m); break;
    case 3: return binary(m, C_ASSIGN, target, binary(m, C_ADD, target, number(m, 1)));
    case 4:
    case 5: return m->last_step ? m->last_step : sketch_note(&m->sketch, target);
    case 6:
        if (m->last_step && m->last_step->kind == C_ASSIGN)
            target = m->last_step->a;
        break;
    case 7:
        if (m->last_step && m->last_step->kind == C_ASSIGN)
            return binary(m, C_ASSIGN, target, m->last_step->a);
        break;
    default: break;
    }
    return binary(m, C_ASSIGN, target, value(m, pick(m, 3)));
}

static uint32_t new_block(Maker *m) {
    sketch_block(&m->sketch, m->blocks);
    return m->blocks++;
}

static void add_steps(Maker *m, uint32_t block, int most) {
    for (int count = pick(m, most + 1); count; count--)
        sketch_step(&m->sketch, block, m->last_step = step(m));
}

// Gives a variable a value on each of two paths, so that its old value may be dead.
static void assign_both(Maker *m, uint32_t first, uint32_t second) {
    const CExpr *target = variable(m);
    sketch_step(&m->sketch, first, binary(m, C_ASSIGN, target, value(m, 1)));
    sketch_step(&m->sketch, second, binary(m, C_ASSIGN, target, value(m, 1)));
}

// Every cycle passes one of these, which ends the call when it has run long enough.
static void add_fuel(Maker *m, uint32_t block) {
    CTree *tree = &m->sketch.tree;
    sketch_step(&m->sketch, block, c_call(tree, c_symbol(tree, &m->sketch.more), NULL, 0));
}

// Where the statement in hand may jump.
typedef struct {
    uint32_t next, on_break, on_continue, end;
    int depth;
} Places;

static uint32_t statements(Maker *m, Places places);

static uint32_t condition(Maker *m, uint32_t yes, uint32_t no, int depth) {
    if (depth && pick(m, 3) == 0) {
        uint32_t second = condition(m, yes, no, depth - 1);
        add_steps(m, second, !pick(m, 3));
        return pick(m, 2) ? condition(m, second, no, depth - 1)
                          : condition(m, yes, second, depth - 1);
    }
    if (depth && pick(m, 12) == 0) {
        uint32_t first = condition(m, yes, no, 0), second = condition(m, no, yes, 0);
        yes = first, no = second;
    }
    uint32_t block = new_block(m);
    sketch_branch(&m->sketch, block, test(m), yes, no);
    return block;
}

// A counting loop as compilers leave it: rotated, under a guard that may or may not match.
static uint32_t rotated_loop(Maker *m, Places places) {
    Sketch *s = &m->sketch;
    uint32_t guard = new_block(m), start = new_block(m), head = new_block(m), latch = new_block(m);
    const CExpr *counter = variable(m), *limit = pick(m, 4) ? variable(m) : number(m, 4);
    const CExpr *first = pick(m, 4) ? number(m, pick(m, 4) == 0) : variable(m), *end = limit;
    if (pick(m, 3) == 0)
        end = c_cast(&s->tree, integer_type(m), end);
    if (pick(m, 6) == 0)
        end = binary(m, C_SUBTRACT, end, number(m, 1));
    add_steps(m, guard, 1);
    sketch_branch(s, guard,
                  pick(m, 5) ? binary(m, C_GREATER, limit, first) : comparison(m, limit, first),
                  start, pick(m, 6) ? places.next : places.end);
    add_steps(m, start, 1);
    sketch_step(s, start, binary(m, C_ASSIGN, counter, first));
    sketch_goto(s, start, head);
    add_fuel(m, head);
    sketch_goto(s, head,
                statements(m, (Places){latch, places.next, latch, places.end, places.depth}));
    uint32_t tail = pick(m, 3) ? latch : new_block(m);
    if (pick(m, 2)) {
        const CExpr *other = variable(m);
        sketch_step(
            s, pick(m, 2) ? head : tail,
            binary(m, C_ASSIGN, other, binary(m, C_ADD, other, number(m, pick(m, 4) ? 1 : -2))));
    }
    sketch_step(
        s, tail,
        binary(m, C_ASSIGN, counter, binary(m, C_ADD, counter, number(m, pick(m, 6) ? 1 : 2))));
    add_steps(m, tail, !pick(m, 4));
    if (tail != latch)
        sketch_goto(s, tail, head);
    sketch_branch(s, latch, binary(m, pick(m, 2) ? C_LESS : C_NOT_EQUAL, counter, end),
                  tail == latch ? head : tail, places.next);
    return guard;
}

static uint32_t plain_loop(Maker *m, Places places) {
    uint32_t head = new_block(m), latch = new_block(m), top = new_block(m);
    add_fuel(m, top);
    sketch_goto(&m->sketch, top,
                statements(m, (Places){latch, places.next, latch, places.end, places.depth}));
    add_steps(m, latch, 2);
    sketch_goto(&m->sketch, latch, head);
    add_steps(m, head, 1);
    if (pick(m, 4) == 0) {
        // The test looks one step ahead.
        const CExpr *counter = variable(m), *next = binary(m, C_ADD, counter, number(m, 1));
        uint32_t start = new_block(m), check = new_block(m), body = new_block(m);
        sketch_step(&m->sketch, start, binary(m, C_ASSIGN, counter, number(m, pick(m, 3) - 1)));
        sketch_goto(&m->sketch, start, check);
        sketch_branch(&m->sketch, check, comparison(m, next, variable(m)), body, places.next);
        sketch_step(&m->sketch, body, binary(m, C_ASSIGN, counter, next));
        sketch_goto(&m->sketch, body, top);
        sketch_goto(&m->sketch, head, check);
        return start;
    }
    sketch_goto(&m->sketch, head, condition(m, top, places.next, 1));
    return pick(m, 3) ? head : top;
}

// A table, or a tree of comparisons, or a tree with a table at a leaf.
static uint32_t selection(Maker *m, Places places) {
    uint32_t arms[5], last = places.next, root = new_block(m);
    places.on_break = places.next;
    for (int i = 0; i < 5; i++) {
        places.next = pick(m, 4) ? places.on_break : last;
        last = arms[i] = statements(m, places);
    }
    const CExpr *subject = variable(m);
    bool has_table = pick(m, 2);
    if (has_table) {
        CBlock *block = sketch_block(&m->sketch, root);
        block->exit = C_EXIT_SWITCH;
        block->value = subject;
        block->fallback = 0;
        for (int i = 0; i < 5; i++)
            sketch_goto(&m->sketch, root, arms[i]);
        for (int i = 0; i < 6; i++)
            VEC_PUSH(&m->sketch.arena, block->cases, (CCase){number(m, i), pick(m, 5)});
    } else {
        sketch_goto(&m->sketch, root, arms[0]);
    }
    for (int i = has_table ? pick(m, 2) : 4; i; i--) {
        uint32_t block = new_block(m);
        const CExpr *limit = number(m, pick(m, 7) - 1), *left = subject;
        if (pick(m, 3)) {
            sketch_branch(&m->sketch, block, binary(m, C_EQUAL, left, limit), arms[i], root);
        } else {
            if (pick(m, 2))
                left = c_cast(&m->sketch.tree, integer_type(m),
                              binary(m, C_SUBTRACT, left, number(m, 1)));
            sketch_branch(&m->sketch, block, binary(m, C_GREATER, left, limit), arms[0], root);
        }
        root = block;
    }
    return root;
}

static void add_return(Maker *m, uint32_t block, const CExpr *result) {
    sketch_return(&m->sketch, block,
                  m->sketch.symbol.type->target->kind == TYPE_VOID ? NULL : result);
}

static uint32_t jump(Maker *m, Places places) {
    uint32_t block = new_block(m);
    const uint32_t targets[] = {places.on_break, places.on_continue, places.end, NONE};
    uint32_t target = targets[pick(m, 4)];
    add_steps(m, block, 2);
    if (target == NONE && pick(m, 2)) {
        add_return(m, block, value(m, 0));
        return block;
    }
    if (target == NONE && pick(m, 2) && m->sketch.symbol.type->target->kind == TYPE_VOID) {
        CTree *tree = &m->sketch.tree;
        const CExpr *status = value(m, 0);
        sketch_step(&m->sketch, block, c_call(tree, c_symbol(tree, &m->sketch.quit), &status, 1));
        sketch_block(&m->sketch, block)->exit = C_EXIT_NONE;
        return block;
    }
    if (target == NONE) {
        add_fuel(m, block);
        target = 1 + pick(m, (int)m->blocks - 1);
    }
    sketch_goto(&m->sketch, block, target);
    return block;
}

// Each of these returns the first block of what it makes.
static uint32_t statement(Maker *m, Places places) {
    int kind = places.depth-- > 0 && m->blocks < 60 ? pick(m, 13) : 0;
    if (kind < 3) {
        uint32_t block = new_block(m);
        add_steps(m, block, 2);
        sketch_goto(&m->sketch, block, places.next);
        return block;
    }
    if (kind == 3) {
        uint32_t yes = new_block(m), no = new_block(m);
        assign_both(m, yes, no);
        add_steps(m, yes, 1);
        sketch_goto(&m->sketch, yes, places.next);
        sketch_goto(&m->sketch, no, places.next);
        return condition(m, yes, no, 1);
    }
    if (kind < 9) {
        uint32_t yes = kind < 6 ? jump(m, places) : statements(m, places);
        return condition(m, yes, pick(m, 2) ? places.next : statements(m, places), 2);
    }
    if (kind == 9)
        return selection(m, places);
    return kind == 10 ? plain_loop(m, places) : rotated_loop(m, places);
}

static uint32_t statements(Maker *m, Places places) {
    for (int count = 1 + pick(m, 2); count; count--)
        places.next = statement(m, places);
    return places.next;
}

// Any graph at all, irreducible ones included.
static uint32_t tangle(Maker *m, uint32_t end) {
    uint32_t first = m->blocks, count = 2 + pick(m, 14);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t block = new_block(m), next = i + 1 < count ? block + 1 : end;
        uint32_t other = first + pick(m, (int)count);
        add_steps(m, block, 2);
        if (other <= block)
            add_fuel(m, block);
        if (pick(m, 5))
            sketch_branch(&m->sketch, block, test(m), other, next);
        else
            sketch_goto(&m->sketch, block, pick(m, 2) ? other : end);
    }
    return first;
}

static void make_function(Maker *m, TypeTable *table, int index) {
    const Type *types[SKETCH_VARIABLES];
    m->sketch.tree.types = table;
    for (int i = 0; i < SKETCH_VARIABLES; i++)
        types[i] = integer_type(m);
    g_autofree char *name = g_strdup_printf("shaped%d", index);
    Sketch *s = &m->sketch;
    sketch_start(s, table, name, types);
    if (index % 3 == 0)
        s->symbol.type = type_function(table, type_void(table), s->symbol.type->fields, 2, false);
    s->function.is_unoptimised = index % 7 == 0;
    m->blocks = 0;
    m->last_step = m->last_test = NULL;
    uint32_t entry = new_block(m), end = new_block(m);
    for (int i = 2; i < SKETCH_VARIABLES; i++)
        sketch_step(s, entry,
                    binary(m, C_ASSIGN, s->variables[i],
                           pick(m, 2) ? number(m, pick(m, 3)) : s->variables[pick(m, i)]));
    add_steps(m, end, 1);
    for (int count = pick(m, 2) ? pick(m, 6) : 0; count; count--)
        sketch_step(s, end, sketch_note(s, variable(m)));
    add_return(m, end, value(m, pick(m, 2)));
    sketch_goto(s, entry,
                index % 4 ? statements(m, (Places){end, NONE, NONE, end, 1 + pick(m, 3)})
                          : tangle(m, end));
}

static const char prelude[] =
    "#include <limits.h>\n#include <setjmp.h>\n#include <stdio.h>\n"
    "static int memory[8], fuel; static unsigned trace; static jmp_buf stop;\n"
    "static int note(int x) { trace = trace * 31 + x; memory[trace >> 4 & 7]++; return trace % 5; "
    "}\n"
    "static int more(void) { if (!--fuel) longjmp(stop, 1); return 0; }\n"
    "static _Noreturn int quit(int x) { note(x); longjmp(stop, 1); }\n"
    "static unsigned run(void *f, int has_result, int a, int b) {\n"
    "  for (int i = 0; i < 8; i++) memory[i] = (i * a + b) & 3;\n"
    "  fuel = 40; trace = 1;\n"
    "  if (!setjmp(stop)) note(has_result ? ((int (*)())f)(a, b) : (((void (*)())f)(a, b), 0));\n"
    "  for (int i = 0; i < 8; i++) trace = trace * 31 + memory[i];\n"
    "  return trace + fuel; }\n"
    "static int differ(int index, void *raw, void *shaped) {\n"
    "  static const int inputs[] = {0, 1, 2, 3, 5, -1, -2, 256, INT_MAX, INT_MIN};\n"
    "  for (int i = 0; i < 100; i++)\n"
    "    if (run(raw, index % 3, inputs[i / 10], inputs[i % 10]) != run(shaped, index % 3, "
    "inputs[i / 10], inputs[i % "
    "10]))\n"
    "      return printf(\"function %d differs on %d, %d\\n\", index, inputs[i / 10], inputs[i % "
    "10]);\n"
    "  return 0; }\n";

static void random_functions_keep_their_behaviour(void **state) {
    (void)state;
    const char *seed = g_getenv("ASSAY_SEED");
    Maker maker = {.random = g_rand_new_with_seed(seed ? strtoul(seed, NULL, 10) : 1)};
    TypeTable *table = type_table_new((TypeModel){8, 8, 16, 4, 8, true, .va_list_size = 24});
    g_autoptr(GString) text = g_string_new(prelude),
                       calls = g_string_new("int main(void) { return 0");
    for (int i = 0; i < FUNCTIONS; i++) {
        Sketch *sketch = &maker.sketch;
        make_function(&maker, table, i);
        sketch_print_raw(text, sketch, arena_printf(&sketch->arena, "raw%d", i));
        g_string_append(text, sketch_print(sketch).text);
        g_string_append_printf(calls, "\n|| differ(%d, raw%d, shaped%d)", i, i, i);
        arena_free(&sketch->arena);
    }
    g_string_append_printf(text, "%s; }\n", calls->str);
    assert_true(g_file_set_contents("both.c", text->str, -1, NULL));
    if (seed)
        assert_shell(0, "cp both.c " BUILD_DIR);
    assert_shell(0, "clang -std=gnu11 -fwrapv -ftrivial-auto-var-init=pattern -Wno-everything "
                    "-Werror=parentheses -Werror=return-type "
                    "both.c -o both && timeout 60 ./both");
    type_table_free(table);
    g_rand_free(maker.random);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_functions_keep_their_behaviour)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
