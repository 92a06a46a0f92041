// Lifts calls and returns, with every register that might matter.
#include "program/arithmetic.h"
#include "program/lifting.h"

static uint32_t add_site(Lifting *l, Site site) {
    site.usage = l->usage;
    site.callee = -1;
    VEC_PUSH(l->arena, l->body->sites, site);
    return l->body->sites.count - 1;
}

// The thread-local variable that this call only finds the address of, or 0.
static uint64_t thread_variable(Lifting *l, uint64_t target) {
    IrNode argument = ir_node(l->f, l->lifter.registers[l->analysis->arguments[0]]);
    const ImageSymbol *symbol =
        argument.op == IR_ADDR ? image_symbol_at(l->f->image, target) : NULL;
    if (symbol && g_str_has_suffix(symbol->name, "tlv_bootstrap"))
        return image_thread_address(l->f->image, argument.imm + l->f->pointer_size);
    if (!symbol || !g_str_has_suffix(symbol->name, "__tls_get_addr"))
        return 0;
    return image_thread_address(l->f->image, argument.imm);
}

// Returns whether the call only finds a thread-local variable.
static bool finds_thread_variable(Lifting *l, IrRef target) {
    IrFunc *f = l->f;
    IrRef *result = &l->lifter.registers[l->analysis->results[0]];
    uint64_t variable = 0;
    if (ir_op(f, target) == IR_ADDR) {
        variable = thread_variable(l, program_resolve(l->analysis->program, f->nodes[target].imm));
        *result = variable ? ir_leaf(f, IR_ADDR, variable) : *result;
    } else if (ir_op(f, target) == IR_CONST && ir_op(f, *result) == IR_ADDR) {
        // A descriptor's own function changes one register, from the descriptor to an offset.
        variable = image_thread_address(f->image, f->nodes[*result].imm);
        if (variable)
            *result = ir_const(f, f->pointer_size, variable - f->image->thread_pointer);
    }
    return variable;
}

static void give_results(Lifting *l, IrRef call, RegisterSet clobbered) {
    const Analysis *analysis = l->analysis;
    IrFunc *f = l->f;
    IrRef *registers = l->lifter.registers, undefined = 0;
    for (unsigned reg = 0; reg < l->arch->register_count; reg++) {
        if (!(clobbered & register_bit(reg)))
            continue;
        if (ir_size(f, undefined) != l->arch->register_sizes[reg])
            undefined = ir_undef(f, l->arch->register_sizes[reg]);
        registers[reg] = undefined;
    }
    for (unsigned i = 0; i < analysis->result_count; i++) {
        unsigned reg = analysis->results[i];
        IrNode result = {
            .op = IR_RESULT, .size = l->arch->register_sizes[reg], .aux = reg, .a = call};
        if (clobbered & register_bit(reg))
            registers[reg] = ir_make_raw(f, result);
    }
}

IrRef lift_tail_target(Lifting *l, const CodeBlock *block) {
    // A static link leaves a jump to 0 for a weak function that is missing.
    bool is_computed = !block->target && block->size && l->lifter.operand;
    return is_computed ? l->lifter.operand : ir_leaf(l->f, IR_ADDR, block->target);
}

static void call(Lifting *l, IrRef target, uint64_t next) {
    const Analysis *analysis = l->analysis;
    const Convention *convention = analysis->convention;
    IrFunc *f = l->f;
    IrRef *registers = l->lifter.registers, list[MOST_ARGUMENT_REGISTERS + 2];

    // Through a stub it may be any function of that name.
    const Function *callee = ir_op(f, target) == IR_ADDR
                                 ? program_function_at(analysis->program, f->nodes[target].imm)
                                 : NULL;
    RegisterSet clobbered = callee && !callee->failure && !function_is_resolver(callee)
                                ? callee->clobbers
                                : convention->clobbered;
    unsigned count = analysis->argument_count;
    for (unsigned i = 0; i < count; i++)
        list[i] = registers[analysis->arguments[i]];
    const Body *funclet =
        callee ? &analysis->bodies[callee - analysis->program->functions.at] : NULL;
    for (unsigned i = 0; funclet && i < convention->int_arguments.count; i++)
        list[i] = funclet->inherited[i] ? registers[funclet->inherited[i] - 1] : list[i];
    list[count++] = convention->float_count == ARCH_NO_REGISTER
                        ? ir_undef(f, f->pointer_size)
                        : registers[convention->float_count];
    list[count++] =
        ir_binary_const(f, IR_ADD, *stack_pointer(l),
                        convention->home_bytes + (next ? 0 : convention->return_address));
    unsigned pops = !convention->registers_optional ? 0
                    : next                          ? pops_of_call(l, target, next)
                                                    : l->function->pops;
    IrNode node = {.op = IR_CALL, .a = target};
    node.imm = add_site(l, (Site){.is_call = true, .is_tail = !next, .pops = pops});
    IrRef made = ir_add(f, node, list, count);
    VEC_PUSH(f->arena, f->blocks.at[f->block].pinned, made);
    give_results(l, made, clobbered);
    forget(&l->usage, convention->clobbered);
    l->usage.spent &= ~clobbered;
    l->usage.served = 0;
    l->states[f->block].outputs |= clobbered;
    l->usage.pushes = 0;
    l->padded = false;
    if (!next)
        return;
    l->body->frame.red_zone = 0;
    *stack_pointer(l) = ir_binary_const(f, IR_ADD, *stack_pointer(l), pops);
    l->usage.pending -= MIN(l->usage.pending, pops / f->pointer_size);
}

