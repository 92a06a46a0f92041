// Finds the index behind each jump through a table.
#include "program/analysis.h"

// The load of a table's entry within the computation of a target, or 0.
static IrRef entry_load(const IrFunc *f, IrRef ref, const JumpTable *table) {
    IrNode node = ir_node(f, ref);
    if (node.op == IR_LOAD)
        return node.size == table->entry_size ? ref : entry_load(f, node.a, table);
    if (node.op == IR_ADD && (ir_op(f, node.a) == IR_ADDR || ir_op(f, node.b) == IR_CONST))
        return entry_load(f, ir_op(f, node.a) == IR_ADDR ? node.b : node.a, table);
    bool scales = (node.op == IR_MUL || node.op == IR_OR) && ir_op(f, node.b) == IR_CONST;
    return node.op == IR_SEXT || node.op == IR_ZEXT || scales ? entry_load(f, node.a, table) : 0;
}

static bool use_index(IrFunc *f, IrBlock *block, const JumpTable *table) {
    IrRef load = entry_load(f, f->nodes[block->exit].a, table);
    IrNode address = ir_node(f, f->nodes[load].a);
    if (!load || address.op != IR_ADD || ir_op(f, address.a) != IR_ADDR)
        return false;
    // Folding has moved any bias of the index into the base.
    int64_t bias = (int64_t)(table->address - f->nodes[address.a].imm);
    IrNode scaled = ir_node(f, address.b);
    bool divides = scaled.op == IR_MUL && ir_is_const(f, scaled.b, table->entry_size) &&
                   bias % table->entry_size == 0;
    for (uint32_t i = 0; i < block->cases.count; i++) {
        int64_t offset = bias + (int64_t)i * table->entry_size;
        block->cases.at[i].value =
            (divides ? offset / table->entry_size : offset) & bits_mask(address.size);
    }
    f->nodes[block->exit].a = divides ? scaled.a : address.b;
    return true;
}

// A jump into a row of pieces of code adds its index to the first one's address.
static bool use_row(IrFunc *f, IrBlock *block) {
    IrNode sum = ir_node(f, f->nodes[block->exit].a), scaled = ir_node(f, sum.b);
    if ((sum.op != IR_ADD && sum.op != IR_SUB) || ir_op(f, sum.a) != IR_ADDR)
        return false;
    bool divides = scaled.op == IR_MUL && ir_op(f, scaled.b) == IR_CONST;
    int64_t step = divides ? bits_signed(f->nodes[scaled.b].imm, sum.size) : 1;
    step = sum.op == IR_SUB ? -step : step;
    VEC_EACH (label, block->cases)
        if ((int64_t)(label->value - f->nodes[sum.a].imm) % step)
            return false;
    VEC_EACH (label, block->cases)
        label->value = (int64_t)(label->value - f->nodes[sum.a].imm) / step & bits_mask(sum.size);
    f->nodes[block->exit].a = divides ? scaled.a : sum.b;
    return true;
}

// Otherwise it switches on the target. Labels are numbers in our C, but a table's address is not.
static void use_target(IrFunc *f, IrBlock *block, const JumpTable *table) {
    uint64_t base = table->entry_size < f->pointer_size ? table->address : 0;
    IrRef target = f->nodes[block->exit].a;
    if (base)
        target = ir_binary(f, IR_SUB, target, ir_leaf(f, IR_ADDR, base));
    f->nodes[block->exit].a = target;
    GHashTable *values = g_hash_table_new(NULL, NULL);
    uint32_t kept = 0;
    VEC_EACH (label, block->cases)
        if (g_hash_table_add(values, GSIZE_TO_POINTER(label->value)))
            block->cases.at[kept++] = (IrCase){label->value - base, label->successor};
    block->cases.count = kept;
    g_hash_table_destroy(values);
}

bool analysis_tables(IrFunc *f) {
    bool changed = false;
    VEC_EACH (block, f->blocks) {
        IrNode exit = ir_node(f, block->exit);
        const JumpTable *table = (const JumpTable *)(uintptr_t)exit.imm;
        if (exit.op != IR_SWITCH || !table)
            continue;
        if (!(table->address ? use_index(f, block, table)
                             : f->image->mode_bit && use_row(f, block)))
            use_target(f, block, table);
        f->nodes[block->exit].imm = 0;
        changed = true;
    }
    return changed;
}
