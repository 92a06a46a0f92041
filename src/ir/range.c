// Walks the dominator tree, learning from each branch, and rewrites each expression where it is
// first needed.
#include "ir/range.h"

#include "ir/facts.h"

// A larger constant beside an index is more likely the offset of a member.
enum { FARTHEST_NEIGHBOUR = 2 };
enum { LARGEST_WEB = 16 };

typedef struct {
    Facts facts;
    const uint32_t *uses;
    bool changed;
} Walk;

static bool is_made_of_ints(const IrFunc *f, const Form *form) {
    for (unsigned i = 0; i < form->count; i++)
        if (ir_size(f, form->atoms[i].ref) > 4 - form->atoms[i].is_unsigned * 2U)
            return false;
    return true;
}

// Whether signed tests have shown that `ref` is not negative, where its bits alone do not.
static bool is_tested_natural(Facts *facts, IrRef ref) {
    if (ir_size(facts->f, ref) != 4 || fold_is_natural(facts->f, ref))
        return false;
    Form value = form_exact(facts, ref, false);
    return facts_prove(facts, &value);
}

static bool is_natural(Facts *facts, IrRef ref) {
    return fold_is_natural(facts->f, ref) || is_tested_natural(facts, ref);
}

static bool is_widened_int(const IrFunc *f, IrRef ref) {
    return fold_is_extension(ir_op(f, ref)) && ir_size(f, f->nodes[ref].a) == 4;
}

static bool has_widened_int(const IrFunc *f, IrRef ref, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    if (node->op < IR_ADD || node->op > IR_MUL)
        return is_widened_int(f, ref);
    return depth &&
           (has_widened_int(f, node->a, depth - 1) || has_widened_int(f, node->b, depth - 1));
}

// sext(i) * k + sext(j) * k + c * k = sext(i + j + c) * k, where that sum fits an int
static IrRef gather_ints(Facts *facts, IrRef ref) {
    IrFunc *f = facts->f;
    Sum sum = sum_of(f, ref), rest = {.size = sum.size};
    Form index = {0};
    int64_t scale = 0;
    for (unsigned i = 0; i < sum.count; i++) {
        Term term = sum.terms[i];
        int64_t factor = (int64_t)term.factor;
        if (!is_widened_int(f, term.ref) || factor != (int32_t)factor ||
            (scale && llabs(factor) != scale)) {
            sum_add(f, &rest, term.ref, term.factor);
            continue;
        }
        scale = llabs(factor);
        Form value = form_congruent(facts, term.ref, sum.size);
        index = form_plus(facts, index, &value, factor / scale);
    }
    if (!scale || !is_made_of_ints(f, &index))
        return 0;
    int64_t steps = (int64_t)sum.constant / scale;
    Form whole = form_offset(index, steps);
    bool joins = steps && (int64_t)sum.constant % scale == 0 &&
                 (steps <= FARTHEST_NEIGHBOUR || !rest.count || index.constant < 0) &&
                 facts_fit(facts, &whole, AS_INT);
    if (!joins && (sum.count - rest.count < 2 || !facts_fit(facts, &index, AS_INT)))
        return 0;
    rest.constant = joins ? 0 : sum.constant;
    IrRef narrow = form_build(f, joins ? &whole : &index, 4);
    sum_add(f, &rest, ir_convert(f, IR_SEXT, sum.size, narrow), scale);
    return sum_build(f, &rest);
}

// A wide or unsigned comparison of values that are all ints.
static IrRef compare_as_ints(Facts *facts, IrNode node) {
    IrFunc *f = facts->f;
    bool is_unsigned = node.op == IR_ULT || node.op == IR_ULE;
    if (ir_size(f, node.a) == 8 ? !has_widened_int(f, node.a, 2) && !has_widened_int(f, node.b, 2)
                                : !is_unsigned || !(is_tested_natural(facts, node.a) ||
                                                    is_tested_natural(facts, node.b)))
        return 0;
    Form sides[2];
    for (unsigned i = 0; i < 2; i++) {
        sides[i] = form_exact(facts, node.in[i], is_unsigned);
        if (!is_made_of_ints(f, &sides[i]))
            return 0;
    }
    // x + c < k is x < k - c
    if (!sides[0].count || !sides[1].count) {
        Int128 c = sides[!sides[0].count].constant;
        sides[0].constant -= c;
        sides[1].constant -= c;
    }
    if (!facts_fit(facts, &sides[0], AS_INT) || !facts_fit(facts, &sides[1], AS_INT))
        return 0;
    IrOp op = is_unsigned ? node.op - IR_ULT + IR_SLT : node.op;
    IrRef a = form_build(f, &sides[0], 4);
    return ir_binary(f, op, a, form_build(f, &sides[1], 4));
}

