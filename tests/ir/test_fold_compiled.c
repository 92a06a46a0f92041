// What gcc and clang make of an expression without branches folds back into that expression.
#include "arch/x86/x86.h"
#include "expression.h"
#include "opt/opt.h"

#include "shell.h"

#include <inttypes.h>

// A function of x and y, and its IR as expression_parse reads it.
typedef struct {
    const char *source, *expected;
} Sample;

typedef struct {
    Arena arena;
    VEC(Sample) samples;
} Samples;

static void add(Samples *all, const char *result, const char *type, const char *body,
                const char *expected) {
    const char *source = arena_printf(&all->arena, "%s f%u(%s x, %s y) { return %s; }", result,
                                      all->samples.count, type, type, body);
    VEC_PUSH(&all->arena, all->samples, (Sample){source, expected});
}

// Unoptimised code keeps its parameters in the frame.
static IrFunc *forward_stores(IrFunc *f) {
    IrRefs pinned = f->blocks.at[0].pinned;
    for (uint32_t i = 0; i < pinned.count; i++) {
        IrNode load = ir_node(f, pinned.at[i]);
        for (uint32_t j = i; load.op == IR_LOAD && j--;) {
            IrNode store = ir_node(f, pinned.at[j]);
            if (store.op == IR_STORE && store.a == load.a) {
                ir_replace(f, pinned.at[i], ir_resize(f, store.b, load.size));
                break;
            }
        }
    }
    return opt_narrow(opt_copy(f));
}

static bool is_float(const char *type) {
    return g_str_has_prefix(type, "float") || g_str_has_prefix(type, "double");
}

static void enter(Lifter *lifter, const Sample *sample) {
    IrFunc *f = lifter->f;
    for (unsigned i = 0; i < X86_REGISTER_COUNT; i++)
        lifter->registers[i] = ir_undef(f, arch_for(&(Image){0})->register_sizes[i]);
    x86_enter(lifter);
    lifter->registers[X86_RSP] = ir_leaf(f, IR_FRAME, 0);
    const Convention *convention = arch_for(&(Image){0})->convention;
    const char *type = strchr(sample->source, '(') + 1;
    RegisterList list = is_float(type) ? convention->float_arguments : convention->int_arguments;
    for (unsigned i = 0; i < 2; i++) {
        const char *name = strchr(sample->expected, 'x' + i);
        while (name && !g_ascii_isdigit(name[1]))
            name = strchr(name + 1, 'x' + i);
        if (!name)
            continue;
        // Callers extend small integers to 32 bits, and clang counts on that.
        IrRef value = expression_variable(f, i, name[1] - '0');
        if (ir_size(f, value) < 4)
            value = ir_convert(f, type[0] == 'u' ? IR_ZEXT : IR_SEXT, 4, value);
        lifter->registers[list.at[i]] = ir_resize(f, value, 8);
    }
}

// The text of the result, or NULL if the code branches.
static const char *lift(Arena *arena, const Image *image, uint64_t address, const Sample *sample,
                        unsigned size) {
    Lifter lifter = {.f = expression_function(arena, image)};
    IrFunc *f = lifter.f;
    enter(&lifter, sample);
    Instruction instruction;
    for (; x86_decode(image, address, &instruction) && instruction.flow == FLOW_NEXT;
         address += instruction.length)
        assert_int_equal(x86_lift(&lifter, address), instruction.length);
    if (instruction.flow != FLOW_RETURN)
        return NULL;
    IrRef result = lifter.registers[is_float(sample->source) ? X86_XMM0 : X86_RAX];
    result = ir_resize(f, result, size);
    f->blocks.at[0].exit = ir_add(f, (IrNode){.op = IR_RETURN}, &result, 1);
    f = forward_stores(f);
    return expression_text(f, ir_list(f, f->blocks.at[0].exit)[0]);
}

static unsigned count_misses(const Samples *all, const Image *image, const char *compiler) {
    unsigned misses = 0, branching = 0;
    Arena arena = {0};
    for (uint32_t i = 0; i < all->samples.count; i++) {
        const Sample *sample = &all->samples.at[i];
        IrFunc *raw = expression_function(&arena, NULL), *f = expression_function(&arena, NULL);
        IrRef expected = expression_fold(raw, f, expression_parse(raw, sample->expected));
        uint64_t address = image_symbol_named(image, arena_printf(&arena, "f%u", i))->address;
        const char *found = lift(&arena, image, address, sample, ir_size(f, expected));
        branching += !found;
        if (found && strcmp(found, expression_text(f, expected)) != 0) {
            print_error("%s: %s\n    gives %s\n    for   %s\n", compiler, sample->source, found,
                        expression_text(f, expected));
            misses++;
        }
        arena_reset(&arena);
    }
    arena_free(&arena);
    assert_in_range(branching, 0, all->samples.count / 2);
    return misses;
}

