// The storage of a function: nodes, lists, blocks and the table of interned nodes.
#include "ir/ir.h"

#include "ir/fold.h"

#define X(name, text, operands, properties) {text, operands, properties},
const IrOpInfo ir_ops[IR_OP_COUNT] = {IR_OPS(X)};
#undef X

static uint32_t hash(const IrNode *node) {
    uint64_t words[3];
    memcpy(words, node, sizeof words);
    uint64_t mixed = words[0] * 0x9e3779b97f4a7c15 + words[1] * 0xc2b2ae3d27d4eb4f +
                     words[2] * 0x165667b19e3779f9;
    return (mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15 >> 32;
}

// The slot that holds `node`, or the empty one where it belongs.
static IrRef *find_slot(const IrFunc *f, const IrNode *node) {
    for (uint32_t i = hash(node);; i++) {
        IrRef *slot = &f->interned[i & f->interned_mask];
        if (!*slot || memcmp(&f->nodes[*slot], node, sizeof *node) == 0)
            return slot;
    }
}

static void *enlarged(IrFunc *f, const void *items, size_t size) {
    void *copy = arena_alloc(f->arena, f->capacity * size);
    return f->count ? memcpy(copy, items, f->count * size) : copy;
}

static void reserve(IrFunc *f, uint32_t capacity) {
    f->capacity = 1U << g_bit_storage(MAX(capacity, 32) - 1);
    f->nodes = enlarged(f, f->nodes, sizeof *f->nodes);
    f->sites = enlarged(f, f->sites, sizeof *f->sites);
    f->zeros = enlarged(f, f->zeros, sizeof *f->zeros);
    f->interned = NULL;
}

// The table is made when it is first needed. It has two slots for each node, so it is never more
// than half full.
static void make_table(IrFunc *f) {
    f->interned = ARENA_NEW(f->arena, IrRef, f->capacity * 2);
    f->interned_mask = f->capacity * 2 - 1;
    for (IrRef ref = 1; ref < f->count; ref++)
        if (!(ir_properties(f, &f->nodes[ref]) & (IR_PINNED | IR_LIST | IR_EXIT)))
            *find_slot(f, &f->nodes[ref]) = ref;
}

static IrRef append(IrFunc *f, const IrNode *node) {
    IrRef ref = f->count++;
    f->nodes[ref] = *node;
    f->sites[ref] = f->site;
    f->zeros[ref] = ir_known_zeros(f, node) | ~bits_mask(node->size);
    return ref;
}

static void make_room(IrFunc *f) {
    if (f->count >= f->capacity)
        reserve(f, f->count + 1);
}

IrFunc *ir_new(Arena *arena, const Image *image, uint64_t address, uint32_t expected) {
    IrFunc *f = ARENA_NEW(arena, IrFunc, 1);
    f->arena = arena;
    f->image = image;
    f->pointer_size = image ? image->pointer_size : 8;
    f->frame_bias = 8;
    f->address = address;
    reserve(f, expected);
    append(f, &(IrNode){0});
    return f;
}

uint32_t ir_add_block(IrFunc *f, uint64_t address) {
    VEC_PUSH(f->arena, f->blocks, (IrBlock){.address = address, .fallback = -1});
    return f->blocks.count - 1;
}

void ir_add_edge(IrFunc *f, uint32_t from, uint32_t to) {
    VEC_PUSH(f->arena, f->blocks.at[from].successors, to);
    VEC_PUSH(f->arena, f->blocks.at[to].predecessors, from);
}

IrRef ir_add(IrFunc *f, IrNode node, const IrRef *list, uint32_t count) {
    make_room(f);
    if (ir_ops[node.op].properties & IR_LIST) {
        node.b = f->lists.count;
        node.c = count;
        for (uint32_t i = 0; i < count; i++)
            VEC_PUSH(f->arena, f->lists, list ? list[i] : 0);
    }
    return append(f, &node);
}

static IrRef pin(IrFunc *f, IrRef ref) {
    VEC_PUSH(f->arena, f->blocks.at[f->block].pinned, ref);
    return ref;
}

IrRef ir_make_raw(IrFunc *f, IrNode node) {
    make_room(f);
    if (ir_properties(f, &node) & IR_PINNED)
        return pin(f, append(f, &node));
    if (!f->interned)
        make_table(f);
    IrRef *slot = find_slot(f, &node);
    if (!*slot)
        *slot = append(f, &node);
    return *slot;
}

IrRef ir_make(IrFunc *f, IrNode node) {
    IrRef simpler = ir_ops[node.op].operands ? ir_fold(f, node) : 0;
    return simpler ? simpler : ir_make_raw(f, node);
}

IrRef ir_phi(IrFunc *f, uint32_t block, unsigned size) {
    IrRef phi = ir_add(f, (IrNode){.op = IR_PHI, .size = size, .imm = block}, NULL,
                       f->blocks.at[block].predecessors.count);
    VEC_PUSH(f->arena, f->blocks.at[block].phis, phi);
    return phi;
}

IrRef ir_intrinsic(IrFunc *f, const IrIntrinsic *intrinsic, unsigned size, const IrRef *arguments,
                   uint32_t count) {
    IrNode node = {.op = IR_INTRINSIC, .size = size, .imm = (uintptr_t)intrinsic};
    IrRef plain = intrinsic->fold ? intrinsic->fold(f, arguments) : 0;
    return plain ? plain : pin(f, ir_add(f, node, arguments, count));
}
