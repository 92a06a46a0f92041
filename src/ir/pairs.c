// Finds the pairs, and joins those that have a place: phis, loads and stores.
//
// Halves that are put together, as for a call or by a carry, are known to be a pair, and so are the
// halves that they come from. Halves that are only stored or compared side by side may be two
// numbers, so they are joined only if they evidently come from a whole.
#include "ir/pairs.h"

#include "ir/pairing.h"

enum { EXTENDED = 10, TRIES_A_NODE = 32 };
enum { MOST_DEPTH = 24, REACH = 12 }; // of an expression, and between two accesses

IrCarry ir_carry_on(IrFunc *f, IrOp op, IrRef flags, IrRef a, IrRef b) {
    IrNode lower = ir_node(f, flags);
    if (f->pointer_size != HALF || lower.op != (op == IR_ADD ? IR_FLAGS_ADD : IR_FLAGS_SUB) ||
        ir_size(f, lower.a) != HALF || ir_size(f, a) != HALF)
        return (IrCarry){0};
    uint32_t count = f->count;
    bool was_computed = ir_binary(f, op, lower.a, lower.b) < count;
    bool crosses = op == IR_ADD && pair_is_crossed(f, a, lower.a, b, lower.b);
    IrRef uppers[] = {a, b};
    a = ir_concat(f, uppers[crosses], lower.a);
    b = ir_concat(f, uppers[!crosses], lower.b);
    return (IrCarry){ir_binary(f, lower.op, a, b),
                     was_computed ? ir_extract(f, ir_binary(f, op, a, b), HALF, HALF) : 0};
}

void pair_replace(Pairing *p, IrRef old, IrRef replacement) {
    if (!replacement || replacement == old)
        return;
    VEC_PUSH(p->f->arena, p->replacements, old);
    VEC_PUSH(p->f->arena, p->replacements, replacement);
}

static IrRef take(Pairing *p, IrRef high, IrRef low, IrRef whole) {
    p->notes[high].is_taken = p->notes[low].is_taken = true;
    pair_replace(p, high, ir_extract(p->f, whole, HALF, HALF));
    pair_replace(p, low, ir_extract(p->f, whole, 0, HALF));
    return whole;
}

static IrRef join_phis(Pairing *p, IrRef high, IrRef low, bool forced) {
    IrFunc *f = p->f;
    if (f->nodes[high].imm != f->nodes[low].imm)
        return 0;
    for (uint32_t i = 0; i < f->nodes[high].c && !forced; i++)
        forced = pair_evident(p, ir_list(f, high)[i], ir_list(f, low)[i]);
    if (!forced || p->notes[high].is_taken || p->notes[low].is_taken)
        return 0;
    IrRef phi = ir_phi(f, f->nodes[high].imm, WHOLE);
    VEC_PUSH(f->arena, p->open_phis, phi);
    VEC_PUSH(f->arena, p->open_phis, high);
    VEC_PUSH(f->arena, p->open_phis, low);
    return take(p, high, low, phi);
}

static void close_phis(Pairing *p) {
    IrFunc *f = p->f;
    while (p->open_phis.count) {
        p->open_phis.count -= 3;
        const IrRef *open = &p->open_phis.at[p->open_phis.count];
        IrRef phi = open[0], high = open[1], low = open[2];
        f->site = f->sites[low];
        for (uint32_t i = 0; i < f->nodes[phi].c; i++) {
            IrRef input = pair_join(p, ir_list(f, high)[i], ir_list(f, low)[i]);
            ir_list(f, phi)[i] = input;
        }
    }
}

// Whether one address lies a constant distance above the other.
static bool distance_of(IrFunc *f, IrRef above, IrRef below, int64_t *distance) {
    IrNode difference = ir_node(f, ir_binary(f, IR_SUB, above, below));
    *distance = bits_signed(difference.imm, difference.size);
    return difference.op == IR_CONST;
}

// A device's registers, at fixed numbers, must each be used on their own.
static bool are_neighbours(IrFunc *f, IrNode high, IrNode low) {
    int64_t distance = 0;
    return !high.aux && !low.aux && ir_op(f, low.a) != IR_CONST &&
           distance_of(f, high.a, low.a, &distance) && distance == HALF;
}

