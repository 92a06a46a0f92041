// Finds `main`, and tells the C runtime's start-up code from the user's.
#include "program/discover/runtime.h"
#include "program/discover/values.h"

enum { MAX_START_INSTRUCTIONS = 64, MAX_HELPER_SIZE = 128, MAX_EMPTY_SIZE = 8 };

// The arguments of __libc_start_main that are code. Newer libraries are given only the first.
enum { ARGUMENT_MAIN = 0, ARGUMENT_INIT = 3, ARGUMENT_FINI = 4 };

// Static start-up code may pass a jump to main, which is part of itself.
static uint64_t past_jump(const Discovery *d, uint64_t address) {
    enum { MAX_START_SIZE = 128, MAX_MARKERS = 2 };
    Instruction instruction;
    uint64_t at = address;
    for (unsigned i = 0; address - d->image->entry < MAX_START_SIZE && i < MAX_MARKERS &&
                         d->arch->decode(d->image, at, &instruction) && !instruction.writes;
         i++, at += instruction.length)
        if (instruction.flow == FLOW_JUMP && !instruction.indirect &&
            map_extent(d, address) == map_extent(d, d->image->entry) && map_extent(d, address))
            return instruction.target;
    return address;
}

static uint64_t code_argument(Discovery *d, Values *v, unsigned index) {
    IrNode node = values_argument(v, index, d->image->pointer_size);
    if (node.op != IR_ADDR || !map_is_code(d, node.imm))
        return 0;
    uint64_t address = past_jump(d, node.imm);
    map_propose(d, address, EVIDENCE_DECLARED);
    return address;
}

// Runs the entry code until it hands a function to the C library. Some get there through a helper.
static void read_start_code(Discovery *d) {
    Values v;
    values_start(&v, d->arch, d->image, &d->workers[0].values);
    v.shows_constants = true;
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
    const ImageSymbol *symbol = image_symbol_named(d->image, "main");
    if (d->image->kind == IMAGE_EXECUTABLE && d->image->format == IMAGE_ELF)
        read_start_code(d);
    if (!d->has_main && symbol && !symbol->imported && map_is_code(d, symbol->address)) {
        d->has_main = true;
        d->main = symbol->address;
    }
}

bool runtime_calls(const Function *function, uint32_t callee) {
    VEC_EACH (index, function->callees)
        if (*index == callee)
            return true;
    return false;
}

// The shape of register_tm_clones and its opposite: a small leaf that may go on to an import.
static bool is_clone_helper(const Discovery *d, uint32_t index) {
    const Function *function = &d->program->functions.at[index];
    const Routine *routine = d->starts.at[index].routine;
    return function->size <= MAX_HELPER_SIZE && !function->exported && !function->callees.count &&
           routine->transfers.count == 1 && function->callers.count == 1;
}

// crtbegin.o is four functions in a row: those two, a destructor that calls the first and a
// constructor that calls the second.
static void mark_crtbegin(const Discovery *d) {
    const Program *program = d->program;
    for (uint32_t i = 0; i + 3 < program->functions.count; i++) {
        Function *four = &program->functions.at[i];
        if (four[2].is_destructor && four[3].is_constructor && runtime_calls(&four[2], i) &&
            runtime_calls(&four[3], i + 1) && is_clone_helper(d, i) && is_clone_helper(d, i + 1))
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
    Function *start = runtime_function(d, d->image->entry);
    if (!start || !d->has_main || start->is_main)
        return;
    start->is_runtime = true;
    // _dl_relocate_static_pie follows it, and does nothing in these files.
    Function *next = start + 1;
    if (next < d->program->functions.at + d->program->functions.count && d->image->fixed &&
        next->size <= MAX_EMPTY_SIZE && !next->clobbers && is_unused(next))
        next->is_runtime = true;
}

// It only gives its caller the return address, and the decoder has read calls of it so.
static bool is_address_taker(const Discovery *d, const Function *function) {
    if (function->size > MAX_EMPTY_SIZE || function->callers.count || function->address_taken ||
        function->blocks.at[0].exit != EXIT_RETURN || !d->arch->convention->return_address)
        return false;
    Values v;
    arena_reset(&d->workers[0].values);
    values_start(&v, d->arch, d->image, &d->workers[0].values);
    values_run(&v, function->address);
    return v.memory.count == 1 && v.memory.at->place.space == IR_FRAME &&
           !v.memory.at->place.offset;
}

static bool is_root(const Discovery *d, const Function *function) {
    return function->exported || function->address_taken || function->is_constructor ||
           function->is_destructor || function->address == d->main ||
           function->address == d->win_main;
}

void runtime_spread(const Discovery *d) {
    Function *functions = d->program->functions.at;
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (function, d->program->functions) {
            bool is_theirs =
                !function->is_runtime && function->callers.count && !is_root(d, function);
            for (uint32_t i = 0; is_theirs && i < function->callers.count; i++)
                is_theirs = functions[function->callers.at[i]].is_runtime &&
                            functions[function->callers.at[i]].helper != HELPER_INLINE;
            function->is_runtime |= is_theirs;
            changed |= is_theirs;
        }
    }
}

