// Checks the invariants of ir.h and ops.h on the blocks and on every node that they reach.
#include "ir/ir.h"

typedef struct {
    const IrFunc *f;
    uint64_t *placed, *seen; // by node
    Indices pending;
    Arena arena;
} Checker;

static bool is_value_size(unsigned size) {
    return size == 10 || (size <= 16 && bits_is_power_of_two(size));
}

static bool is_float_size(unsigned size) {
    return size == 4 || size == 8 || size == 10;
}

static bool is_flags(IrOp op) {
    return op >= IR_FLAGS_SUB && op <= IR_FLAGS_WITH;
}

static bool sizes_agree(const IrFunc *f, const IrNode *node) {
    unsigned operands = ir_ops[node->op].operands, size = node->size, pointer = f->pointer_size;
    unsigned a = operands > 0 ? ir_size(f, node->a) : size;
    unsigned b = operands > 1 ? ir_size(f, node->b) : a;
    unsigned c = operands > 2 ? ir_size(f, node->c) : b;
    unsigned properties = ir_ops[node->op].properties;
    if ((properties & IR_FLOAT_IN && !is_float_size(a)) ||
        (properties & IR_FLOAT_OUT && !is_float_size(size)))
        return false;
    switch (node->op) {
    case IR_CONST: return size <= 8 && node->imm <= bits_mask(size);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTL: return a == size;
    case IR_ZEXT:
    case IR_SEXT: return a < size;
    case IR_EXTRACT: return size < a && node->aux + size <= a;
    case IR_INSERT: return a == size && b < a && node->aux + b <= a;
    case IR_SELECT: return a == 1 && b == size && c == size;
    case IR_FCONV: return a != size;
    case IR_TEST:
    case IR_FLAGS_WITH:
    case IR_BRANCH: return a == 1 && b == 1;
    case IR_LOAD:
    case IR_STORE:
    case IR_FILL:
    case IR_VA_START:
    case IR_CALL: return a == pointer;
    case IR_COPY: return a == pointer && b == pointer;
    case IR_ATOMIC:
    case IR_CAS: return a == pointer && b == size && c == size;
    case IR_RESULT:
    case IR_STOF:
    case IR_UTOF:
    case IR_FTOS:
    case IR_FTOU:
    case IR_SWITCH: return true;
    default:
        return a == b && b == c && size == (properties & IR_BOOLEAN || is_flags(node->op) ? 1 : a);
    }
}

static const char *operand_fault(const Checker *c, IrRef ref, uint32_t index) {
    const IrNode *node = &c->f->nodes[ref];
    IrRef operand = ir_operand(c->f, node, index);
    if (!operand || operand >= c->f->count)
        return "has a missing operand";
    if (operand >= ref && node->op != IR_PHI && !(ir_ops[node->op].properties & IR_EXIT))
        return "precedes its operand";
    const IrNode *value = &c->f->nodes[operand];
    if (node->op == IR_RESULT)
        return value->op == IR_CALL ? NULL : "is not of a call";
    if (!is_value_size(value->size))
        return "has an operand that is no value";
    if (node->op == IR_PHI)
        return value->size == node->size ? NULL : "has an operand of another size";
    bool takes_flags = node->op == IR_SELECT
                           ? index > 0
                           : index == 0 && (node->op == IR_TEST || node->op == IR_FLAGS_WITH);
    return is_flags(value->op) && !takes_flags ? "uses flags as a value" : NULL;
}

static void visit(Checker *c, IrRef ref) {
    if (!bitset_has(c->seen, ref))
        VEC_PUSH(&c->arena, c->pending, ref);
    bitset_add(c->seen, ref);
}

