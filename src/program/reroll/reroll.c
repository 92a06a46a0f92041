// Finds the widened loops, and guesses the plain loop of each.
#include "program/reroll/reroll.h"

enum {
    MOST_ENTRIES = 8,     // dominators of the widened loop that its region may start at
    MOST_EXITS = 6,       // places where it may end
    MOST_GUESSES = 12,    // at what the loop carries
    LARGEST_STRIDE = 4,   // of the count, for each turn
    LARGEST_FIRST = 64,   // count with which the region is entered
    LARGEST_WIDEST = 160, // count that first reaches the widened loop
    BUDGET = 1500000,     // operations for each loop
};

// A value that the plain loop carries, and whose next value is still to be chosen.
typedef struct {
    IrRef phi;
    IrRefs choices; // the likeliest last
} Carried;

typedef struct {
    const Region *region;
    IrFunc *f;
    Run runs[2];
    int64_t least; // count, with which the region handles one element
    Indices path;  // that it takes then
    uint32_t join; // the place in the path where the element's own code begins
    int64_t later; // count with which the widened loop leaves one element; 0 if `join` is a loop
    int64_t stride;
    IrRef *copies;  // by old node
    uint32_t entry; // of the last region
    uint32_t old_count, first, loop, last;
    IrRefs outputs;
    VEC(Carried) carried;
    bool has_run_out; // on another loop, of which a function often has many copies
} Guess;

static IrRef copy_of(Guess *g, IrRef ref) {
    IrFunc *f = g->f;
    IrNode node = ir_node(f, ref);
    if (g->copies[ref] || node.op < IR_ADD || ir_properties(f, &node) & IR_PINNED)
        return g->copies[ref] ? g->copies[ref] : ref;
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++)
        node.in[i] = copy_of(g, node.in[i]);
    f->site = f->sites[ref];
    return g->copies[ref] = ir_make(f, node);
}

static void copy_pinned(Guess *g, IrRef ref) {
    IrFunc *f = g->f;
    IrNode node = ir_node(f, ref);
    IrRefs list = {0};
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++)
        node.in[i] = copy_of(g, node.in[i]);
    for (uint32_t i = 0; node.op == IR_CALL && i < node.c; i++)
        VEC_PUSH(f->arena, list, copy_of(g, ir_list(f, ref)[i]));
    f->site = f->sites[ref];
    g->copies[ref] = ir_add(f, node, list.at, list.count);
    VEC_PUSH(f->arena, f->blocks.at[f->block].pinned, g->copies[ref]);
}

static IrRef new_phi(const Guess *g, IrRef start) {
    IrRef phi = ir_phi(g->f, g->loop, ir_size(g->f, start));
    ir_list(g->f, phi)[0] = start;
    ir_list(g->f, phi)[1] = phi;
    return phi;
}

static IrRef step_phi(IrFunc *f, IrRef phi, int64_t step) {
    IrRef next = ir_binary_const(f, IR_ADD, phi, step);
    return ir_list(f, phi)[1] = next;
}

// A phi of the join moves by even steps if the widened loop leaves it at a known number.
static IrRef variable_for(Guess *g, IrRef old, IrRef start) {
    IrRef phi = new_phi(g, start);
    if (!g->later)
        return phi;
    Symbol end = run_value(&g->runs[0], old);
    run_start(&g->runs[1], (Trial){.count = g->later});
    Symbol begin = run_value(&g->runs[1], start);
    int64_t turns = (g->later - g->least) / g->stride;
    int64_t distance = end.is_known ? bits_signed(end.bits - begin.bits, end.size) : 0;
    if (end.is_known && begin.is_known && distance % turns == 0)
        step_phi(g->f, phi, distance / turns);
    else
        VEC_PUSH(g->f->arena, g->carried, (Carried){.phi = phi});
    return phi;
}

static bool depends_on(const IrFunc *f, IrRef ref, IrRef oldest, IrRef newest, int *steps) {
    const IrNode *node = &f->nodes[ref];
    if (ref <= newest || --*steps < 0)
        return ref >= oldest && ref <= newest;
    for (uint32_t i = 0; node->op != IR_PHI && i < ir_operand_count(node); i++)
        if (depends_on(f, ir_operand(f, node, i), oldest, newest, steps))
            return true;
    return false;
}

