#include "decompile/schedule.h"

// In tokens.
enum { DEFINITION_COST = 4, LONGEST_EXPRESSION = 48, LONGEST_ADDRESS = 12, SIMPLEST_TEST = 4 };
enum { SHORT_EXPRESSION = 7 };
enum { VECTOR = 16 }; // bytes
// How far a load or call may move to its use.
enum { FARTHEST_MOVE = 32 };

typedef struct {
    uint32_t uses;   // in the IR
    uint32_t prints; // how often its value is mentioned in the C
    uint32_t block;  // the nearest that dominates those mentions
    IrRef user;
    IrRef latest;      // the last phi or pinned node that it is computed from
    uint32_t position; // among its block's steps; of its statement, once it is inside one
    uint32_t chained;  // how many of its uses only add more lanes to it
    uint16_t cost;
    bool absorbs;     // its expression holds the only use of a pinned node
    bool as_value;    // not only an address
    bool conditional; // it may be printed where C does not evaluate it
    bool feeds_phi;
    bool placed;
} Facts;

typedef struct {
    Schedule *schedule;
    IrFunc *f;
    Facts *facts;
} Planner;

static uint32_t meeting(const IrFunc *f, uint32_t a, uint32_t b) {
    while (a != b) {
        if (f->blocks.at[a].depth > f->blocks.at[b].depth)
            a = f->blocks.at[a].dominator;
        else
            b = f->blocks.at[b].dominator;
    }
    return a;
}

bool schedule_is_variable(const Schedule *schedule, IrRef ref, Point point) {
    if (!(schedule->marks[ref] & NODE_LATE))
        return schedule->marks[ref] & NODE_NAMED;
    uint32_t home = schedule->homes[ref];
    return home == point.block ? point.at_end : meeting(schedule->f, home, point.block) == home;
}

static void redirect(IrFunc *f, uint32_t from, uint32_t to, uint32_t via) {
    Indices *successors = &f->blocks.at[from].successors;
    successors->at[indices_find(successors, to)] = via;
    IrBlock *block = &f->blocks.at[via];
    block->dominator = block->predecessors.count ? meeting(f, block->dominator, from) : from;
    block->depth = f->blocks.at[block->dominator].depth + 1;
    VEC_PUSH(f->arena, block->predecessors, from);
}

// Gives the assignments of phis a block of their own, which edges with the same values share.
static void split_edges(IrFunc *f, uint32_t to, uint32_t old_count) {
    enum { WINDOW = 16 }; // keeps the search for twins linear
    for (uint32_t i = 0; i < f->blocks.at[to].predecessors.count; i++) {
        Indices *predecessors = &f->blocks.at[to].predecessors;
        uint32_t from = predecessors->at[i], twin = 0;
        if (ir_op(f, f->blocks.at[from].exit) == IR_GOTO)
            continue;
        for (uint32_t j = i > WINDOW ? i - WINDOW : 0; j < i && !twin; j++) {
            uint32_t other = predecessors->at[j];
            if (other >= old_count &&
                (f->blocks.at[other].predecessors.at[0] < to) == (from < to) &&
                ir_same_inputs(f, to, from, other))
                twin = other;
        }
        if (twin) {
            redirect(f, from, to, twin);
            ir_remove_predecessor(f, to, from);
            i--;
            continue;
        }
        uint32_t via = ir_add_block(f, f->blocks.at[from].address);
        f->site = f->sites[f->blocks.at[from].exit];
        ir_set_exit(f, via, IR_GOTO, 0);
        VEC_PUSH(f->arena, f->blocks.at[via].successors, to);
        f->blocks.at[to].predecessors.at[i] = via;
        redirect(f, from, to, via);
    }
}

static bool is_pinned(const IrFunc *f, IrRef ref) {
    return ir_properties(f, &f->nodes[ref]) & IR_PINNED;
}

static bool is_floating(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    return ir_ops[node->op].operands && !(ir_properties(f, node) & (IR_PINNED | IR_EXIT));
}

static bool is_step_of_phi(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    return node->op == IR_ADD && ir_op(f, node->a) == IR_PHI && ir_op(f, node->b) == IR_CONST;
}

static bool is_cheap(const Facts *facts, uint32_t prints) {
    return !facts->absorbs &&
           (uint64_t)facts->cost * prints <= (uint64_t)facts->cost + prints + DEFINITION_COST;
}

