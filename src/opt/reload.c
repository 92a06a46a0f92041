// Compilers load or compute at the end of a loop what its next turn needs, and carry that round in
// a register. This puts it back where the value is used.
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

// An input of the phi, or its address.
static IrRef carried(const IrFunc *f, IrRef phi, uint32_t edge, bool is_loaded) {
    IrRef input = ir_list(f, phi)[edge];
    return is_loaded ? f->nodes[input].a : input;
}

// What the phi holds at the top of its loop, in terms of a counter, or 0. If `is_loaded`, it is
// the address whose content the phi holds.
static IrRef held(IrFunc *f, IrRef phi, uint32_t index, bool is_loaded) {
    const Indices *predecessors = &f->blocks.at[index].predecessors;
    uint32_t back = 0;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        IrRef input = ir_list(f, phi)[i];
        if (is_loaded && (ir_op(f, input) != IR_LOAD || !is_current(f, input, predecessors->at[i])))
            return 0;
        back = predecessors->at[i] > predecessors->at[back] ? i : back;
    }
    if (predecessors->at[back] < index)
        return 0;
    IrRef next = carried(f, phi, back, is_loaded), counter = phi_in(f, next, index, 0);
    IrPlace step = counter ? ir_place(f, ir_list(f, counter)[back]) : (IrPlace){0};
    if (!counter || counter == phi || step.base != counter ||
        !is_steady(f, next, counter, f->blocks.at[index].phis.at[0], 0))
        return 0;
    IrRef address =
        substituted(f, next, counter, ir_binary_const(f, IR_ADD, counter, -step.offset), 0);
    for (uint32_t i = 0; i < predecessors->count; i++)
        if (substituted(f, address, counter, ir_list(f, counter)[i], 0) !=
            carried(f, phi, i, is_loaded))
            return 0;
    return address;
}

static bool is_stepper(const IrFunc *f, IrRef phi, uint32_t edge) {
    IrPlace step = ir_place(f, ir_list(f, phi)[edge]);
    return step.base == phi && step.offset;
}

// clang keeps a pointer one step ahead: `p = s + 1; ... p[-1]`. This moves it back.
static bool unbias(IrFunc *f, IrRef phi, uint32_t index) {
    const Indices *predecessors = &f->blocks.at[index].predecessors;
    uint32_t back = predecessors->at[0] < index;
    if (predecessors->count != 2 || ir_size(f, phi) != f->pointer_size || f->keeps_blocks ||
        predecessors->at[!back] >= index || !is_stepper(f, phi, back))
        return false;
    IrPlace start = ir_place(f, ir_list(f, phi)[!back]);
    int64_t step = ir_place(f, ir_list(f, phi)[back]).offset;
    if (start.space != IR_NONE || start.offset != step)
        return false;
    bool looks_back = false;
    VEC_EACH (ref, f->blocks.at[index].pinned) {
        IrPlace place = ir_op(f, *ref) == IR_LOAD ? ir_place(f, f->nodes[*ref].a) : (IrPlace){0};
        looks_back |= place.base == phi && place.offset == -step;
    }
    VEC_EACH (other, f->blocks.at[index].phis) {
        IrRef next = ir_op(f, *other) == IR_PHI ? ir_list(f, *other)[back] : 0;
        looks_back |= ir_op(f, next) == IR_LOAD && f->nodes[next].a == phi;
    }
    if (!looks_back)
        return false;
    f->site = f->sites[phi];
    IrRef earlier = ir_phi(f, index, f->pointer_size);
    IrRef next = ir_binary_const(f, IR_ADD, earlier, step);
    ir_list(f, earlier)[!back] = start.base;
    ir_list(f, earlier)[back] = next;
    ir_replace(f, phi, next);
    return true;
}

static bool unbias_pointers(IrFunc *f) {
    bool changed = false;
    for (uint32_t index = 0; index < f->blocks.count; index++) {
        IrRefs phis = f->blocks.at[index].phis;
        VEC_EACH (phi, phis)
            changed |= unbias(f, *phi, index);
    }
    return changed;
}

static bool reload(IrFunc *f) {
    bool changed = false;
    for (f->block = 0; f->block < f->blocks.count; f->block++) {
        IrBlock *block = &f->blocks.at[f->block];
        VEC_EACH (phi, block->phis) {
            IrRef address = held(f, *phi, f->block, true);
            IrRef value = address || f->keeps_blocks ? 0 : held(f, *phi, f->block, false);
            if (value)
                ir_replace(f, *phi, value);
            changed |= value != 0;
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

IrFunc *opt_reload(IrFunc *f) {
    if (unbias_pointers(f))
        f = opt_simplify(f, OPT_USE_UNDEFINED);
    return reload(f) ? opt_simplify(f, OPT_USE_UNDEFINED) : f;
}