// Whether the node is computed from any of those from `oldest` to `newest`.
static bool is_from(const IrFunc *f, IrRef ref, IrRef oldest, IrRef newest) {
    enum { MOST_STEPS = 200 };
    return depends_on(f, ref, oldest, newest, &(int){MOST_STEPS});
}

// Accesses that end the path and do not move with the loop belong after it.
static void move_rest(Guess *g) {
    IrFunc *f = g->f;
    IrBlock *loop = &f->blocks.at[g->loop];
    uint32_t kept = loop->pinned.count;
    for (; kept; kept--) {
        const IrNode *node = &f->nodes[loop->pinned.at[kept - 1]];
        if (is_computation(f, node) ||
            is_from(f, node->a, loop->phis.at[0], loop->phis.at[loop->phis.count - 1]))
            break;
    }
    for (uint32_t i = kept; i < loop->pinned.count; i++)
        VEC_PUSH(f->arena, f->blocks.at[g->last].pinned, loop->pinned.at[i]);
    loop->pinned.count = kept;
}

static void copy_path(Guess *g) {
    IrFunc *f = g->f;
    IrRefs inputs = {0};
    f->block = g->first;
    for (uint32_t i = 1; i < g->path.count; i++) {
        IrBlock block = f->blocks.at[g->path.at[i]];
        inputs.count = 0;
        VEC_EACH (phi, block.phis)
            VEC_PUSH(f->arena, inputs, copy_of(g, ir_phi_input(f, *phi, g->path.at[i - 1])));
        for (uint32_t j = 0; j < block.phis.count; j++)
            g->copies[block.phis.at[j]] =
                i == g->join ? variable_for(g, block.phis.at[j], inputs.at[j]) : inputs.at[j];
        f->block = i < g->join ? g->first : g->later || i == g->join ? g->loop : g->last;
        VEC_EACH (ref, block.pinned)
            copy_pinned(g, *ref);
    }
    uint32_t join = g->path.at[g->join];
    VEC_EACH (phi, f->blocks.at[join].phis) {
        IrRef next = g->later ? 0 : copy_of(g, ir_phi_input(f, *phi, join));
        if (next)
            ir_list(f, g->copies[*phi])[1] = next;
    }
    g->outputs = region_outputs(g->region, g->path.at[g->path.count - 1]);
    VEC_EACH (output, g->outputs)
        *output = copy_of(g, *output);
    if (g->later)
        move_rest(g);
}

// Counts as `for (i = least - 1; i < count; i += stride)` would.
static void end_loop(Guess *g) {
    IrFunc *f = g->f;
    IrRef count = g->region->count;
    f->site = f->sites[f->blocks.at[g->region->main].exit];
    if (ir_size(f, count) < 4)
        count = ir_convert(f, IR_ZEXT, 4, count);
    IrRef counter = new_phi(g, ir_const(f, ir_size(f, count), MAX(g->least - 1, 0)));
    IrRef next = step_phi(f, counter, g->stride),
          end = ir_binary_const(f, IR_ADD, count, !g->least);
    IrOp order = run_enters(&g->runs[1], -1) ? IR_ULT : IR_SLT;
    ir_set_exit(f, g->loop, IR_BRANCH, ir_binary(f, g->stride == 1 ? IR_NE : order, next, end));
    ir_set_exit(f, g->first, IR_GOTO, 0);
    ir_set_exit(f, g->last, IR_GOTO, 0);
}

static void build(Guess *g) {
    IrFunc *f = g->f;
    uint64_t address = f->blocks.at[g->region->main].address;
    g->first = ir_add_block(f, address);
    g->loop = ir_add_block(f, address);
    g->last = ir_add_block(f, address);
    ir_add_edge(f, g->first, g->loop);
    ir_add_edge(f, g->loop, g->loop);
    ir_add_edge(f, g->loop, g->last);
    g->copies = ARENA_NEW(f->arena, IrRef, g->old_count);
    g->carried.count = 0;
    *g->region->budget -= g->old_count / 8;
    copy_path(g);
    VEC_EACH (carried, g->carried)
        for (IrRef ref = carried->phi; ref < f->count; ref++)
            if (ir_size(f, ref) == ir_size(f, carried->phi) &&
                !(ir_properties(f, &f->nodes[ref]) & IR_PINNED) &&
                is_from(f, ref, carried->phi, carried->phi))
                VEC_PUSH(f->arena, carried->choices, ref);
    end_loop(g);
}