// Whether it puts lanes together.
static bool is_chain(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    return node->op == IR_INSERT ? node->aux && node->size % 4 == 0
                                 : node->op == IR_ZEXT && is_chain(f, node->a);
}

// Part of a vector has no variable, so that the whole can be printed from its lanes.
static bool is_link(const Planner *p, IrRef ref) {
    return p->facts[ref].chained == p->facts[ref].uses && is_chain(p->f, ref);
}

static unsigned own_cost(const IrFunc *f, const IrNode *node) {
    switch (node->op) {
    case IR_ZEXT:
    case IR_SEXT:
    case IR_RESULT: return 0;
    case IR_EXTRACT: return ir_size(f, node->a) == VECTOR ? 0 : node->aux ? 4 : 1;
    case IR_INSERT: return node->size == VECTOR || is_chain(f, node->a) ? 0 : 12;
    case IR_SELECT: return 4;
    case IR_MUL: return ir_op(f, node->b) == IR_CONST && node->size == f->pointer_size ? 0 : 1;
    default: return ir_ops[node->op].operands == 1 ? 3 : 1;
    }
}

// Operands first: what each expression would cost to print, and what it waits for.
static void measure(const Planner *p) {
    const IrFunc *f = p->f;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        Facts *facts = &p->facts[ref];
        bool pinned = is_pinned(f, ref);
        facts->cost = 1;
        facts->latest = pinned || node->op == IR_PHI ? ref : 0;
        if (!facts->uses || (!pinned && !is_floating(f, ref)))
            continue;
        unsigned cost = own_cost(f, node);
        for (uint32_t i = 0, count = ir_operand_count(node); i < count; i++) {
            IrRef operand = ir_operand(f, node, i);
            const Facts *of = &p->facts[operand];
            bool alone = of->uses == 1 && !(p->schedule->marks[operand] & NODE_NAMED) &&
                         node->op != IR_RESULT;
            cost += alone || is_cheap(of, of->uses) ? of->cost : 1;
            facts->absorbs |= alone && of->absorbs;
            facts->latest = MAX(facts->latest, of->latest);
        }
        facts->absorbs |= pinned;
        facts->cost = MIN(cost, UINT16_MAX);
        if (is_link(p, ref))
            continue;
        if (cost > LONGEST_EXPRESSION && node->size && !(ir_ops[node->op].properties & IR_BOOLEAN))
            p->schedule->marks[ref] |= NODE_NAMED;
        if (cost > 4 * LONGEST_EXPRESSION && node->size)
            p->schedule->marks[ref] |= NODE_NAMED;
    }
}

static void mention(const Planner *p, IrRef ref, IrRef user, uint32_t block, uint32_t times) {
    Facts *facts = &p->facts[ref];
    facts->block = facts->prints ? meeting(p->f, facts->block, block) : block;
    facts->prints = MIN((uint64_t)facts->prints + times, UINT16_MAX);
    facts->user = user;
}

static void mention_phi_inputs(const Planner *p, uint32_t index, uint32_t old_count) {
    const IrFunc *f = p->f;
    const IrBlock *block = &f->blocks.at[index];
    uint8_t *marks = p->schedule->marks;
    VEC_EACH (phi, block->phis) {
        marks[*phi] |= NODE_NAMED;
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            IrRef input = ir_list(f, *phi)[i];
            uint32_t from = block->predecessors.at[i];
            const IrBlock *edge = &f->blocks.at[from];
            Facts *facts = &p->facts[input];
            mention(p, input, *phi, from, 1);
            facts->as_value = facts->feeds_phi = true;
            if (from >= old_count && edge->predecessors.count == 1 && edge->dominator >= index &&
                ir_op(f, f->blocks.at[edge->dominator].exit) == IR_BRANCH && !marks[input] &&
                is_floating(f, input) && (facts->uses == 1 || is_step_of_phi(f, input))) {
                marks[input] = NODE_NAMED | NODE_LATE;
                p->schedule->homes[input] = edge->dominator;
            }
        }
    }
}

// Whether all but one of its operands are constants, so that it only adjusts that one.
static bool adjusts(const IrFunc *f, const IrNode *node) {
    return !(ir_ops[node->op].properties & IR_BOOLEAN) &&
           (ir_ops[node->op].operands == 1 || ir_op(f, node->b) == IR_CONST);
}

