// Follows one routine's code breadth first, and decides where each edge leads: on within the
// routine, into another function as a tail call, or nowhere.
#include "program/discover/trace.h"

#include <inttypes.h>

enum {
    MAX_INSTRUCTIONS = 1000000,
    MAX_TRIES = 4,
    MAX_PADDING = 4096, // bytes
};

void trace_fail(Trace *t, const char *reason, uint64_t address) {
    if (!t->routine->function.failure)
        t->routine->function.failure = arena_printf(t->arena, "%s at 0x%" PRIx64, reason, address);
}

static uint32_t *index_slot(const Trace *t, uint64_t address) {
    for (uint32_t i = address * 0x9e3779b97f4a7c15 >> 40;; i++) {
        uint32_t *slot = &t->index[i & t->index_mask];
        if (!*slot || t->steps.at[*slot - 1].address == address)
            return slot;
    }
}

// Makes room for `count` steps, a power of two.
static void reserve(Trace *t, uint32_t count) {
    Step *steps = arena_alloc(t->arena, count * sizeof *steps);
    t->steps.at =
        t->steps.count ? memcpy(steps, t->steps.at, t->steps.count * sizeof *steps) : steps;
    t->steps.capacity = count;
    t->index = ARENA_NEW(t->arena, uint32_t, count * 2);
    t->index_mask = count * 2 - 1;
    for (uint32_t i = 0; i < t->steps.count; i++)
        if (t->steps.at[i].length)
            *index_slot(t, t->steps.at[i].address) = i + 1;
}

static Step *add_step(Trace *t, uint32_t from, EdgeKind edge, uint64_t address) {
    if (t->steps.count == t->steps.capacity)
        reserve(t, t->steps.count * 2);
    bool framed = t->steps.count && t->steps.at[from].framed;
    Step *step = &t->steps.at[t->steps.count++];
    *step = (Step){
        .address = address, .parent = from, .predecessors = 1, .edge = edge, .framed = framed};
    return step;
}

static uint32_t add_trap(Trace *t, uint32_t from, EdgeKind edge, uint64_t address) {
    add_step(t, from, edge, address)->exit = EXIT_TRAP;
    return t->steps.count - 1;
}

static uint32_t add_bad_bytes(Trace *t, uint32_t from, EdgeKind edge, uint64_t address) {
    trace_fail(t, "the bytes are no instruction", address);
    t->routine->has_bad_bytes = true;
    return add_trap(t, from, edge, address);
}

static uint32_t add_tail_call(Trace *t, uint32_t from, EdgeKind edge, uint64_t target) {
    Step *step = add_step(t, from, edge, target);
    step->exit = EXIT_TAIL_CALL;
    step->target = target;
    return t->steps.count - 1;
}

static uint32_t add_instruction(Trace *t, uint32_t from, EdgeKind edge, uint64_t address,
                                const Instruction *instruction) {
    Step *step = add_step(t, from, edge, address);
    *index_slot(t, address) = t->steps.count;
    step->length = instruction->length;
    step->context = t->steps.at[from].next_context;
    step->next_context = instruction->context;
    step->flow = instruction->flow;
    step->padding = instruction->padding;
    step->indirect = instruction->indirect;
    const Arch *arch = t->d->arch;
    RegisterSet stack = register_bit(arch->stack_pointer);
    step->moves_stack = instruction->writes & stack;
    step->framed |= step->moves_stack;
    step->pushes = instruction->writes == stack && instruction->flow == FLOW_NEXT;
    // A push and a pop are a short way to load a number.
    step->restores =
        !t->steps.at[from].pushes && instruction->writes & stack &&
        instruction->writes & ~(stack | arch->convention->clobbered | register_bit(arch->flags));
    step->names_address = instruction->reference_count;
    t->routine->names_addresses |= step->names_address;
    if (instruction->flow == FLOW_RETURN) {
        t->routine->has_returns = true;
        t->routine->own_pops = MAX(t->routine->own_pops, instruction->pops);
    }
    if (instruction->flow == FLOW_CALL || instruction->indirect)
        step->target = program_target(t->d->program, instruction);
    else
        step->target = instruction->target;
    t->routine->function.clobbers |= instruction->writes;
    t->routine->function.writes |= instruction->writes;
    if (instruction->reference_count)
        literals_note(t, address, instruction);
    return t->steps.count - 1;
}

// The end of the stretch of code that holds `address`.
static uint64_t stretch_end(const Trace *t, uint64_t address) {
    if (trace_is_home(t, address))
        return t->routine->end;
    const Extent *extent = map_extent(t->d, address);
    return extent ? extent->end : map_next_boundary(t->d, address);
}

