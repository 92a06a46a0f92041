// The evidence that a value is a vector, and of what: the lanes that it is built from or cut into.
#include "decompile/infer.h"

enum { VECTOR = 16 };

// Adds the offsets of the lanes of a chain of INSERTs, and keeps the narrowest that is no constant.
static void add_lanes(const IrFunc *f, IrRef ref, unsigned *offsets, IrRef *example) {
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_INSERT && node->aux) {
        *offsets |= node->aux;
        add_lanes(f, node->b, offsets, example);
        add_lanes(f, node->a, offsets, example);
    } else if (node->op == IR_ZEXT && (node->size == VECTOR || !*example)) {
        add_lanes(f, node->a, offsets, example);
    } else if (node->op != IR_CONST && (!*example || node->size < ir_size(f, *example))) {
        *example = ref;
    }
}

unsigned infer_built_lane(const IrFunc *f, IrRef ref, IrRef *example) {
    unsigned offsets = ir_size(f, ref);
    *example = 0;
    add_lanes(f, ref, &offsets, example);
    return offsets & -offsets;
}

static Class *root_of(const Evidence *evidence, IrRef ref) {
    return evidence->nodes[ref] ? class_root(evidence->nodes[ref]) : NULL;
}

static void note_lane(Class *vector, Class *lane, unsigned offset, bool is_packed) {
    is_packed |= lane && lane->flags & CLASS_FLOAT && (offset || vector->size == VECTOR);
    if (!is_packed && vector->size != VECTOR)
        return;
    Class more = {.lane = lane, .lane_offsets = offset, .flags = is_packed ? CLASS_PACKED : 0};
    class_share_lanes(vector, &more);
}

// The lowest lane of a half is extended only to make room for the others, which shows no sign.
static void withdraw_vote(const IrFunc *f, const Evidence *evidence, IrRef half) {
    IrRef base = half;
    while (ir_op(f, base) == IR_INSERT)
        base = f->nodes[base].a;
    if (base != half && ir_op(f, base) == IR_ZEXT && evidence->nodes[f->nodes[base].a])
        root_of(evidence, f->nodes[base].a)->sign++;
}

static void mark_scalar(const Evidence *evidence, IrRef ref) {
    if (evidence->nodes[ref])
        root_of(evidence, ref)->flags |= CLASS_SCALAR;
}

// Memory counts too, or one member of a union would make vectors of all the doubles in a program.
static void note_scalars(const IrFunc *f, const Evidence *evidence, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    unsigned properties = ir_ops[node->op].properties;
    for (unsigned i = 0; properties & IR_FLOAT_IN && i < ir_ops[node->op].operands; i++)
        mark_scalar(evidence, node->in[i]);
    if (properties & IR_FLOAT_OUT || node->op == IR_LOAD || node->op == IR_STORE)
        mark_scalar(evidence, node->op == IR_STORE ? node->b : ref);
}

void infer_vectors(const IrFunc *f, const uint32_t *uses, const Evidence *evidence) {
    IrRef *cuts = NULL; // by node: the last piece that was taken of it
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (!uses[ref])
            continue;
        note_scalars(f, evidence, ref);
        if (node->op == IR_INSERT && node->aux && node->size % 8 == 0 && evidence->nodes[ref]) {
            if (node->size == VECTOR && ir_op(f, node->a) == IR_ZEXT) {
                withdraw_vote(f, evidence, f->nodes[node->a].a);
                withdraw_vote(f, evidence, node->b);
            }
            IrRef example;
            unsigned lane = infer_built_lane(f, ref, &example);
            note_lane(root_of(evidence, ref), root_of(evidence, example), lane, lane < 8);
        } else if (node->op == IR_EXTRACT && ir_size(f, node->a) % 8 == 0 &&
                   node->aux % node->size == 0 && evidence->nodes[node->a]) {
            cuts = cuts ? cuts : ARENA_NEW(f->arena, IrRef, f->count);
            // One instruction that takes two pieces works on lanes.
            bool is_packed = node->size < 8 && ir_size(f, cuts[node->a]) == node->size &&
                             f->sites[cuts[node->a]] == f->sites[ref];
            cuts[node->a] = ref;
            note_lane(root_of(evidence, node->a), root_of(evidence, ref), node->aux, is_packed);
        }
    }
}
