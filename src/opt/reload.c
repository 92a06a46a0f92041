// Compilers load the next element at the end of a loop, and carry it round in a register. This puts
// the load back where the value is used.
//
//     c = *s; while (c) { use(c); c = s[1]; s++; }        for (; *s; s++) use(*s);
#include "opt/opt.h"

enum { DEEPEST = 4, FARTHEST_BLOCKS = 3 };

// The first phi of `block` that the address is computed from, or 0.
static IrRef phi_in(const IrFunc *f, IrRef ref, uint32_t block, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_PHI)
        return node->imm == block ? ref : 0;
    IrRef found = 0;
    bool floats = depth < DEEPEST && !(ir_properties(f, node) & IR_PINNED);
    for (unsigned i = 0; floats && !found && i < ir_ops[node->op].operands; i++)
        found = phi_in(f, node->in[i], block, depth + 1);
    return found;
}

// Whether, apart from the counter, it is computed from what comes before the loop.
static bool is_steady(const IrFunc *f, IrRef ref, IrRef counter, IrRef first_phi, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    if (ref == counter || ref < first_phi)
        return true;
    bool steady = node->op != IR_PHI && !(ir_properties(f, node) & IR_PINNED) &&
                  (depth < DEEPEST || !ir_ops[node->op].operands);
    for (unsigned i = 0; steady && i < ir_ops[node->op].operands; i++)
        steady = is_steady(f, node->in[i], counter, first_phi, depth + 1);
    return steady;
}

static IrRef substituted(IrFunc *f, IrRef ref, IrRef phi, IrRef value, unsigned depth) {
    IrNode node = ir_node(f, ref);
    if (ref == phi)
        return value;
    if (depth >= DEEPEST || !ir_ops[node.op].operands || ir_properties(f, &node) & IR_PINNED)
        return ref;
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++)
        node.in[i] = substituted(f, node.in[i], phi, value, depth + 1);
    return ir_make(f, node);
}

// Whether `load` is made on the way out of `block`, after the last write.
static bool is_current(const IrFunc *f, IrRef load, uint32_t index) {
    for (unsigned steps = 0; steps < FARTHEST_BLOCKS; steps++) {
        const IrBlock *block = &f->blocks.at[index];
        for (uint32_t i = block->pinned.count; i-- > 0;) {
            if (block->pinned.at[i] == load)
                return true;
            if (ir_properties(f, &f->nodes[block->pinned.at[i]]) & IR_WRITES)
                return false;
        }
        if (block->predecessors.count != 1)
            break;
        index = block->predecessors.at[0];
    }
    return false;
}

// The address whose content the phi holds at the top of its loop, or 0.
static IrRef held_address(IrFunc *f, IrRef phi, uint32_t index) {
    const Indices *predecessors = &f->blocks.at[index].predecessors;
    uint32_t back = 0;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        IrRef input = ir_list(f, phi)[i];
        if (ir_op(f, input) != IR_LOAD || !is_current(f, input, predecessors->at[i]))
            return 0;
        back = predecessors->at[i] > predecessors->at[back] ? i : back;
    }
    IrRef next = f->nodes[ir_list(f, phi)[back]].a, counter = phi_in(f, next, index, 0);
    IrPlace step = counter ? ir_place(f, ir_list(f, counter)[back]) : (IrPlace){0};
    if (predecessors->at[back] < index || !counter || step.base != counter ||
        !is_steady(f, next, counter, f->blocks.at[index].phis.at[0], 0))
        return 0;
    IrRef address =
        substituted(f, next, counter, ir_binary_const(f, IR_ADD, counter, -step.offset), 0);

    for (uint32_t i = 0; i < predecessors->count; i++)
        if (substituted(f, address, counter, ir_list(f, counter)[i], 0) !=
            f->nodes[ir_list(f, phi)[i]].a)
            return 0;
    return address;
}

bool opt_reload(IrFunc *f) {
    bool changed = false;
    for (f->block = 0; f->block < f->blocks.count; f->block++) {
        IrBlock *block = &f->blocks.at[f->block];
        VEC_EACH (phi, block->phis) {
            IrRef address = held_address(f, *phi, f->block);
            if (!address)
                continue;
            f->site = f->sites[ir_list(f, *phi)[0]];
            IrRef load =
                ir_make_raw(f, (IrNode){.op = IR_LOAD, .size = ir_size(f, *phi), .a = address});
            memmove(block->pinned.at + 1, block->pinned.at,
                    (block->pinned.count - 1) * sizeof load);
            block->pinned.at[0] = load;
            ir_replace(f, *phi, load);
            changed = true;
        }
    }
    return changed;
}
