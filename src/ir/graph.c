#include "ir/graph.h"

IrFunc *ir_clone(Arena *arena, const IrFunc *f) {
    IrFunc *copy = arena_copy(arena, f, sizeof *f);
    copy->arena = arena;
    copy->nodes = arena_copy(arena, f->nodes, f->count * sizeof *f->nodes);
    copy->sites = arena_copy(arena, f->sites, f->count * sizeof *f->sites);
    copy->zeros = arena_copy(arena, f->zeros, f->count * sizeof *f->zeros);
    // Being full, it builds a new table when it next makes a node.
    copy->capacity = f->count;
    copy->interned = NULL;
    VEC_COPY(arena, copy->lists);
    VEC_COPY(arena, copy->blocks);
    VEC_EACH (block, copy->blocks) {
        VEC_COPY(arena, block->phis);
        VEC_COPY(arena, block->pinned);
        VEC_COPY(arena, block->predecessors);
        VEC_COPY(arena, block->successors);
        VEC_COPY(arena, block->cases);
    }
    return copy;
}

void ir_replace(IrFunc *f, IrRef old, IrRef replacement) {
    if (old != replacement)
        f->nodes[old] = (IrNode){.op = IR_ALIAS, .size = ir_size(f, old), .a = replacement};
}

void ir_delete(IrFunc *f, IrRef ref) {
    f->nodes[ref] = (IrNode){.op = IR_NONE};
}

void ir_set_exit(IrFunc *f, uint32_t block, IrOp op, IrRef a) {
    IrRef old = f->blocks.at[block].exit;
    if (old)
        f->site = f->sites[old];
    f->blocks.at[block].exit = ir_add(f, (IrNode){.op = op, .a = a}, NULL, 0);
}

uint32_t indices_find(const Indices *indices, uint32_t value) {
    uint32_t i = 0;
    while (i < indices->count && indices->at[i] != value)
        i++;
    return i;
}

IrRef ir_phi_input(const IrFunc *f, IrRef phi, uint32_t from) {
    const IrBlock *block = &f->blocks.at[f->nodes[phi].imm];
    return ir_resolve(f, ir_list(f, phi)[indices_find(&block->predecessors, from)]);
}

IrPlace ir_place_before(const IrFunc *f, IrPlace place, uint32_t block, uint32_t from) {
    if (ir_op(f, place.base) != IR_PHI || f->nodes[place.base].imm != block)
        return place;
    IrPlace before = ir_place(f, ir_phi_input(f, place.base, from));
    before.offset += place.offset;
    return before;
}

void ir_add_predecessor(IrFunc *f, uint32_t to, uint32_t from, uint32_t like) {
    IrBlock *block = &f->blocks.at[to];
    uint32_t model = indices_find(&block->predecessors, like);
    VEC_EACH (phi, block->phis) {
        IrNode *node = &f->nodes[*phi];
        if (node->op != IR_PHI)
            continue;
        uint32_t start = f->lists.count;
        for (uint32_t i = 0; i <= node->c; i++)
            VEC_PUSH(f->arena, f->lists, f->lists.at[node->b + (i < node->c ? i : model)]);
        node->b = start;
        node->c++;
    }
    VEC_PUSH(f->arena, block->predecessors, from);
}

void ir_remove_predecessor(IrFunc *f, uint32_t to, uint32_t from) {
    IrBlock *block = &f->blocks.at[to];
    uint32_t index = indices_find(&block->predecessors, from);
    uint32_t last = --block->predecessors.count;
    block->predecessors.at[index] = block->predecessors.at[last];
    VEC_EACH (phi, block->phis) {
        if (ir_op(f, *phi) != IR_PHI)
            continue;
        ir_list(f, *phi)[index] = ir_list(f, *phi)[last];
        f->nodes[*phi].c = last;
    }
}