static bool lie_apart(IrFunc *f, IrRef half_address, IrNode access) {
    int64_t distance = 0, size = access.op == IR_LOAD ? access.size : ir_size(f, access.b);
    IrOp ours = ir_op(f, half_address), theirs = ir_op(f, access.a);
    if (fold_is_place(ours) && fold_is_place(theirs) &&
        (ours != theirs || !fold_distance(f, access.a, half_address, &(uint64_t){0})))
        return true;
    return distance_of(f, access.a, half_address, &distance) &&
           (distance >= HALF || distance <= -size);
}

// Whether an access of half a pair may pass the nodes between two positions, of which those with
// these properties matter.
static bool may_pass(IrFunc *f, IrRef address, uint32_t block, uint32_t first, uint32_t last,
                     unsigned properties) {
    for (uint32_t i = first + 1; i < last; i++) {
        IrNode node = ir_node(f, f->blocks.at[block].pinned.at[i]);
        if (ir_properties(f, &node) & properties &&
            ((node.op != IR_LOAD && node.op != IR_STORE) || !lie_apart(f, address, node)))
            return false;
    }
    return true;
}

bool pair_same(Pairing *p, IrRef a, IrRef b) {
    IrNode x = ir_node(p->f, a), y = ir_node(p->f, b);
    if (a == b || x.op != IR_LOAD || y.op != IR_LOAD || x.a != y.a || MAX(a, b) >= p->count)
        return a == b;
    PairNote first = p->notes[MIN(a, b)], last = p->notes[MAX(a, b)];
    return first.block == last.block && last.position - first.position <= REACH &&
           may_pass(p->f, x.a, first.block, first.position, last.position, IR_WRITES);
}

static bool holds_whole(const Pairing *p, IrRef address) {
    return address < p->count && p->notes[address].holds_whole;
}

// The later load moves up to the earlier.
static IrRef join_loads(Pairing *p, IrRef high, IrRef low, bool forced) {
    IrFunc *f = p->f;
    PairNote upper = p->notes[high], lower = p->notes[low];
    uint32_t first = MIN(upper.position, lower.position);
    uint32_t last = MAX(upper.position, lower.position);
    IrRef address = f->nodes[low].a, moved = last == upper.position ? f->nodes[high].a : address;
    if ((!forced && !holds_whole(p, address)) || upper.block != lower.block ||
        last - first > REACH || !are_neighbours(f, ir_node(f, high), ir_node(f, low)) ||
        !may_pass(f, moved, lower.block, first, last, IR_WRITES))
        return 0;
    IrRef load = ir_add(f, (IrNode){.op = IR_LOAD, .size = WHOLE, .a = address}, NULL, 0);
    f->blocks.at[lower.block].pinned.at[first] = load;
    p->notes[address].holds_whole = true;
    return take(p, high, low, load);
}

// A float of 10 bytes that is copied word by word, as one load; or 0.
static IrRef join_extended(Pairing *p, IrNode built) {
    IrFunc *f = p->f;
    IrRef low = fold_strip(f, built.a, IR_ZEXT), high = fold_strip(f, built.b, IR_EXTRACT);
    int64_t distance = 0;
    if (built.aux != WHOLE || ir_op(f, low) != IR_LOAD || ir_size(f, low) != WHOLE ||
        ir_op(f, high) != IR_LOAD || p->notes[low].is_taken ||
        p->notes[low].block != p->notes[high].block ||
        !distance_of(f, f->nodes[high].a, f->nodes[low].a, &distance) || distance != WHOLE)
        return 0;
    PairNote *note = &p->notes[low];
    uint32_t other = p->notes[high].position;
    if (!may_pass(f, f->nodes[high].a, note->block, MIN(note->position, other),
                  MAX(note->position, other), IR_WRITES))
        return 0;
    IrRef load =
        ir_add(f, (IrNode){.op = IR_LOAD, .size = built.size, .a = f->nodes[low].a}, NULL, 0);
    f->blocks.at[note->block].pinned.at[note->position] = load;
    note->is_taken = true;
    pair_replace(p, low, ir_extract(f, load, 0, WHOLE));
    return load;
}