// Unoptimised code computes an expression just where the source has it.
static bool is_computed_apart(const IrFunc *f, IrRef ref, uint32_t home) {
    const IrBlock *block = &f->blocks.at[home];
    return f->keeps_blocks && f->sites[ref] > f->sites[block->exit];
}

static void place_floating(const Planner *p, IrRef ref) {
    const IrFunc *f = p->f;
    const IrNode *node = &f->nodes[ref];
    Facts *facts = &p->facts[ref];
    uint8_t *marks = &p->schedule->marks[ref];
    uint32_t *homes = p->schedule->homes;
    if (*marks & NODE_LATE || node->op == IR_RESULT)
        return;
    homes[ref] = facts->block;
    bool is_address = !facts->as_value;
    bool tests_variables =
        ir_ops[node->op].properties & IR_BOOLEAN && !facts->absorbs && facts->cost <= SIMPLEST_TEST;
    bool repeats = is_cheap(facts, facts->prints) || tests_variables || is_link(p, ref) ||
                   (is_address && (facts->absorbs ? adjusts(f, node) && is_pinned(f, node->a)
                                                  : facts->cost <= LONGEST_ADDRESS));
    bool is_apart =
        !facts->absorbs && facts->cost <= SHORT_EXPRESSION && is_computed_apart(f, ref, homes[ref]);
    if (facts->prints > 1 && !is_apart &&
        (!repeats || (facts->feeds_phi && !is_step_of_phi(f, ref) && node->op != IR_ZEXT &&
                      node->op != IR_SEXT)))
        *marks |= NODE_NAMED;
    // A variable is needed between the blocks anyway, and it may as well hold the finished value.
    if (facts->absorbs && homes[facts->latest] != homes[ref] && !is_link(p, ref) &&
        (*marks & NODE_NAMED ||
         (!is_address && adjusts(f, node) && ir_size(f, node->a) >= node->size))) {
        *marks |= NODE_NAMED;
        homes[ref] = homes[facts->latest];
    }
}

static bool is_conditional_operand(const IrNode *node, uint32_t index) {
    return index && (node->op == IR_SELECT ||
                     (node->size == 1 && (node->op == IR_AND || node->op == IR_OR)));
}

// Users first: where each value is wanted, and so whether it has a variable.
static void place(const Planner *p) {
    const IrFunc *f = p->f;
    for (IrRef ref = f->count - 1; ref; ref--) {
        const IrNode *node = &f->nodes[ref];
        const Facts *facts = &p->facts[ref];
        if (!facts->uses || node->op == IR_PHI)
            continue;
        bool floating = is_floating(f, ref);
        if (floating)
            place_floating(p, ref);
        bool named = p->schedule->marks[ref] & NODE_NAMED, repeated = floating && !named;
        for (uint32_t i = 0, count = ir_operand_count(node); i < count; i++) {
            IrRef operand = ir_operand(f, node, i);
            Facts *of = &p->facts[operand];
            mention(p, operand, ref, repeated ? facts->block : p->schedule->homes[ref],
                    repeated ? facts->prints : 1);
            bool sums = node->op == IR_ADD || node->op == IR_SUB || node->op == IR_MUL;
            of->as_value |= sums ? !repeated || facts->as_value
                                 : i || (node->op != IR_LOAD && node->op != IR_STORE);
            of->conditional |= is_conditional_operand(node, i) || (!named && facts->conditional);
        }
    }
}

// Appends `ref` if it is a statement of this block, after those that its expression reads.
static void add_step(const Planner *p, uint32_t block, IrRef ref, bool is_root) {
    const IrFunc *f = p->f;
    const IrNode *node = &f->nodes[ref];
    uint8_t marks = p->schedule->marks[ref];
    bool named = marks & NODE_NAMED;
    if (p->facts[ref].placed || (!is_root && (!is_floating(f, ref) || marks & NODE_LATE)) ||
        (named && p->schedule->homes[ref] != block))
        return;
    for (uint32_t i = 0, count = ir_operand_count(node); i < count; i++)
        add_step(p, block, ir_operand(f, node, i), false);
    if (named || is_root) {
        IrRefs *steps = &p->schedule->steps[block];
        p->facts[ref].placed = true;
        p->facts[ref].position = steps->count;
        VEC_PUSH(f->arena, *steps, ref);
    }
}

