// Simplifies the graph of blocks: decided branches, empty and unreachable blocks, straight lines,
// and conditions that the compiler computed as values or split in two.
#include "opt/opt.h"

static IrBlock *block_at(const IrFunc *f, uint32_t index) {
    return &f->blocks.at[index];
}

static IrNode exit_of(const IrFunc *f, uint32_t index) {
    return ir_node(f, block_at(f, index)->exit);
}

static bool is_successor(const IrFunc *f, uint32_t from, uint32_t to) {
    const Indices *successors = &block_at(f, from)->successors;
    return indices_find(successors, to) < successors->count;
}

static void keep_only_successor(IrFunc *f, uint32_t index, uint32_t kept) {
    IrBlock *block = block_at(f, index);
    VEC_EACH (to, block->successors)
        if (*to != kept)
            ir_remove_predecessor(f, *to, index);
    block->successors.at[0] = kept;
    block->successors.count = 1;
    block->cases.count = 0;
    block->fallback = -1;
    ir_set_exit(f, index, IR_GOTO, 0);
}

// Where the exit goes when its operand is `value`, or -1 if that is not known.
static int32_t successor_for(const IrFunc *f, uint32_t index, IrRef value) {
    const IrBlock *block = block_at(f, index);
    IrNode exit = exit_of(f, index), node = ir_node(f, ir_resolve(f, value));
    if (exit.op == IR_BRANCH)
        return node.op == IR_CONST ? !node.imm : node.op == IR_UNDEF ? 1 : -1;
    if (exit.op != IR_SWITCH || (node.op != IR_CONST && node.op != IR_ADDR))
        return -1;
    VEC_EACH (label, block->cases)
        if (label->value == node.imm)
            return (int32_t)label->successor;
    return block->fallback;
}

// Where a branch goes if the only way to it has just tested the same, or -1.
static int32_t successor_as_before(IrFunc *f, uint32_t index) {
    const Indices *predecessors = &block_at(f, index)->predecessors;
    if (exit_of(f, index).op != IR_BRANCH || predecessors->count != 1 ||
        exit_of(f, predecessors->at[0]).op != IR_BRANCH)
        return -1;
    IrRef own = exit_of(f, index).a, earlier = exit_of(f, predecessors->at[0]).a;
    bool held = block_at(f, predecessors->at[0])->successors.at[0] == index;

    if (own == earlier)
        return !held;
    IrNode x = ir_node(f, own), y = ir_node(f, earlier);
    bool is_alike = x.a == y.a || x.a == y.b || x.b == y.a;
    return is_alike && ir_negate(f, earlier) == own ? held : -1;
}

static bool decide(IrFunc *f, uint32_t index) {
    int32_t taken = successor_for(f, index, exit_of(f, index).a);
    if (taken < 0 && !f->keeps_blocks)
        taken = successor_as_before(f, index);
    if (exit_of(f, index).op == IR_SWITCH && block_at(f, index)->successors.count == 1)
        taken = 0;
    if (taken < 0)
        return false;
    keep_only_successor(f, index, block_at(f, index)->successors.at[taken]);
    return true;
}

static void merge_cases(IrBlock *block, uint32_t dropped, uint32_t kept) {
    uint32_t last = --block->successors.count;
    block->successors.at[dropped] = block->successors.at[last];
    VEC_EACH (label, block->cases) {
        label->successor = label->successor == dropped ? kept : label->successor;
        label->successor = label->successor == last ? dropped : label->successor;
    }
    block->fallback = block->fallback == (int32_t)dropped ? (int32_t)kept : block->fallback;
    block->fallback = block->fallback == (int32_t)last ? (int32_t)dropped : block->fallback;
}

