// Tells apart the reasons for moving the stack pointer: saving registers, making the frame, passing
// arguments, and allocating at run time.
#include "program/lifting.h"

// How many bytes the stack pointer's move from `before` allocates, or 0 if it is no allocation.
static IrRef allocation(Lifting *l, IrRef before) {
    IrFunc *f = l->f;
    IrRef after = *stack_pointer(l), extra = 0;
    IrPlace from = ir_place(f, before), to = ir_place(f, after);
    if (ir_same_base(from, to)) {
        bool allocates = from.space != IR_FRAME || (l->dynamic && f->block > 1);
        return allocates && to.offset < from.offset
                   ? ir_const(f, f->pointer_size, from.offset - to.offset)
                   : 0;
    }
    if (ir_op(f, after) == IR_AND && ir_op(f, f->nodes[after].b) == IR_CONST) {
        extra = ir_unary(f, IR_NEG, f->nodes[after].b);
        to = ir_place(f, f->nodes[after].a);
    }
    IrNode node = ir_node(f, to.base);
    if ((node.op != IR_SUB && node.op != IR_ADD) || !ir_same_base(ir_place(f, node.a), from))
        return 0;
    IrRef size = node.op == IR_SUB ? node.b : ir_unary(f, IR_NEG, node.b);
    size = ir_binary_const(f, IR_ADD, size, from.offset - to.offset - ir_place(f, node.a).offset);
    return extra ? ir_binary(f, IR_ADD, size, extra) : size;
}

static IrRef allocate(Lifting *l, IrRef size) {
    IrFunc *f = l->f;
    size = ir_binary_const(f, IR_ADD, size, l->usage.reserved);
    l->usage.reserved = 0;
    IrRef made = ir_make(f, (IrNode){.op = IR_ALLOCA, .size = f->pointer_size, .a = size});
    VEC_PUSH(f->arena, l->allocations, made);
    return *stack_pointer(l) = made;
}

void stack_allocate(Lifting *l, IrRef size) {
    IrFunc *f = l->f;
    if (l->probed)
        size = ir_binary(f, IR_ADD, size, f->nodes[l->probed].a);
    l->probed = 0;
    IrRef old = *stack_pointer(l), made = allocate(l, size);
    for (unsigned reg = 0; reg < l->arch->register_count; reg++)
        if (l->lifter.registers[reg] == old)
            l->lifter.registers[reg] = made;
    if (old < l->block_start || ir_op(f, old) == IR_FRAME || ir_op(f, old) == IR_PHI)
        return;
    // The address may have been computed, and stored, before the stack pointer took it.
    IrRefs *pinned = &f->blocks.at[f->block].pinned;
    for (uint32_t i = pinned->count - 1; i > 0 && pinned->at[i - 1] > old; i--) {
        pinned->at[i] = pinned->at[i - 1];
        pinned->at[i - 1] = made;
    }
    ir_replace(f, old, made);
}

// Code may also reach an allocation by subtracting from a copy of the old stack pointer.
static void allocate_below(Lifting *l, IrRef before, IrRef size) {
    // Not so when it subtracts from the stack pointer itself: a copy is then an earlier allocation.
    bool in_place = l->lifter.read & register_bit(l->arch->stack_pointer);
    RegisterSet copies = l->stack_copies;
    if (in_place)
        copies &= ir_op(l->f, before) == IR_FRAME ? l->analysis->convention->clobbered : 0;
    IrNode spill = ir_node(l->f, l->stack_spill);
    bool spilled = !in_place && l->stack_spill >= l->block_start && spill.b == before;
    // A copy may still stand for the allocation before, which must then lie just above this one.
    bool follows = (copies || spilled) && ir_op(l->f, before) == IR_ALLOCA;
    stack_allocate(l, follows ? ir_binary(l->f, IR_ADD, size, l->f->nodes[before].a) : size);
    if (!copies && !spilled)
        return;
    IrRef above = ir_binary(l->f, IR_ADD, *stack_pointer(l), size);
    VEC_PUSH(l->f->arena, l->ceilings, (Ceiling){before, above});
    if (spilled)
        ir_store(l->f, spill.a, above);
    for (unsigned reg = 0; reg < l->arch->register_count; reg++)
        if (l->lifter.registers[reg] == before && copies & register_bit(reg))
            l->lifter.registers[reg] = above;
}