static void move_stack(Lifting *l, IrRef by) {
    IrRef before = *stack_pointer(l);
    *stack_pointer(l) = ir_binary(l->f, IR_SUB, before, by);
    l->lifter.read = l->lifter.written = register_bit(l->arch->stack_pointer);
    stack_moved(l, before, l->f->blocks.at[l->f->block].pinned.count, false);
}

static bool lift_in_place(Lifting *l, const Function *helper, uint64_t next) {
    IrFunc *f = l->f;
    const CodeBlock *block = helper->blocks.at;
    int64_t pushed = next ? l->analysis->convention->return_address : 0;
    *stack_pointer(l) = ir_binary_const(f, IR_SUB, *stack_pointer(l), pushed);
    l->inlines = true;
    bool lifted = lift_instructions(l, block);
    l->inlines = false;
    *stack_pointer(l) = ir_binary_const(f, IR_ADD, *stack_pointer(l), pushed + helper->pops);
    l->usage.pending = l->usage.pushes = pushed ? 0 : l->usage.pushes;
    if (lifted && block->exit == EXIT_TAIL_CALL)
        call(l, lift_tail_target(l, block), next);
    return lifted;
}

// What a check was given, which the code has no other use for.
static RegisterSet checked_register(const Lifting *l) {
    const Convention *convention = l->analysis->convention;
    const RegisterList *ints = &convention->int_arguments;
    return convention->return_address
               ? register_bit(ints->at[convention->registers_optional ? ints->count - 1 : 0])
               : 0;
}

static const Arithmetic *arithmetic_at(const Program *program, uint64_t address) {
    if (!arithmetic_applies(program->arch))
        return NULL;
    const Function *function = program_function_at(program, address);
    const ImageSymbol *symbol = function ? NULL : image_symbol_at(program->image, address);
    return function ? function->arithmetic : symbol ? arithmetic_named(symbol->name) : NULL;
}

static void compute_in_place(Lifting *l, const Arithmetic *arithmetic) {
    const Convention *convention = l->analysis->convention;
    const uint8_t *numbers = convention->int_arguments.at;
    IrRef words[ARITHMETIC_WORDS];
    for (unsigned i = 0; i < ARITHMETIC_WORDS; i++)
        words[i] = l->lifter.registers[numbers[i]];
    unsigned count = arithmetic_compute(l->f, arithmetic, words);
    forget(&l->usage, convention->clobbered);
    for (unsigned i = 0; i < count; i++) {
        // A remainder comes whether or not anything wants it.
        RegisterSet meant = i * 4 < arithmetic->to ? register_bit(numbers[i]) : 0;
        l->lifter.registers[numbers[i]] = words[i];
        l->usage.fresh |= meant;
        l->usage.maybe_fresh |= meant;
        l->usage.spent &= ~meant;
    }
}

static Helper helper_at(const Program *program, uint64_t address) {
    static const char *const probes[] = {"__chkstk", "__chkstk_darwin", "___chkstk_darwin", NULL};
    if (arithmetic_at(program, address))
        return HELPER_ARITHMETIC;
    const Function *function = program_function_at(program, address);
    const ImageSymbol *symbol = function ? NULL : image_symbol_at(program->image, address);
    return function                                          ? function->helper
           : symbol && g_strv_contains(probes, symbol->name) ? HELPER_PROBE
                                                             : HELPER_NONE;
}

bool lift_call(Lifting *l, IrRef target, uint64_t next) {
    const Program *program = l->analysis->program;
    uint64_t address =
        ir_op(l->f, target) == IR_ADDR ? program_resolve(program, l->f->nodes[target].imm) : 0;
    unsigned first = l->analysis->results[0];
    switch (address ? helper_at(program, address) : HELPER_NONE) {
    case HELPER_PROBE: return true;
    case HELPER_CHECK: forget(&l->usage, checked_register(l)); return true;
    case HELPER_ALLOCATES: move_stack(l, l->lifter.registers[first]); return true;
    case HELPER_DISPATCH: target = l->lifter.registers[first]; break;
    case HELPER_ARITHMETIC: compute_in_place(l, arithmetic_at(program, address)); return true;
    case HELPER_INLINE:
        if (!l->inlines)
            return lift_in_place(l, program_function_at(program, address), next);
        break;
    case HELPER_NONE: break;
    }
    if (!finds_thread_variable(l, target))
        call(l, target, next);
    return true;
}

void lift_return(Lifting *l) {
    IrRef list[MOST_RESULT_REGISTERS];
    for (unsigned i = 0; i < l->analysis->result_count; i++)
        list[i] = l->lifter.registers[l->analysis->results[i]];
    IrNode node = {.op = IR_RETURN, .imm = add_site(l, (Site){.padded = l->padded})};
    IrRef exit = ir_add(l->f, node, list, l->analysis->result_count);
    l->f->blocks.at[l->f->block].exit = exit;
}
