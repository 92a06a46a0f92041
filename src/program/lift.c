// Lifts one function's blocks straight to SSA. Blocks are taken in reverse postorder, so only a
// loop's header meets values that are not made yet: it gets a phi for each register that the
// function changes, and
// simplification removes those that choose nothing.
#include "program/known/body.h"
#include "program/lifting.h"

enum { MOST_CORRECTIONS = 16 };

static void take_parameter(Lifting *l, unsigned reg) {
    if (reg != ARCH_NO_REGISTER)
        l->lifter.registers[reg] = ir_make(
            l->f, (IrNode){.op = IR_PARAM, .size = l->arch->register_sizes[reg], .aux = reg});
}

static void enter(Lifting *l) {
    IrRef *registers = l->lifter.registers;
    for (unsigned reg = 0; reg < l->arch->register_count; reg++)
        registers[reg] = ir_undef(l->f, l->arch->register_sizes[reg]);
    for (unsigned i = 0; i < l->analysis->argument_count; i++)
        take_parameter(l, l->analysis->arguments[i]);
    for (unsigned i = 0; i < l->analysis->convention->int_arguments.count; i++) {
        if (!l->body->inherited[i])
            continue;
        IrRef *argument = &registers[l->analysis->arguments[i]];
        registers[l->body->inherited[i] - 1] = *argument;
        *argument = ir_undef(l->f, l->f->pointer_size);
    }
    take_parameter(l, l->analysis->convention->float_count);
    take_parameter(l, l->analysis->convention->static_chain);
    *stack_pointer(l) = ir_leaf(l->f, IR_FRAME, 0);
    l->arch->enter(&l->lifter);
}

// Whether going round a loop can give the register another value.
static bool may_change(const Lifting *l, unsigned reg) {
    if (l->varying & register_bit(reg))
        return reg != l->arch->stack_pointer && !(l->frame_pointer & register_bit(reg));
    return l->analysis->convention->clobbered & register_bit(reg) &&
           ir_op(l->f, l->lifter.registers[reg]) != IR_UNDEF;
}

static void merge(Lifting *l, uint32_t index) {
    const Indices *predecessors = &l->f->blocks.at[index].predecessors;
    unsigned count = l->register_count;
    IrRef *registers = l->lifter.registers;
    bool first = true, loops = false;
    VEC_EACH (from, *predecessors) {
        const BlockState *state = &l->states[*from];
        if (!state->registers) {
            loops = true;
        } else if (first) {
            memcpy(registers, state->registers, count * sizeof *registers);
            l->usage = state->usage;
            l->stack_copies = state->stack_copies;
            l->last_guess = state->last_guess;
            first = false;
        } else {
            for (unsigned reg = 0; reg < count; reg++)
                registers[reg] = registers[reg] == state->registers[reg] ? registers[reg] : 0;
            l->stack_copies &= state->stack_copies;
            l->usage.fresh &= state->usage.fresh;
            l->usage.maybe_fresh |= state->usage.maybe_fresh;
            l->usage.served |= state->usage.served;
            l->usage.spent |= state->usage.spent;
            l->usage.saved |= state->usage.saved;
            l->usage.reserved = MAX(l->usage.reserved, state->usage.reserved);
            l->usage.pushes = MAX(l->usage.pushes, state->usage.pushes);
            l->usage.pending = MAX(l->usage.pending, state->usage.pending);
        }
    }
    if (predecessors->count > 1) {
        IrRef *phis = l->states[index].phis = ARENA_NEW(l->f->arena, IrRef, count);
        for (unsigned reg = 0; reg < count; reg++)
            if (!registers[reg] || (loops && may_change(l, reg)))
                registers[reg] = phis[reg] = ir_phi(l->f, index, l->arch->register_sizes[reg]);
    }
    l->states[index].entry_stack = *stack_pointer(l);
}

static void fill_phis(Lifting *l) {
    for (uint32_t index = 0; index < l->f->blocks.count; index++) {
        const Indices *predecessors = &l->f->blocks.at[index].predecessors;
        const IrRef *phis = l->states[index].phis;
        for (unsigned reg = 0; phis && reg < l->register_count; reg++)
            for (uint32_t i = 0; phis[reg] && i < predecessors->count; i++)
                ir_list(l->f, phis[reg])[i] = l->states[predecessors->at[i]].registers[reg];
    }
}

