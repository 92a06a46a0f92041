// How many bytes of arguments a callee takes off the stack, where conventions differ on that.
//
// For a callee that we can't see, the code after the call suggests it: what the caller does not
// free, the callee has. A guess that leaves the stack unbalanced is corrected, and the function
// is lifted again.
#include "program/discover/values.h"
#include "program/lifting.h"

enum { LOOK_AHEAD = 48, UNKNOWN = -1 };

static int known_pops(const Program *program, uint64_t target) {
    const Function *callee = program_function_at(program, target);
    if (callee && !callee->failure && !function_is_resolver(callee))
        return callee->pops;
    return program_import_pops(program, target);
}

// What the straight code after a call does to the stack pointer.
typedef struct {
    int64_t freed;    // the most that it rises, with the pops of later calls
    int64_t at_call;  // where it is at the next call that must find it aligned
    int64_t restored; // how far the first move lowers it, with no push
} Sequel;

static Sequel read_sequel(const Lifting *l, uint64_t address) {
    const Program *program = l->analysis->program;
    RegisterSet stack = register_bit(l->arch->stack_pointer);
    RegisterSet scratch = l->analysis->convention->clobbered | stack;
    Sequel sequel = {0};
    int64_t depth = 0, at_call = 0;
    bool first = true;
    Values v;
    values_start(&v, l->arch, program->image, l->f->arena);
    IrFunc *f = v.lifter.f;
    IrRef *pointer = &v.lifter.registers[l->arch->stack_pointer];
    Instruction next;
    for (unsigned i = 0; i < LOOK_AHEAD && l->arch->decode(f->image, address, &next); i++) {
        uint32_t effects = f->blocks.at[0].pinned.count;
        if (next.flow == FLOW_CALL) {
            uint64_t target = program_target(program, &next);
            int64_t pops = known_pops(program, target);
            if (l->analysis->convention->pops_result_address &&
                !program_function_at(program, target)) {
                sequel.at_call = depth;
                break;
            }
            *pointer = ir_binary_const(f, IR_ADD, *pointer,
                                       pops == UNKNOWN ? MAX(at_call - depth, 0) : pops);
        } else if (next.flow == FLOW_RETURN || next.flow == FLOW_TRAP ||
                   (next.flow == FLOW_JUMP && next.indirect) ||
                   (next.writes & stack && next.writes & ~scratch)) {
            break;
        } else if (next.flow == FLOW_NEXT) {
            values_run(&v, address);
        }
        if (!values_depth(&v, &depth))
            break;
        if (first && (depth || next.flow == FLOW_CALL)) {
            sequel.restored = f->blocks.at[0].pinned.count == effects ? -depth : 0;
            first = false;
        }
        at_call = next.flow == FLOW_CALL ? depth : MAX(at_call, depth);
        sequel.freed = MAX(sequel.freed, depth);
        address = next.flow == FLOW_JUMP ? next.target : address + next.length;
    }
    return sequel;
}

static PopGuess first_guess(const Lifting *l, uint64_t next) {
    int64_t word = l->f->pointer_size, pending = l->usage.pending * word;
    PopGuess guess = {.address = next, .most = word};
    Sequel sequel = read_sequel(l, next);
    if (l->analysis->convention->pops_result_address) {
        bool is_short = sequel.at_call &&
                        (sequel.at_call + word) % l->analysis->convention->stack_alignment == 0;
        guess.pops = is_short || (!pending && sequel.restored == word) ? word : 0;
        return guess;
    }
    // Code that stores its arguments rather than push them makes the room again.
    guess.pops = pending ? MAX(pending - sequel.freed, 0) : MAX(sequel.restored, 0);
    guess.pops = MIN(guess.pops, MOST_STACK_WORDS) & -word;
    guess.most = MAX(pending, guess.pops);
    return guess;
}

unsigned pops_of_call(Lifting *l, IrRef target, uint64_t next) {
    const Program *program = l->analysis->program;
    IrNode node = ir_node(l->f, target);
    int pops =
        node.op == IR_ADDR ? known_pops(program, program_resolve(program, node.imm)) : UNKNOWN;
    if (pops != UNKNOWN)
        return pops;
    uint32_t index = 0;
    while (index < l->guesses.count && l->guesses.at[index].address != next)
        index++;
    if (index == l->guesses.count)
        VEC_PUSH(l->arena, l->guesses, first_guess(l, next));
    l->guesses.at[index].previous = l->last_guess;
    l->last_guess = index + 1;
    return l->guesses.at[index].pops;
}

// Has one of the guesses from `last` back, short of `common`, pop that many bytes more.
static bool shift(Lifting *l, uint32_t last, uint32_t common, int64_t bytes) {
    // All or nothing is likelier than some.
    for (unsigned any = 0; any < 2; any++) {
        for (uint32_t at = last; at && at != common; at = l->guesses.at[at - 1].previous) {
            PopGuess *guess = &l->guesses.at[at - 1];
            int64_t pops = guess->pops + bytes;
            if (guess->corrected || pops < 0 || pops > guess->most ||
                (!any && pops && pops != guess->most))
                continue;
            guess->pops = pops;
            return guess->corrected = true;
        }
    }
    return false;
}

static uint32_t last_common(const Lifting *l, uint32_t a, uint32_t b) {
    for (; a; a = l->guesses.at[a - 1].previous)
        for (uint32_t at = b; at; at = l->guesses.at[at - 1].previous)
            if (at == a)
                return a;
    return 0;
}

// Makes the stack pointers at two points equal, by the guesses that lead to only one of them.
static bool reconcile(Lifting *l, IrRef a, uint32_t a_guess, IrRef b, uint32_t b_guess) {
    const IrFunc *f = l->f;
    if (a == b || ir_op(f, a) != IR_FRAME || ir_op(f, b) != IR_FRAME)
        return false;
    int64_t bytes = (int64_t)(f->nodes[b].imm - f->nodes[a].imm);
    uint32_t common = last_common(l, a_guess, b_guess);
    return shift(l, a_guess, common, bytes) || shift(l, b_guess, common, -bytes);
}

bool pops_correct(Lifting *l, const Indices *order) {
    IrFunc *f = l->f;
    unsigned sp = l->arch->stack_pointer;
    for (uint32_t i = 1; l->guesses.count && i < order->count; i++) {
        const IrBlock *block = &f->blocks.at[order->at[i]];
        const BlockState *state = &l->states[order->at[i]];
        const BlockState *first = &l->states[block->predecessors.at[0]];
        VEC_EACH (from, block->predecessors)
            if (reconcile(l, l->states[*from].registers[sp], l->states[*from].last_guess,
                          first->registers[sp], first->last_guess))
                return true;
        if (ir_op(f, block->exit) == IR_RETURN &&
            reconcile(l, state->registers[sp], state->last_guess, ir_leaf(f, IR_FRAME, 0), 0))
            return true;
    }
    return false;
}
