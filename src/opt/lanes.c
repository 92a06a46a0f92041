// A vector is carried in halves of 8 bytes, whatever its lanes are. Here each load, store, phi and
// bitwise operation that only carries lanes becomes one of its kind for each lane.
//
//     x = load.8 p;  f(x.low, x.high)              f(load.4 p, load.4 (p + 4))
//
// Scalar code takes numbers apart too, so the surest sign of a vector is that one instruction takes
// several pieces of it.
#include "opt/opt.h"

enum { HALF = 8, VECTOR = 16 };

// A set of aligned pieces of 8 bytes, numbered as in a heap: 1 is all, 2 and 3 are its halves...
typedef uint16_t Pieces;
enum { LOWEST = 0x116, BELOW_INT = 0xfff0 }; // those at offset 0, and those of 1 or 2 bytes

typedef struct {
    Pieces taken, built;
    Pieces kept;           // those taken that are computed with, and so are not to be cut further
    bool is_computed_with; // rather than only stored, carried by phis or put beside other lanes
    bool is_whole;         // some user takes it as one number
    bool is_packed;
    IrRef last;    // the last piece that is taken of it
    IrRef earlier; // if it is such a piece, the one before
} Lanes;

static Pieces piece(unsigned offset, unsigned size) {
    return 1U << (HALF + offset) / size;
}

static unsigned narrowest(Pieces pieces) {
    return HALF >> (g_bit_storage(g_bit_storage(pieces) - 1) - 1);
}

// The size of the lane at `offset`: the widest to keep that starts there, or else the narrowest.
static unsigned lane_at(Pieces pieces, Pieces kept, unsigned offset) {
    unsigned lane = HALF / 2;
    while (lane > narrowest(pieces) && (offset % lane || !(kept & piece(offset, lane))))
        lane /= 2;
    return lane;
}

// The lanes of a chain of INSERTs. One that has only zeros above it is a wider lane, extended.
static Pieces built_pieces(const IrFunc *f, IrRef ref) {
    const IrNode *top = &f->nodes[ref], *base;
    top = top->op == IR_ZEXT ? &f->nodes[top->a] : top;
    if (top->op != IR_INSERT || !top->aux || ir_size(f, ref) > HALF)
        return 0;
    unsigned offsets = 0, first = HALF;
    for (base = top; base->op == IR_INSERT; base = &f->nodes[base->a]) {
        if (base->aux % ir_size(f, base->b))
            return 0;
        offsets |= base->aux;
        first = MIN(first, base->aux);
    }
    // On a 32-bit processor, two words may be a number.
    bool is_clear =
        base->op == IR_ZEXT ? ir_size(f, base->a) <= first : base->op == IR_CONST && !base->imm;
    if (ir_size(f, top->b) == 4 ? f->pointer_size == 4 && base->op != IR_ZEXT
                                : !is_clear && base->op != IR_CONST)
        return 0;
    unsigned least = is_clear ? offsets & -offsets : 1;
    Pieces pieces = base->op == IR_ZEXT ? piece(0, MAX(ir_size(f, base->a), least)) : 0;
    for (; top != base; top = &f->nodes[top->a])
        if (ir_op(f, top->b) != IR_CONST || !(pieces & ~LOWEST))
            pieces |= piece(top->aux, MAX(ir_size(f, top->b), least));
    return pieces;
}

static bool is_bitwise(IrOp op) {
    return (op >= IR_AND && op <= IR_XOR) || op == IR_NOT;
}

// Whether each lane of the node comes from that lane of its operands, a condition apart.
static bool carries(const IrNode *node) {
    return node->size <= HALF && node->size > 1 &&
           (node->op == IR_PHI || node->op == IR_SELECT || is_bitwise(node->op));
}

static void note_piece(const IrFunc *f, Lanes *lanes, IrRef extract) {
    const IrNode *node = &f->nodes[extract];
    Lanes *of = &lanes[node->a];
    of->is_packed |= node->size < f->pointer_size && ir_size(f, of->last) == node->size &&
                     f->sites[of->last] == f->sites[extract];
    of->taken |= piece(node->aux, node->size);
    of->kept |= lanes[extract].is_computed_with ? piece(node->aux, node->size) : 0;
    lanes[extract].earlier = of->last;
    of->last = extract;
}

// Notes what all but the carriers do with each value, and lists those.
static IrRefs note_users(const IrFunc *f, const uint32_t *uses, uint32_t count, Lanes *lanes) {
    IrRefs carriers = {0};
    for (IrRef ref = count; --ref;) {
        const IrNode *node = &f->nodes[ref];
        if (!uses[ref])
            continue;
        lanes[ref].built = built_pieces(f, ref);
        bool moves = node->op == IR_STORE || node->op == IR_INSERT || node->op == IR_ZEXT;
        for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
            lanes[node->in[i]].is_computed_with |=
                !moves || (node->op == IR_ZEXT && node->size < HALF);
        if (carries(node))
            VEC_PUSH(f->arena, carriers, ref);
        else if (node->op == IR_STORE)
            lanes[node->a].is_whole = true;
        else if (node->op == IR_EXTRACT && node->aux % node->size == 0 &&
                 ir_size(f, node->a) <= HALF)
            note_piece(f, lanes, ref);
        else if (node->size != VECTOR || (node->op != IR_INSERT && node->op != IR_ZEXT))
            for (uint32_t i = 0, operands = ir_operand_count(node); i < operands; i++)
                lanes[ir_operand(f, node, i)].is_whole = true;
    }
    return carriers;
}

