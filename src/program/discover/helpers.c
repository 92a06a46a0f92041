// Tells the small functions that compilers call by rules of their own, from what their code does.
#include "program/discover/discovery.h"
#include "program/discover/values.h"

enum { MAX_HELPER_BYTES = 160, MAX_OUTLINED_BYTES = 64, PAGE = 4096 };

// What one run through a function's code shows.
typedef struct {
    Values v;
    IrRef entry[ARCH_MAX_REGISTERS];
    RegisterSet untouched; // neither written nor saved so far
    RegisterSet used;      // for what they held at entry
    RegisterSet unread;    // since they were written
    RegisterSet spoilt;    // written without being saved
    bool calls, names_cookie, takes_frame;
} Run;

static bool is_cookie(const Image *image, Reference reference) {
    // What Microsoft's library holds until the program starts.
    uint64_t value = 0, initial = image->pointer_size == 8 ? 0x2b992ddfa232 : 0xbb40e64e;
    const ImageSymbol *symbol = image_symbol_at(image, reference.address);
    image_read(image, reference.address, image->pointer_size, &value);
    return reference.kind != REFERENCE_WRITE &&
           (value == initial || (symbol && g_str_equal(symbol->name, "__security_cookie")));
}

static bool saves_registers(const IrFunc *f, uint32_t first) {
    const IrRefs *pinned = &f->blocks.at[0].pinned;
    for (uint32_t i = first; i < pinned->count; i++) {
        IrNode node = ir_node(f, pinned->at[i]);
        if (node.op != IR_STORE || ir_place(f, node.a).space != IR_FRAME)
            return false;
    }
    return pinned->count > first;
}

static void run_instruction(Run *run, uint64_t address, const Instruction *instruction) {
    const Arch *arch = run->v.arch;
    Lifter *lifter = &run->v.lifter;
    uint32_t effects = lifter->f->blocks.at[0].pinned.count;
    lifter->read = 0;
    values_run(&run->v, address);
    if (saves_registers(lifter->f, effects))
        run->untouched &= ~(lifter->read & ~arch->convention->clobbered);
    run->used |= lifter->read & run->untouched;
    run->spoilt |= lifter->written & run->untouched;
    run->untouched &= ~lifter->written;
    run->unread = (run->unread & ~lifter->read) | lifter->written;
    for (unsigned i = 0; i < instruction->reference_count; i++)
        run->names_cookie |= is_cookie(lifter->f->image, instruction->references[i]);
    run->takes_frame |= lifter->read & register_bit(arch->stack_pointer) &&
                        !(lifter->written & register_bit(arch->stack_pointer)) &&
                        lifter->f->blocks.at[0].pinned.count == effects;
    if (instruction->flow == FLOW_CALL) {
        values_call(&run->v);
        run->calls = true;
        run->untouched &= ~arch->convention->clobbered;
        run->unread = 0;
    }
}

static void run_block(Run *run, const CodeBlock *block) {
    const Image *image = run->v.lifter.f->image;
    Instruction instruction = {.context = block->context};
    for (uint64_t at = block->address; at < block->address + block->size;
         at += instruction.length) {
        run->v.lifter.context = instruction.context;
        if (!run->v.arch->decode(image, arch_within(at, instruction.context), &instruction))
            return;
        // These are left to the caller, and say nothing here.
        if (instruction.flow != FLOW_RETURN)
            run_instruction(run, at, &instruction);
    }
}

// Runs the blocks as they lie, up to the first that leaves the function. Returns that one.
static const CodeBlock *run_straight(Run *run, const Function *function) {
    VEC_EACH (block, function->blocks) {
        run_block(run, block);
        if (block->size && !block->successors.count)
            return block;
    }
    return &function->blocks.at[function->blocks.count - 1];
}

static bool steps_by_page(const IrFunc *f) {
    for (IrRef ref = 1; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_ADD &&
            ir_is_const(f, f->nodes[ref].b, -(uint64_t)PAGE & bits_mask(ir_size(f, ref))))
            return true;
    return false;
}

static bool has_loop(const Function *function) {
    VEC_EACH (block, function->blocks)
        VEC_EACH (successor, block->successors)
            if (&function->blocks.at[*successor] <= block)
                return true;
    return false;
}

static RegisterSet set_of(const RegisterList *list) {
    RegisterSet set = 0;
    for (unsigned i = 0; i < list->count; i++)
        set |= register_bit(list->at[i]);
    return set;
}

static bool is_balanced(const Run *run) {
    int64_t depth;
    return values_depth(&run->v, &depth) && depth == 0;
}

// A probe is given a size in a register that is no argument's, and walks down from the stack
// pointer by pages.
static Helper probe_kind(Run *run, const Function *function, const CodeBlock *last) {
    const Convention *convention = run->v.arch->convention;
    RegisterSet arguments = convention->registers_optional ? 0 : set_of(&convention->int_arguments);
    bool balanced = is_balanced(run);
    for (last++; last < function->blocks.at + function->blocks.count; last++)
        run_block(run, last);
    if (run->calls || !run->takes_frame || !(run->used & convention->clobbered & ~arguments) ||
        !has_loop(function) || !steps_by_page(run->v.lifter.f))
        return HELPER_NONE;
    return balanced ? HELPER_PROBE : HELPER_ALLOCATES;
}