static const char *node_fault(Checker *c, IrRef ref) {
    const IrNode *node = &c->f->nodes[ref];
    if (node->op == IR_NONE)
        return "has no operation";
    if (ir_ops[node->op].properties & IR_LIST && (uint64_t)node->b + node->c > c->f->lists.count)
        return "has a list out of range";
    for (uint32_t i = 0; i < ir_operand_count(node); i++) {
        const char *fault = operand_fault(c, ref, i);
        if (fault)
            return fault;
        visit(c, ir_operand(c->f, node, i));
    }
    bool needs_place = node->op == IR_PHI || ir_properties(c->f, node) & (IR_PINNED | IR_EXIT);
    if (needs_place && !bitset_has(c->placed, ref))
        return "is in no block";
    return sizes_agree(c->f, node) ? NULL : "has sizes that disagree";
}

static uint32_t occurrences(const Indices *blocks, uint32_t block) {
    uint32_t count = 0;
    VEC_EACH (each, *blocks)
        count += *each == block;
    return count;
}

static const char *edge_fault(const IrFunc *f, uint32_t index) {
    const IrBlock *block = &f->blocks.at[index];
    if (index == 0 && block->predecessors.count)
        return "is the entry and has predecessors";
    VEC_EACH (to, block->successors)
        if (*to >= f->blocks.count || occurrences(&f->blocks.at[*to].predecessors, index) != 1)
            return "is not once among a successor's predecessors";
    VEC_EACH (from, block->predecessors)
        if (*from >= f->blocks.count || occurrences(&f->blocks.at[*from].successors, index) != 1)
            return "is not once among a predecessor's successors";
    return NULL;
}

static const char *exit_fault(const IrFunc *f, const IrBlock *block) {
    IrOp op = ir_op(f, block->exit);
    uint32_t count = block->successors.count, expected = op == IR_BRANCH ? 2 : op == IR_GOTO;
    if (!(ir_ops[op].properties & IR_EXIT))
        return "has no exit";
    if (op != IR_SWITCH)
        return count == expected ? NULL : "has the wrong number of successors";
    VEC_EACH (entry, block->cases)
        if (entry->successor >= count)
            return "has a case with no successor";
    return block->fallback < (int64_t)count ? NULL : "has a default with no successor";
}

// False if there is no such node, or if it has a place already.
static bool place(Checker *c, IrRef ref) {
    if (!ref || ref >= c->f->count || bitset_has(c->placed, ref))
        return false;
    bitset_add(c->placed, ref);
    visit(c, ref);
    return true;
}

static const char *block_fault(Checker *c, uint32_t index) {
    const IrFunc *f = c->f;
    const IrBlock *block = &f->blocks.at[index];
    VEC_EACH (phi, block->phis) {
        if (!place(c, *phi) || ir_op(f, *phi) != IR_PHI || f->nodes[*phi].imm != index)
            return "lists a node that is not its phi";
        if (f->nodes[*phi].c != block->predecessors.count)
            return "has a phi without one operand for each predecessor";
    }
    VEC_EACH (pinned, block->pinned)
        if (!place(c, *pinned) || !(ir_properties(f, &f->nodes[*pinned]) & IR_PINNED))
            return "pins a node that floats or has another place";
    if (!place(c, block->exit))
        return "has no exit of its own";
    const char *fault = edge_fault(f, index);
    return fault ? fault : exit_fault(f, block);
}

static const char *first_fault(Checker *c) {
    const IrFunc *f = c->f;
    for (uint32_t i = 0; i < f->blocks.count; i++) {
        const char *fault = block_fault(c, i);
        if (fault)
            return arena_printf(f->arena, "b%u %s", i, fault);
    }
    for (uint32_t i = 0; i < c->pending.count; i++) {
        IrRef ref = c->pending.at[i];
        const char *fault = node_fault(c, ref);
        if (fault)
            return arena_printf(f->arena, "%%%u (%s) %s", ref, ir_ops[ir_op(f, ref)].name, fault);
    }
    return NULL;
}

const char *ir_verify(const IrFunc *f) {
    Checker c = {.f = f};
    c.placed = ARENA_NEW(&c.arena, uint64_t, bitset_words(f->count));
    c.seen = ARENA_NEW(&c.arena, uint64_t, bitset_words(f->count));
    const char *fault = first_fault(&c);
    arena_free(&c.arena);
    return fault;
}