// A carrier has the lanes of what it is built from, and asks of its operands what is asked of it.
static bool spread(const IrFunc *f, Lanes *lanes, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    Lanes *own = &lanes[ref];
    bool changed = false;
    for (uint32_t i = node->op == IR_SELECT; i < ir_operand_count(node); i++) {
        Lanes *of = &lanes[ir_operand(f, node, i)];
        if (!own->is_whole && of->built & ~own->built &&
            (f->pointer_size == HALF || of->built & BELOW_INT)) {
            own->built |= of->built;
            changed = own->is_packed = true;
        }
        Pieces asked = own->taken | own->built, kept = own->kept | own->built;
        if (own->is_packed && (asked & ~of->taken || kept & ~of->kept || !of->is_packed)) {
            of->kept |= kept;
            of->taken |= asked;
            changed = of->is_packed = true;
        }
    }
    return changed;
}

static Lanes *find_lanes(const IrFunc *f, const uint32_t *uses, uint32_t count) {
    Lanes *lanes = ARENA_NEW(f->arena, Lanes, count);
    IrRefs carriers = note_users(f, uses, count, lanes);
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (ref, carriers)
            changed |= spread(f, lanes, *ref);
    }
    VEC_EACH (ref, carriers) {
        const IrNode *node = &f->nodes[*ref];
        for (unsigned i = 0; !lanes[*ref].is_packed && i < ir_ops[node->op].operands; i++)
            lanes[node->in[i]].is_whole = true;
    }
    return lanes;
}

static bool has_built_input(const IrFunc *f, IrRef phi) {
    for (uint32_t i = 0; i < f->nodes[phi].c; i++) {
        // A step may move the upper lane alone.
        IrPlace step = ir_place(f, ir_list(f, phi)[i]);
        if (ir_op(f, ir_list(f, phi)[i]) == IR_INSERT ||
            (step.base == phi && step.offset && !(uint32_t)step.offset))
            return true;
    }
    return false;
}

// A sum or a product is one number, even if all that follows is to take its bytes.
static bool has_reckoned_input(const IrFunc *f, IrRef phi) {
    for (uint32_t i = 0; i < f->nodes[phi].c; i++) {
        IrOp op = ir_op(f, ir_list(f, phi)[i]);
        if (op >= IR_ADD && op <= IR_SREM)
            return true;
    }
    return false;
}

static bool should_split(const IrFunc *f, IrRef ref, Lanes lanes) {
    const IrNode *node = &f->nodes[ref];
    Pieces pieces = lanes.taken | lanes.built;
    if (!(pieces & ~LOWEST) || (node->op != IR_LOAD && !carries(node)))
        return false;
    if (lanes.is_packed && (!lanes.is_whole || pieces & BELOW_INT || is_bitwise(node->op)))
        return true;
    if (node->op == IR_PHI)
        return pieces & BELOW_INT ? !lanes.is_whole && !has_reckoned_input(f, ref)
                                  : !lanes.is_whole || has_built_input(f, ref);
    if (lanes.is_whole || node->size != HALF)
        return false;
    if (node->op == IR_LOAD)
        return pieces & (LOWEST | BELOW_INT) || !f->keeps_blocks;
    return is_bitwise(node->op) && pieces & LOWEST && !f->keeps_blocks;
}

static IrRef slice(IrFunc *f, IrRef ref, unsigned offset, unsigned size) {
    IrNode node = ir_node(f, ref);
    if (node.op == IR_PHI)
        return opt_slice_phi(f, ref, offset, size);
    if (node.op == IR_LOAD)
        return ir_load(f, size, ir_binary_const(f, IR_ADD, node.a, offset));
    for (unsigned i = node.op == IR_SELECT; i < ir_ops[node.op].operands; i++)
        node.in[i] = opt_unfolded(f, IR_EXTRACT, size, offset, node.in[i]);
    node.size = size;
    return ir_add(f, node, NULL, 0);
}

// Rebuilds a load or a carrier from one of its kind for each lane, if it should be.
static bool split_value(IrFunc *f, IrRef ref, const Lanes *all) {
    Lanes lanes = all[ref];
    if (!should_split(f, ref, lanes))
        return false;
    unsigned size = ir_size(f, ref);
    IrRef whole = 0;
    for (unsigned offset = 0, lane; offset < size; offset += lane) {
        lane = lane_at(lanes.taken | lanes.built, lanes.kept | lanes.built, offset);
        // The pieces of a number keep their own instructions, lest they pass for lanes next time.
        IrRef taker = lanes.is_packed || ir_op(f, ref) == IR_LOAD ? 0 : lanes.last;
        while (taker && f->nodes[taker].aux != offset)
            taker = all[taker].earlier;
        f->site = f->sites[taker ? taker : ref];
        IrRef part = slice(f, ref, offset, lane);
        whole = whole ? ir_insert(f, whole, part, offset) : ir_resize(f, part, size);
    }
    ir_replace(f, ref, whole);
    return true;
}