// Sends `from` straight to `to` instead of through `via`.
static bool bypass(IrFunc *f, uint32_t from, uint32_t via, uint32_t to) {
    IrBlock *block = block_at(f, from);
    uint32_t edge = indices_find(&block->successors, via);
    if (to == via)
        return false;
    if (!is_successor(f, from, to)) {
        ir_add_predecessor(f, to, from, via);
        ir_remove_predecessor(f, via, from);
        block->successors.at[edge] = to;
    } else if (!ir_same_inputs(f, to, from, via)) {
        return false;
    } else if (exit_of(f, from).op == IR_SWITCH) {
        ir_remove_predecessor(f, via, from);
        merge_cases(block, edge, indices_find(&block->successors, to));
    } else {
        keep_only_successor(f, from, to);
    }
    return true;
}

static bool is_bare(const IrBlock *block) {
    return !block->phis.count && !block->pinned.count;
}

// An empty block stays where it gathers several edges for the same assignments.
static bool skip_empty(IrFunc *f, uint32_t index) {
    IrBlock *block = block_at(f, index);
    if (!is_bare(block) || exit_of(f, index).op != IR_GOTO)
        return false;
    uint32_t to = block->successors.at[0];
    if ((block->predecessors.count > 1 || f->keeps_blocks) && block_at(f, to)->phis.count)
        return false;
    bool changed = false;
    for (uint32_t i = block->predecessors.count; i-- > 0;)
        changed |= bypass(f, block->predecessors.at[i], index, to);
    return changed;
}

// The condition `ref` where `phi` holds `value`, or 0 if anything else may use `phi`.
static IrRef substitute(IrFunc *f, const uint32_t *uses, IrRef ref, IrRef phi, IrRef value) {
    if (ref == phi)
        return uses[ref] == 1 ? value : 0;
    IrNode node = ir_node(f, ref);
    unsigned operands = ir_ops[node.op].operands;
    if (uses[ref] != 1 || ir_properties(f, &node) & IR_PINNED || !operands || operands > 2 ||
        (operands == 2 && ir_op(f, node.b) != IR_CONST))
        return 0;
    node.a = substitute(f, uses, node.a, phi, value);
    return node.a ? ir_make(f, node) : 0;
}

// Gives `from`, which only goes to the block `like`, that block's branch on another condition.
static bool copy_branch(IrFunc *f, uint32_t from, uint32_t like, IrRef condition) {
    const Indices *ways = &block_at(f, like)->successors;
    if (!condition || exit_of(f, from).op != IR_GOTO || from > like || ways->at[0] == like ||
        ways->at[1] == like)
        return false;
    block_at(f, from)->successors = (Indices){0};
    VEC_EACH (to, *ways) {
        ir_add_predecessor(f, *to, from, like);
        VEC_PUSH(f->arena, block_at(f, from)->successors, *to);
    }
    ir_remove_predecessor(f, like, from);
    ir_set_exit(f, from, IR_BRANCH, condition);
    return true;
}

// A block that only branches on its one phi, as `a && b` gives, is skipped by the edges that
// bring it a constant or a comparison.
static bool thread(IrFunc *f, uint32_t index, const uint32_t *uses) {
    IrBlock *block = block_at(f, index);
    IrNode exit = exit_of(f, index);
    if (exit.op != IR_BRANCH || block->phis.count != 1 || block->pinned.count)
        return false;
    bool changed = false;
    for (uint32_t i = block->predecessors.count; i-- > 0;) {
        IrRef phi = block->phis.at[0], value = ir_list(f, phi)[i];
        IrOp op = ir_op(f, ir_op(f, value) == IR_ZEXT ? f->nodes[value].a : value);
        if (ir_ops[op].properties & IR_BOOLEAN && block->predecessors.count > 1)
            changed |= copy_branch(f, block->predecessors.at[i], index,
                                   substitute(f, uses, exit.a, phi, value));
        if (op != IR_CONST || block->predecessors.at[i] == index)
            continue;
        int32_t taken = successor_for(f, index, substitute(f, uses, exit.a, phi, value));
        if (taken >= 0)
            changed |= bypass(f, block->predecessors.at[i], index, block->successors.at[taken]);
    }
    return changed;
}