// Sets what the loop carries by the digits of `number`. Returns false past the last choice.
static bool choose(const Guess *g, unsigned number) {
    VEC_EACH (carried, g->carried) {
        unsigned count = carried->choices.count;
        ir_list(g->f, carried->phi)[1] = carried->choices.at[count - 1 - number % count];
        number /= count;
    }
    return !number;
}

// Tries each stride. The original's run must be that of `later`, if there is one.
static bool try_loops(Guess *g) {
    for (g->stride = 1; g->stride <= LARGEST_STRIDE && *g->region->budget > 0; g->stride++) {
        if (g->later && ((g->later - g->least) % g->stride ||
                         !run_blocks(&g->runs[0], (Trial){.count = g->later}, g->region->entry)))
            continue;
        build(g);
        for (unsigned i = 0; i < MOST_GUESSES && choose(g, i); i++) {
            if (region_prove(g->region, g->runs, g->first, g->outputs, g->least)) {
                region_replace(g->region, g->first, g->last, g->outputs);
                return true;
            }
        }
        g->f->blocks.count = g->first;
    }
    return false;
}

static bool is_loop(const IrFunc *f, uint32_t block) {
    const Indices *successors = &f->blocks.at[block].successors;
    return successors->count == 2 && indices_find(successors, block) < 2;
}

// Where the path of one element starts to be the end of `longer`, if it has work to do from there.
static uint32_t find_join(const Guess *g, const Indices *longer) {
    uint32_t join = g->path.count, other = longer->count;
    bool works = false;
    if (indices_find(longer, g->region->main) == longer->count)
        return 0;
    while (join > 1 && other > 1 && g->path.at[join - 1] == longer->at[other - 1]) {
        works |= g->f->blocks.at[g->path.at[--join]].pinned.count != 0;
        other--;
    }
    return works && g->f->blocks.at[g->path.at[join]].phis.count ? join : 0;
}

// Looks for a count with which the widened loop leaves one element. Once the counts have long shown
// no new block, larger ones only repeat them.
static bool try_joins(Guess *g) {
    enum { MOST_JOINS = 5 };
    const Region *region = g->region;
    Run *run = &g->runs[0];
    bool *seen = ARENA_NEW(g->f->arena, bool, region->block_count);
    int64_t latest = g->least;
    unsigned joins = 0;
    for (g->later = g->least + 1; g->later < LARGEST_WIDEST && joins < MOST_JOINS; g->later++) {
        int64_t reach = seen[region->main] ? latest : MAX(latest, region->horizon);
        if (g->later > latest + reach + 2 * LARGEST_STRIDE ||
            !run_blocks(run, (Trial){.count = g->later}, region->entry))
            return false;
        VEC_EACH (index, run->path) {
            latest = seen[*index] ? latest : g->later;
            seen[*index] = true;
        }
        g->join = find_join(g, &run->path);
        joins += g->join != 0;
        if (g->join && try_loops(g))
            return true;
    }
    return false;
}

static bool has_work(const IrFunc *f, const Indices *path) {
    for (uint32_t i = 1; i < path->count; i++)
        if (f->blocks.at[path->at[i]].pinned.count)
            return true;
    return false;
}

static bool reroll_region(Guess *g) {
    const Region *region = g->region;
    Run *run = &g->runs[0];
    for (g->least = 0; !run_enters(run, g->least); g->least++)
        if (g->least == LARGEST_FIRST)
            return false;
    if (!run_blocks(run, (Trial){.count = g->least, .is_straight = true}, region->entry) ||
        indices_find(&run->path, region->main) < run->path.count || !has_work(g->f, &run->path))
        return false;
    g->path = run->path;
    VEC_COPY(g->f->arena, g->path);
    g->later = 0;
    for (g->join = 1; g->join < g->path.count; g->join++)
        if (indices_find(&g->path, g->path.at[g->join]) < g->join)
            return false;
    for (g->join = 1; g->join < g->path.count; g->join++)
        if (is_loop(g->f, g->path.at[g->join]) && try_loops(g))
            return true;
    return try_joins(g);
}