static bool is_term(const IrFunc *f, IrRef sum, IrRef term, unsigned depth) {
    const IrNode *node = &f->nodes[sum];
    return sum == term ||
           (depth && (node->op == IR_ADD || node->op == IR_MUL) &&
            (is_term(f, node->a, term, depth - 1) || is_term(f, node->b, term, depth - 1)));
}

static bool only_serves(const Lifting *l, IrRef effect, unsigned reg) {
    const IrFunc *f = l->f;
    IrRef held = l->lifter.registers[reg];
    if (ir_op(f, effect) != IR_STORE)
        return l->lifter.written == register_bit(l->arch->flags);
    return ir_op(f, held) != IR_CONST && f->nodes[effect].b != held &&
           is_term(f, f->nodes[effect].a, ir_place(f, held).base, 3);
}

static void note_usage(Lifting *l, IrRef effect) {
    const Convention *convention = l->analysis->convention;
    RegisterSet read = l->lifter.read, written = l->lifter.written;
    Usage *usage = &l->usage;
    BlockState *state = &l->states[l->f->block];
    unsigned result = convention->int_results.at[0];
    state->inputs |= read & ~state->outputs;
    state->outputs |= written;
    forget(usage, read);
    usage->served &= ~(read | written);
    if (read & register_bit(result) && only_serves(l, effect, result))
        usage->served |= register_bit(result);
    usage->fresh |= written;
    usage->maybe_fresh |= written;
    usage->spent &= ~written;
    if (written & register_bit(l->arch->flags))
        l->tested = written;
    if (written & register_bit(convention->int_results.at[0]))
        l->padded = false;
    IrOp op = ir_op(l->f, effect);
    // Division and string instructions write registers whether or not anything wants them.
    RegisterSet pair =
        register_bit(convention->int_results.at[0]) | register_bit(convention->int_results.at[1]);
    bool has_fixed_pair = convention->return_address && convention->int_results.count > 1;
    if (op == IR_COPY || op == IR_FILL)
        forget(usage, written);
    else if (has_fixed_pair && (written & pair) == pair && (read & pair) == pair)
        forget(usage, register_bit(convention->int_results.at[1]));
    for (unsigned i = 0;
         op == IR_STORE && convention->float_size == 8 && i < convention->float_arguments.count;
         i++) {
        unsigned low = convention->float_arguments.at[i];
        if (read & register_bit(low + 1))
            usage->spent |= register_bit(low);
    }
}

// The last node that has been pinned to this block since it had `count`, or 0.
static IrRef last_effect(const IrFunc *f, uint32_t count) {
    const IrRefs *pinned = &f->blocks.at[f->block].pinned;
    return pinned->count > count ? pinned->at[pinned->count - 1] : 0;
}

// A helper may be given the size of the frame that it is to make.
static void take_pushed(Lifting *l, IrRef load) {
    const IrFunc *f = l->f;
    VEC_EACH (ref, f->blocks.at[f->block].pinned) {
        const IrNode *store = &f->nodes[*ref];
        if (store->op != IR_STORE || store->aux != STORE_OPTIONAL || store->a != f->nodes[load].a ||
            ir_op(f, store->b) != IR_CONST || f->block != 1)
            continue;
        for (unsigned reg = 0; reg < l->arch->register_count; reg++)
            if (l->lifter.registers[reg] == load && ir_size(f, store->b) == ir_size(f, load))
                l->lifter.registers[reg] = store->b;
    }
}

// Lifts the instruction on trial.
static bool takes_reserved(Lifting *l, uint64_t address) {
    Lifter before = l->lifter;
    uint32_t effects = l->f->blocks.at[l->f->block].pinned.count;
    bool takes =
        l->arch->lift(&l->lifter, address) && stack_takes_reserved(l, last_effect(l->f, effects));
    l->f->blocks.at[l->f->block].pinned.count = effects;
    l->lifter = before;
    return takes;
}

// Whether nothing writes the register but this instruction and those that leave the function.
static bool is_frame_pointer(const Lifting *l, unsigned reg) {
    unsigned writes = 0;
    VEC_EACH (block, l->function->blocks) {
        Instruction instruction;
        for (uint64_t at = block->address; at < block->address + block->size;
             at += instruction.length) {
            if (!program_decode(l->analysis->program, l->function, at, &instruction))
                return false;
            writes += block->successors.count && instruction.writes & register_bit(reg);
        }
    }
    return writes <= 1;
}