// Whether straight code breaks the calling convention.
static bool is_private(const Run *run, const CodeBlock *block) {
    const Arch *arch = run->v.arch;
    const Convention *convention = arch->convention;
    RegisterSet special = register_bit(arch->stack_pointer) | register_bit(arch->link_register);
    RegisterSet preserved = ~convention->clobbered & ~special & ~register_bit(arch->flags);
    if ((run->used | run->spoilt) & preserved & ~run->v.fixed || (!run->calls && !is_balanced(run)))
        return true;
    // Only where instructions have one size do compilers move shared runs of them into functions.
    if (arch->code_alignment < 4)
        return false;
    RegisterSet general = REGISTER_RANGE(0, arch->stack_pointer) & ~special;
    RegisterSet passed =
        set_of(&convention->int_arguments) | register_bit(convention->result_address);
    RegisterSet wanted = block->exit == EXIT_RETURN ? set_of(&convention->int_results) : general;
    return run->used & ((general & ~passed) | register_bit(arch->flags)) ||
           (arch->system == SYSTEM_APPLE &&
            run->unread & general & convention->clobbered & ~wanted);
}

static Helper windows_helper(Run *run, const Function *function, const CodeBlock *last) {
    const Lifter *lifter = &run->v.lifter;
    const Arch *arch = run->v.arch;
    bool is_straight = function->blocks.count == 1;
    if (is_straight && last->exit == EXIT_TAIL_CALL && !function->writes &&
        lifter->operand == run->entry[arch->convention->int_results.at[0]] &&
        !arch->convention->registers_optional && arch->link_register == ARCH_NO_REGISTER)
        return HELPER_DISPATCH;
    const ImageSymbol *next = last->target ? image_symbol_at(lifter->f->image, last->target) : NULL;
    if (is_straight && !function->writes && next &&
        g_str_equal(next->name, "_guard_dispatch_icall_nop"))
        return HELPER_DISPATCH;
    if (run->names_cookie && !is_straight && !run->calls && last->exit == EXIT_RETURN &&
        function->blocks.at[0].exit == EXIT_BRANCH &&
        function->blocks.at[function->blocks.count - 1].exit != EXIT_RETURN)
        return function->writes & register_bit(arch->stack_pointer) ? HELPER_INLINE : HELPER_CHECK;
    return is_straight ? HELPER_NONE : probe_kind(run, function, last);
}

Helper helpers_classify(const Discovery *d, const Routine *routine, Arena *scratch) {
    const Function *function = &routine->function;
    const char *name = function->symbol ? function->symbol->name : "";
    bool is_windows = d->image->system == SYSTEM_WINDOWS, is_straight = function->blocks.count == 1;
    if (g_str_equal(name, "_guard_check_icall_nop"))
        return HELPER_CHECK;
    if (is_straight && g_str_has_prefix(name, "OUTLINED_FUNCTION_"))
        return HELPER_INLINE;
    bool may_be_outlined = is_straight && d->arch->code_alignment == 4 && !function->symbol &&
                           function->size <= MAX_OUTLINED_BYTES;
    if (function->size > MAX_HELPER_BYTES || function->failure || function->no_return ||
        !(is_windows || may_be_outlined))
        return HELPER_NONE;
    Run run = {.untouched = ~(RegisterSet)0};
    values_start(&run.v, d->arch, d->image, scratch);
    run.v.shows_constants = true;
    memcpy(run.entry, run.v.lifter.registers, sizeof run.entry);
    const CodeBlock *last = run_straight(&run, function);
    Helper helper = is_windows ? windows_helper(&run, function, last) : HELPER_NONE;
    bool may_inline = is_straight && last->exit != EXIT_TRAP && last->exit != EXIT_NEXT &&
                      !(function->symbol && function->symbol->exported);
    return !helper && may_inline && is_private(&run, last) ? HELPER_INLINE : helper;
}

void helpers_straighten(Function *function) {
    CodeBlock *first = function->blocks.at;
    for (uint32_t i = 1; i < function->blocks.count && first->exit != EXIT_RETURN; i++) {
        first->size += first[i].size;
        first->exit = first[i].exit;
    }
    first->successors.count = 0;
    function->blocks.count = 1;
}

static void join_outlined(Function *function, const Function *neighbour) {
    const CodeBlock *block = function->blocks.at;
    if (neighbour->helper == HELPER_INLINE && !function->helper && !function->symbol &&
        function->blocks.count == 1 && function->size <= MAX_OUTLINED_BYTES &&
        (block->exit == EXIT_RETURN || block->exit == EXIT_TAIL_CALL) && function->callers.count &&
        !function->address_taken && !function->failure &&
        (!function->callees.count || function->size <= MAX_OUTLINED_BYTES / 2))
        function->helper = HELPER_INLINE;
}

void helpers_spread(const Discovery *d) {
    Function *functions = d->program->functions.at;
    uint32_t count = d->program->functions.count;
    if (d->arch->code_alignment != 4 || d->image->system == SYSTEM_WINDOWS)
        return;
    for (uint32_t i = 1; i < count; i++)
        join_outlined(&functions[i], &functions[i - 1]);
    for (uint32_t i = count; i-- > 1;)
        join_outlined(&functions[i - 1], &functions[i]);
}