// What the branch compares with a constant, under the arithmetic that is done on it; or 0.
static IrRef tested_count(const IrFunc *f, const IrBlock *block) {
    const IrNode *test = &f->nodes[f->nodes[block->exit].a];
    if (test->op < IR_EQ || test->op > IR_SLE ||
        (ir_op(f, test->a) != IR_CONST && ir_op(f, test->b) != IR_CONST))
        return 0;
    IrRef ref = ir_op(f, test->b) == IR_CONST ? test->a : test->b;
    for (;; ref = f->nodes[ref].a) {
        const IrNode *node = &f->nodes[ref];
        bool adjusts = node->op >= IR_ADD && node->op <= IR_ASHR && ir_op(f, node->b) == IR_CONST;
        bool resizes = node->op == IR_EXTRACT ? node->size < 4 || (ir_op(f, node->a) >= IR_ADD &&
                                                                   ir_op(f, node->a) <= IR_ASHR)
                                              : node->op == IR_ZEXT || node->op == IR_SEXT;
        if (!adjusts && !resizes)
            return node->size <= 8 ? ref : 0;
    }
}

static bool reroll_from(Guess *g, Region region) {
    IrFunc *f = g->f;
    region.is_inside = ARENA_NEW(f->arena, bool, f->blocks.count);
    g->region = g->runs[0].region = g->runs[1].region = &region;
    g->entry = region.entry;
    for (unsigned i = 0; i < MOST_EXITS; i++) {
        if (*region.budget <= 0 || !region_grow(&region) || !region_survey(&region))
            return false;
        if (reroll_region(g))
            return true;
    }
    return false;
}

// Tries the largest region first, since that has the loop for overlapping arrays too.
static bool reroll_loop(Guess *g, const Body *body, uint32_t main) {
    const IrFunc *f = g->f;
    uint32_t entries[MOST_ENTRIES], count = 0;
    for (uint32_t index = main; index && count < MOST_ENTRIES;) {
        index = f->blocks.at[index].dominator;
        if (ir_op(f, f->blocks.at[index].exit) == IR_BRANCH)
            entries[count++] = index;
    }
    int64_t budget = g->has_run_out ? BUDGET / 5 : BUDGET;
    while (count--) {
        Region region = {
            body, g->f, entries[count], main, .block_count = f->blocks.count, .budget = &budget};
        // Most regions fail here, whichever count they are tried with.
        Region first = region;
        first.is_inside = ARENA_NEW(f->arena, bool, f->blocks.count);
        if (!region_grow(&first))
            continue;
        for (uint32_t i = 0; i <= count; i++) {
            IrRef tested = tested_count(f, &f->blocks.at[entries[i]]);
            if (!tested || tested == region.count)
                continue;
            region.count = tested;
            if (reroll_from(g, region))
                return true;
        }
    }
    g->has_run_out |= budget <= 0;
    return false;
}

// Whether it is a loop of one block that takes several elements of an array in each turn.
static bool is_widened(const IrFunc *f, uint32_t index) {
    if (!is_loop(f, index))
        return false;
    const IrRefs *pinned = &f->blocks.at[index].pinned;
    bool is_wide = false;
    for (uint32_t i = 0; i < pinned->count; i++) {
        const IrNode *node = &f->nodes[pinned->at[i]];
        if (node->op != IR_LOAD && node->op != IR_STORE && !is_computation(f, node))
            return false;
        IrPlace place = ir_place(f, node->a);
        for (uint32_t j = i > 4 ? i - 4 : 0; j < i; j++) {
            const IrNode *other = &f->nodes[pinned->at[j]];
            is_wide |= other->op == node->op && other->a != node->a &&
                       (ir_place(f, other->a).base == place.base ||
                        f->nodes[other->a].b == f->nodes[node->a].b);
        }
    }
    return is_wide;
}

IrFunc *idioms_reroll(const Body *body, IrFunc *f) {
    Arena scratch[2] = {0};
    Guess g = {.runs = {{.scratch = &scratch[0]}, {.scratch = &scratch[1]}}};
    for (uint32_t index = 1; !f->keeps_blocks && index < f->blocks.count; index++) {
        if (!is_widened(f, index))
            continue;
        if (g.f != f) {
            ir_dominators(f);
            g.f = f;
            g.old_count = f->count;
        }
        if (reroll_loop(&g, body, index)) {
            index = g.entry;
            f = opt_narrow(opt_simplify(opt_copy(f), OPT_USE_UNDEFINED));
        }
    }
    arena_free(&scratch[0]);
    arena_free(&scratch[1]);
    // The guesses that failed have left nodes behind.
    return g.f == f && g.old_count != f->count ? opt_copy(f) : f;
}
