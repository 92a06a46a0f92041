// Simplifies a function by copying what is live through the folding builder.
#include "opt/opt.h"

// Each round only shrinks the function; this bounds the time that a long chain of them can take.
enum { MOST_ROUNDS = 12 };

typedef struct {
    const IrFunc *from;
    IrFunc *to;
    IrRef *nodes;     // by old node
    uint32_t *blocks; // by old block
} Copy;

static IrRef copy_node(Copy *copy, IrRef ref);

static inline IrRef copied(Copy *copy, IrRef ref) {
    return copy->nodes[ref] ? copy->nodes[ref] : copy_node(copy, ref);
}

static IrRef copy_node(Copy *copy, IrRef ref) {
    IrNode node = copy->from->nodes[ref];
    IrFunc *to = copy->to;
    if (node.op == IR_ALIAS)
        return copy->nodes[ref] = copied(copy, node.a);
    unsigned properties = ir_ops[node.op].properties;
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++)
        node.in[i] = copied(copy, node.in[i]);
    uint32_t length = properties & IR_LIST ? node.c : 0;
    for (uint32_t i = 0; i < length; i++)
        copied(copy, ir_list(copy->from, ref)[i]);
    to->site = copy->from->sites[ref];
    if (!(properties & (IR_LIST | IR_EXIT)))
        return copy->nodes[ref] =
                   properties & IR_WRITES ? ir_make_raw(to, node) : ir_make(to, node);
    IrRef made = ir_add(to, node, NULL, length);
    for (uint32_t i = 0; i < length; i++)
        ir_list(to, made)[i] = copy->nodes[ir_list(copy->from, ref)[i]];
    // Folding makes no lists, so this one stays where it is.
    const IrIntrinsic *intrinsic = node.op == IR_INTRINSIC ? ir_intrinsic_of(&node) : NULL;
    IrRef plain = intrinsic && intrinsic->fold ? intrinsic->fold(to, ir_list(to, made)) : 0;
    if (plain)
        return copy->nodes[ref] = plain;
    if (properties & IR_PINNED)
        VEC_PUSH(to->arena, to->blocks.at[to->block].pinned, made);
    return copy->nodes[ref] = made;
}

static Indices renumbered(Copy *copy, Indices old) {
    for (uint32_t i = 0; i < old.count; i++)
        old.at[i] = copy->blocks[old.at[i]];
    return old;
}

static void copy_block(Copy *copy, const IrBlock *old, const uint32_t *uses) {
    const IrFunc *from = copy->from;
    IrFunc *to = copy->to;
    IrBlock *block = &to->blocks.at[to->block];
    block->predecessors = renumbered(copy, old->predecessors);
    block->successors = renumbered(copy, old->successors);
    block->cases = old->cases;
    block->fallback = old->fallback;
    VEC_EACH (phi, old->phis) {
        to->site = from->sites[*phi];
        if (uses[*phi] && ir_op(from, *phi) == IR_PHI)
            copy->nodes[*phi] = ir_phi(to, to->block, ir_size(from, *phi));
    }
    VEC_EACH (ref, old->pinned)
        if (uses[*ref])
            copied(copy, *ref);
    block->exit = copied(copy, old->exit);
}

// The copy takes over the old function's edges.
IrFunc *opt_copy(IrFunc *f) {
    Indices order = ir_order(f);
    uint32_t *uses = ir_count_uses(f), live = 0;
    for (IrRef ref = 0; ref < f->count; ref++)
        live += uses[ref] != 0;
    IrFunc *to = ir_new(f->arena, f->image, f->address, live + live / 8);
    to->keeps_blocks = f->keeps_blocks;
    to->keeps_flags = f->keeps_flags;
    to->frame_bias = f->frame_bias;
    to->frame_alignment = f->frame_alignment;
    Copy copy = {f, to, ARENA_NEW(f->arena, IrRef, f->count),
                 ARENA_NEW(f->arena, uint32_t, f->blocks.count)};
    to->blocks.at = arena_alloc(f->arena, order.count * sizeof(IrBlock));
    to->blocks.capacity = order.count;
    VEC_EACH (index, order)
        copy.blocks[*index] = ir_add_block(to, f->blocks.at[*index].address);
    for (to->block = 0; to->block < order.count; to->block++)
        copy_block(&copy, &f->blocks.at[order.at[to->block]], uses);
    to->block = 0;
    VEC_EACH (index, order) {
        VEC_EACH (phi, f->blocks.at[*index].phis) {
            if (!uses[*phi] || ir_op(f, *phi) != IR_PHI)
                continue;
            for (uint32_t i = 0; i < f->nodes[*phi].c; i++) {
                IrRef input = copied(&copy, ir_list(f, *phi)[i]);
                ir_list(to, copy.nodes[*phi])[i] = input;
            }
        }
    }
    return to;
}

// Takes the dead phis and pinned nodes out of their blocks.
static void sweep(IrFunc *f, const uint32_t *uses) {
    VEC_EACH (block, f->blocks) {
        IrRefs *lists[] = {&block->phis, &block->pinned};
        for (unsigned i = 0; i < 2; i++) {
            uint32_t kept = 0;
            VEC_EACH (ref, *lists[i])
                if (uses[*ref] && ir_op(f, *ref) != IR_ALIAS)
                    lists[i]->at[kept++] = *ref;
            lists[i]->count = kept;
        }
    }
}

IrFunc *opt_simplify(IrFunc *f, OptMode mode) {
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        uint32_t *uses = ir_count_uses(f);
        sweep(f, uses);
        // The passes that read patterns wait for a tidy function, and for each other's counts.
        if (opt_phis(f, mode) || round == 0) {
            sweep(f, uses);
            opt_straighten(f);
        } else if (!opt_flag_phis(f, uses) && !opt_flow(f, uses, mode)) {
            break;
        }
        f = opt_copy(f);
    }
    return f;
}