// What the stack pointer was before the allocation that ends at `address`, or 0.
static IrRef before_allocation(const Lifting *l, IrRef address) {
    VEC_EACH (ceiling, l->ceilings)
        if (ceiling->above == address)
            return ceiling->before;
    return 0;
}

// Whether the value is nothing that C could name: what a register held on entry, or the return
// address.
static bool is_nothing(const Lifting *l, IrRef ref, bool moves) {
    const IrFunc *f = l->f;
    const IrNode *node = &f->nodes[ref], *from = &f->nodes[node->a];
    RegisterSet kept = l->varying & ~l->analysis->convention->clobbered & ~l->usage.saved;
    if (node->op == IR_PARAM)
        return moves && (node->aux == l->analysis->convention->static_chain ||
                         register_bit(node->aux) & kept & l->lifter.read);
    return node->op == IR_UNDEF || (moves && node->op == IR_LOAD && from->op == IR_FRAME &&
                                    !from->imm && l->analysis->convention->return_address);
}

// A push of what a register held on entry either saves it or only moves the stack pointer.
// gcc aligns the stack by leaving a gap above the saved registers, and saves the address of the
// arguments just below them, to find its way back.
static bool saves_way_back(const Lifting *l, IrNode store) {
    const IrFunc *f = l->f;
    const Extent *saves = l->saves.at;
    return l->analysis->convention->registers_optional && f->block == 1 && l->saves.count &&
           saves->end - saves->start > f->pointer_size && ir_op(f, store.b) == IR_FRAME &&
           f->nodes[store.b].imm == f->pointer_size &&
           (int64_t)f->nodes[store.a].imm + f->pointer_size == saves[l->saves.count - 1].start;
}

bool stack_drop_saves(Lifting *l, uint32_t first, bool moves) {
    IrFunc *f = l->f;
    IrRefs *pinned = &f->blocks.at[f->block].pinned;
    RegisterSet kept = ~l->analysis->convention->clobbered | register_bit(l->arch->link_register);
    bool saves = l->lifter.read & kept & ~register_bit(l->arch->stack_pointer) ||
                 l->lifter.read == register_bit(l->arch->stack_pointer);
    uint32_t count = first, before = pinned->count;
    for (uint32_t i = first; i < before; i++) {
        IrNode node = ir_node(f, pinned->at[i]);
        int64_t offset = (int64_t)f->nodes[node.a].imm;
        bool in_frame = ir_op(f, node.a) == IR_FRAME;
        bool way_back = node.op == IR_STORE && in_frame && moves && saves_way_back(l, node);
        if (node.op != IR_STORE || !(in_frame || moves) ||
            !(way_back || is_nothing(l, node.b, moves)))
            pinned->at[count++] = pinned->at[i];
        else if (in_frame && (saves || way_back))
            VEC_PUSH(l->arena, l->saves, (Extent){offset, offset + ir_size(f, node.b)});
    }
    pinned->count = count;
    if (count < before)
        l->usage.saved |= l->lifter.read;
    return count < before;
}

