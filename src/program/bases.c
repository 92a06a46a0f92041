// Values that compilers keep in memory for their own ends, and that no C can name: the stack
// protector's secret, and the bases that addresses are built from.
#include "program/analysis.h"

static bool loads(const IrFunc *f, IrRef ref, uint64_t address) {
    const IrNode *node = &f->nodes[ref];
    return node->op == IR_LOAD && node->size == f->pointer_size && ir_op(f, node->a) == IR_ADDR &&
           f->nodes[node->a].imm == address;
}

// Microsoft's compiler mixes the stack pointer in, and its library has other uses for the secret.
static bool find_canaries(const Analysis *analysis, IrFunc *f) {
    bool found = false;
    for (IrRef ref = 1, count = f->count; analysis->guard && ref < count; ref++) {
        IrNode node = ir_node(f, ref);
        bool mixed = (node.op == IR_XOR || node.op == IR_SUB) &&
                     ((loads(f, node.a, analysis->guard) && ir_op(f, node.b) == IR_FRAME) ||
                      (loads(f, node.b, analysis->guard) && ir_op(f, node.a) == IR_FRAME));
        if (mixed || (!analysis->mixes_guard && loads(f, ref, analysis->guard))) {
            ir_replace(f, ref, ir_leaf(f, IR_CANARY, 0));
            found = true;
        }
    }
    return found;
}

// 32-bit x86 keeps the address of its arguments so, when it aligns the stack.
static bool is_base(const Analysis *analysis, const IrFunc *f, const IrNode *store) {
    enum { PAGE = 4096 };
    const IrNode *value = &f->nodes[store->b];
    if (value->op == IR_FRAME)
        return store->aux == STORE_OPTIONAL && value->imm == analysis->convention->return_address &&
               (int64_t)f->nodes[store->a].imm < 0 && value->imm;
    return value->op == IR_ADDR &&
           (value->imm == f->image->anchor ||
            (analysis->program->arch->link_register != ARCH_NO_REGISTER && value->imm % PAGE == 0));
}

// A slot that only ever holds one base gives it to its loads, whatever else may reach the slot.
static bool forward_bases(const Analysis *analysis, IrFunc *f) {
    bool any = false;
    for (IrRef ref = 1; ref < f->count && !any; ref++)
        any = ir_op(f, ref) == IR_STORE && ir_op(f, f->nodes[ref].a) == IR_FRAME &&
              is_base(analysis, f, &f->nodes[ref]);
    if (!any)
        return false;
    Slots slots = slots_find(f);
    IrRef *stores = ARENA_NEW(f->arena, IrRef, slots.slots.count + 1);
    bool *varies = ARENA_NEW(f->arena, bool, slots.slots.count + 1);
    for (IrRef ref = 1; ref < f->count; ref++) {
        uint32_t index = slots.of_node[ref];
        const Slot *slot = index ? &slots.slots.at[index - 1] : NULL;
        if (!slot || ir_op(f, ref) != IR_STORE)
            continue;
        varies[index] |= !is_base(analysis, f, &f->nodes[ref]) || slot->sizes != f->pointer_size ||
                         slot->end - slot->start != f->pointer_size || !slot->computed_with ||
                         (stores[index] && f->nodes[stores[index]].b != f->nodes[ref].b);
        stores[index] = ref;
    }
    any = false;
    for (IrRef ref = 1; ref < f->count; ref++) {
        uint32_t index = slots.of_node[ref];
        if (ir_op(f, ref) == IR_LOAD && stores[index] && !varies[index]) {
            ir_replace(f, ref, f->nodes[stores[index]].b);
            any = true;
        }
    }
    // A page may be an object's own address, but the other bases are no one's to read.
    for (uint32_t index = 1; index <= slots.slots.count; index++) {
        IrNode value = ir_node(f, f->nodes[stores[index]].b);
        bool is_saved = value.op == IR_FRAME && slots.slots.at[index - 1].loaded;
        if (stores[index] && !varies[index] &&
            (is_saved || (value.op == IR_ADDR && value.imm == f->image->anchor)))
            ir_delete(f, stores[index]);
    }
    return any;
}

IrFunc *analysis_drop_anchors(IrFunc *f) {
    bool any = false;
    for (IrRef ref = 1, count = f->count; f->image->anchor && ref < count; ref++) {
        IrNode node = ir_node(f, ref);
        if (node.op == IR_ADDR && node.aux && ir_base(&node) == f->image->anchor) {
            ir_replace(f, ref, ir_leaf(f, IR_ADDR, node.imm));
            any = true;
        }
    }
    return any ? opt_copy(f) : f;
}

IrFunc *analysis_bases(const Analysis *analysis, IrFunc *f) {
    if (forward_bases(analysis, f))
        f = opt_simplify(f, OPT_KEEP_UNDEFINED);
    return find_canaries(analysis, f) ? opt_simplify(f, OPT_KEEP_UNDEFINED) : f;
}
