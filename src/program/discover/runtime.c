// Finds `main`, and tells the C runtime's start-up code from the user's.
#include "program/discover/discovery.h"
#include "program/discover/values.h"

enum { MAX_START_INSTRUCTIONS = 64, MAX_HELPER_SIZE = 128, MAX_EMPTY_SIZE = 8 };

// The arguments of __libc_start_main that are code. Newer libraries are given only the first.
enum { ARGUMENT_MAIN = 0, ARGUMENT_INIT = 3, ARGUMENT_FINI = 4 };

static uint64_t code_argument(Discovery *d, Values *v, unsigned index) {
    IrNode node = values_argument(v, index, d->image->pointer_size);
    if (node.op != IR_ADDR || !map_is_code(d, node.imm))
        return 0;
    map_propose(d, node.imm, EVIDENCE_DECLARED);
    return node.imm;
}

// Runs the entry code until it hands a function to the C library. Some get there through a helper.
static void read_start_code(Discovery *d) {
    Values v;
    values_start(&v, d->arch, d->image, &d->workers[0].values);
    uint64_t at = d->image->entry;
    Instruction instruction;
    for (unsigned i = 0; i < MAX_START_INSTRUCTIONS && map_is_code(d, at) &&
                         d->arch->decode(d->image, at, &instruction);
         i++) {
        if (instruction.flow == FLOW_NEXT) {
            values_run(&v, at);
            at += instruction.length;
            continue;
        }
        if (instruction.flow != FLOW_CALL && instruction.flow != FLOW_JUMP)
            return;
        d->main = code_argument(d, &v, ARGUMENT_MAIN);
        if (d->main) {
            d->has_main = true;
            d->libc_init = code_argument(d, &v, ARGUMENT_INIT);
            d->libc_fini = code_argument(d, &v, ARGUMENT_FINI);
            return;
        }
        at = program_target(d->program, &instruction);
    }
}

void runtime_find_main(Discovery *d) {
    if (d->image->kind == IMAGE_LIBRARY)
        return;
    if (d->image->kind == IMAGE_EXECUTABLE)
        read_start_code(d);
    const ImageSymbol *symbol = d->has_main ? NULL : image_symbol_named(d->image, "main");
    if (symbol && !symbol->imported && map_is_code(d, symbol->address)) {
        d->has_main = true;
        d->main = symbol->address;
    }
}

static Function *function_at(const Discovery *d, uint64_t address) {
    return SORTED_FIND(d->program->functions, address);
}

static bool calls(const Function *function, uint32_t callee) {
    VEC_EACH (index, function->callees)
        if (*index == callee)
            return true;
    return false;
}

// The shape of register_tm_clones and its opposite: a small leaf with an indirect tail call.
static bool is_clone_helper(const Function *function) {
    if (function->size > MAX_HELPER_SIZE || function->exported || function->callees.count)
        return false;
    VEC_EACH (block, function->blocks)
        if (block->exit == EXIT_TAIL_CALL && !block->target)
            return true;
    return false;
}

// crtbegin.o is four functions in a row: those two, a destructor that calls the first and a
// constructor that calls the second.
static void mark_crtbegin(const Program *program) {
    for (uint32_t i = 0; i + 3 < program->functions.count; i++) {
        Function *four = &program->functions.at[i];
        if (four[2].is_destructor && four[3].is_constructor && calls(&four[2], i) &&
            calls(&four[3], i + 1) && is_clone_helper(&four[0]) && is_clone_helper(&four[1]))
            for (unsigned j = 0; j < 4; j++)
                four[j].is_runtime = true;
    }
}

static bool is_unused(const Function *function) {
    return !function->callers.count && !function->address_taken && !function->exported &&
           !function->is_main && !function->is_constructor && !function->is_destructor;
}

// The C library links small wrappers, such as atexit, into the program itself.
static bool is_library_wrapper(const Discovery *d, const Function *function) {
    static const char *const wrapped[] = {"__cxa_atexit",
                                          "__cxa_at_quick_exit",
                                          "__register_atfork",
                                          "__stack_chk_fail",
                                          "__xstat",
                                          "__fxstat",
                                          "__lxstat",
                                          "__fxstatat",
                                          "__xstat64",
                                          "__fxstat64",
                                          "__lxstat64",
                                          "__fxstatat64",
                                          "__xmknod",
                                          "__xmknodat",
                                          NULL};
    if (function->blocks.count != 1 || function->callees.count || !is_unused(function))
        return false;
    const ImageSymbol *symbol = image_symbol_at(d->image, function->blocks.at[0].target);
    return symbol && symbol->imported && g_strv_contains(wrapped, symbol->name);
}

static bool is_in_init_section(const Discovery *d, const Function *function) {
    const char *name = image_section(d->image, function->address)->name;
    return name && (g_str_equal(name, ".init") || g_str_equal(name, ".fini"));
}

static void mark_start_code(const Discovery *d) {
    Function *start = function_at(d, d->image->entry);
    if (!start || !d->has_main || start->is_main)
        return;
    start->is_runtime = true;
    // _dl_relocate_static_pie follows it, and does nothing in these files.
    Function *next = start + 1;
    if (next < d->program->functions.at + d->program->functions.count && d->image->fixed &&
        next->size <= MAX_EMPTY_SIZE && !next->clobbers && is_unused(next))
        next->is_runtime = true;
}

// What the user's code calls must stay, whoever wrote it.
static void keep_used(const Program *program) {
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (function, program->functions)
            for (uint32_t i = 0; function->is_runtime && i < function->callers.count; i++)
                if (!program->functions.at[function->callers.at[i]].is_runtime) {
                    function->is_runtime = false;
                    changed = true;
                }
    }
}

void runtime_mark(const Discovery *d) {
    const Program *program = d->program;
    VEC_EACH (address, d->image->constructors)
        if (function_at(d, *address))
            function_at(d, *address)->is_constructor = true;
    VEC_EACH (address, d->image->destructors)
        if (function_at(d, *address))
            function_at(d, *address)->is_destructor = true;
    if (d->image->kind == IMAGE_OBJECT)
        return;
    VEC_EACH (function, program->functions)
        function->is_runtime = is_in_init_section(d, function) || is_library_wrapper(d, function) ||
                               (d->libc_init && function->address == d->libc_init) ||
                               (d->libc_fini && function->address == d->libc_fini);
    mark_start_code(d);
    mark_crtbegin(program);
    keep_used(program);
    VEC_EACH (function, program->functions)
        if (function->is_runtime)
            function->is_constructor = function->is_destructor = false;
}