static int by_start(const void *left, const void *right) {
    const Extent *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void stack_find_top(Lifting *l) {
    const Convention *convention = l->analysis->convention;
    Frame *frame = &l->body->frame;
    int64_t word = l->f->pointer_size;
    // Where no room is made for argument registers, a function may make some before it saves any.
    int64_t room =
        convention->unnamed == UNNAMED_AS_INTEGERS ? convention->int_arguments.count * word : 0;
    frame->homes = convention->return_address;
    frame->variables = (Extents){0};
    VEC_SORT(l->saves, by_start);
    for (uint32_t i = l->saves.count; i-- > 0;) {
        Extent save = l->saves.at[i];
        if (i + 1 == l->saves.count && save.end < 0 && save.end >= -room)
            frame->top = frame->homes = save.end;
        if (save.end == frame->top)
            frame->top = save.start;
    }
    if (!l->saves.count && room)
        frame->homes = MAX(l->first_room, -room);
    VEC_EACH (save, l->saves)
        if (save->start < frame->top && (save == l->saves.at || save[-1].start != save->start))
            VEC_PUSH(l->arena, frame->variables, *save);
}

// What is pushed may be an argument, or may only keep the stack aligned.
static void pushed(Lifting *l, uint32_t first) {
    IrFunc *f = l->f;
    const IrRefs *pinned = &f->blocks.at[f->block].pinned;
    bool is_argument = l->usage.pushes || l->usage.pending;
    for (uint32_t i = first; i < pinned->count; i++) {
        IrNode *store = &f->nodes[pinned->at[i]];
        if (store->op != IR_STORE)
            continue;
        store->aux = STORE_OPTIONAL;
        // It ends the record of a frame's exception handlers, so no push so far is an argument.
        if (analysis_is_canary(l->analysis, f, store->b)) {
            l->usage.pushes = l->usage.pending = 0;
            return;
        }
        is_argument |= ir_op(f, store->b) != IR_PARAM ||
                       !(register_bit(f->nodes[store->b].aux) & l->analysis->convention->clobbered);
    }
    // The processors that have a link register push several at once, and never arguments.
    is_argument &= l->arch->link_register == ARCH_NO_REGISTER;
    l->usage.pushes += is_argument;
    l->usage.pending += is_argument && l->analysis->convention->registers_optional;
}

// Small code loads a constant by a push and a pop.
static bool just_pushed(const IrFunc *f, IrRef address) {
    const IrRefs *pinned = &f->blocks.at[f->block].pinned;
    IrRef previous = pinned->count > 1 ? pinned->at[pinned->count - 2] : 0;
    return ir_op(f, previous) == IR_STORE && f->nodes[previous].a == address;
}

// Whether a pinned node from `first` on has this operation at this address.
static bool accesses(const IrFunc *f, uint32_t first, IrOp op, IrRef address) {
    const IrRefs *pinned = &f->blocks.at[f->block].pinned;
    for (uint32_t i = first; i < pinned->count; i++)
        if (ir_op(f, pinned->at[i]) == op && f->nodes[pinned->at[i]].a == address)
            return true;
    return false;
}

static bool is_saved_at(const Lifting *l, IrRef address) {
    VEC_EACH (save, l->saves)
        if (ir_op(l->f, address) == IR_FRAME && (int64_t)l->f->nodes[address].imm == save->start)
            return true;
    return false;
}

// Any pop into a scratch register only frees the stack.
static void popped(Lifting *l, uint32_t first) {
    const IrRefs *pinned = &l->f->blocks.at[l->f->block].pinned;
    forget(&l->usage, l->lifter.written);
    l->usage.spent |= l->lifter.written;
    l->usage.pending -= l->usage.pending > 0;
    const RegisterList *private = &l->analysis->convention->private_arguments;
    for (const uint8_t *reg = private->at; reg < private->at + private->count; reg++) {
        if (!(l->lifter.written & l->usage.saved & register_bit(*reg)) ||
            !is_saved_at(l, l->f->nodes[pinned->at[first]].a))
            continue;
        l->lifter.registers[*reg] = l->states[0].registers[*reg];
        l->usage.saved &= ~register_bit(*reg);
    }
    for (uint32_t i = first; i < pinned->count; i++)
        if (ir_op(l->f, pinned->at[i]) == IR_LOAD)
            l->f->nodes[pinned->at[i]].aux = LOAD_FREES;
}

// Room that is made among pushes is for arguments too.
static void count_room(Lifting *l, int64_t before, int64_t after) {
    int64_t room = (before - after) / l->f->pointer_size;
    Usage *usage = &l->usage;
    usage->pending = usage->pushes || room < 0 ? CLAMP(usage->pending + room, 0, MOST_STACK_WORDS)
                                               : usage->pending;
    usage->pending *= l->analysis->convention->registers_optional;
    usage->pushes = usage->pushes ? CLAMP(usage->pushes + room, 0, MOST_STACK_WORDS) : 0;
    // Aligning the stack leaves a gap among the saved registers.
    if (l->f->block == 1 && !l->saves.count && !before && room > 0 && room < 4 &&
        l->analysis->convention->registers_optional &&
        (after - l->f->frame_bias) % IR_FRAME_ALIGNMENT == 0 && l->stack_copies)
        VEC_PUSH(l->arena, l->saves, (Extent){after, before});
}

void stack_moved(Lifting *l, IrRef before, uint32_t first, bool saves) {
    IrFunc *f = l->f;
    IrRef after = *stack_pointer(l), size;
    if (ir_op(f, after) == IR_FRAME && !l->body->frame.bottom)
        l->first_room = (int64_t)f->nodes[after].imm;
    if (saves || accesses(f, first, IR_STORE, after)) {
        pushed(l, first);
    } else if (before_allocation(l, after)) {
        *stack_pointer(l) = after = before_allocation(l, after);
    } else if (accesses(f, first, IR_LOAD, before) && !just_pushed(f, before)) {
        popped(l, first);
    } else if ((size = allocation(l, before))) {
        // A constant may as well make room for arguments, until something takes its address.
        if (ir_op(f, size) == IR_CONST && l->lifter.read == register_bit(l->arch->stack_pointer))
            l->usage.reserved += f->nodes[size].imm;
        else
            allocate_below(l, before, size);
    } else if (l->usage.reserved) {
        IrPlace from = ir_place(f, before), to = ir_place(f, after);
        l->usage.reserved =
            ir_same_base(from, to) ? MAX(l->usage.reserved - (to.offset - from.offset), 0) : 0;
    } else if (ir_same_base(ir_place(f, before), ir_place(f, after))) {
        count_room(l, ir_place(f, before).offset, ir_place(f, after).offset);
    }
    if (ir_op(f, after) == IR_FRAME)
        l->body->frame.bottom = MIN(l->body->frame.bottom, (int64_t)f->nodes[after].imm);
}

bool stack_takes_reserved(const Lifting *l, IrRef access) {
    RegisterSet own = register_bit(l->arch->stack_pointer) | register_bit(l->arch->flags);
    IrOp op = ir_op(l->f, access);
    return l->lifter.read & register_bit(l->arch->stack_pointer) && l->lifter.flow == FLOW_NEXT &&
           (op == IR_STORE ? l->f->nodes[access].b == l->lifter.registers[l->arch->stack_pointer]
                           : !access && l->lifter.written & ~own);
}

void stack_watch(Lifting *l, IrRef before, IrRef effect) {
    enum { PAGE = 4096 };
    RegisterSet stack = register_bit(l->arch->stack_pointer), read = l->lifter.read;
    RegisterSet written = l->lifter.written, others = read & ~stack;
    RegisterSet copies = read == stack ? written & ~(stack | register_bit(l->arch->flags)) : 0;
    // The first copy that calls keep is the frame's base, and so is the first once it is aligned.
    if (copies & ~l->analysis->convention->clobbered && l->based != l->f->frame_alignment + 1U) {
        l->based = l->f->frame_alignment + 1;
        copies = 0;
    }
    IrNode store = ir_node(l->f, effect);
    if (store.op == IR_STORE && store.b == before && read & l->stack_copies &&
        ir_op(l->f, store.a) == IR_FRAME)
        l->stack_spill = effect;
    l->stack_copies = (l->stack_copies & ~written) | copies;
    Probe *probe = &l->probes[l->f->block];
    probe->written |= written;
    if (read & stack && written & ~(stack | register_bit(l->arch->flags)))
        l->probed = 0;
    if (written == register_bit(l->arch->flags) && read & stack && others)
        probe->limit = others;
    else if (written)
        probe->limit = 0;
    if (before != *stack_pointer(l)) {
        IrPlace from = ir_place(l->f, before), to = ir_place(l->f, *stack_pointer(l));
        probe->descends |= ir_same_base(from, to) && from.offset - to.offset >= PAGE;
    }
}

bool stack_find_probes(const Lifting *l) {
    RegisterSet own = register_bit(l->arch->stack_pointer) | register_bit(l->arch->flags);
    bool any = false;
    for (uint32_t index = 1; index < l->f->blocks.count; index++) {
        Probe *probe = &l->probes[index];
        if (!probe->descends || probe->written & ~own)
            continue;
        const IrBlock *block = &l->f->blocks.at[index];
        VEC_EACH (from, block->predecessors)
            VEC_EACH (to, block->successors)
                probe->is_step |= *from == *to && l->probes[*from].limit;
        any |= probe->is_step;
    }
    return any;
}

void stack_skip_probes(Lifting *l) {
    IrFunc *f = l->f;
    const Probe *probe = &l->probes[f->block];
    IrRef before = *stack_pointer(l), limit = l->lifter.registers[__builtin_ctzll(probe->limit)];
    IrPlace from = ir_place(f, before), to = ir_place(f, limit);
    if (ir_same_base(from, to)) {
        *stack_pointer(l) = limit;
        if (to.space == IR_FRAME)
            l->body->frame.bottom = MIN(l->body->frame.bottom, to.offset);
        if (to.space != IR_FRAME || (l->dynamic && !probe->is_step))
            l->usage.reserved += from.offset - to.offset;
        return;
    }
    // A loop that may overshoot is followed by the move itself, but that can't be told from others
    // if the limit comes from memory.
    bool spilled = ir_op(f, limit) == IR_LOAD;
    if (!probe->exactly && !spilled)
        return;
    allocate(l, ir_binary(f, IR_SUB, before, limit));
    if (probe->exactly)
        l->probed = *stack_pointer(l);
    else
        ir_store(f, f->nodes[limit].a, *stack_pointer(l));
}

void stack_find_scopes(const Lifting *l) {
    IrFunc *f = l->f;
    bool grows = false;
    for (uint32_t index = 1; index < f->blocks.count; index++) {
        VEC_EACH (from, f->blocks.at[index].predecessors) {
            IrRef arriving = ir_resolve(f, l->states[*from].registers[l->arch->stack_pointer]);
            IrOp base = ir_op(f, ir_place(f, arriving).base);
            grows |= l->states[*from].turn >= l->states[index].turn &&
                     arriving != l->states[index].entry_stack &&
                     (base == IR_ALLOCA || base == IR_PHI);
        }
    }
    VEC_EACH (allocation, l->allocations)
        f->nodes[*allocation].aux = !grows;
}

bool stack_drifts(const Lifting *l) {
    for (uint32_t index = 1; index < l->f->blocks.count; index++) {
        IrRef entry = l->states[index].entry_stack;
        VEC_EACH (from, l->f->blocks.at[index].predecessors) {
            IrRef arriving = l->states[*from].registers[l->arch->stack_pointer];
            if (l->states[*from].turn >= l->states[index].turn && arriving != entry &&
                ir_op(l->f, arriving) == IR_FRAME && ir_op(l->f, entry) == IR_FRAME)
                return true;
        }
    }
    return false;
}