uint64_t trace_skip_padding(const Trace *t, uint64_t address, uint64_t end) {
    Instruction instruction;
    end = MIN(end, address + MAX_PADDING);
    while (address < end && t->d->arch->decode(t->d->image, address, &instruction) &&
           instruction.padding)
        address += instruction.length;
    return address;
}

static bool jumps_back_elsewhere(const Trace *t, const Extent *part) {
    Instruction instruction;
    for (uint64_t at = part->address;
         at < part->end && t->d->arch->decode(t->d->image, at, &instruction);
         at += instruction.length) {
        bool jumps = instruction.flow == FLOW_JUMP || instruction.flow == FLOW_BRANCH;
        const Extent *extent =
            jumps && !instruction.indirect ? map_extent(t->d, instruction.target) : NULL;
        if (extent && extent != part && !extent->is_part && extent->address != instruction.target)
            return !trace_is_home(t, instruction.target);
    }
    return false;
}

bool trace_has_computed_jump(const Trace *t, const Extent *extent) {
    Instruction instruction;
    for (uint64_t at = extent->address;
         at < extent->end && t->d->arch->decode(t->d->image, at, &instruction);
         at += instruction.length)
        if (instruction.flow == FLOW_JUMP && instruction.indirect &&
            !program_target(t->d->program, &instruction))
            return true;
    return false;
}

bool trace_is_foreign(Trace *t, const Extent *part) {
    if (part != t->own_part && part != t->foreign_part)
        *(jumps_back_elsewhere(t, part) ? &t->foreign_part : &t->own_part) = part;
    return part == t->foreign_part;
}

// An edge to the end of its own stretch of code, or to padding that leads there. Compilers make
// these for what can't happen; hand-written code without a frame may run on into the next function.
static uint32_t run_out(Trace *t, uint32_t from, EdgeKind edge, uint64_t address, uint64_t end) {
    const Step *source = &t->steps.at[from];
    bool may_go_on = false;
    if (edge == EDGE_FALL) {
        end = trace_skip_padding(t, end, map_next_boundary(t->d, map_before(t->d, end)));
        may_go_on = source->flow != FLOW_CALL && !source->framed;
    } else if (address == end && edge != EDGE_ENTRY) {
        may_go_on = !source->framed || (edge == EDGE_JUMP && trace_is_balanced(t, from));
    }
    return may_go_on && map_routine_at(t->d, end) ? add_tail_call(t, from, edge, end)
                                                  : add_trap(t, from, edge, address);
}

// Whether code goes on past the end of an extent, as in hand-written code that is partly described.
static bool goes_on(const Trace *t, uint32_t from, EdgeKind edge, uint64_t end) {
    if (edge == EDGE_FALL ? t->steps.at[from].flow == FLOW_CALL : edge != EDGE_JUMP)
        return false;
    uint64_t boundary = map_next_boundary(t->d, map_before(t->d, end));
    return trace_skip_padding(t, end, boundary) < boundary;
}

// Microsoft's compiler gives one stretch of code several unwind ranges.
static bool is_chained(const Trace *t, uint32_t from, EdgeKind edge, uint64_t end) {
    const Extent *next = t->d->image->format == IMAGE_PE ? map_extent(t->d, end) : NULL;
    return next && next->is_part && (edge != EDGE_FALL || t->steps.at[from].flow != FLOW_CALL);
}

// The step for an edge that leaves the routine's code, or 0 if it stays within it.
static uint32_t leave(Trace *t, uint32_t from, EdgeKind edge, uint64_t address) {
    const Discovery *d = t->d;
    uint64_t end = stretch_end(t, t->steps.at[from].address);
    if ((edge == EDGE_FALL && address < end) || (address == end && is_chained(t, from, edge, end)))
        return 0;
    // Windows has a range for each stretch with another frame, and code runs on from one to the
    // next.
    if (address == end && d->image->system == SYSTEM_WINDOWS &&
        t->steps.at[from].flow != FLOW_CALL) {
        const Extent *next = map_extent(d, end),
                     *part = next ? next : map_extent(d, t->steps.at[from].address);
        if (part && part->is_part)
            return 0;
    }
    if (edge == EDGE_FALL || (address == end && program_resolve(d->program, address) == address))
        return goes_on(t, from, edge, end) ? 0 : run_out(t, from, edge, address, end);
    const Routine *other = map_routine_at(d, address);
    if (other && edge == EDGE_ENTRY && other->evidence & EVIDENCE_SURE)
        return add_trap(t, from, edge, address);
    if (other || !map_is_code(d, address) || program_resolve(d->program, address) != address) {
        if (edge == EDGE_ENTRY && !other)
            return add_trap(t, from, edge, address);
        return add_tail_call(t, from, edge, program_resolve(d->program, address));
    }
    const Extent *extent = map_extent(d, address);
    // The label of an impossible case may be alone in the cold section, and so have the address of
    // whichever part comes next.
    if (extent && extent->address == address && (extent->is_part || edge == EDGE_ENTRY) &&
        trace_is_foreign(t, extent))
        return add_trap(t, from, edge, address);
    if (!extent && edge == EDGE_JUMP)
        VEC_PUSH(t->arena, t->departures, from);
    return 0;
}