static IrRef join_anew(Pairing *p, IrRef high, IrRef low, bool forced) {
    IrOp op = ir_op(p->f, high);
    if ((op != IR_PHI && op != IR_LOAD) || ir_op(p->f, low) != op)
        return pair_operation(p, high, low, forced);
    if (high == low || p->notes[high].is_taken || p->notes[low].is_taken)
        return 0;
    return op == IR_PHI ? join_phis(p, high, low, forced) : join_loads(p, high, low, forced);
}

static IrRef join(Pairing *p, IrRef high, IrRef low, bool forced) {
    PairNote spare = {0}, *note = high < p->count ? &p->notes[high] : &spare;
    if (note->low == low && (note->whole || note->is_forced || !forced))
        return note->whole;
    if (p->depth == MOST_DEPTH || !p->tries)
        return 0;
    p->tries--;
    // A whole that is known stays so. Otherwise the note stops a cycle of phis.
    note = note->whole ? &spare : note;
    note->low = low;
    note->is_forced = forced;
    p->depth++;
    IrRef whole = join_anew(p, high, low, forced);
    p->depth--;
    if (whole || note->low == low) {
        note->low = low;
        note->whole = whole ? whole : note->whole;
    }
    return whole;
}

IrRef pair_evident(Pairing *p, IrRef high, IrRef low) {
    return join(p, high, low, false);
}

IrRef pair_join(Pairing *p, IrRef high, IrRef low) {
    IrRef whole = join(p, high, low, true);
    return whole ? whole : ir_concat(p->f, high, low);
}

static bool stores_half(const IrFunc *f, IrNode node) {
    return node.op == IR_STORE && ir_size(f, node.b) == HALF;
}

// The earlier store moves down to the later.
static bool join_stores(Pairing *p, uint32_t block, uint32_t first, uint32_t last) {
    IrFunc *f = p->f;
    IrRef *pinned = f->blocks.at[block].pinned.at;
    IrNode earlier = ir_node(f, pinned[first]), high = earlier, low = ir_node(f, pinned[last]);
    if (!stores_half(f, low))
        return false;
    if (!are_neighbours(f, high, low)) {
        high = low;
        low = earlier;
    }
    if (!are_neighbours(f, high, low) ||
        !may_pass(f, earlier.a, block, first, last, IR_READS | IR_WRITES))
        return false;
    f->site = f->sites[pinned[last]];
    bool is_fixed = ir_op(f, high.b) == IR_CONST && holds_whole(p, low.a);
    low.b = is_fixed ? pair_join(p, high.b, low.b) : join(p, high.b, low.b, holds_whole(p, low.a));
    if (!low.b)
        return false;
    ir_delete(f, pinned[first]);
    f->nodes[pinned[last]] = low;
    return true;
}

static bool join_block(Pairing *p, uint32_t block) {
    IrFunc *f = p->f;
    const IrRefs *pinned = &f->blocks.at[block].pinned;
    bool changed = false;
    for (uint32_t i = 0; i < pinned->count; i++)
        for (uint32_t j = i + 1;
             j < MIN(pinned->count, i + REACH) && stores_half(f, ir_node(f, pinned->at[i])); j++)
            changed |= join_stores(p, block, i, j);
    return pair_branches(p, block) || changed;
}

static Pairing start(IrFunc *f) {
    PairNote *notes = ARENA_NEW(f->arena, PairNote, f->count);
    for (uint32_t block = 0; block < f->blocks.count; block++) {
        const IrRefs *pinned = &f->blocks.at[block].pinned;
        for (uint32_t i = 0; i < pinned->count; i++) {
            const IrNode *node = &f->nodes[pinned->at[i]];
            notes[pinned->at[i]].block = block;
            notes[pinned->at[i]].position = i;
            if (node->op == IR_LOAD || node->op == IR_STORE)
                notes[node->a].holds_whole |=
                    (node->op == IR_LOAD ? node->size : ir_size(f, node->b)) == WHOLE;
        }
    }
    return (Pairing){.f = f,
                     .count = f->count,
                     .notes = notes,
                     .uses = ir_count_uses(f),
                     .tries = (uint64_t)TRIES_A_NODE * f->count};
}