// `condition` if the branch goes to `to` when taken, and else its opposite.
static IrRef toward(IrFunc *f, uint32_t index, uint32_t to, IrRef condition) {
    return block_at(f, index)->successors.at[0] == to ? condition : ir_negate(f, condition);
}

static IrRef condition_for(IrFunc *f, uint32_t index, uint32_t to) {
    return toward(f, index, to, exit_of(f, index).a);
}

static bool same_float_operands(IrNode x, IrNode y) {
    return x.op == IR_FCMP && y.op == IR_FCMP &&
           ((x.a == y.a && x.b == y.b) || (x.a == y.b && x.b == y.a));
}

// Processors test a float comparison's unordered result with a branch of its own.
static bool join_float_tests(IrFunc *f, uint32_t index) {
    IrBlock *block = block_at(f, index);
    if (!is_bare(block) || block->predecessors.count != 1 || exit_of(f, index).op != IR_BRANCH)
        return false;
    uint32_t from = block->predecessors.at[0];
    if (from == index || exit_of(f, from).op != IR_BRANCH ||
        !same_float_operands(ir_node(f, exit_of(f, from).a), ir_node(f, exit_of(f, index).a)))
        return false;
    const uint32_t *ways = block_at(f, from)->successors.at;
    uint32_t shared = ways[ways[0] == index];
    if (!is_successor(f, index, shared) || !ir_same_inputs(f, shared, from, index))
        return false;
    IrRef early = condition_for(f, from, shared);
    IrRef either = ir_binary(f, IR_OR, early, condition_for(f, index, shared));
    ir_set_exit(f, from, IR_BRANCH, toward(f, from, shared, either));
    keep_only_successor(f, index, block->successors.at[block->successors.at[0] == shared]);
    return true;
}

static bool is_literal(const IrFunc *f, IrRef ref) {
    return ir_op(f, ref) == IR_CONST || ir_op(f, ref) == IR_ADDR;
}

// A branch round an empty block that only chooses between two literals is a select.
static bool select_literals(IrFunc *f, uint32_t index) {
    IrBlock *block = block_at(f, index);
    if (!is_bare(block) || block->predecessors.count != 1 || exit_of(f, index).op != IR_GOTO)
        return false;
    uint32_t from = block->predecessors.at[0], to = block->successors.at[0];
    if (exit_of(f, from).op != IR_BRANCH || to == index || !is_successor(f, from, to) ||
        block_at(f, to)->predecessors.count > 2)
        return false;
    IrRef chosen = 0;
    VEC_EACH (phi, block_at(f, to)->phis) {
        if (ir_op(f, *phi) != IR_PHI || ir_phi_input(f, *phi, from) == ir_phi_input(f, *phi, index))
            continue;
        if (chosen || !is_literal(f, ir_phi_input(f, *phi, from)) ||
            !is_literal(f, ir_phi_input(f, *phi, index)))
            return false;
        chosen = *phi;
    }
    if (!chosen)
        return false;
    IrRef value = ir_select(f, condition_for(f, from, to), ir_phi_input(f, chosen, from),
                            ir_phi_input(f, chosen, index));
    ir_list(f, chosen)[indices_find(&block_at(f, to)->predecessors, from)] = value;
    keep_only_successor(f, from, to);
    return true;
}

static void detach(IrBlock *block) {
    *block = (IrBlock){.fallback = -1};
}

