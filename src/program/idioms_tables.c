// clang makes a switch that only chooses a string into a table of distances to the strings.
//
//     if (x < 2) s = table + ((int *)table)[x];        switch (x) { case 0: s = "a"; case 1: ... }
#include "program/idioms.h"

enum { ENTRY = 4, MOST_CASES = 256 };

typedef struct {
    IrRef load, index;
    uint64_t table, count;
} Lookup;

// How many values of `index` the one branch into the block lets in; or 0.
static uint64_t values_let_in(IrFunc *f, uint32_t block, IrRef index) {
    const Indices *predecessors = &f->blocks.at[block].predecessors;
    const IrBlock *check = &f->blocks.at[predecessors->count == 1 ? predecessors->at[0] : block];
    if (predecessors->count != 1 || ir_op(f, check->exit) != IR_BRANCH)
        return 0;
    IrRef condition = f->nodes[check->exit].a;
    IrNode test =
        ir_node(f, check->successors.at[0] == block ? condition : ir_negate(f, condition));
    bool bounds =
        (test.op == IR_ULT || test.op == IR_ULE) && test.a == index && ir_op(f, test.b) == IR_CONST;
    return bounds ? f->nodes[test.b].imm + (test.op == IR_ULE) : 0;
}

static uint64_t target_of(const IrFunc *f, const Lookup *lookup, uint64_t index) {
    uint64_t address = lookup->table + index * ENTRY, distance = 0;
    const ImageSection *section = image_section(f->image, address);
    if (!section || !section->constant || !image_read(f->image, address, ENTRY, &distance))
        return 0;
    uint64_t target = (lookup->table + bits_signed(distance, ENTRY)) & bits_mask(f->pointer_size);
    return image_string(f->image, target) && image_section(f->image, target)->kind == SECTION_DATA
               ? target
               : 0;
}

static bool find_lookup(IrFunc *f, uint32_t block, Lookup *lookup) {
    const IrRefs *pinned = &f->blocks.at[block].pinned;
    IrNode load = ir_node(f, pinned->count ? pinned->at[0] : 0), sum = ir_node(f, load.a),
           scaled = ir_node(f, sum.b);
    if (load.op != IR_LOAD || load.size != ENTRY || sum.op != IR_ADD ||
        ir_op(f, sum.a) != IR_ADDR || scaled.op != IR_MUL || !ir_is_const(f, scaled.b, ENTRY))
        return false;
    IrNode wide = ir_node(f, scaled.a);
    *lookup = (Lookup){pinned->at[0], wide.op == IR_SEXT || wide.op == IR_ZEXT ? wide.a : scaled.a,
                       f->nodes[sum.a].imm, 0};
    lookup->count = values_let_in(f, block, lookup->index);
    if (lookup->count > MIN(MOST_CASES, bits_sign(ir_size(f, lookup->index))))
        return false;
    for (uint64_t i = 0; i < lookup->count; i++)
        if (!target_of(f, lookup, i))
            return false;
    return lookup->count > 1;
}

// The node that adds the entry to the table, if that is its one use; or 0.
static IrRef find_sum(const IrFunc *f, const Lookup *lookup) {
    const uint32_t *uses = ir_count_uses(f);
    for (IrRef ref = lookup->load; ref < f->count && uses[lookup->load] == 1; ref++) {
        const IrNode *node = &f->nodes[ref], *table = &f->nodes[node->a],
                     *entry = &f->nodes[node->b];
        if (uses[ref] && node->op == IR_ADD && table->op == IR_ADDR &&
            table->imm == lookup->table && entry->op == IR_SEXT && entry->a == lookup->load &&
            uses[node->b] == 1)
            return ref;
    }
    return 0;
}

// The block's own work moves to a new one, which the cases lead to.
static void make_switch(IrFunc *f, uint32_t index, const Lookup *lookup, IrRef sum) {
    uint32_t rest = ir_add_block(f, f->blocks.at[index].address);
    IrBlock *block = &f->blocks.at[index];
    f->blocks.at[rest] = *block;
    f->blocks.at[rest].predecessors = (Indices){0};
    *block =
        (IrBlock){.address = block->address, .predecessors = block->predecessors, .fallback = -1};
    VEC_EACH (to, f->blocks.at[rest].successors) {
        Indices *predecessors = &f->blocks.at[*to].predecessors;
        predecessors->at[indices_find(predecessors, index)] = rest;
    }
    f->site = f->sites[lookup->load];
    ir_set_exit(f, index, IR_SWITCH, lookup->index);
    for (uint32_t i = 0; i < lookup->count; i++) {
        uint32_t arm = ir_add_block(f, f->blocks.at[index].address);
        ir_set_exit(f, arm, IR_GOTO, 0);
        ir_add_edge(f, index, arm);
        ir_add_edge(f, arm, rest);
        VEC_PUSH(f->arena, f->blocks.at[index].cases, (IrCase){i, i});
    }
    IrRef phi = ir_phi(f, rest, f->pointer_size);
    for (uint32_t i = 0; i < lookup->count; i++) {
        IrRef text = ir_leaf(f, IR_ADDR, target_of(f, lookup, i));
        ir_list(f, phi)[i] = text;
    }
    ir_replace(f, sum, phi);
}

IrFunc *idioms_tables(IrFunc *f) {
    bool changed = false;
    for (uint32_t index = 1, count = f->blocks.count; index < count; index++) {
        Lookup lookup;
        IrRef sum = find_lookup(f, index, &lookup) ? find_sum(f, &lookup) : 0;
        if (sum)
            make_switch(f, index, &lookup, sum);
        changed |= sum != 0;
    }
    return changed ? opt_simplify(f, OPT_USE_UNDEFINED) : f;
}
