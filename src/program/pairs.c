// Joins two parameters that are the halves of one double or long long, on 32-bit processors.
//
// Prototypes are solved word by word, since what a word is half of shows only once the function is
// simplified. A pair is joined only where C would put the whole in the same two places.
#include "program/solver.h"

enum { HALF = 4, MOST_PAIRED = 64 };

static bool has(uint64_t starts, uint32_t index) {
    return index < MOST_PAIRED && starts >> index & 1;
}

// Whether a pair may start at this parameter, given those that start at `starts`.
static bool may_start(const Analysis *analysis, const Prototype *prototype, uint64_t starts,
                      uint32_t index) {
    const Convention *convention = analysis->convention;
    if (index + 1 >= MIN(prototype->parameters.count, MOST_PAIRED) ||
        index + 2 == prototype->hidden || index + 1 == prototype->hidden ||
        index + 1 == prototype->named || has(starts, index - 1) || has(starts, index) ||
        has(starts, index + 1))
        return false;
    const Location *low = &prototype->parameters.at[index], *high = low + 1;
    if (low->size != HALF || high->size != HALF || low->type || high->type || low->unused ||
        high->unused || low->is_float != high->is_float)
        return false;
    if (low->reg == ARCH_NO_REGISTER)
        return high->offset == low->offset + HALF &&
               (!convention->aligns_pairs || low->offset % 8 == 0);
    return convention->aligns_pairs && high->reg == low->reg + 1 &&
           argument_index(analysis, low->reg) % 2 == 0;
}

// The index of the parameter that `low` is, if `high` is the next one; else UINT32_MAX.
static uint32_t neighbours(const IrFunc *f, IrRef low, IrRef high) {
    const IrNode *a = &f->nodes[low], *b = &f->nodes[high];
    return a->op == IR_PARAM && b->op == IR_PARAM && b->imm == a->imm + 1 ? a->imm - 1 : UINT32_MAX;
}

static bool add_start(const Analysis *analysis, Body *body, uint32_t index) {
    if (index == UINT32_MAX || !may_start(analysis, &body->prototype, body->pairs, index))
        return false;
    body->pairs |= (uint64_t)1 << index;
    return true;
}

// Whether `high` looks like the upper half of a number whose lower half is `low`.
static bool look_paired(const IrFunc *f, IrRef low, IrRef high) {
    const IrNode *a = &f->nodes[low], *b = &f->nodes[high];
    if (b->op == IR_ASHR)
        return b->a == low && ir_is_const(f, b->b, HALF * 8 - 1);
    return b->op == IR_EXTRACT && b->aux == HALF && ir_size(f, b->a) == 2 * HALF &&
           (a->op == IR_EXTRACT ? a->a == b->a && !a->aux : a->op == ir_op(f, b->a));
}

// The function computes with the whole, hands both halves on to one that does, or gives a whole to
// a callee.
static bool find_own(const Analysis *analysis, Body *body) {
    const IrFunc *f = body->f;
    bool found = false;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_INSERT && node->aux == HALF && ir_op(f, node->a) == IR_ZEXT)
            found |= add_start(analysis, body, neighbours(f, f->nodes[node->a].a, node->b));
        int32_t callee = node->op == IR_CALL ? site_of(body, node)->callee : -1;
        for (uint32_t i = 0; callee >= 0 && i + 1 < node->c; i++)
            if (has(analysis->bodies[callee].pairs, i))
                found |= add_start(analysis, body,
                                   neighbours(f, ir_list(f, ref)[i], ir_list(f, ref)[i + 1]));
            else if (analysis->bodies[callee].f &&
                     !analysis->program->functions.at[callee].is_main &&
                     look_paired(f, ir_list(f, ref)[i], ir_list(f, ref)[i + 1]))
                found |= add_start(analysis, &analysis->bodies[callee], i);
    }
    return found;
}

void analysis_find_pairs(Analysis *analysis) {
    for (bool found = true; found;) {
        found = false;
        for (uint32_t i = analysis->order.count; i-- > 0;) {
            uint32_t function = analysis->order.at[i];
            Body *body = &analysis->bodies[function];
            if (body->f && !analysis->program->functions.at[function].is_main)
                found |= find_own(analysis, body);
        }
    }
}