uint32_t runtime_keep_used(const Discovery *d) {
    Function *functions = d->program->functions.at;
    Indices work = {0};
    Arena arena = {0};
    bool *inlined = ARENA_NEW(&arena, bool, d->starts.count);
    for (uint32_t i = 0; i < d->starts.count; i++)
        if (!functions[i].is_runtime)
            VEC_PUSH(&arena, work, i);
    for (uint32_t done = 0; done < work.count; done++) {
        const Routine *routine = d->starts.at[work.at[done]].routine;
        const Indices *callees = &functions[work.at[done]].callees;
        for (uint32_t i = 0; i < callees->count + routine->taken.count; i++) {
            Function *used = i < callees->count
                                 ? &functions[callees->at[i]]
                                 : runtime_function(d, routine->taken.at[i - callees->count]);
            // A call of a helper leaves no call in C, but may leave the helper's own calls.
            uint32_t index = used ? (uint32_t)(used - functions) : 0;
            if (used && used->is_runtime && used->helper == HELPER_INLINE && !inlined[index]) {
                inlined[index] = true;
                VEC_PUSH(&arena, work, index);
            }
            if (!used || !used->is_runtime || (used->helper && i < callees->count))
                continue;
            used->is_runtime = false;
            VEC_PUSH(&arena, work, index);
        }
    }
    arena_free(&arena);
    return work.count;
}

static void mark_unix(const Discovery *d) {
    VEC_EACH (function, d->program->functions)
        function->is_runtime |= is_in_init_section(d, function) ||
                                is_library_wrapper(d, function) ||
                                (d->libc_init && function->address == d->libc_init) ||
                                (d->libc_fini && function->address == d->libc_fini);
    mark_start_code(d);
    mark_crtbegin(d);
    if (!d->image->is_static)
        runtime_spread(d);
}

// One that works on its caller's frame is no C function, even if a table of handlers points to it.
static bool is_only_helper(const Function *function) {
    return function->helper &&
           (function->callers.count || function->arithmetic || function->helper != HELPER_INLINE) &&
           !function->exported && (function->helper == HELPER_INLINE || !function->address_taken);
}

// An exception enters a `__finally` a few instructions before its function does.
static bool leads_into_helper(const Program *program, const Function *function) {
    const CodeBlock *last = &function->blocks.at[function->blocks.count - 1];
    const Function *next =
        last->exit == EXIT_TAIL_CALL ? program_function_at(program, last->target) : NULL;
    bool is_fragment = next && (next->helper == HELPER_INLINE ||
                                (program->arch->convention->private_arguments.count &&
                                 function->size <= MAX_EMPTY_SIZE && next->callers.count > 1));
    return is_fragment && !function->callers.count && !function->exported &&
           next->address == function->address + function->size;
}

void runtime_mark(Discovery *d) {
    const Program *program = d->program;
    VEC_EACH (address, d->image->constructors)
        if (runtime_function(d, *address))
            runtime_function(d, *address)->is_constructor = true;
    VEC_EACH (address, d->image->destructors)
        if (runtime_function(d, *address))
            runtime_function(d, *address)->is_destructor = true;
    VEC_EACH (function, program->functions) {
        function->is_main = d->has_main && function->address == d->main;
        function->is_runtime = is_only_helper(function) || leads_into_helper(program, function) ||
                               is_address_taker(d, function);
    }
    if (d->image->kind != IMAGE_OBJECT && d->image->system == SYSTEM_WINDOWS)
        runtime_mark_windows(d);
    else if (d->image->kind != IMAGE_OBJECT)
        mark_unix(d);
    runtime_keep_used(d);
    VEC_EACH (function, program->functions) {
        function->is_main = d->has_main && function->address == d->main;
        if (function->is_runtime)
            function->is_constructor = function->is_destructor = false;
    }
}