// See AnalysisOptions.keeps_frame. A register that calls preserve may be the frame pointer.
static void mark_roots(Lifting *l) {
    // With a phi for the frame pointer, no address within a loop would be seen to be a root. It is
    // set in the first block, and calls preserve it.
    RegisterSet kept = l->lifter.written & ~l->analysis->convention->clobbered &
                       ~register_bit(l->arch->stack_pointer);
    for (unsigned reg = 0; kept && !l->frame_pointer && l->f->block == 1; reg++, kept >>= 1)
        if (kept & 1 && ir_op(l->f, l->lifter.registers[reg]) == IR_FRAME &&
            is_frame_pointer(l, reg))
            l->frame_pointer = register_bit(reg);
    RegisterSet written = l->lifter.written & l->analysis->convention->clobbered;
    for (unsigned reg = 0; written; reg++, written >>= 1) {
        IrNode node = written & 1 ? ir_node(l->f, l->lifter.registers[reg]) : (IrNode){0};
        if (node.op == IR_FRAME && !node.aux) {
            node.aux = FRAME_ROOT;
            l->lifter.registers[reg] = ir_make_raw(l->f, node);
        }
    }
}

// A float register that is also written may only have been merged into.
static void note_results(Lifting *l, IrRef first) {
    const Analysis *analysis = l->analysis;
    for (unsigned i = 0; i < analysis->first_extended; i++) {
        IrNode node = ir_node(l->f, i ? l->lifter.registers[analysis->results[i]] : first);
        if (l->lifter.read & register_bit(analysis->results[i]) && node.op == IR_RESULT)
            l->body->sites.at[l->f->nodes[node.a].imm].used_results |=
                1U << result_index(analysis, node.aux);
    }
}

bool lift_instructions(Lifting *l, const CodeBlock *code) {
    bool lifted = true;
    IrFunc *f = l->f;
    Lifter *lifter = &l->lifter;
    lifter->operand = 0;
    lifter->context = code->context;
    for (uint64_t address = code->address; lifted && address < code->address + code->size;) {
        f->site = l->inlines ? f->site : (int32_t)(address - f->address);
        if (l->usage.reserved && takes_reserved(l, address))
            stack_allocate(l, ir_const(f, f->pointer_size, 0));
        uint32_t effects = f->blocks.at[f->block].pinned.count;
        IrRef stack = *stack_pointer(l), loaded = f->count - 1;
        IrRef first_result = lifter->registers[l->analysis->results[0]];
        if (l->body->known && !l->inlines)
            known_watch(l->body->known, lifter, l->arch->register_count, address);
        unsigned length = l->arch->lift(lifter, address);
        if (!length) {
            l->body->failure =
                arena_printf(l->arena, "unsupported instruction %s at 0x%" G_GINT64_MODIFIER "x",
                             lifter->unsupported ? lifter->unsupported : "bytes", address);
            return false;
        }
        IrRef effect = last_effect(f, effects);
        if (l->inlines && ir_op(f, effect) == IR_LOAD)
            take_pushed(l, effect);
        note_usage(l, effect);
        note_results(l, first_result);
        // A probe of the stack stores what it has just loaded.
        if (ir_op(f, effect) == IR_STORE && f->nodes[effect].b > loaded &&
            ir_op(f, f->nodes[effect].b) == IR_LOAD &&
            f->nodes[f->nodes[effect].b].a == f->nodes[effect].a)
            f->blocks.at[f->block].pinned.count--;
        l->body->has_frame_pointer |=
            f->block == 1 && lifter->read == register_bit(l->arch->stack_pointer) && !effect &&
            lifter->written &&
            !(lifter->written & (lifter->read | l->analysis->convention->clobbered)) &&
            l->body->frame.bottom == -f->pointer_size;
        l->body->has_leave |=
            *stack_pointer(l) != stack &&
            lifter->written & lifter->read & ~register_bit(l->arch->stack_pointer);
        stack_watch(l, stack, effect);
        bool saves = effect && stack_drop_saves(l, effects, *stack_pointer(l) != stack);
        if (*stack_pointer(l) != stack)
            stack_moved(l, stack, effects, saves);
        if (l->analysis->keeps_frame)
            mark_roots(l);
        if (lifter->flow == FLOW_CALL)
            lifted = lift_call(l, lifter->operand, address + length);
        else if (length <= l->arch->code_alignment && lifter->flow == FLOW_NEXT && !lifter->read &&
                 !lifter->written)
            l->padded = true;
        address += length;
    }
    return lifted;
}

