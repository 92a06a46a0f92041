// Discovery in stripped files, judged by their unstripped twins.
#include "program/program.h"
#include "shell.h"

#include <inttypes.h>

typedef struct {
    const char *compile, *link;
} Build;

#define NO_UNWIND " -fno-asynchronous-unwind-tables"

static const Build builds[] = {
    {"gcc -O0", "-pie"},
    {"gcc -O0 -fno-pie", "-no-pie"},
    {"gcc -O1", "-pie"},
    {"gcc -O2", "-pie"},
    {"gcc -O2 -fno-pie", "-no-pie"},
    {"gcc -O2 -fno-pie", "-static"},
    {"gcc -O2", "-r"},
    {"gcc -O2 -fno-pie -ffunction-sections", "-r"},
    {"gcc -O3 -fPIC -fno-plt -fcf-protection", "-shared"},
    {"gcc -Os -fno-pie", "-no-pie"},
    {"gcc -O0" NO_UNWIND, "-pie"},
    {"gcc -O2" NO_UNWIND, "-pie"},
    {"gcc -O2 -fno-pie" NO_UNWIND, "-no-pie"},
    {"clang -O0", "-pie"},
    {"clang -O0 -fno-pie", "-no-pie"},
    {"clang -O1 -fPIC", "-shared"},
    {"clang -O2", "-pie -fuse-ld=lld"},
    {"clang -O2", "-r"},
    {"clang -O3 -fno-pie", "-no-pie"},
    {"clang -Os", "-static-pie"},
    {"clang -O0 -fno-pie" NO_UNWIND, "-no-pie"},
    {"clang -O2" NO_UNWIND, "-pie"},
};

typedef struct {
    Image *twin, *stripped;
    Program *program;
    unsigned faults;
} Case;

#define EXPECT(c, condition, name)                                                                 \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            print_error("%s: expected %s\n", name, #condition);                                    \
            (c)->faults++;                                                                         \
        }                                                                                          \
    } while (0)

static bool holds(const Function *function, uint64_t address) {
    VEC_EACH (block, function->blocks)
        if (address - block->address < block->size)
            return true;
    return false;
}

static bool is_within(const ImageSymbol *symbol, const CodeBlock *block) {
    return symbol && block->address >= symbol->address &&
           block->address + block->size <= symbol->address + symbol->size;
}

// The first instruction of `symbol` that the function lacks, or 0. Unoptimised code has dead jumps.
static uint64_t first_missed(const Case *c, const Function *function, const ImageSymbol *symbol) {
    Instruction instruction;
    for (uint64_t at = symbol->address; at < symbol->address + symbol->size;
         at += instruction.length) {
        assert_true(c->program->arch->decode(c->twin, at, &instruction));
        if (!instruction.padding && instruction.flow != FLOW_JUMP && !holds(function, at))
            return at;
    }
    return 0;
}

static void check_function(Case *c, const ImageSymbol *symbol) {
    const char *name = symbol->name;
    const Function *function = program_function_at(c->program, symbol->address);
    EXPECT(c, function, name);
    if (!function)
        return;
    g_autofree char *cold_name = g_strconcat(name, ".cold", NULL);
    const ImageSymbol *cold = image_symbol_named(c->twin, cold_name);
    EXPECT(c, !function->failure, name);
    EXPECT(c, !first_missed(c, function, symbol), name);
    EXPECT(c, !cold || !first_missed(c, function, cold), name);
    EXPECT(c, !function->is_runtime, name);
    EXPECT(c, function->no_return == g_str_has_prefix(name, "fatal_"), name);
    EXPECT(c, function->is_constructor == g_str_equal(name, "constructor"), name);
    EXPECT(c, function->address_taken || !g_str_has_prefix(name, "taken_"), name);
    EXPECT(c, function->is_main == (g_str_equal(name, "main") && c->twin->kind != IMAGE_LIBRARY),
           name);
    unsigned tables = 0;
    VEC_EACH (block, function->blocks) {
        EXPECT(c, !block->size || is_within(symbol, block) || is_within(cold, block), name);
        tables += block->exit == EXIT_TABLE;
        if (block->exit == EXIT_TABLE && g_str_has_prefix(name, "six_"))
            EXPECT(c, block->table->entries.count == 6, name);
        if (block->exit == EXIT_TAIL_CALL)
            EXPECT(c, g_str_has_prefix(name, "tail_") || block->target, name);
    }
    EXPECT(c, tables || !g_str_has_prefix(name, "six_"), name);
}