uint32_t trace_follow(Trace *t, uint32_t from, EdgeKind edge, uint64_t address) {
    bool stays = trace_is_home(t, address) &&
                 (edge == EDGE_FALL
                      ? address != t->routine->function.address
                      : t->routine->bounded || program_resolve(t->d->program, address) == address);
    uint32_t left = stays ? 0 : leave(t, from, edge, address);
    if (left)
        return left;
    uint32_t known = *index_slot(t, address);
    if (known) {
        t->steps.at[known - 1].predecessors++;
        return known - 1;
    }
    Instruction instruction;
    if (!t->d->arch->decode(t->d->image, arch_within(address, t->steps.at[from].next_context),
                            &instruction)) {
        return add_bad_bytes(t, from, edge, address);
    }
    if (instruction.padding && !(edge == EDGE_FALL && t->steps.at[from].padding)) {
        uint64_t end = stretch_end(t, address);
        if (trace_skip_padding(t, address + instruction.length, end) >= end)
            return run_out(t, from, edge, address, end);
    }
    return add_instruction(t, from, edge, address, &instruction);
}

static void add_site(Trace *t, uint32_t index, BlockExit exit) {
    t->steps.at[index].exit = exit;
    t->steps.at[index].taken = t->sites.count;
    VEC_PUSH(t->arena, t->sites, (Site){.step = index});
}

// Links a step to its only successor. If that is a trap after a call, or a tail call after a jump,
// the step itself says so.
static void go_on(Trace *t, uint32_t index, EdgeKind edge, uint64_t address) {
    uint32_t next = trace_follow(t, index, edge, address);
    Step *step = &t->steps.at[index];
    const Step *successor = &t->steps.at[next];
    step->exit = EXIT_NEXT;
    step->next = next;
    if (step->flow == FLOW_CALL && !successor->length) {
        step->exit = EXIT_NO_RETURN;
        t->steps.count--;
    } else if (edge == EDGE_JUMP && !successor->length && successor->exit == EXIT_TAIL_CALL) {
        step->exit = EXIT_TAIL_CALL;
        step->target = successor->target;
        t->steps.count--;
    }
}

static bool may_return(Trace *t, const Step *call) {
    const Routine *callee = map_routine_at(t->d, call->target);
    return !(callee ? callee->function.no_return
                    : SORTED_FIND(t->d->fatal_imports, call->target) != NULL) &&
           !SORTED_FIND(t->stops, call->address) &&
           !literals_starts_function(t, call->address + call->length);
}

static void expand_call(Trace *t, uint32_t index) {
    Step *step = &t->steps.at[index];
    step->is_built = !step->target && trace_built_target(t, index);
    if (!may_return(t, step))
        step->exit = EXIT_NO_RETURN;
    else if (step->is_built || SORTED_FIND(t->d->exiting_imports, step->target))
        add_site(t, index, EXIT_NO_RETURN);
    else
        go_on(t, index, EDGE_FALL, step->address + step->length);
}

static void expand(Trace *t, uint32_t index) {
    Step *step = &t->steps.at[index];
    uint64_t after = step->address + step->length;
    if (!step->length)
        return;
    switch ((Flow)step->flow) {
    case FLOW_NEXT: go_on(t, index, EDGE_FALL, after); break;
    case FLOW_CALL: expand_call(t, index); break;
    case FLOW_RETURN: step->exit = EXIT_RETURN; break;
    case FLOW_TRAP: step->exit = EXIT_TRAP; break;
    case FLOW_JUMP:
        if (step->indirect && step->target && !trace_is_home(t, step->target))
            step->exit = EXIT_TAIL_CALL;
        else if (step->indirect && !step->target)
            add_site(t, index, EXIT_TAIL_CALL);
        else
            go_on(t, index, EDGE_JUMP, step->target);
        break;
    case FLOW_BRANCH: {
        uint32_t taken = trace_follow(t, index, EDGE_BRANCH, step->target);
        uint32_t next = trace_follow(t, index, EDGE_FALL, after);
        step = &t->steps.at[index];
        step->exit = taken == next ? EXIT_NEXT : EXIT_BRANCH;
        step->taken = taken;
        step->next = next;
        break;
    }
    }
}

