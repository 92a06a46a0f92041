// Demanded bits: which bits of each value can reach an effect. Demand only grows, so a caller may
// add more at any time and pays only for the nodes that change.
#include "opt/opt.h"

// The bits at or below the highest one: carries move only upward.
static uint64_t and_below(uint64_t bits) {
    return UINT64_MAX >> __builtin_clzll(bits);
}

// What `node` needs of its operand number `index` in order to give `bits`.
static uint64_t needed(const IrFunc *f, const IrNode *node, uint32_t index, uint64_t bits) {
    if (node->size > 8 || (ir_ops[node->op].operands && ir_size(f, node->a) > 8))
        return UINT64_MAX;
    bool by_constant = ir_ops[node->op].operands == 2 && ir_op(f, node->b) == IR_CONST && !index;
    uint64_t constant = by_constant ? f->nodes[node->b].imm : 0;
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_NEG: return and_below(bits);
    case IR_MUL: return and_below(bits) >> (constant ? __builtin_ctzll(constant) : 0);
    case IR_SHL: return index ? UINT64_MAX : and_below(bits);
    case IR_AND: return by_constant ? bits & constant : bits;
    case IR_OR: return bits & ~constant;
    case IR_XOR:
    case IR_NOT:
    case IR_PHI:
    case IR_ALIAS:
    case IR_ZEXT: return bits;
    case IR_SEXT:
        return bits | (bits & ~bits_mask(ir_size(f, node->a)) ? bits_sign(ir_size(f, node->a)) : 0);
    case IR_LSHR: return by_constant ? bits << (constant & 63) : UINT64_MAX;
    case IR_ASHR:
        if (!by_constant || constant >= (uint64_t)node->size * 8)
            return UINT64_MAX;
        return bits << constant |
               (bits & ~(bits_mask(node->size) >> constant) ? bits_sign(node->size) : 0);
    case IR_EXTRACT: return bits << node->aux * 8;
    case IR_INSERT:
        return index ? bits >> node->aux * 8
                     : bits & ~(bits_mask(ir_size(f, node->b)) << node->aux * 8);
    case IR_SELECT: return index ? bits : UINT64_MAX;
    case IR_RESULT: return 0;
    default: return UINT64_MAX;
    }
}

static bool mark(Demand *demand, IrRef ref, uint64_t bits) {
    bits &= bits_mask(ir_size(demand->f, ref));
    if (!(bits & ~demand->bits[ref]))
        return false;
    demand->bits[ref] |= bits;
    VEC_PUSH(demand->arena, demand->pending, ref);
    return true;
}

bool demand_add(Demand *demand, IrRef ref, uint64_t bits) {
    const IrFunc *f = demand->f;
    bool added = mark(demand, ref, bits);
    while (demand->pending.count) {
        IrRef next = demand->pending.at[--demand->pending.count];
        const IrNode *node = &f->nodes[next];
        if (node->op == IR_CALL && !node->aux)
            continue;
        for (uint32_t i = 0, count = ir_operand_count(node); i < count; i++)
            mark(demand, ir_operand(f, node, i), needed(f, node, i, demand->bits[next]));
    }
    return added;
}

static void add_operands(Demand *demand, IrRef ref, bool across_calls) {
    const IrNode *node = &demand->f->nodes[ref];
    uint32_t count = ir_operand_count(node);
    if (!across_calls &&
        (node->op == IR_CALL || node->op == IR_RETURN || (node->op == IR_STORE && node->aux)))
        count = node->op != IR_RETURN;
    for (uint32_t i = 0; i < count; i++)
        demand_add(demand, ir_operand(demand->f, node, i), UINT64_MAX);
}

Demand demand_new(Arena *arena, const IrFunc *f, bool across_calls) {
    Demand demand = {.f = f, .bits = ARENA_NEW(arena, uint64_t, f->count), .arena = arena};
    VEC_EACH (block, f->blocks) {
        VEC_EACH (ref, block->pinned)
            if (ir_properties(f, &f->nodes[*ref]) & IR_WRITES)
                add_operands(&demand, *ref, across_calls);
        add_operands(&demand, block->exit, across_calls);
    }
    return demand;
}