// Appends a block to its only predecessor, if that leads nowhere else.
static bool absorb(IrFunc *f, uint32_t index) {
    IrBlock *block = block_at(f, index);
    if (block->predecessors.count != 1 || block->predecessors.at[0] == index)
        return false;
    uint32_t from = block->predecessors.at[0];
    IrBlock *before = block_at(f, from);
    if (exit_of(f, from).op != IR_GOTO)
        return false;
    VEC_EACH (phi, block->phis)
        if (ir_op(f, *phi) == IR_PHI)
            ir_replace(f, *phi, ir_list(f, *phi)[0]);
    VEC_EACH (ref, block->pinned)
        VEC_PUSH(f->arena, before->pinned, *ref);
    VEC_EACH (to, block->successors) {
        Indices *predecessors = &block_at(f, *to)->predecessors;
        predecessors->at[indices_find(predecessors, index)] = from;
    }
    before->exit = block->exit;
    before->successors = block->successors;
    before->cases = block->cases;
    before->fallback = block->fallback;
    detach(block);
    return true;
}

static void drop(IrFunc *f, uint32_t index) {
    VEC_EACH (to, block_at(f, index)->successors)
        if (block_at(f, *to)->exit)
            ir_remove_predecessor(f, *to, index);
    detach(block_at(f, index));
}

static void drop_unreachable(IrFunc *f) {
    Indices order = ir_order(f);
    bool *reached = ARENA_NEW(f->arena, bool, f->blocks.count);
    VEC_EACH (index, order)
        reached[*index] = true;
    for (uint32_t index = 0; index < f->blocks.count; index++)
        if (!reached[index])
            drop(f, index);
}

void opt_straighten(IrFunc *f) {
    bool changed = false;
    for (uint32_t index = 0; index < f->blocks.count; index++)
        changed |= decide(f, index);
    if (changed)
        drop_unreachable(f);
    for (uint32_t index = 1; index < f->blocks.count; index++) {
        if (!block_at(f, index)->exit)
            continue;
        skip_empty(f, index);
        if (!block_at(f, index)->predecessors.count)
            drop(f, index);
        else
            absorb(f, index);
    }
}

static bool reads_parameter(const IrFunc *f, IrRef ref, int depth) {
    const IrNode *node = &f->nodes[ref];
    for (uint32_t i = 0; depth && !(ir_properties(f, node) & IR_PINNED) && node->op != IR_PHI &&
                         i < ir_operand_count(node);
         i++)
        if (reads_parameter(f, ir_operand(f, node, i), depth - 1))
            return true;
    return node->op == IR_PARAM;
}

// Optimised code tests values that it has kept in registers.
bool opt_is_unoptimised(const IrFunc *f) {
    uint32_t branches = 0, reloading = 0;
    VEC_EACH (block, f->blocks) {
        bool branches_here = block->successors.count == 2, reloads = false;
        VEC_EACH (ref, block->pinned)
            reloads |= ir_op(f, *ref) == IR_LOAD && ir_op(f, f->nodes[*ref].a) == IR_FRAME;
        if (branches_here && reads_parameter(f, f->nodes[block->exit].a, 2))
            return false;
        branches += branches_here && block->pinned.count;
        reloading += branches_here && reloads;
    }
    return 4 * reloading > 3 * branches;
}

bool opt_flow(IrFunc *f, const uint32_t *uses, OptMode mode) {
    bool changed = false;
    for (uint32_t index = 0; index < f->blocks.count; index++) {
        changed |= decide(f, index);
        if (mode == OPT_USE_UNDEFINED && !f->keeps_flags)
            changed |= thread(f, index, uses);
    }
    if (changed)
        drop_unreachable(f);
    for (uint32_t index = 1; index < f->blocks.count; index++) {
        if (!block_at(f, index)->exit)
            continue;
        changed |= join_float_tests(f, index);
        changed |= skip_empty(f, index);
        if (mode == OPT_USE_UNDEFINED && !f->keeps_blocks)
            changed |= select_literals(f, index);
        if (!block_at(f, index)->predecessors.count)
            drop(f, index);
        else
            changed |= absorb(f, index);
    }
    for (uint32_t index = 0; index < f->blocks.count; index++)
        if (exit_of(f, index).op == IR_SWITCH)
            changed |= opt_switch(f, index);
    if (changed)
        drop_unreachable(f);
    return changed;
}