static bool exits(Trace *t, const Site *site) {
    if (!SORTED_FIND(t->d->exiting_imports, t->steps.at[site->step].target))
        return false;
    Values v;
    trace_evaluate(t, trace_path_to(site->step), &v);
    IrNode status = values_argument(&v, 0, sizeof(int32_t));
    return status.op == IR_CONST && status.imm;
}

static void resolve_call(Trace *t, const Site *site) {
    Step *step = &t->steps.at[site->step];
    if (step->is_built)
        step->target = trace_built_target(t, site->step);
    if (step->exit == EXIT_NO_RETURN && may_return(t, step) && !exits(t, site))
        go_on(t, site->step, EDGE_FALL, step->address + step->length);
}

static void resolve_jump(Trace *t, uint32_t index) {
    const Site *site = &t->sites.at[index];
    uint64_t target = site->loose || site->table ? 0 : trace_built_target(t, site->step);
    Step *step = &t->steps.at[site->step];
    step->is_built = target && (!map_is_code(t->d, target) || map_routine_at(t->d, target));
    step->target = step->is_built ? target : 0;
    if (!step->is_built)
        tables_resolve(t, index);
}

// Judges the sites from `first` on whose chains are new, or were cut by new edges. True if any was.
static bool resolve_sites(Trace *t, uint32_t first) {
    bool any = false;
    for (uint32_t i = first; i < t->sites.count; i++) {
        Site *site = &t->sites.at[i];
        uint32_t chain = trace_chain(t, site->step);
        if (chain == site->chain &&
            (!site->ways ||
             site->ways == t->steps.at[trace_chain_head(t, site->step)].predecessors))
            continue;
        any = true;
        site->chain = chain;
        if (t->steps.at[site->step].flow == FLOW_CALL)
            resolve_call(t, site);
        else
            resolve_jump(t, i);
    }
    return any;
}

static void explore(Trace *t) {
    uint32_t expanded = 0;
    uint32_t resolved = 0;
    for (;;) {
        for (; expanded < t->steps.count; expanded++) {
            if (expanded < MAX_INSTRUCTIONS) {
                expand(t, expanded);
                continue;
            }
            trace_fail(t, "the function has more than 1,000,000 instructions",
                       t->routine->function.address);
            t->steps.at[expanded].exit = EXIT_TRAP;
        }
        uint32_t first = resolved;
        resolved = t->sites.count;
        if (!resolve_sites(t, first) && !resolve_sites(t, 0) && !tables_resolve_loose(t))
            return;
    }
}

static void trace_once(Trace *t) {
    Function *function = &t->routine->function;
    Routine *routine = t->routine;
    routine->keeps_tables = routine->has_bad_bytes = routine->has_returns = false;
    routine->names_addresses = routine->uses_depth = routine->examined = false;
    routine->seeks_labels = false;
    routine->own_pops = 0;
    function->failure = NULL;
    function->clobbers = function->writes = 0;
    reserve(t, 1U << g_bit_storage(CLAMP((t->routine->end - function->address) / 4, 15, 4095)));
    Instruction instruction;
    if (t->d->arch->decode(t->d->image, function->address, &instruction)) {
        add_instruction(t, 0, EDGE_CALL, function->address, &instruction);
        explore(t);
    } else {
        add_bad_bytes(t, 0, EDGE_CALL, function->address);
    }
}

void routine_trace(const Discovery *d, Routine *routine, Arena *blocks, Arena *notes,
                   Arena *scratch, Arena *values) {
    const Extent *extent = map_extent(d, routine->function.address);
    routine->stale = false;
    routine->bounded = extent != NULL;
    routine->end = extent
                       ? map_byte(d, extent->end) | (routine->function.address & d->image->mode_bit)
                       : map_next_boundary(d, routine->function.address);
    Trace t = {0};
    for (unsigned tries = 0; tries < MAX_TRIES; tries++) {
        t = (Trace){.d = d,
                    .routine = routine,
                    .arena = scratch,
                    .values = values,
                    .cuts = t.cuts,
                    .stops = t.stops};
        trace_once(&t);
        bool has_stops = literals_add_stops(&t);
        if (!tables_add_cuts(&t) && !has_stops)
            break;
    }
    blocks_build(&t, blocks, notes);
}
