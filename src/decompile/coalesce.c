// Gives a phi and its inputs one variable wherever their lives do not overlap.
//
// Time runs through the blocks in the order of their numbers. Each step has two ticks: it reads on
// the first and writes on the second.
#include "decompile/schedule.h"

typedef struct {
    uint32_t start, end;
} Interval;
typedef VEC(Interval) Life;

typedef struct {
    uint32_t block, tick;
} Read;

typedef struct {
    bool is_parameter;
    uint32_t born;
    VEC(Read) reads;
    Life life;
} Variable;

typedef struct {
    Schedule *schedule;
    const IrFunc *f;
    Variable **variables; // by node, for phis and their inputs
    uint32_t *starts;     // by block, with one more for the end
    IrRef *live_out;      // by block: the last variable that was found live there
} Coalescer;

static void want(const Coalescer *c, IrRef ref) {
    if (c->variables[ref] || !(c->schedule->marks[ref] & NODE_NAMED))
        return;
    c->variables[ref] = ARENA_NEW(c->f->arena, Variable, 1);
    c->variables[ref]->is_parameter = ir_op(c->f, ref) == IR_PARAM;
    c->variables[ref]->born = c->starts[c->schedule->homes[ref]];
}

static void read_operands(const Coalescer *c, IrRef ref, Point point, uint32_t tick);

static void read_value(const Coalescer *c, IrRef ref, Point point, uint32_t tick) {
    if (!schedule_is_variable(c->schedule, ref, point))
        read_operands(c, ref, point, tick);
    else if (c->variables[ref])
        VEC_PUSH(c->f->arena, c->variables[ref]->reads, (Read){point.block, tick});
}

static void read_operands(const Coalescer *c, IrRef ref, Point point, uint32_t tick) {
    const IrNode *node = &c->f->nodes[ref];
    for (uint32_t i = 0, count = ir_operand_count(node); i < count; i++)
        read_value(c, ir_operand(c->f, node, i), point, tick);
}

static void read_block(const Coalescer *c, uint32_t index) {
    const IrFunc *f = c->f;
    const IrBlock *block = &f->blocks.at[index];
    uint32_t tick = c->starts[index];
    VEC_EACH (step, c->schedule->steps[index]) {
        read_operands(c, *step, (Point){index, false}, tick);
        if (c->variables[*step])
            c->variables[*step]->born = tick + 1;
        tick += 2;
    }
    read_operands(c, block->exit, (Point){index, true}, tick);
    if (ir_op(f, block->exit) != IR_GOTO)
        return;
    const IrBlock *next = &f->blocks.at[block->successors.at[0]];
    uint32_t edge = next->phis.count ? indices_find(&next->predecessors, index) : 0;
    VEC_EACH (phi, next->phis)
        read_value(c, ir_list(f, *phi)[edge], (Point){index, true}, tick);
}

static int by_start(const void *left, const void *right) {
    const Interval *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void append(Arena *arena, Life *life, Interval next) {
    Interval *last = life->count ? &life->at[life->count - 1] : NULL;
    if (last && next.start <= last->end)
        last->end = MAX(last->end, next.end);
    else
        VEC_PUSH(arena, *life, next);
}

// Walks back from each read to the definition.
static void find_life(const Coalescer *c, IrRef ref, Life *pieces) {
    Arena *arena = c->f->arena;
    Variable *variable = c->variables[ref];
    uint32_t home = c->schedule->homes[ref];
    pieces->count = 0;
    VEC_PUSH(arena, *pieces, (Interval){variable->born, variable->born + 1});
    while (variable->reads.count) {
        Read read = variable->reads.at[--variable->reads.count];
        VEC_PUSH(
            arena, *pieces,
            (Interval){read.block == home ? variable->born : c->starts[read.block], read.tick + 1});
        if (read.block == home)
            continue;
        VEC_EACH (from, c->f->blocks.at[read.block].predecessors) {
            if (c->live_out[*from] != ref)
                VEC_PUSH(arena, variable->reads, (Read){*from, c->starts[*from + 1] - 1});
            c->live_out[*from] = ref;
        }
    }
    qsort(pieces->at, pieces->count, sizeof(Interval), by_start);
    VEC_EACH (piece, *pieces)
        append(arena, &variable->life, *piece);
}

static bool overlap(const Life *a, const Life *b) {
    for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
        if (a->at[i].end <= b->at[j].start)
            i++;
        else if (b->at[j].end <= a->at[i].start)
            j++;
        else
            return true;
    }
    return false;
}