// The processor's mask on a shift's count, where the count is in range anyway.
static IrRef unmasked_shift(Facts *facts, IrNode node) {
    IrFunc *f = facts->f;
    uint64_t mask = 0;
    if (!fold_match(f, node.b, IR_AND, &node.b, &mask) || !bits_is_power_of_two(mask + 1))
        return 0;
    node.b = fold_strip(f, node.b, IR_EXTRACT);
    if (ir_size(f, node.b) > 8)
        return 0;
    Form count = form_exact(facts, node.b, true);
    Form room = form_plus(facts, (Form){.constant = mask}, &count, -1);
    return facts_prove(facts, &room) ? ir_make(f, node) : 0;
}

static bool is_signed_division(Facts *facts, IrNode node) {
    return (node.op == IR_UDIV || node.op == IR_UREM) && is_tested_natural(facts, node.a) &&
           is_natural(facts, node.b);
}

// Whether `ref` only ever holds 0 or 1, as all that flows into it through a few phis and choices
// does.
static bool is_flag(const IrFunc *f, IrRef ref) {
    IrRef web[LARGEST_WEB] = {ref};
    for (unsigned count = 1, at = 0; at < count; at++) {
        const IrNode *node = &f->nodes[web[at]];
        if (node->op != IR_PHI && node->op != IR_SELECT)
            return false;
        for (uint32_t i = node->op == IR_SELECT; i < ir_operand_count(node); i++) {
            IrRef input = ir_operand(f, node, i);
            if (ir_maybe_ones(f, input) <= 1 ||
                indices_find(&(Indices){web, count, count}, input) < count)
                continue;
            if (count == LARGEST_WEB)
                return false;
            web[count++] = input;
        }
    }
    return true;
}

// x + y * -c = x - y * c, and so for a quotient
static IrRef subtracted(IrFunc *f, IrNode sum) {
    for (unsigned i = 2; sum.size <= 8 && i--;) {
        IrNode term = ir_node(f, sum.in[i]);
        uint64_t c = 0, sign = bits_sign(sum.size);
        if ((term.op == IR_FMUL || term.op == IR_FDIV) && fold_constant(f, term.b, &c) && c & sign)
            return ir_binary(f, IR_FSUB, sum.in[!i], ir_binary_const(f, term.op, term.a, c ^ sign));
    }
    return 0;
}

// x86's bit scans choose by whether their operand is 0, which the program has mostly tested.
static IrRef decided_choice(Facts *facts, IrNode choice) {
    const IrFunc *f = facts->f;
    IrNode test = ir_node(f, choice.a);
    if ((test.op != IR_EQ && test.op != IR_NE) || ir_size(f, test.a) > 8 ||
        !ir_is_const(f, test.b, 0))
        return 0;
    Form less_one = form_offset(form_atom(test.a, !fold_is_natural(f, test.a)), -1);
    if (!facts_prove(facts, &less_one))
        return 0;
    return test.op == IR_NE ? choice.b : choice.c;
}

// A plainer form of `ref` that is right here, or 0.
static IrRef improved(Facts *facts, IrRef ref) {
    IrFunc *f = facts->f;
    IrNode node = ir_node(f, ref);
    switch (node.op) {
    case IR_ZEXT:
        return is_tested_natural(facts, node.a) ? ir_convert(f, IR_SEXT, node.size, node.a) : 0;
    case IR_AND: return ir_is_const(f, node.b, 1) && is_flag(f, node.a) ? node.a : 0;
    case IR_SELECT: return decided_choice(facts, node);
    case IR_FADD: return subtracted(f, node);
    case IR_ADD:
        // y + (x >> top) = y - (x < 0)
        for (unsigned i = 0; i < 2; i++) {
            IrRef sign = fold_strip(f, fold_strip(f, node.in[i], IR_EXTRACT), IR_SEXT), x = 0;
            uint64_t count = 0;
            if (fold_match(f, sign, IR_ASHR, &x, &count) && count == ir_size(f, x) * 8 - 1 &&
                node.size <= 8)
                return ir_binary(f, IR_SUB, node.in[!i],
                                 ir_resize(f, ir_binary_const(f, IR_SLT, x, 0), node.size));
        }
        // fallthrough
    case IR_SUB: return node.size == 8 && has_widened_int(f, ref, 3) ? gather_ints(facts, ref) : 0;
    case IR_UDIV:
    case IR_UREM:
        if (ir_properties(f, &node) & IR_PINNED || !is_signed_division(facts, node))
            return 0;
        return ir_binary(f, node.op == IR_UDIV ? IR_SDIV : IR_SREM, node.a, node.b);
    case IR_LSHR:
    case IR_ASHR:
        if (ir_is_const(f, node.b, 1) && is_tested_natural(facts, node.a))
            return fold_divide_by(f, IR_SDIV, node.a, 2);
        if (node.op == IR_LSHR && (node.size == 4 || node.size == 8) &&
            ir_is_const(f, node.b, node.size * 8 - 1))
            return ir_resize(f, ir_binary_const(f, IR_SLT, node.a, 0), node.size);
        // fallthrough
    case IR_SHL: return unmasked_shift(facts, node);
    default: break;
    }
    if (node.op < IR_EQ || node.op > IR_SLE || ir_size(f, node.a) > 8)
        return 0;
    return compare_as_ints(facts, node);
}