bool ir_same_inputs(const IrFunc *f, uint32_t to, uint32_t first, uint32_t second) {
    const IrBlock *block = &f->blocks.at[to];
    uint32_t i = indices_find(&block->predecessors, first);
    uint32_t j = indices_find(&block->predecessors, second);
    VEC_EACH (phi, block->phis)
        if (ir_op(f, *phi) == IR_PHI &&
            ir_resolve(f, ir_list(f, *phi)[i]) != ir_resolve(f, ir_list(f, *phi)[j]))
            return false;
    return true;
}

// The successor to visit at this step. The one that is visited last comes first in the order.
static uint32_t successor_at(const IrFunc *f, const IrBlock *block, uint32_t step) {
    const uint32_t *next = block->successors.at;
    if (block->successors.count == 2 &&
        f->blocks.at[next[0]].address > f->blocks.at[next[1]].address)
        return next[step];
    return next[block->successors.count - 1 - step];
}

Indices ir_order(const IrFunc *f) {
    uint32_t count = f->blocks.count, first = count, depth = 0;
    uint32_t *order = ARENA_NEW(f->arena, uint32_t, count * 3);
    uint32_t *stack = order + count, *steps = stack + count; // steps: 1 + successors visited
    stack[depth++] = 0;
    steps[0] = 1;
    while (depth) {
        uint32_t index = stack[depth - 1];
        const IrBlock *block = &f->blocks.at[index];
        if (steps[index] > block->successors.count) {
            order[--first] = index;
            depth--;
            continue;
        }
        uint32_t next = successor_at(f, block, steps[index]++ - 1);
        if (!steps[next]) {
            steps[next] = 1;
            stack[depth++] = next;
        }
    }
    return (Indices){order + first, count - first, count - first};
}

uint32_t ir_common_dominator(const IrFunc *f, uint32_t a, uint32_t b) {
    while (a != b) {
        if (a > b)
            a = f->blocks.at[a].dominator;
        else
            b = f->blocks.at[b].dominator;
    }
    return a;
}

// Cooper, Harvey and Kennedy's iteration.
void ir_dominators(IrFunc *f) {
    VEC_EACH (block, f->blocks)
        block->dominator = UINT32_MAX;
    f->blocks.at[0].dominator = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < f->blocks.count; i++) {
            IrBlock *block = &f->blocks.at[i];
            uint32_t found = UINT32_MAX;
            VEC_EACH (from, block->predecessors)
                if (f->blocks.at[*from].dominator != UINT32_MAX)
                    found = found == UINT32_MAX ? *from : ir_common_dominator(f, found, *from);
            changed |= found != block->dominator;
            block->dominator = found;
            block->depth = f->blocks.at[found].depth + 1;
        }
    }
}

// Counts one node's operands. Those that the sweep has passed, and that only now prove live, are
// followed at once.
static void count_operands(const IrFunc *f, uint32_t *uses, IrRef ref, IrRef swept) {
    const IrNode *node = &f->nodes[ref];
    for (uint32_t i = 0, count = ir_operand_count(node); i < count; i++) {
        IrRef operand = ir_operand(f, node, i);
        if (!uses[operand]++ && operand > swept)
            count_operands(f, uses, operand, swept);
    }
}

uint32_t *ir_count_uses(const IrFunc *f) {
    uint32_t *uses = ARENA_NEW(f->arena, uint32_t, f->count);
    VEC_EACH (block, f->blocks) {
        VEC_EACH (ref, block->pinned)
            uses[*ref] = (ir_properties(f, &f->nodes[*ref]) & IR_WRITES) != 0;
        uses[block->exit] = 1;
    }
    const IrNode *nodes = f->nodes;
    for (IrRef ref = f->count - 1; ref; ref--) {
        IrRef a = nodes[ref].a, b = nodes[ref].b, c = nodes[ref].c;
        uint32_t is_live = uses[ref] != 0;
        // Most nodes follow their operands, and are counted with no branch to guess.
        if (ir_ops[nodes[ref].op].properties & IR_LIST || MAX(a, MAX(b, c)) > ref) {
            if (is_live)
                count_operands(f, uses, ref, ref);
        } else {
            uses[a] += is_live;
            uses[b] += is_live;
            uses[c] += is_live;
        }
    }
    uses[0] = 0;
    return uses;
}
