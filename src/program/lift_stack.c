// Tells apart the reasons for moving the stack pointer: saving registers, making the frame, passing
// arguments, and allocating at run time.
#include "program/lifting.h"

static bool same_base(IrPlace a, IrPlace b) {
    return a.space == b.space && a.base == b.base;
}

// How many bytes the stack pointer's move from `before` allocates, or 0 if it is no allocation.
static IrRef allocation(Lifting *l, IrRef before) {
    IrFunc *f = l->f;
    IrRef after = *stack_pointer(l), extra = 0;
    IrPlace from = ir_place(f, before), to = ir_place(f, after);
    if (same_base(from, to)) {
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
    if ((node.op != IR_SUB && node.op != IR_ADD) || !same_base(ir_place(f, node.a), from))
        return 0;
    IrRef size = node.op == IR_SUB ? node.b : ir_unary(f, IR_NEG, node.b);
    size = ir_binary_const(f, IR_ADD, size, from.offset - to.offset - ir_place(f, node.a).offset);
    return extra ? ir_binary(f, IR_ADD, size, extra) : size;
}

void stack_allocate(Lifting *l, IrRef size) {
    IrFunc *f = l->f;
    IrRef old = *stack_pointer(l);
    size = ir_binary_const(f, IR_ADD, size, l->usage.reserved);
    l->usage.reserved = 0;
    IrRef made = ir_make(f, (IrNode){.op = IR_ALLOCA, .size = f->pointer_size, .a = size});
    VEC_PUSH(f->arena, l->allocations, made);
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
    stack_allocate(l, size);
    l->before_allocation = before;
    l->above = ir_binary(l->f, IR_ADD, *stack_pointer(l), size);
    for (unsigned reg = 0; reg < l->arch->register_count; reg++)
        if (l->lifter.registers[reg] == before &&
            l->analysis->convention->clobbered & register_bit(reg))
            l->lifter.registers[reg] = l->above;
}

// A push of what a register held on entry either saves it or only moves the stack pointer.
static void pushed(Lifting *l, IrRef store) {
    IrFunc *f = l->f;
    IrNode node = ir_node(f, store);
    Frame *frame = &l->body->frame;
    l->usage.pushes +=
        l->usage.pushes || (ir_op(f, node.b) != IR_PARAM && ir_op(f, node.b) != IR_UNDEF);
    f->nodes[store].aux = STORE_OPTIONAL;
    if (ir_op(f, node.b) != IR_UNDEF)
        return;
    f->blocks.at[f->block].pinned.count--;
    bool saves = !(l->lifter.read & l->analysis->convention->clobbered);
    if (saves && ir_op(f, node.a) == IR_FRAME &&
        (int64_t)f->nodes[node.a].imm == frame->top - f->pointer_size)
        frame->top -= f->pointer_size;
}

// Small code loads a constant by a push and a pop.
static bool just_pushed(const IrFunc *f, IrRef address) {
    const IrRefs *pinned = &f->blocks.at[f->block].pinned;
    IrRef previous = pinned->count > 1 ? pinned->at[pinned->count - 2] : 0;
    return ir_op(f, previous) == IR_STORE && f->nodes[previous].a == address;
}

void stack_moved(Lifting *l, IrRef before, IrRef access) {
    IrFunc *f = l->f;
    IrRef after = *stack_pointer(l), size;
    if (ir_op(f, access) == IR_STORE && f->nodes[access].a == after) {
        pushed(l, access);
    } else if (after == l->above && l->above) {
        *stack_pointer(l) = after = l->before_allocation;
    } else if (ir_op(f, access) == IR_LOAD && f->nodes[access].a == before &&
               !just_pushed(f, before)) {
        // Any other pop into a scratch register only frees the stack.
        forget(&l->usage, l->lifter.written);
        l->usage.spent |= l->lifter.written;
        f->nodes[access].aux = LOAD_FREES;
    } else if ((size = allocation(l, before))) {
        // A constant may as well make room for arguments, until something takes its address.
        if (ir_op(f, size) == IR_CONST && l->lifter.read == register_bit(l->arch->stack_pointer))
            l->usage.reserved += f->nodes[size].imm;
        else
            allocate_below(l, before, size);
    } else if (l->usage.reserved) {
        IrPlace from = ir_place(f, before), to = ir_place(f, after);
        l->usage.reserved =
            same_base(from, to) ? MAX(l->usage.reserved - (to.offset - from.offset), 0) : 0;
    } else if (l->usage.pushes && ir_op(f, before) == IR_FRAME && ir_op(f, after) == IR_FRAME) {
        int64_t room = (int64_t)(f->nodes[before].imm - f->nodes[after].imm) / f->pointer_size;
        l->usage.pushes = CLAMP(l->usage.pushes + room, 0, MOST_STACK_WORDS);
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

bool stack_skip_probes(Lifting *l) {
    IrFunc *f = l->f;
    IrBlock *block = &f->blocks.at[f->block];
    IrNode test = ir_node(f, l->lifter.operand);
    const BlockState *state = &l->states[f->block];
    if (block->successors.at[0] != f->block || block->predecessors.count != 2 || test.op != IR_NE ||
        ir_op(f, state->entry_stack) != IR_FRAME || *stack_pointer(l) == state->entry_stack)
        return false;
    uint32_t from = block->predecessors.at[block->predecessors.at[0] == f->block];
    for (unsigned reg = 0; reg < l->arch->register_count; reg++) {
        IrRef limit = l->states[from].registers[reg];
        if ((state->phis[reg] != test.a && state->phis[reg] != test.b) ||
            ir_op(f, limit) != IR_FRAME)
            continue;
        *stack_pointer(l) = l->states[f->block].entry_stack = limit;
        l->body->frame.bottom = MIN(l->body->frame.bottom, (int64_t)f->nodes[limit].imm);
        block->pinned.count = 0;
        return true;
    }
    return false;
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