static void replace_each(Pairing *p, IrRef (*rule)(Pairing *p, IrRef ref)) {
    for (IrRef ref = 1; ref < p->count; ref++) {
        p->f->site = p->f->sites[ref];
        if (p->uses[ref])
            pair_replace(p, ref, rule(p, ref));
    }
    close_phis(p);
}

static bool is_made_from(const IrFunc *f, IrRef ref, IrRef part, unsigned depth) {
    ref = ir_resolve(f, ref);
    const IrNode *node = &f->nodes[ref];
    bool is_made = ref == part;
    for (unsigned i = 0; depth && !is_made && i < ir_ops[node->op].operands; i++)
        is_made = is_made_from(f, node->in[i], part, depth - 1);
    return is_made;
}

// Two spellings of one value may each have been rebuilt from the other.
static bool finish(const Pairing *p) {
    enum { DEPTH = 4 };
    const IrRef *at = p->replacements.at;
    for (uint32_t i = 0; i < p->replacements.count; i += 2)
        if (!is_made_from(p->f, at[i + 1], at[i], DEPTH))
            ir_replace(p->f, at[i], at[i + 1]);
    return p->replacements.count;
}

// What puts halves together, or adds what was put together, made of wholes; or 0.
static IrRef rebuilt(Pairing *p, IrRef ref) {
    IrFunc *f = p->f;
    IrNode node = ir_node(f, ref);
    if (node.op == IR_ADD && node.size == WHOLE)
        return pair_sum(p, node);
    if (node.op == IR_INSERT && node.size == EXTENDED)
        return join_extended(p, node);
    if (node.op != IR_INSERT || node.size != WHOLE || ir_size(f, node.b) != HALF || node.aux % HALF)
        return 0;
    IrRef high = ir_extract(f, ref, HALF, HALF);
    return join(p, high, ir_extract(f, ref, 0, HALF), true);
}

// Most functions have none of the operations that could show one.
static bool may_have_pairs(const IrFunc *f) {
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->size == WHOLE || node->op == IR_UMULH || node->op == IR_SMULH ||
            node->op == IR_ASHR || (node->op == IR_OR && ir_op(f, node->b) != IR_CONST))
            return true;
    }
    return false;
}

bool ir_join_pairs(IrFunc *f) {
    if (!may_have_pairs(f))
        return false;
    Pairing p = start(f);
    replace_each(&p, rebuilt);
    replace_each(&p, pair_comparison);
    bool changed = false;
    for (uint32_t block = 0; block < f->blocks.count; block++)
        changed |= join_block(&p, block);
    close_phis(&p);
    return finish(&p) || changed;
}

// upper(w) >> n = lower(w >> (32 + n)), and upper(w) < 0 is w < 0
static IrRef widened(Pairing *p, IrRef ref) {
    IrFunc *f = p->f;
    IrNode node = ir_node(f, ref);
    uint64_t count = 0;
    IrRef half = 0;
    switch (node.op) {
    case IR_NEG: return pair_negated(p, ref);
    case IR_OR: return pair_shifted(p, ref);
    case IR_LSHR:
    case IR_ASHR:
        if (!fold_constant(f, node.b, &count) || !pair_above(f, node.a))
            return 0;
        return ir_extract(f, fold_shift_by(f, node.op, pair_above(f, node.a), HALF_BITS + count), 0,
                          HALF);
    case IR_ZEXT:
    case IR_SEXT: {
        IrOp shift = node.op == IR_ZEXT ? IR_LSHR : IR_ASHR;
        if (node.size != WHOLE || !fold_match(f, node.a, shift, &half, &count) ||
            !pair_above(f, half))
            return 0;
        return fold_shift_by(f, shift, pair_above(f, half), HALF_BITS + count);
    }
    case IR_SLT:
    case IR_SLE: {
        bool is_less = node.op == IR_SLT;
        half = pair_negated(p, node.in[!is_less]);
        IrRef whole = pair_above(f, half ? half : node.in[!is_less]);
        if (!whole || !ir_is_const(f, node.in[is_less], 0))
            return 0;
        IrRef negative = ir_binary_const(f, IR_SLT, whole, 0);
        return is_less ? negative : ir_negate(f, negative);
    }
    default: return 0;
    }
}

bool ir_widen_halves(IrFunc *f) {
    Pairing p = start(f);
    replace_each(&p, widened);
    return finish(&p);
}