// `named` lists the block's floating nodes that have variables.
static void order_block(const Planner *p, uint32_t block, const IrRefs *named,
                        const IrRefs *followers) {
    const IrFunc *f = p->f;
    const uint8_t *marks = p->schedule->marks;
    VEC_EACH (ref, f->blocks.at[block].pinned) {
        if (!p->facts[*ref].uses)
            continue;
        add_step(p, block, *ref, true);
        VEC_EACH (follower, followers[*ref])
            add_step(p, block, *follower, false);
    }
    // Last come the values that replace a variable, and of those the plain steps of counters.
    for (unsigned turn = 0; turn < 4; turn++) {
        VEC_EACH (ref, *named) {
            bool late = marks[*ref] & NODE_LATE;
            if (turn == (late ? 2U + is_step_of_phi(f, *ref) : p->facts[*ref].feeds_phi))
                add_step(p, block, *ref, true);
        }
    }
}

static unsigned effects(const IrFunc *f, IrRef ref) {
    unsigned properties = ir_properties(f, &f->nodes[ref]);
    if (!(properties & IR_PINNED) || (ir_op(f, ref) == IR_CALL && !(properties & IR_READS)))
        return 0;
    return properties & IR_WRITES || ir_op(f, ref) == IR_ALLOCA ? IR_WRITES : IR_READS;
}

static bool apart(const IrFunc *f, IrRef load, IrRef store) {
    if (ir_op(f, load) != IR_LOAD || ir_op(f, store) != IR_STORE)
        return false;
    IrPlace from = ir_place(f, f->nodes[load].a), to = ir_place(f, f->nodes[store].a);
    if (from.space != to.space || from.base != to.base)
        return from.space != IR_NONE && to.space != IR_NONE;
    uint64_t distance = (uint64_t)to.offset - (uint64_t)from.offset;
    return distance >= ir_size(f, load) && -distance >= ir_size(f, f->nodes[store].b);
}

static bool encloses(const Planner *p, IrRef outer, IrRef ref) {
    while (ref < outer && ir_op(p->f, ref) != IR_PHI && p->facts[ref].user)
        ref = p->facts[ref].user;
    return ref == outer;
}

// Moves a pinned node into its one user's statement, if no effect can tell.
static bool sink(const Planner *p, const IrRefs *steps, uint32_t position) {
    const IrFunc *f = p->f;
    IrRef ref = steps->at[position], user = p->facts[ref].user;
    Facts *facts = &p->facts[ref];
    unsigned own = effects(f, ref);
    if (facts->prints != 1 || facts->block != p->schedule->homes[ref] || !ir_size(f, ref) ||
        p->schedule->marks[ref] & NODE_NAMED || ir_op(f, ref) == IR_ALLOCA ||
        (facts->conditional && own == IR_WRITES))
        return false;
    while (is_floating(f, user) && !p->facts[user].placed)
        user = p->facts[user].user;
    uint32_t root = p->facts[user].placed ? p->facts[user].position : steps->count;
    if (root - position > FARTHEST_MOVE)
        return false;
    for (uint32_t i = position + 1; i <= root && i < steps->count; i++) {
        IrRef other = steps->at[i];
        unsigned theirs = effects(f, other);
        if (theirs && (own | theirs) & IR_WRITES && p->facts[other].position <= root &&
            !encloses(p, other, ref) && !apart(f, ref, other))
            return false;
    }
    facts->position = root;
    return true;
}

static void sink_all(const Planner *p, IrRefs *steps) {
    for (uint32_t i = steps->count; i-- > 0;) {
        IrRef ref = steps->at[i];
        if (is_pinned(p->f, ref) && !sink(p, steps, i) && p->facts[ref].prints)
            p->schedule->marks[ref] |=
                NODE_NAMED |
                (p->facts[ref].prints == 2 && !p->facts[ref].feeds_phi ? NODE_READ_TWICE : 0);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < steps->count; i++)
        if (p->facts[steps->at[i]].position == i)
            steps->at[kept++] = steps->at[i];
    steps->count = kept;
}