static void branch(Lifting *l) {
    IrRef condition = l->lifter.operand;
    IrOp test = ir_op(l->f, condition);
    l->probes[l->f->block].exactly = test == IR_EQ || test == IR_NE;
    // What was computed for the sake of its flags has been used.
    forget(&l->usage, l->tested);
    if (ir_op(l->f, condition) == IR_CONST)
        l->usage.spent |= l->tested;
    ir_set_exit(l->f, l->f->block, IR_BRANCH, condition);
}

// Until analysis_tables has run, the cases are the targets' addresses, one for each entry.
static void jump_table(Lifting *l, const CodeBlock *code) {
    IrFunc *f = l->f;
    IrBlock *block = &f->blocks.at[f->block];
    const JumpTable *table = code->table;
    uint32_t count = table->address ? table->entries.count : code->successors.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t successor = table->address ? table->entries.at[i] : i;
        uint64_t target = l->function->blocks.at[code->successors.at[successor]].address;
        VEC_PUSH(f->arena, block->cases, (IrCase){target, successor});
    }
    ir_set_exit(f, f->block, IR_SWITCH, l->lifter.operand);
    f->nodes[block->exit].imm = (uintptr_t)table;
}

static void lift_exit(Lifting *l, const CodeBlock *code) {
    IrFunc *f = l->f;
    switch (code->exit) {
    case EXIT_NEXT: ir_set_exit(f, f->block, IR_GOTO, 0); break;
    case EXIT_BRANCH: branch(l); break;
    case EXIT_TABLE: jump_table(l, code); break;
    case EXIT_TAIL_CALL:
        lift_call(l, lift_tail_target(l, code), 0);
        lift_return(l);
        break;
    case EXIT_RETURN: lift_return(l); break;
    case EXIT_NO_RETURN: ir_set_exit(f, f->block, IR_UNREACHABLE, 0); break;
    case EXIT_TRAP: ir_set_exit(f, f->block, IR_TRAP, 0); break;
    }
}

static void save(Lifting *l) {
    BlockState *state = &l->states[l->f->block];
    state->registers =
        arena_copy(l->f->arena, l->lifter.registers, l->register_count * sizeof(IrRef));
    state->usage = l->usage;
    state->stack_copies = l->stack_copies;
    state->last_guess = l->last_guess;
}

// A value that is computed before a branch for the sake of one side is still there on the other.
// The next turn of a loop does not count, since a result may well be read there.
static void find_meant(Lifting *l) {
    const IrFunc *f = l->f;
    for (uint32_t i = l->order.count; i-- > 0;) {
        BlockState *state = &l->states[l->order.at[i]];
        RegisterSet wanted = 0;
        VEC_EACH (to, f->blocks.at[l->order.at[i]].successors)
            wanted |= l->states[*to].turn > i ? l->states[*to].inputs : 0;
        state->inputs |= wanted & ~state->outputs;
        state->usage.meant = state->usage.maybe_fresh & ~wanted;
    }
    VEC_EACH (index, l->order) {
        const IrBlock *block = &f->blocks.at[*index];
        BlockState *state = &l->states[*index];
        RegisterSet given = state->outputs;
        VEC_EACH (from, block->predecessors)
            given |= l->states[*from].usage.meant;
        state->usage.meant &= given;
        if (ir_op(f, block->exit) == IR_RETURN)
            l->body->sites.at[f->nodes[block->exit].imm].usage.meant = state->usage.meant;
    }
}

