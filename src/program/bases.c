// Values that compilers keep in memory for their own ends, and that no C can name: the stack
// protector's secret, the bases that addresses are built from, and the x87's control word.
#include "program/analysis.h"

static bool loads(const IrFunc *f, IrRef ref, uint64_t address) {
    const IrNode *node = &f->nodes[ref];
    return node->op == IR_LOAD && node->size == f->pointer_size && ir_op(f, node->a) == IR_ADDR &&
           f->nodes[node->a].imm == address;
}

// Microsoft's compiler mixes the stack pointer in, and its library has other uses for the secret.
bool analysis_is_canary(const Analysis *analysis, const IrFunc *f, IrRef ref) {
    IrNode node = ir_node(f, ref);
    bool mixed = (node.op == IR_XOR || node.op == IR_SUB) &&
                 ((loads(f, node.a, analysis->guard) && ir_op(f, node.b) == IR_FRAME) ||
                  (loads(f, node.b, analysis->guard) && ir_op(f, node.a) == IR_FRAME));
    return mixed || (!analysis->mixes_guard && loads(f, ref, analysis->guard));
}

static bool find_canaries(const Analysis *analysis, IrFunc *f) {
    bool found = false;
    for (IrRef ref = 1, count = f->count; analysis->guard && ref < count; ref++) {
        if (analysis_is_canary(analysis, f, ref)) {
            ir_replace(f, ref, ir_leaf(f, IR_CANARY, 0));
            found = true;
        }
    }
    return found;
}

// On 32-bit x86, code that aligns the stack keeps the address of its own arguments, and clang that
// of a call's.
static bool is_base(const Analysis *analysis, const Body *body, const IrFunc *f,
                    const IrNode *store) {
    enum { PAGE = 4096, LEAST_ARGUMENTS = 16 };
    const IrNode *value = &f->nodes[store->b];
    if (value->op == IR_FRAME && (int64_t)value->imm == body->frame.bottom)
        return analysis->convention->registers_optional && body->has_frame_pointer && !store->aux &&
               body->sites.count > 1 &&
               (int64_t)f->nodes[store->a].imm > body->frame.bottom + LEAST_ARGUMENTS;
    if (value->op == IR_FRAME)
        return store->aux == STORE_OPTIONAL && value->imm == analysis->convention->return_address &&
               (int64_t)f->nodes[store->a].imm < 0 && value->imm;
    return value->op == IR_ADDR &&
           (value->imm == f->image->anchor ||
            (analysis->program->arch->link_register != ARCH_NO_REGISTER && value->imm % PAGE == 0));
}

// A slot that only ever holds one base gives it to its loads, whatever else may reach the slot.
static bool forward_bases(const Analysis *analysis, const Body *body, IrFunc *f) {
    bool any = false;
    for (IrRef ref = 1; ref < f->count && !any; ref++)
        any = ir_op(f, ref) == IR_STORE && ir_op(f, f->nodes[ref].a) == IR_FRAME &&
              is_base(analysis, body, f, &f->nodes[ref]);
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
        varies[index] |= !is_base(analysis, body, f, &f->nodes[ref]) ||
                         slot->sizes != f->pointer_size ||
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

// The GOT's address is only ever in the compiler's own slots, which no pointer reaches, whatever
// else it keeps there by turns.
static bool promote_spills(IrFunc *f) {
    Slots slots = {0};
    for (IrRef ref = 1; ref < f->count; ref++) {
        IrNode store = ir_node(f, ref), value = ir_node(f, store.op == IR_STORE ? store.b : 0);
        if (value.op != IR_ADDR || value.imm != f->image->anchor || store.aux ||
            ir_op(f, store.a) != IR_FRAME)
            continue;
        if (!slots.of_node) {
            slots = slots_find(f);
            VEC_EACH (slot, slots.slots)
                slot->in_memory = true;
        }
        if (slots.of_node[ref])
            slots.slots.at[slots.of_node[ref] - 1].in_memory = false;
    }
    bool keeps_flags = f->keeps_flags;
    if (slots.of_node)
        slots_promote(f, &slots);
    f->keeps_flags = keeps_flags;
    return slots.of_node;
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

static bool has_rounding(const IrFunc *f) {
    for (IrRef ref = 1; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_FROUND && ir_size(f, ref) == 10)
            return true;
    return false;
}

// The x87's control word is saved, changed and restored through the frame, within a few
// instructions that nothing else can come between.
static bool forward_control(IrFunc *f) {
    enum { CONTROL_SIZE = 2, NEAR = 12 };
    bool any = false;
    VEC_EACH (block, f->blocks) {
        for (uint32_t i = 0; i < block->pinned.count; i++) {
            IrRef load = block->pinned.at[i];
            IrNode node = ir_node(f, load);
            if (node.op != IR_LOAD || node.size != CONTROL_SIZE || ir_op(f, node.a) != IR_FRAME)
                continue;
            for (uint32_t j = i; j-- > 0 && i - j < NEAR;) {
                IrNode store = ir_node(f, block->pinned.at[j]);
                if (store.op == IR_LOAD || store.op == IR_ALIAS)
                    continue;
                if (store.op != IR_STORE || ir_op(f, store.a) != IR_FRAME)
                    break;
                uint64_t after = f->nodes[node.a].imm - f->nodes[store.a].imm;
                if (after + 1 > ir_size(f, store.b))
                    continue;
                if (!after && ir_size(f, store.b) == CONTROL_SIZE) {
                    ir_replace(f, load, store.b);
                    any = true;
                }
                break;
            }
        }
    }
    return any;
}

IrFunc *analysis_bases(const Analysis *analysis, const Body *body, IrFunc *f) {
    enum { MOST_ROUNDS = 4 }; // it may go from one slot to another
    bool has_got = f->image->anchor && f->image->format == IMAGE_ELF;
    for (unsigned round = 0; has_got && round < MOST_ROUNDS && promote_spills(f); round++)
        f = opt_simplify(f, OPT_KEEP_UNDEFINED);
    bool changed = forward_bases(analysis, body, f);
    if (has_rounding(f))
        changed |= forward_control(f);
    if (changed)
        f = opt_simplify(f, OPT_KEEP_UNDEFINED);
    return find_canaries(analysis, f) ? opt_simplify(f, OPT_KEEP_UNDEFINED) : f;
}