// Merges from the back, so that a large life grows in place.
static void absorb(Arena *arena, Life *into, const Life *from) {
    uint32_t i = into->count, j = from->count;
    VEC_EACH (piece, *from)
        VEC_PUSH(arena, *into, *piece);
    for (uint32_t end = into->count; j;)
        into->at[--end] =
            i && into->at[i - 1].start > from->at[j - 1].start ? into->at[--i] : from->at[--j];
}

static IrRef web_of(IrRef *webs, IrRef ref) {
    while (webs[ref] != ref)
        ref = webs[ref] = webs[webs[ref]];
    return ref;
}

static void try_sharing(const Coalescer *c, IrRef a, IrRef b) {
    IrRef *webs = c->schedule->webs;
    a = web_of(webs, a);
    b = web_of(webs, b);
    Variable *first = c->variables[a], *second = c->variables[b];
    if (a == b || overlap(&first->life, &second->life))
        return;
    if (first->life.count < second->life.count) {
        Life larger = second->life;
        second->life = first->life;
        first->life = larger;
    }
    absorb(c->f->arena, &first->life, &second->life);
    second->life = first->life;
    // A parameter's variable exists already.
    if (second->is_parameter)
        webs[a] = b;
    else
        webs[b] = a;
}

static void share_kin(const Coalescer *c, Shareable *shareable, const void *context) {
    IrRef *leaders = ARENA_NEW(c->f->arena, IrRef, c->f->count);
    for (IrRef ref = 1; ref < c->f->count; ref++) {
        IrRef first = c->schedule->kin[ref].first, *leader = &leaders[first];
        if (!first || !c->variables[ref])
            continue;
        *leader = *leader ? *leader : ref;
        bool has_parameter = c->variables[web_of(c->schedule->webs, ref)]->is_parameter;
        if (!has_parameter && shareable(context, ref, *leader))
            try_sharing(c, *leader, ref);
    }
}

void schedule_coalesce(Schedule *schedule, Shareable *shareable, const void *context) {
    const IrFunc *f = schedule->f;
    IrRefs phis = {0};
    for (IrRef ref = 0; ref < f->count; ref++)
        schedule->webs[ref] = ref;
    for (uint32_t index = f->blocks.count; index-- > 0;)
        VEC_EACH (phi, f->blocks.at[index].phis)
            VEC_PUSH(f->arena, phis, *phi);
    const Kin *kin = schedule->kin;
    if (!phis.count && !kin)
        return;
    Coalescer c = {schedule, f, ARENA_NEW(f->arena, Variable *, f->count),
                   ARENA_NEW(f->arena, uint32_t, f->blocks.count + 1),
                   ARENA_NEW(f->arena, IrRef, f->blocks.count)};
    for (uint32_t index = 0; index < f->blocks.count; index++)
        c.starts[index + 1] = c.starts[index] + 2 * schedule->steps[index].count + 2;
    VEC_EACH (phi, phis) {
        want(&c, *phi);
        for (uint32_t i = 0; i < f->nodes[*phi].c; i++)
            want(&c, ir_list(f, *phi)[i]);
    }
    for (IrRef ref = 1; kin && ref < f->count; ref++)
        if (kin[ref].first)
            want(&c, ref);
    for (uint32_t index = 0; index < f->blocks.count; index++)
        read_block(&c, index);
    Life pieces = {0};
    for (IrRef ref = 1; ref < f->count; ref++)
        if (c.variables[ref])
            find_life(&c, ref, &pieces);
    // What a loop carries matters most, and it comes from later nodes.
    for (unsigned forward = 0; forward < 2; forward++) {
        VEC_EACH (phi, phis) {
            for (uint32_t i = 0; i < f->nodes[*phi].c; i++) {
                IrRef input = ir_list(f, *phi)[i];
                if (c.variables[input] && (input < *phi) == forward &&
                    shareable(context, *phi, input))
                    try_sharing(&c, *phi, input);
            }
        }
    }
    if (kin)
        share_kin(&c, shareable, context);
    for (IrRef ref = 1; ref < f->count; ref++)
        schedule->webs[ref] = web_of(schedule->webs, ref);
}