// Returns the blocks in the order of lifting.
static Indices add_blocks(const Lifting *l) {
    IrFunc *f = l->f;
    const Function *function = l->function;
    ir_add_block(f, function->address);
    VEC_EACH (code, function->blocks)
        ir_add_block(f, code->address);
    ir_add_edge(f, 0, 1);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const CodeBlock *code = &function->blocks.at[i];
        bool tests_limit = code->exit == EXIT_BRANCH && l->probes[i + 1].limit;
        VEC_EACH (to, code->successors)
            if (!tests_limit || !l->probes[*to + 1].is_step)
                ir_add_edge(f, i + 1, *to + 1);
    }
    Indices order = ir_order(f);
    for (uint32_t i = 1; i < order.count; i++)
        l->states[order.at[i]].turn = i;
    for (uint32_t index = 1; index < f->blocks.count; index++) {
        if (l->states[index].turn)
            continue;
        VEC_EACH (to, f->blocks.at[index].successors)
            ir_remove_predecessor(f, *to, index);
        f->blocks.at[index].successors.count = 0;
    }
    return order;
}

static bool lift_blocks(Lifting *l, Arena *scratch) {
    const Function *function = l->function;
    IrFunc *f =
        ir_new(scratch, l->analysis->program->image, function->address, function->size + 64);
    l->f = l->lifter.f = f;
    f->frame_bias = l->analysis->convention->return_address;
    l->body->sites.count = 0;
    l->body->frame = (Frame){.red_zone = l->analysis->convention->red_zone};
    l->usage = (Usage){0};
    l->allocations = (IrRefs){0};
    l->ceilings.count = l->probed = l->based = l->stack_spill = 0;
    l->stack_copies = 0;
    l->saves.count = l->last_guess = 0;
    l->states = ARENA_NEW(scratch, BlockState, function->blocks.count + 1);
    Indices order = l->order = add_blocks(l);
    enter(l);
    ir_set_exit(f, 0, IR_GOTO, 0);
    save(l);
    for (uint32_t i = 1; i < order.count; i++) {
        const CodeBlock *code = &function->blocks.at[order.at[i] - 1];
        f->block = order.at[i];
        f->site = (int32_t)(code->address - f->address);
        l->block_start = f->count;
        l->tested = 0;
        merge(l, f->block);
        l->padded = f->blocks.at[f->block].predecessors.count == 1 && l->padded &&
                    f->blocks.at[f->block].predecessors.at[0] == order.at[i - 1];
        if (!l->probes[f->block].is_step && !lift_instructions(l, code))
            return false;
        if (f->blocks.at[f->block].successors.count < code->successors.count) {
            stack_skip_probes(l);
            ir_set_exit(f, f->block, IR_GOTO, 0);
        } else {
            lift_exit(l, code);
        }
        save(l);
    }
    fill_phis(l);
    find_meant(l);
    stack_find_top(l);
    if (l->allocations.count)
        stack_find_scopes(l);
    return true;
}

IrFunc *analysis_lift(const Analysis *analysis, uint32_t function, Arena *arena, Arena *scratch) {
    Lifting l = {.analysis = analysis,
                 .arch = analysis->program->arch,
                 .function = &analysis->program->functions.at[function],
                 .body = &analysis->bodies[function],
                 .arena = arena};
    l.varying = l.function->writes;
    VEC_EACH (callee, l.function->callees)
        if (analysis->program->functions.at[*callee].helper == HELPER_INLINE)
            l.varying |= analysis->program->functions.at[*callee].writes;
    for (unsigned i = 0; i < analysis->result_count; i++)
        l.varying |= register_bit(analysis->results[i]);
    RegisterSet used = l.varying | register_bit(l.arch->stack_pointer) |
                       register_bit(analysis->convention->float_count) |
                       register_bit(analysis->convention->static_chain);
    for (unsigned i = 0; i < analysis->argument_count; i++)
        used |= register_bit(analysis->arguments[i]);
    for (; used; used >>= 1)
        l.register_count++;
    l.probes = ARENA_NEW(scratch, Probe, l.function->blocks.count + 1);
    if (!lift_blocks(&l, scratch) || (stack_find_probes(&l) && !lift_blocks(&l, scratch)))
        return NULL;
    for (unsigned i = 0; i < MOST_CORRECTIONS && pops_correct(&l, &l.order); i++)
        if (!lift_blocks(&l, scratch))
            return NULL;
    l.dynamic = stack_drifts(&l);
    return !l.dynamic || lift_blocks(&l, scratch) ? l.f : NULL;
}