static void plan(Schedule *schedule, const uint32_t *uses, uint32_t old_count) {
    IrFunc *f = schedule->f;
    Planner p = {schedule, f, ARENA_NEW(f->arena, Facts, f->count)};
    for (IrRef ref = 1; ref < f->count; ref++) {
        // An effect counts itself.
        bool writes = ir_properties(f, &f->nodes[ref]) & IR_WRITES;
        p.facts[ref].uses = writes ? MAX(uses[ref] - 1, 1) : uses[ref];
        const IrNode *node = &f->nodes[ref];
        if (uses[ref] && f->pointer_size == 8 && is_chain(f, ref))
            for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
                p.facts[node->in[i]].chained++;
        schedule->marks[ref] &= NODE_NEVER_LATE;
        schedule->marks[ref] |= ir_op(f, ref) == IR_PARAM ? NODE_NAMED : 0;
        schedule->marks[ref] |= schedule->kin && schedule->kin[ref].is_named ? NODE_NAMED : 0;
    }
    measure(&p);
    for (uint32_t index = 0; index < f->blocks.count; index++)
        mention_phi_inputs(&p, index, old_count);
    place(&p);
    IrRefs *named = ARENA_NEW(f->arena, IrRefs, f->blocks.count);
    IrRefs *followers = ARENA_NEW(f->arena, IrRefs, f->count);
    for (IrRef ref = 1; ref < f->count; ref++) {
        if (!(schedule->marks[ref] & NODE_NAMED) || !is_floating(f, ref))
            continue;
        VEC_PUSH(f->arena, named[schedule->homes[ref]], ref);
        if (p.facts[ref].absorbs)
            VEC_PUSH(f->arena, followers[p.facts[ref].latest], ref);
    }
    schedule->steps = ARENA_NEW(f->arena, IrRefs, f->blocks.count);
    for (uint32_t index = 0; index < f->blocks.count; index++) {
        order_block(&p, index, &named[index], followers);
        sink_all(&p, &schedule->steps[index]);
    }
}

// A late value that can't replace its phi's variable is better left on its edge.
static bool withdraw_late(Schedule *schedule) {
    const IrFunc *f = schedule->f;
    bool any = false;
    VEC_EACH (block, f->blocks) {
        VEC_EACH (phi, block->phis) {
            for (uint32_t i = 0; i < block->predecessors.count; i++) {
                IrRef input = ir_list(f, *phi)[i];
                if (schedule->marks[input] & NODE_LATE &&
                    f->blocks.at[block->predecessors.at[i]].dominator == schedule->homes[input] &&
                    schedule->webs[input] != schedule->webs[*phi] &&
                    (!is_step_of_phi(f, input) || f->nodes[input].a == *phi)) {
                    schedule->marks[input] |= NODE_NEVER_LATE;
                    any = true;
                }
            }
        }
    }
    return any;
}

Schedule schedule_new(IrFunc *f, const Kin *kin, Shareable *shareable, const void *context) {
    uint32_t old_count = f->blocks.count, *uses = ir_count_uses(f);
    ir_dominators(f);
    for (uint32_t index = 0; index < old_count; index++) {
        IrRefs *phis = &f->blocks.at[index].phis;
        uint32_t kept = 0;
        VEC_EACH (phi, *phis)
            if (uses[*phi])
                phis->at[kept++] = *phi;
        phis->count = kept;
        if (kept)
            split_edges(f, index, old_count);
    }
    uses = f->blocks.count > old_count ? ir_count_uses(f) : uses;
    Schedule schedule = {.f = f,
                         .kin = kin,
                         .marks = ARENA_NEW(f->arena, uint8_t, f->count),
                         .homes = ARENA_NEW(f->arena, uint32_t, f->count),
                         .webs = ARENA_NEW(f->arena, IrRef, f->count)};
    for (uint32_t index = 0; index < f->blocks.count; index++) {
        const IrBlock *block = &f->blocks.at[index];
        VEC_EACH (ref, block->phis)
            schedule.homes[*ref] = index;
        VEC_EACH (ref, block->pinned)
            schedule.homes[*ref] = index;
        schedule.homes[block->exit] = index;
    }
    plan(&schedule, uses, old_count);
    schedule_coalesce(&schedule, shareable, context);
    if (withdraw_late(&schedule)) {
        plan(&schedule, uses, old_count);
        schedule_coalesce(&schedule, shareable, context);
    }
    return schedule;
}
