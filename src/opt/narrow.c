// Registers are wider than most values in them. These passes give each value its own width: by
// what its users need, by how its inputs were extended, and by the lanes that are taken from it.
// Each wraps a narrow node in an extension, and leaves folding to cancel that at the users.
#include "opt/opt.h"

// Each round splits the phis one step further from the lanes' users.
enum { MOST_ROUNDS = 6 };

static IrRef widened(IrFunc *f, unsigned size, IrRef a) {
    return opt_unfolded(f, IR_ZEXT, size, 0, a);
}

IrRef opt_slice_phi(IrFunc *f, IrRef phi, unsigned offset, unsigned size) {
    IrRef slice = ir_phi(f, f->nodes[phi].imm, size);
    for (uint32_t i = 0; i < f->nodes[phi].c; i++) {
        IrRef input = opt_unfolded(f, IR_EXTRACT, size, offset, ir_list(f, phi)[i]);
        ir_list(f, slice)[i] = input;
    }
    return slice;
}

// A link in a chain of lanes, which must keep one size to be seen as such.
static bool is_lane(const IrFunc *f, IrNode insert) {
    return insert.aux && (ir_op(f, insert.a) == IR_INSERT || ir_op(f, insert.a) == IR_ZEXT);
}

// A value that agrees with `ref` on `bits` and is simpler or narrower, or 0.
static IrRef for_demand(IrFunc *f, IrRef ref, uint64_t bits) {
    IrNode node = ir_node(f, ref);
    unsigned size = bits_size(bits);
    if (!bits)
        return node.op == IR_CONST || node.op == IR_UNDEF ? 0 : ir_const(f, node.size, 0);
    if (node.op == IR_AND && ir_op(f, node.b) == IR_CONST && !(bits & ~f->nodes[node.b].imm))
        return node.a;
    if (node.op == IR_INSERT && !(bits & bits_mask(ir_size(f, node.b)) << node.aux * 8))
        return node.a;
    if (node.op == IR_INSERT && !node.aux && size <= ir_size(f, node.b))
        return widened(f, node.size, node.b);
    if (size >= node.size)
        return 0;
    unsigned first = 0, end = ir_ops[node.op].operands;
    switch (node.op) {
    case IR_PHI: return widened(f, node.size, opt_slice_phi(f, ref, 0, size));
    case IR_SELECT: first = 1; break;
    case IR_SHL:
    case IR_INSERT:
        if (node.op == IR_SHL ? node.size > 4 && ir_maybe_ones(f, node.b) > 31
                              : node.aux + ir_size(f, node.b) > size || is_lane(f, node))
            return 0;
        end = 1;
        break;
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_NEG:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT: break;
    default: return 0;
    }
    unsigned wide = node.size;
    node.size = size;
    for (unsigned i = first; i < end; i++)
        node.in[i] = opt_unfolded(f, IR_EXTRACT, size, 0, node.in[i]);
    return widened(f, wide, ir_add(f, node, NULL, 0));
}

static bool narrow_by_demand(IrFunc *f, const uint32_t *uses, uint32_t count) {
    Demand demand = demand_new(f->arena, f, true);
    bool changed = false;
    for (IrRef ref = 1; ref < count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (!uses[ref] || !node->size || node->size > 8 || ir_properties(f, node) & IR_WRITES)
            continue;
        f->site = f->sites[ref];
        IrRef simpler = for_demand(f, ref, demand.bits[ref]);
        if (simpler) {
            ir_replace(f, ref, simpler);
            changed = true;
        }
    }
    return changed;
}

// How a value could have been extended: the bit of value s says with zeros from s bytes, and that
// of value 8 * s with its sign. SEEN says that an extension was made; constants prove nothing.
enum { FROM_ANY = 0x3f, SEEN = 0x40 };

static unsigned extensions(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    unsigned ways = node->op == IR_ZEXT || node->op == IR_SEXT ? SEEN : 0;
    uint64_t ones = ir_maybe_ones(f, ref);
    for (unsigned size = 1; size <= 4; size *= 2) {
        bool signed_fit = ones < bits_sign(size) ||
                          (node->op == IR_SEXT && ir_size(f, node->a) <= size) ||
                          (node->op == IR_CONST &&
                           bits_signed(node->imm, size) == bits_signed(node->imm, node->size));
        ways |= (ones <= bits_mask(size) ? size : 0) | (signed_fit ? size * 8 : 0);
    }
    return node->op == IR_UNDEF ? FROM_ANY : ways;
}

// phi(ext a, ext b) = ext phi(a, b), through whole webs of phis.
static bool narrow_by_inputs(IrFunc *f, const uint32_t *uses, uint32_t count) {
    IrRefs phis = {0};
    uint8_t *ways = arena_alloc(f->arena, count);
    for (IrRef ref = 1; ref < count; ref++) {
        ways[ref] = FROM_ANY;
        if (uses[ref] && ir_op(f, ref) == IR_PHI && ir_size(f, ref) <= 8)
            VEC_PUSH(f->arena, phis, ref);
    }
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (phi, phis) {
            unsigned found = ways[*phi];
            for (uint32_t i = 0; i < f->nodes[*phi].c && found & FROM_ANY; i++) {
                IrRef input = ir_list(f, *phi)[i];
                unsigned next = ir_op(f, input) == IR_PHI ? ways[input] : extensions(f, input);
                found = (found & next & FROM_ANY) | ((found | next) & SEEN);
            }
            changed |= found != ways[*phi];
            ways[*phi] = found;
        }
    }
    bool changed = false;
    VEC_EACH (phi, phis) {
        unsigned found = ways[*phi], wide = ir_size(f, *phi), size = 1;
        while (size < wide && !(found & FROM_ANY & (size | size * 8)))
            size *= 2;
        if (!(found & SEEN) || size >= wide)
            continue;
        f->site = f->sites[*phi];
        IrOp op = found & size ? IR_ZEXT : IR_SEXT;
        ir_replace(f, *phi, opt_unfolded(f, op, wide, 0, opt_slice_phi(f, *phi, 0, size)));
        changed = true;
    }
    return changed;
}

IrFunc *opt_narrow(IrFunc *f) {
    bool (*const passes[])(IrFunc *, const uint32_t *, uint32_t) = {
        narrow_by_demand,
        narrow_by_inputs,
        opt_split_lanes,
        opt_join_halves,
    };
    unsigned total = G_N_ELEMENTS(passes), quiet = 0;
    uint32_t *uses = ir_count_uses(f);
    for (unsigned step = 0; step < MOST_ROUNDS * total && quiet < total; step++) {
        quiet++;
        if (passes[step % total](f, uses, f->count)) {
            f = opt_simplify(f, OPT_USE_UNDEFINED);
            uses = ir_count_uses(f);
            quiet = 0;
        }
    }
    return f;
}