static IrRef rewritten(Walk *walk, IrRef ref) {
    Facts *facts = &walk->facts;
    IrFunc *f = facts->f;
    IrNode node = ir_node(f, ref);
    if (!ir_ops[node.op].operands || node.op == IR_RESULT || ir_properties(f, &node) & IR_PINNED)
        return ref;
    if (node.op == IR_ALIAS)
        return rewritten(walk, node.a);
    if (facts_note(facts, ref)->until > facts->now)
        return facts_note(facts, ref)->rewritten;
    bool differs = false;
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++) {
        IrRef operand = rewritten(walk, node.in[i]);
        differs |= operand != node.in[i];
        node.in[i] = operand;
    }
    f->site = f->sites[ref];
    IrRef same = differs ? ir_make(f, node) : ref, better = improved(facts, same);
    better = better ? better : same;
    walk->changed |= better != ref;
    Note *note = facts_note(facts, ref);
    note->rewritten = better;
    note->until = facts->until;
    return better;
}

// The size that was asked for, where the compiler has rounded it up to keep the stack aligned.
static IrRef unrounded(IrFunc *f, IrRef size) {
    IrRef sum = 0, asked = 0;
    uint64_t step = 0, c = 0, slack = 0;
    if (fold_match(f, size, IR_AND, &sum, &c))
        step = -c & bits_mask(ir_size(f, size));
    else if (!fold_match(f, size, IR_MUL, &sum, &step) || !fold_match(f, sum, IR_UDIV, &sum, &c) ||
             c != step)
        return size;
    if (!bits_is_power_of_two(step) || step > IR_FRAME_ALIGNMENT ||
        !fold_match(f, sum, IR_ADD, &asked, &slack) || slack < step - 1)
        return size;
    return ir_binary_const(f, IR_ADD, asked, slack - (step - 1));
}

static void rewrite_operands(Walk *walk, IrRef ref) {
    IrFunc *f = walk->facts.f;
    if (ir_op(f, ref) == IR_ALLOCA) {
        IrRef size = unrounded(f, f->nodes[ref].a);
        walk->changed |= size != f->nodes[ref].a;
        f->nodes[ref].a = size;
    }
    IrNode node = ir_node(f, ref);
    unsigned fixed = ir_ops[node.op].operands;
    for (uint32_t i = 0, count = ir_operand_count(&node); i < count; i++) {
        IrRef operand = rewritten(walk, ir_operand(f, &node, i));
        // A division must keep its place, which a constant divisor would take from it.
        if (!ir_is_division(node.op) || ir_op(f, operand) != IR_CONST)
            *(i < fixed ? &f->nodes[ref].in[i] : &ir_list(f, ref)[i - fixed]) = operand;
    }
}

// Learns from the branch that is the only way into the block from outside what it dominates.
static void learn_from_entry(Facts *facts, uint32_t index) {
    const IrFunc *f = facts->f;
    const IrBlock *block = &f->blocks.at[index], *before = &f->blocks.at[block->dominator];
    if (!index || ir_op(f, before->exit) != IR_BRANCH)
        return;
    VEC_EACH (from, block->predecessors)
        if (*from != block->dominator &&
            (*from < index || ir_common_dominator(f, *from, index) != index))
            return;
    facts_assume(facts, f->nodes[before->exit].a, before->successors.at[0] == index);
}