static void twins_agree(void **state) {
    const Build *build = *state;
    assert_shell(0,
                 "%s -c \"$TESTS/program/programs/flow.c\" -o flow.o && "
                 "gcc %s flow.o -o twin && strip --strip-unneeded twin -o stripped",
                 build->compile, build->link);
    Image *source = image_open("flow.o", NULL);
    Case c = {.twin = image_open("twin", NULL), .stripped = image_open("stripped", NULL)};
    c.program = program_discover(c.stripped, 2);
    unsigned count = 0;
    VEC_EACH (symbol, source->symbols)
        if (symbol->kind == SYMBOL_FUNCTION && !symbol->imported &&
            !strstr(symbol->name, ".cold")) {
            check_function(&c, image_symbol_named(c.twin, symbol->name));
            count++;
        }
    // All the rest is the C runtime's.
    VEC_EACH (function, c.program->functions)
        count -= !function->is_runtime;
    EXPECT(&c, count == 0 || c.twin->is_static, "the program");
    program_free(c.program);
    image_close(c.stripped);
    image_close(c.twin);
    image_close(source);
    assert_int_equal(c.faults, 0);
    if (g_str_has_prefix(build->link, "-pie") || g_str_equal(build->link, "-no-pie"))
        assert_shell(0, "\"$ASSAY\" decompile stripped -o again.c && gcc -w again.c -o again && "
                        "./twin >expected && timeout 10 ./again | diff expected -");
}

static const Function *function_named(const Program *program, const char *name) {
    const ImageSymbol *symbol = image_symbol_named(program->image, name);
    assert_non_null(symbol);
    const Function *function = program_function_at(program, symbol->address);
    assert_non_null(function);
    return function;
}

static bool clobbers(const Program *program, const char *function, const char *name) {
    for (unsigned reg = 0; reg < program->arch->register_count; reg++)
        if (g_str_equal(program->arch->register_names[reg], name))
            return function_named(program, function)->clobbers & register_bit(reg);
    fail_msg("no register is named %s", name);
    return false;
}

static void written_code_is_followed(void **state) {
    (void)state;
    assert_shell(0, "gcc -shared \"$TESTS/program/programs/written.s\" -o written.so");
    Image *image = image_open("written.so", NULL);
    Program *program = program_discover(image, 1);
    assert_true(clobbers(program, "writes_rcx", "rcx"));
    assert_false(clobbers(program, "writes_rcx", "rdx"));
    assert_true(clobbers(program, "calls_local", "rcx"));
    assert_false(clobbers(program, "calls_local", "rdx"));
    assert_false(clobbers(program, "calls_local", "rbx"));
    assert_true(clobbers(program, "calls_import", "rdx"));

    const Function *runs_on = function_named(program, "runs_on");
    assert_int_equal(runs_on->blocks.at[runs_on->blocks.count - 1].target,
                     function_named(program, "writes_rcx")->address);
    assert_true(function_named(program, "exits_by_error")->no_return);
    assert_true(function_named(program, "calls_itself")->no_return);
    assert_holds(function_named(program, "unknown_table")->failure, "jump table");
    assert_false(function_named(program, "unknown_table")->no_return);
    // The table is in a cold part that has no frame, so only its entries say that it is one.
    assert_int_equal(function_named(program, "cold_table")->blocks.count, 5);
    const Function *invariant = function_named(program, "invariant_switch");
    assert_int_equal(invariant->blocks.at[2].table->entries.count, 2);
    assert_int_equal(invariant->size, invariant->symbol->size);
    const Function *reads_code = function_named(program, "reads_code");
    assert_null(program_function_at(program, reads_code->address + reads_code->size));
    program_free(program);
    image_close(image);
}

static char *describe(const Image *image, unsigned jobs) {
    Program *program = program_discover(image, jobs);
    GString *text = g_string_new(NULL);
    VEC_EACH (function, program->functions) {
        assert_null(function->failure);
        g_string_append_printf(text, "%s %" PRIu64 " %u %d\n", function->name, function->size,
                               function->blocks.count, function->no_return);
    }
    program_free(program);
    return g_string_free(text, false);
}

static void a_real_program_is_the_same_for_any_jobs(void **state) {
    (void)state;
    Image *image = image_open("/usr/bin/ls", NULL);
    g_autofree char *one = describe(image, 1), *five = describe(image, 5);
    assert_holds(one, "\nmain ");
    assert_string_equal(one, five);
    image_close(image);
}

static void *folder;

static int enter(void **state) {
    (void)state;
    return shell_enter(&folder);
}

static int leave(void **state) {
    (void)state;
    return shell_leave(&folder);
}

int main(void) {
    enum { FIXED = 2 };
    struct CMUnitTest tests[FIXED + G_N_ELEMENTS(builds)] = {
        cmocka_unit_test(written_code_is_followed),
        cmocka_unit_test(a_real_program_is_the_same_for_any_jobs),
    };
    Arena names = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++)
        tests[FIXED + i] = (struct CMUnitTest){
            .name = arena_printf(&names, "%s %s", builds[i].compile, builds[i].link),
            .test_func = twins_agree,
            .initial_state = (void *)&builds[i]};
    int failed = cmocka_run_group_tests(tests, enter, leave);
    arena_free(&names);
    return failed;
}
