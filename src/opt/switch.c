// Undoes the lowering of a switch to a table: the bias of the index, and the range check.
//
//     if (x - 5 < 3) switch ((long)(x - 5)) { 0, 1, 2 } else D
//     switch (x) { 5, 6, 7, default: D }
#include "opt/opt.h"

// Moves the switch from an invertible function of a value to the value itself.
static bool unbias(IrFunc *f, IrBlock *block) {
    IrNode node = ir_node(f, ir_resolve(f, f->nodes[block->exit].a));
    bool adds = node.op == IR_ADD && ir_op(f, node.b) == IR_CONST;
    if (!adds && node.op != IR_ZEXT && node.op != IR_SEXT)
        return false;
    unsigned size = ir_size(f, node.a);
    uint32_t kept = 0;
    VEC_EACH (label, block->cases) {
        uint64_t value = (label->value - (adds ? f->nodes[node.b].imm : 0)) & bits_mask(size);
        uint64_t widened = node.op == IR_SEXT ? (uint64_t)bits_signed(value, size) : value;
        if (adds || (widened & bits_mask(node.size)) == label->value)
            block->cases.at[kept++] = (IrCase){value, label->successor};
    }
    block->cases.count = kept;
    f->nodes[block->exit].a = node.a;
    return true;
}

// The `count` values of `subject` from `first` up.
typedef struct {
    IrRef subject;
    uint64_t first, count;
} Range;

static Range range_of(const IrFunc *f, IrRef condition) {
    IrNode test = ir_node(f, condition);
    if ((test.op != IR_ULT && test.op != IR_ULE) || ir_op(f, test.b) != IR_CONST)
        return (Range){0};
    IrPlace place = ir_place(f, test.a);
    Range range = {place.base, -(uint64_t)place.offset, f->nodes[test.b].imm + (test.op == IR_ULE)};
    range.first &= bits_mask(ir_size(f, test.a));
    IrNode subject = ir_node(f, range.subject);
    if (subject.op != IR_ZEXT && subject.op != IR_SEXT)
        return range;
    unsigned size = ir_size(f, subject.a);
    uint64_t limit = subject.op == IR_SEXT ? bits_sign(size) : bits_mask(size);
    if (range.first < limit && range.count <= limit - range.first)
        range.subject = subject.a;
    return range;
}

// Whether `again` is a load that repeats `first`, which is made after the last write in `block`.
static bool reloads(const IrFunc *f, const IrBlock *block, IrRef first, IrRef again) {
    IrNode a = ir_node(f, first), b = ir_node(f, again);
    if (a.op != IR_LOAD || b.op != IR_LOAD || a.a != b.a || a.size != b.size)
        return false;
    for (uint32_t i = block->pinned.count; i-- > 0;) {
        if (block->pinned.at[i] == first)
            return true;
        if (ir_properties(f, &f->nodes[block->pinned.at[i]]) & IR_WRITES)
            break;
    }
    return false;
}

// Whether the switch is on the range's subject, or on its low bytes, which are enough within it.
static bool is_on(const IrFunc *f, IrRef value, Range range) {
    IrNode node = ir_node(f, value);
    uint64_t limit = bits_mask(node.size);
    return value == range.subject ||
           (node.op == IR_EXTRACT && !node.aux && node.a == range.subject && range.first < limit &&
            range.count <= limit - range.first);
}

static bool take_range_check(IrFunc *f, uint32_t index) {
    IrBlock *block = &f->blocks.at[index];
    if (block->predecessors.count != 1 || block->fallback >= 0 || block->phis.count)
        return false;
    uint32_t from = block->predecessors.at[0];
    IrBlock *check = &f->blocks.at[from];
    if (ir_op(f, check->exit) != IR_BRANCH)
        return false;
    bool if_true = check->successors.at[0] == index;
    uint32_t otherwise = check->successors.at[if_true];
    IrRef condition = f->nodes[check->exit].a, value = f->nodes[block->exit].a;
    Range range = range_of(f, if_true ? condition : ir_negate(f, condition));
    if (!range.subject)
        return false;
    bool reloaded = block->pinned.count == 1 && block->pinned.at[0] == value &&
                    reloads(f, check, range.subject, value);
    if (!reloaded && (block->pinned.count || !is_on(f, value, range)))
        return false;
    uint64_t mask = bits_mask(ir_size(f, range.subject)), covered = 0;
    VEC_EACH (label, block->cases)
        covered += ((label->value - range.first) & mask) < range.count;
    uint32_t fallback = indices_find(&block->successors, otherwise);
    bool known = fallback < block->successors.count;
    if (covered != range.count || (known && !ir_same_inputs(f, otherwise, from, index)))
        return false;

    if (!known) {
        ir_add_predecessor(f, otherwise, index, from);
        VEC_PUSH(f->arena, block->successors, otherwise);
    }
    ir_remove_predecessor(f, otherwise, from);
    check->successors.at[0] = index;
    check->successors.count = 1;
    ir_set_exit(f, from, IR_GOTO, 0);
    if (reloaded)
        ir_replace(f, value, range.subject);
    f->nodes[block->exit].a = range.subject;
    block->fallback = (int32_t)fallback;
    uint32_t kept = 0;
    VEC_EACH (label, block->cases)
        if (((label->value - range.first) & mask) < range.count && label->successor != fallback)
            block->cases.at[kept++] = *label;
    block->cases.count = kept;
    return true;
}

// Drops the successors that no case leads to.
static void prune(IrFunc *f, uint32_t index) {
    IrBlock *block = &f->blocks.at[index];
    uint32_t *place = ARENA_NEW(f->arena, uint32_t, block->successors.count), kept = 0;
    VEC_EACH (label, block->cases)
        place[label->successor] = 1;
    if (block->fallback >= 0 || !block->cases.count)
        place[MAX(block->fallback, 0)] = 1;
    for (uint32_t i = 0; i < block->successors.count; i++) {
        if (place[i])
            block->successors.at[place[i] = kept++] = block->successors.at[i];
        else
            ir_remove_predecessor(f, block->successors.at[i], index);
    }
    block->successors.count = kept;
    VEC_EACH (label, block->cases)
        label->successor = place[label->successor];
    if (block->fallback >= 0)
        block->fallback = (int32_t)place[block->fallback];
}

bool opt_switch(IrFunc *f, uint32_t block) {
    if (f->nodes[f->blocks.at[block].exit].imm)
        return false;
    bool changed = false;
    while (unbias(f, &f->blocks.at[block]))
        changed = true;
    changed |= take_range_check(f, block);
    if (changed)
        prune(f, block);
    return changed;
}
