// The extent of a region, what steers it, and what later code takes from it.
#include "program/reroll/reroll.h"

enum { MOST_BLOCKS = 96, LARGEST_CONSTANT = 256 };

static bool can_run(const IrFunc *f, const IrBlock *block) {
    VEC_EACH (ref, block->pinned) {
        IrOp op = ir_op(f, *ref);
        if (op != IR_LOAD && op != IR_STORE && !is_computation(f, &f->nodes[*ref]))
            return false;
    }
    IrOp exit = ir_op(f, block->exit);
    return exit == IR_GOTO || exit == IR_BRANCH || exit == IR_RETURN;
}

// Gives the first block outside that the region leads to, or 0, and whether there are others.
static uint32_t first_beyond(const Region *region, bool *has_others) {
    uint32_t first = 0;
    *has_others = false;
    for (uint32_t i = 0; i <= region->blocks.count; i++) {
        const IrBlock *block = &region->f->blocks.at[i ? region->blocks.at[i - 1] : region->entry];
        *has_others |= !block->successors.count;
        VEC_EACH (to, block->successors) {
            if (region->is_inside[*to] || *to == first)
                continue;
            *has_others |= first != 0;
            // An edge back to before the region comes last.
            first = !first || *to - region->entry - 1 < first - region->entry - 1 ? *to : first;
        }
    }
    return first;
}

// Whether a block that others enter too gives values to the code after the region.
static bool is_shared(const Region *region) {
    VEC_EACH (index, region->blocks)
        VEC_EACH (from, region->f->blocks.at[*index].predecessors)
            if (!region->is_inside[*from] && *from != region->entry &&
                ir_common_dominator(region->f, *index, region->exit) == *index)
                return true;
    return false;
}

bool region_grow(Region *region) {
    const IrFunc *f = region->f;
    bool has_others;
    for (uint32_t next = first_beyond(region, &has_others); next;) {
        if (next <= region->entry || region->blocks.count == MOST_BLOCKS ||
            !can_run(f, &f->blocks.at[next]))
            return false;
        region->is_inside[next] = true;
        VEC_PUSH(f->arena, region->blocks, next);
        next = region->exit = first_beyond(region, &has_others);
        if (!next || (!has_others && !is_shared(region)))
            if (region->is_inside[region->main])
                return true;
    }
    return false;
}

enum { IS_OWN = 1, IS_DERIVED = 2, IN_ADDRESS = 4, IN_TEST = 8 };

typedef struct {
    Region *region;
    uint8_t *marks; // by node
} Survey;

static bool add_bases(const Survey *survey, IrRef ref) {
    Region *region = survey->region;
    const IrFunc *f = region->f;
    const IrNode *node = &f->nodes[ref];
    uint8_t *marks = &survey->marks[ref];
    bool pinned = ir_properties(f, node) & IR_PINNED;
    if (*marks & IN_ADDRESS || ref == region->count || node->op == IR_CONST ||
        (*marks & IS_OWN && pinned))
        return true;
    *marks |= IN_ADDRESS;
    if (*marks & IS_OWN || (node->op >= IR_ADD && !pinned)) {
        for (uint32_t i = 0; i < ir_operand_count(node); i++)
            if (!add_bases(survey, ir_operand(f, node, i)))
                return false;
        return true;
    }
    VEC_EACH (base, region->bases)
        if ((node->op == IR_FRAME || node->op == IR_ADDR) && ir_op(f, *base) == node->op)
            return true;
    VEC_PUSH(f->arena, region->bases, ref);
    return region->bases.count <= MOST_BASES && node->size >= 4;
}

// Whether a constant operand keeps the result periodic in the count, with a short period.
static bool is_small(Region *region, const IrNode *user, uint64_t constant, unsigned size) {
    int64_t value = bits_signed(constant, size);
    if (user->op == IR_AND) {
        uint64_t filled = constant | (LARGEST_CONSTANT - 1);
        return constant < LARGEST_CONSTANT || (!(filled & (filled + 1)) && filled >> (size * 4));
    }
    if (user->op == IR_LSHR || user->op == IR_ASHR)
        return constant < 8;
    if (user->op >= IR_EQ && value >= -LARGEST_CONSTANT)
        region->horizon = MAX(region->horizon, ABS(value));
    return value >= -LARGEST_CONSTANT && value <= LARGEST_CONSTANT;
}

static bool is_periodic(const Survey *survey, IrRef ref) {
    const IrFunc *f = survey->region->f;
    const IrNode *node = &f->nodes[ref];
    uint8_t *marks = &survey->marks[ref];
    if (*marks & IN_TEST || ref == survey->region->count ||
        (node->op < IR_ADD && !(*marks & IS_OWN)))
        return true;
    *marks |= IN_TEST;
    if (ir_properties(f, node) & IR_PINNED)
        return !(*marks & IS_OWN);
    bool by_constant = ir_ops[node->op].operands == 2 && ir_op(f, node->b) == IR_CONST;
    switch (node->op) {
    case IR_MUL:
    case IR_UDIV:
    case IR_SDIV:
    case IR_LSHR:
    case IR_ASHR:
        if (!by_constant)
            return false;
        break;
    case IR_AND:
    case IR_OR:
        if (!by_constant && node->size > 1)
            return false;
        break;
    case IR_PHI:
    case IR_ADD:
    case IR_SUB:
    case IR_NEG:
    case IR_NOT:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_EXTRACT:
    case IR_SELECT: break;
    default:
        if (node->op < IR_EQ || node->op > IR_SLE)
            return false;
    }
    for (uint32_t i = 0; i < ir_operand_count(node); i++) {
        IrRef operand = ir_operand(f, node, i);
        // The bits that a mask keeps of a sum come from those bits alone.
        if (node->op == IR_AND && by_constant && node->size < 4 && ir_op(f, operand) == IR_ADD)
            operand = ir_place(f, operand).base;
        const IrNode *own = &f->nodes[operand];
        // A count that is cut short has a long period, unless a mask shortens it.
        if ((own->op == IR_EXTRACT && (own->aux || (own->size < 4 && node->op != IR_AND)) &&
             operand != survey->region->count) ||
            !(own->op == IR_CONST ? is_small(survey->region, node, own->imm, own->size)
                                  : is_periodic(survey, operand)))
            return false;
    }
    return true;
}