// Those of the callee, and those that the arguments show where nothing declares them.
static uint64_t pairs_of_call(const Analysis *analysis, const Body *body, const IrFunc *f,
                              IrRef call) {
    const Site *site = site_of(body, &f->nodes[call]);
    uint64_t starts = site->callee >= 0 ? analysis->bodies[site->callee].pairs : 0;
    for (uint32_t i = site->prototype.named; i + 1 < f->nodes[call].c; i++)
        if (look_paired(f, ir_list(f, call)[i], ir_list(f, call)[i + 1]) &&
            may_start(analysis, &site->prototype, starts, i))
            starts |= (uint64_t)1 << i;
    return starts;
}

// How many parameters the first `count` become.
static uint32_t after_joining(uint64_t starts, uint32_t count) {
    uint64_t below = count < MOST_PAIRED ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
    return count - __builtin_popcountll(starts & below);
}

static void join_locations(const Analysis *analysis, Prototype *prototype, uint64_t starts,
                           Arena *arena) {
    Locations old = prototype->parameters;
    prototype->parameters = (Locations){0};
    for (uint32_t i = 0; i < old.count; i++) {
        Location location = old.at[i];
        location.renumbered = (int32_t)(i - prototype->parameters.count);
        if (has(starts, i)) {
            location.size = 2 * HALF;
            location.is_pair = location.reg != ARCH_NO_REGISTER;
            location.upper = old.at[++i].reg;
            location.is_either =
                prototype->variadic || convention_stacks_alike(analysis->convention);
        }
        VEC_PUSH(arena, prototype->parameters, location);
    }
    prototype->named = after_joining(starts, prototype->named);
    prototype->hidden = after_joining(starts, prototype->hidden);
}

static void join_call(const Analysis *analysis, Body *body, IrFunc *f, IrRef *call, Arena *arena) {
    IrNode node = ir_node(f, *call);
    uint64_t starts = pairs_of_call(analysis, body, f, *call);
    if (!starts)
        return;
    Prototype *prototype = &body->sites.at[node.imm].prototype;
    join_locations(analysis, prototype, starts, arena);
    IrRefs list = {0};
    f->site = f->sites[*call];
    for (uint32_t i = 0; i < node.c; i++) {
        IrRef value = ir_list(f, *call)[i];
        Location *location = &prototype->parameters.at[list.count];
        if (has(starts, i))
            value = ir_concat(f, ir_list(f, *call)[++i], value);
        if (list.count >= prototype->named && location->size == 2 * HALF && location->is_either)
            location->is_float |= (ir_ops[ir_op(f, value)].properties & IR_FLOAT_OUT) != 0;
        VEC_PUSH(f->arena, list, value);
    }
    IrRef old = *call;
    *call = ir_add(f, node, list.at, list.count);
    ir_replace(f, old, *call);
}

static void join_parameters(const Analysis *analysis, Body *body, IrFunc *f, Arena *arena) {
    join_locations(analysis, &body->prototype, body->pairs, arena);
    f->site = 0;
    for (IrRef ref = 1, count = f->count; ref < count; ref++) {
        IrNode node = ir_node(f, ref);
        if (node.op != IR_PARAM)
            continue;
        uint32_t index = node.imm - 1;
        bool is_high = has(body->pairs, index - 1);
        const Location *location =
            &body->prototype.parameters.at[after_joining(body->pairs, index)];
        IrNode joined = {.op = IR_PARAM,
                         .size = location->size,
                         .aux = location->reg == ARCH_NO_REGISTER ? IR_STACK : location->reg,
                         .imm = location - body->prototype.parameters.at + 1};
        // It must not be interned as an old one that has yet to be replaced.
        IrRef made = ir_add(f, joined, NULL, 0);
        ir_replace(f, ref, ir_extract(f, made, is_high ? HALF : 0, node.size));
    }
}

IrFunc *analysis_join_pairs(const Analysis *analysis, Body *body, Arena *arena, Arena *scratch) {
    bool any = body->pairs;
    for (IrRef ref = 1; ref < body->f->count && !any; ref++)
        any = ir_op(body->f, ref) == IR_CALL && pairs_of_call(analysis, body, body->f, ref);
    if (!any)
        return NULL;
    IrFunc *f = ir_clone(scratch, body->f);
    VEC_EACH (block, f->blocks)
        VEC_EACH (ref, block->pinned)
            if (ir_op(f, *ref) == IR_CALL)
                join_call(analysis, body, f, ref, arena);
    if (body->pairs)
        join_parameters(analysis, body, f, arena);
    return opt_simplify(f, OPT_USE_UNDEFINED);
}