// The edge's own test is as good as a fact, where that is of the value and a constant.
static bool arrives_natural(Facts *facts, IrRef value, uint32_t from, uint32_t to) {
    const IrFunc *f = facts->f;
    const IrBlock *block = &f->blocks.at[from];
    IrNode test = ir_node(f, ir_op(f, block->exit) == IR_BRANCH ? f->nodes[block->exit].a : 0);
    bool holds = block->successors.at[0] == to;
    IrRef bound = test.in[!holds];
    if ((test.op == IR_SLT || test.op == IR_SLE) && test.in[holds] == value &&
        fold_is_natural(f, bound))
        return true;
    return is_natural(facts, value);
}

// A phi is natural if it is so on each edge in. An edge back, not yet seen, must show it by its
// bits.
static void learn_natural_phi(Facts *facts, IrRef phi, const IrBlock *block, uint32_t index) {
    const IrFunc *f = facts->f;
    if (ir_size(f, phi) != 4 || facts_note(facts, phi)->may_be_negative)
        return;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        IrRef input = ir_list(f, phi)[i];
        if (block->predecessors.at[i] >= index && input != phi && !fold_is_natural(f, input))
            return;
    }
    Form value = form_atom(phi, false);
    facts_add(facts, &value);
}

static void visit(Walk *walk, uint32_t index) {
    IrFunc *f = walk->facts.f;
    const IrBlock *block = &f->blocks.at[index];
    learn_from_entry(&walk->facts, index);
    VEC_EACH (phi, block->phis)
        learn_natural_phi(&walk->facts, *phi, block, index);
    if (block->phis.count)
        walk->changed |= range_loop(&walk->facts, index, walk->uses);
    VEC_EACH (ref, block->pinned)
        rewrite_operands(walk, *ref);
    rewrite_operands(walk, block->exit);
    VEC_EACH (to, block->successors) {
        const IrBlock *next = &f->blocks.at[*to];
        uint32_t edge = next->phis.count ? indices_find(&next->predecessors, index) : 0;
        VEC_EACH (phi, next->phis) {
            if (ir_op(f, *phi) != IR_PHI)
                continue;
            IrRef input = rewritten(walk, ir_list(f, *phi)[edge]);
            ir_list(f, *phi)[edge] = input;
            if (*to > index && ir_size(f, input) == 4 &&
                !facts_note(&walk->facts, *phi)->may_be_negative &&
                !arrives_natural(&walk->facts, input, index, *to))
                facts_note(&walk->facts, *phi)->may_be_negative = true;
        }
    }
}

// Where pointers are no wider than ints, only their use tells them apart.
static void note_pointers(Facts *facts) {
    const IrFunc *f = facts->f;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_LOAD || node->op == IR_STORE)
            facts_note(facts, ir_place(f, node->a).base)->is_address = true;
        bool leaves = node->op == IR_RETURN || node->op == IR_INSERT || node->op == IR_ZEXT ||
                      node->op == IR_PHI;
        if (node->op == IR_PHI)
            VEC_EACH (from, f->blocks.at[node->imm].predecessors)
                leaves &= *from < node->imm;
        for (uint32_t i = 0; leaves && i < ir_operand_count(node); i++)
            facts_note(facts, ir_place(f, ir_operand(f, node, i)).base)->is_left = true;
    }
}

bool ir_use_ranges(IrFunc *f) {
    uint32_t count = f->blocks.count;
    uint32_t *sizes = ARENA_NEW(f->arena, uint32_t, count * 3);
    uint32_t *order = sizes + count, *next = order + count; // next: the place of its next child
    ir_dominators(f);
    for (uint32_t index = count; index-- > 1;)
        sizes[f->blocks.at[index].dominator] += ++sizes[index];
    sizes[0] = count;
    next[0] = 1;
    for (uint32_t index = 1; index < count; index++) {
        uint32_t *place = &next[f->blocks.at[index].dominator];
        order[*place] = index;
        next[index] = *place + 1;
        *place += sizes[index];
    }
    Walk walk = {.facts = {.f = f}, .uses = ir_count_uses(f)};
    facts_note(&walk.facts, f->count - 1);
    if (f->pointer_size == 4)
        note_pointers(&walk.facts);
    for (; walk.facts.now < count; walk.facts.now++) {
        walk.facts.until = walk.facts.now + sizes[order[walk.facts.now]];
        visit(&walk, order[walk.facts.now]);
    }
    return walk.changed;
}