typedef void Visit(const Region *region, IrRef *operand, void *context);

// Visits the operands of what lies outside the region, but for those that phis take from it.
static void visit_outside(const Region *region, Visit *visit, void *context) {
    IrFunc *f = region->f;
    for (uint32_t index = 0; index < region->block_count; index++) {
        const IrBlock *block = &f->blocks.at[index];
        for (uint32_t i = 0; i < block->predecessors.count && !region->is_inside[index]; i++)
            if (!region->is_inside[block->predecessors.at[i]])
                VEC_EACH (phi, block->phis)
                    visit(region, &ir_list(f, *phi)[i], context);
        for (uint32_t i = 0; i <= block->pinned.count && !region->is_inside[index]; i++) {
            IrRef user = i < block->pinned.count ? block->pinned.at[i] : block->exit;
            IrNode *node = &f->nodes[user];
            unsigned fixed = ir_ops[node->op].operands;
            for (uint32_t j = 0; j < ir_operand_count(node); j++)
                visit(region, j < fixed ? &node->in[j] : &ir_list(f, user)[j - fixed], context);
        }
    }
}

static void add_result(const Region *region, IrRef *operand, void *context) {
    Survey *survey = context;
    uint8_t *marks = &survey->marks[*operand];
    if (*marks & IS_DERIVED)
        VEC_PUSH(region->f->arena, survey->region->results, *operand);
    *marks &= ~IS_DERIVED;
}

bool region_survey(Region *region) {
    const IrFunc *f = region->f;
    Survey survey = {region, ARENA_NEW(f->arena, uint8_t, f->count)};
    region->bases.count = region->results.count = 0;
    region->horizon = 0;
    *region->budget -= f->count;
    VEC_EACH (index, region->blocks) {
        VEC_EACH (ref, f->blocks.at[*index].phis)
            survey.marks[*ref] = IS_OWN | IS_DERIVED;
        VEC_EACH (ref, f->blocks.at[*index].pinned)
            survey.marks[*ref] = IS_OWN | IS_DERIVED;
    }
    for (uint32_t i = 0; i <= region->blocks.count; i++) {
        const IrBlock *block = &f->blocks.at[i ? region->blocks.at[i - 1] : region->entry];
        if (ir_op(f, block->exit) == IR_BRANCH && !is_periodic(&survey, f->nodes[block->exit].a))
            return false;
        for (uint32_t j = 0; i && j < block->pinned.count; j++) {
            const IrNode *node = &f->nodes[block->pinned.at[j]];
            region->stores |= node->op == IR_STORE;
            if (!is_computation(f, node) && !add_bases(&survey, node->a))
                return false;
        }
    }
    for (IrRef ref = 1; region->exit && ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        for (unsigned i = 0; !(ir_properties(f, node) & IR_PINNED) && i < ir_ops[node->op].operands;
             i++)
            survey.marks[ref] |= survey.marks[node->in[i]] & IS_DERIVED;
    }
    if (region->exit)
        visit_outside(region, add_result, &survey);
    return true;
}

IrRefs region_outputs(const Region *region, uint32_t last) {
    const IrFunc *f = region->f;
    IrRefs outputs = {0};
    IrRef exit = f->blocks.at[last].exit;
    for (uint32_t i = 0; !region->exit && i < f->nodes[exit].c; i++)
        VEC_PUSH(f->arena, outputs, ir_list(f, exit)[i]);
    VEC_EACH (result, region->results)
        VEC_PUSH(f->arena, outputs, *result);
    VEC_EACH (phi, f->blocks.at[region->exit].phis)
        VEC_PUSH(f->arena, outputs, ir_phi_input(f, *phi, last));
    return outputs;
}

static void replace_result(const Region *region, IrRef *operand, void *context) {
    const IrRefs *outputs = context;
    for (uint32_t i = 0; i < region->results.count; i++) {
        if (region->results.at[i] == *operand) {
            *operand = outputs->at[i];
            break;
        }
    }
}

void region_replace(const Region *region, uint32_t first, uint32_t last, IrRefs outputs) {
    IrFunc *f = region->f;
    if (region->exit) {
        visit_outside(region, replace_result, &outputs);
        IrBlock *exit = &f->blocks.at[region->exit];
        ir_add_predecessor(f, region->exit, last, exit->predecessors.at[0]);
        VEC_PUSH(f->arena, f->blocks.at[last].successors, region->exit);
        for (uint32_t i = 0; i < exit->phis.count; i++)
            ir_list(f, exit->phis.at[i])[exit->predecessors.count - 1] =
                outputs.at[region->results.count + i];
    } else {
        IrRef exit = ir_add(f, (IrNode){.op = IR_RETURN}, outputs.at, outputs.count);
        f->blocks.at[last].exit = exit;
    }
    // A decided branch lets the usual passes drop the old blocks.
    uint32_t *way = f->blocks.at[region->entry].successors.at;
    ir_remove_predecessor(f, *way, region->entry);
    *way = first;
    VEC_PUSH(f->arena, f->blocks.at[first].predecessors, region->entry);
    ir_set_exit(f, region->entry, IR_BRANCH, ir_const(f, 1, 1));
    opt_straighten(f);
}