// Compilers set two ints with one constant, which would be an odd one for a long.
static bool is_two_ints(const IrFunc *f, IrRef ref) {
    enum { SMALL = 1 << 16 };
    const IrNode *node = &f->nodes[ref];
    int64_t low = bits_signed(node->imm, 4), high = bits_signed(node->imm >> 32, 4);
    return node->op == IR_CONST && f->pointer_size == HALF && !f->keeps_blocks && low && high &&
           high != -1 && ABS(low) < SMALL && ABS(high) < SMALL && (low != -1 || high & (high + 1));
}

static bool split_store(IrFunc *f, IrRef ref) {
    IrNode node = ir_node(f, ref);
    Pieces pieces = is_two_ints(f, node.b) ? piece(4, 4) : built_pieces(f, node.b);
    f->site = f->sites[ref];
    for (unsigned offset = 0, lane; pieces && offset < ir_size(f, node.b); offset += lane) {
        lane = lane_at(pieces, pieces, offset);
        IrRef address = ir_binary_const(f, IR_ADD, node.a, offset);
        ir_store(f, address, ir_extract(f, node.b, offset, lane));
    }
    return pieces;
}

static bool has_pieces(const IrFunc *f, const uint32_t *uses, uint32_t count) {
    for (IrRef ref = 1; ref < count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_EXTRACT || node->op == IR_INSERT
                ? node->aux && uses[ref]
                : node->op == IR_STORE && is_two_ints(f, node->b))
            return true;
    }
    return false;
}

bool opt_split_lanes(IrFunc *f, const uint32_t *uses, uint32_t count) {
    if (!has_pieces(f, uses, count))
        return false;
    const Lanes *lanes = find_lanes(f, uses, count);
    bool changed = false;
    for (IrRef ref = 1; ref < count; ref++)
        if (uses[ref] && ir_op(f, ref) != IR_LOAD)
            changed |= split_value(f, ref, lanes);
    for (f->block = 0; f->block < f->blocks.count; f->block++) {
        IrRefs old = f->blocks.at[f->block].pinned;
        f->blocks.at[f->block].pinned = (IrRefs){0};
        VEC_EACH (ref, old) {
            if (ir_op(f, *ref) == IR_STORE ? split_store(f, *ref) : split_value(f, *ref, lanes))
                changed = true;
            else
                VEC_PUSH(f->arena, f->blocks.at[f->block].pinned, *ref);
        }
    }
    return changed;
}

// Makes one phi of two that are the halves of `ref`, and then does so with its inputs.
static bool join_phis(IrFunc *f, IrRef ref) {
    IrNode node = ir_node(f, ref);
    if (node.op != IR_INSERT || node.size != VECTOR || ir_op(f, node.a) != IR_ZEXT)
        return false;
    IrRef low = f->nodes[node.a].a, high = node.b;
    if (low == high || ir_op(f, low) != IR_PHI || ir_op(f, high) != IR_PHI ||
        f->nodes[low].imm != f->nodes[high].imm || ir_size(f, low) != HALF ||
        ir_size(f, high) != HALF || node.aux != HALF)
        return false;
    f->site = f->sites[low];
    IrRef phi = ir_phi(f, f->nodes[low].imm, VECTOR);
    for (uint32_t i = 0; i < f->nodes[phi].c; i++) {
        IrNode both = node;
        both.a = opt_unfolded(f, IR_ZEXT, VECTOR, 0, ir_list(f, low)[i]);
        both.b = ir_list(f, high)[i];
        IrRef input = ir_add(f, both, NULL, 0);
        ir_list(f, phi)[i] = input;
    }
    ir_replace(f, low, opt_unfolded(f, IR_EXTRACT, HALF, 0, phi));
    ir_replace(f, high, opt_unfolded(f, IR_EXTRACT, HALF, HALF, phi));
    for (uint32_t i = 0; i < f->nodes[phi].c; i++)
        join_phis(f, ir_list(f, phi)[i]);
    return true;
}

// A vector that is passed or returned, and whose lanes nothing takes on the way, stays whole.
bool opt_join_halves(IrFunc *f, const uint32_t *uses, uint32_t count) {
    bool changed = false;
    for (IrRef ref = 1; ref < count; ref++) {
        IrOp op = ir_op(f, ref);
        for (uint32_t i = 0; (op == IR_CALL || op == IR_RETURN) && i < f->nodes[ref].c; i++)
            changed |= uses[ref] && join_phis(f, ir_list(f, ref)[i]);
    }
    return changed;
}