static void check(Samples *all, const char *const *compilers) {
    g_autoptr(GString) text = g_string_new("#include <stdint.h>\n");
    VEC_EACH (sample, all->samples)
        g_string_append_printf(text, "%s\n", sample->source);
    assert_true(g_file_set_contents("folded.c", text->str, -1, NULL));
    unsigned misses = 0;
    for (; *compilers; compilers++) {
        assert_shell(0, "%s -w -c folded.c", *compilers);
        Image *image = image_open("folded.o", NULL);
        assert_non_null(image);
        misses += count_misses(all, image, *compilers);
        image_close(image);
    }
    arena_free(&all->arena);
    assert_int_equal(misses, 0);
}

static void add_divisions(Samples *all, unsigned size, bool is_signed, int64_t d) {
    Arena *arena = &all->arena;
    char sign = is_signed ? 's' : 'u';
    const char *type = arena_printf(arena, "%sint%u_t", is_signed ? "" : "u", size * 8);
    const char *operands = arena_printf(arena, "x%u %" PRId64, size, d);
    add(all, type, type, arena_printf(arena, "x / %" PRId64, d),
        arena_printf(arena, "(%cdiv %s)", sign, operands));
    add(all, type, type, arena_printf(arena, "x %% %" PRId64, d),
        arena_printf(arena, "(%crem %s)", sign, operands));
    // A test of low bits for zero stays one, as it is as likely to be about flags.
    for (int r = bits_is_power_of_two(llabs(d)); r < (d == 256 ? 1 : 2); r++)
        add(all, "_Bool", type, arena_printf(arena, "x %% %" PRId64 " == %d", d, r),
            arena_printf(arena, "(eq (%crem %s) %d)", sign, operands, r));
}

static void divisions_by_constants_come_back(void **state) {
    (void)state;
    static const int64_t divisors[] = {
        2,  3, 4, 6, 7, 10, 12, 14, 16, 19, 100, 127, 256, 1000, 86400, 1000000007, 0xdeadbeefcafe,
        -4, -7};
    Samples all = {0};
    for (unsigned size = 1; size <= 8; size *= 2) {
        for (unsigned i = 0; i < G_N_ELEMENTS(divisors); i++) {
            if (divisors[i] == bits_signed(divisors[i], size))
                add_divisions(&all, size, true, divisors[i]);
            if ((uint64_t)divisors[i] < bits_sign(size) && !bits_is_power_of_two(divisors[i]))
                add_divisions(&all, size, false, divisors[i]);
        }
    }
    check(&all, (const char *[]){"gcc -O0", "gcc -O2", "clang -O0", "clang -O2", NULL});
}

static void tricks_without_branches_come_back(void **state) {
    (void)state;
    static const char *const rows[][4] = {
        {"int", "int", "x * 45", "(mul x4 45)"},
        {"int", "int", "x * 7 - y * 3", "(sub (mul x4 7) (mul y4 3))"},
        {"int", "int", "x < 0 ? -x : x", "(select (slt x4 0) (neg x4) x4)"},
        {"int", "int", "x >= 0", "(zext.4 (sle 0.4 x4))"},
        {"int", "unsigned", "x < y ? 3 : 10", "(select (ult x4 y4) 3.4 10)"},
        {"int", "int", "x / 10 % 10", "(srem (sdiv x4 10) 10)"},
        {"int", "int", "(x - y) / 2", "(sdiv (sub x4 y4) 2)"},
        {"int", "int", "(x - 97) % 26 + 97", "(add (srem (add x4 -97) 26) 97)"},
        {"int", "int", "x / y", "(sdiv x4 y4)"},
        {"long", "long", "x % y", "(srem x8 y8)"},
        {"unsigned", "unsigned", "x << 5 | x >> 27", "(rotl x4 5)"},
        {"double", "double", "__builtin_fabs(x - y)", "(fabs (fsub x8 y8))"},
        {"double", "double", "x < y ? x : y", "(select (fcmp.1.1 x8 y8) x8 y8)"},
        {"float", "float", "x < y ? x + y : x * y",
         "(select (fcmp.1.1 x4 y4) (fadd x4 y4) (fmul x4 y4))"},
        {"_Bool", "double", "x == y", "(fcmp.1.2 x8 y8)"},
        {"_Bool", "float", "x != y", "(fcmp.1.13 x4 y4)"},
        {"double", "unsigned", "x", "(utof.8 x4)"},
        {"double", "uint64_t", "x", "(utof.8 x8)"},
        {"uint64_t", "double", "x", "(ftou.8 x8)"},
        {"uint64_t", "float", "x", "(ftou.8 x4)"},
    };
    Samples all = {0};
    for (unsigned i = 0; i < G_N_ELEMENTS(rows); i++)
        add(&all, rows[i][0], rows[i][1], rows[i][2], rows[i][3]);
    check(&all, (const char *[]){"gcc -O0", "gcc -O2", "clang -O0", "clang -O2", NULL});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(divisions_by_constants_come_back),
        cmocka_unit_test(tricks_without_branches_come_back),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
