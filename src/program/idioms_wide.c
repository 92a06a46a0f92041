// Sums of 128 bits, which the processor makes in two halves:
//
//     low = a * b + x;  high = umulh(a, b) + (low < x)        wide = (u128)a * b + x
//
// A carry in the high half says how the low one divides into two terms. Each of those is widened in
// turn, and takes from the high half what belongs to it.
#include "ir/extended.h"
#include "ir/pairs.h"
#include "program/idioms.h"

enum { WORD = 8, WIDE = 16, MOST_TERMS = 24, MOST_SUMS = 256 };

const IrIntrinsic idiom_wide = {.name = "wide"};

typedef struct {
    IrFunc *f;
    IrRef terms[MOST_TERMS]; // 0 once one is taken
    unsigned count;
    bool has_product;
} Terms;

static bool gather(Terms *sum, IrRef ref) {
    IrNode node = ir_node(sum->f, ref);
    if (node.op == IR_ADD)
        return gather(sum, node.a) && gather(sum, node.b);
    if (sum->count == MOST_TERMS)
        return false;
    sum->terms[sum->count++] = ref;
    return true;
}

static IrRef total(const Terms *sum) {
    IrRef ref = ir_const(sum->f, WORD, 0);
    for (unsigned i = 0; i < sum->count; i++)
        ref = sum->terms[i] ? ir_binary(sum->f, IR_ADD, ref, sum->terms[i]) : ref;
    return ref;
}

// The comparison `sum < addend` that a term is, or else a node with no operation.
static IrNode carry_of(const IrFunc *f, IrRef term) {
    IrNode test = ir_node(f, ir_op(f, term) == IR_ZEXT ? f->nodes[term].a : 0);
    return test.op == IR_ULT && ir_size(f, test.a) == WORD && ir_op(f, test.a) == IR_ADD
               ? test
               : (IrNode){0};
}

// The other terms of a sum that has all of `part`'s; or 0.
static IrRef remainder_of(IrFunc *f, IrRef sum, IrRef part) {
    IrNode node = ir_node(f, sum);
    if (node.a == part || node.b == part)
        return node.a == part ? node.b : node.a;
    Terms all = {.f = f}, some = {.f = f};
    if (!gather(&all, sum) || !gather(&some, part) || some.count >= all.count)
        return 0;
    for (unsigned i = 0; i < some.count; i++) {
        unsigned j = 0;
        while (j < all.count && all.terms[j] != some.terms[i])
            j++;
        if (j == all.count)
            return 0;
        all.terms[j] = 0;
    }
    return total(&all);
}

static IrRef widened(Terms *high, IrRef low) {
    IrFunc *f = high->f;
    for (unsigned i = 0; i < high->count; i++) {
        IrNode term = ir_node(f, high->terms[i]), carry = carry_of(f, high->terms[i]);
        IrRef other = carry.op && carry.a == low ? remainder_of(f, low, carry.b) : 0;
        if (other) {
            high->terms[i] = 0;
            IrRef first = widened(high, carry.b);
            return ir_binary(f, IR_ADD, first, widened(high, other));
        }
        if ((term.op == IR_UMULH || term.op == IR_SMULH) &&
            ir_binary(f, IR_MUL, term.a, term.b) == low) {
            IrOp extension = term.op == IR_UMULH ? IR_ZEXT : IR_SEXT;
            high->terms[i] = 0;
            high->has_product = true;
            IrRef first = ir_convert(f, extension, WIDE, term.a);
            return ir_binary(f, IR_MUL, first, ir_convert(f, extension, WIDE, term.b));
        }
    }
    return ir_convert(f, IR_ZEXT, WIDE, low);
}

// The last phi or pinned node that the value is computed from, or 0.
static IrRef latest_input(const IrFunc *f, IrRef ref, const IrRef *known, uint32_t count) {
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_PHI || ir_properties(f, node) & IR_PINNED)
        return ref;
    if (ref < count)
        return known[ref];
    IrRef latest = 0;
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++) {
        IrRef input = latest_input(f, node->in[i], known, count);
        latest = MAX(latest, input);
    }
    return latest;
}

// Pinning the value hides it from folding, which would take it apart again.
static IrRef pinned_after(IrFunc *f, IrRef value, IrRef input) {
    uint32_t position = 0;
    f->block = ir_op(f, input) == IR_PHI ? f->nodes[input].imm : 0;
    for (uint32_t index = 0; input && ir_op(f, input) != IR_PHI && !position; index++) {
        const IrRefs *pinned = &f->blocks.at[f->block = index].pinned;
        for (uint32_t i = 0; i < pinned->count; i++)
            position = pinned->at[i] == input ? i + 1 : position;
    }
    return idioms_insert(f, position, &idiom_wide, WIDE, value);
}

typedef struct {
    IrRef high, low, value, rest, input;
} Pair;

static bool find_pair(IrFunc *f, IrRef ref, Pair *pair) {
    Terms high = {.f = f};
    *pair = (Pair){.high = ref};
    if (!gather(&high, ref))
        return false;
    for (unsigned i = 0; i < high.count; i++)
        pair->low = MAX(pair->low, carry_of(f, high.terms[i]).a);
    if (!pair->low)
        return false;
    f->site = f->sites[ref];
    pair->value = widened(&high, pair->low);
    pair->rest = total(&high);
    return high.has_product && ir_op(f, pair->value) == IR_ADD;
}

// The wide number that `ref` is this half of, or 0.
static IrRef whole_of(const IrFunc *f, IrRef ref, unsigned offset) {
    const IrNode *node = &f->nodes[ref];
    bool is_half = node->op == IR_EXTRACT && node->size == WORD && node->aux == offset;
    return is_half && idioms_is(&f->nodes[node->a], &idiom_wide) ? node->a : 0;
}

// low >> n | high << (64 - n) = wide >> n
static IrFunc *join_shifts(IrFunc *f) {
    uint32_t count = f->count;
    for (IrRef ref = 1; ref < count; ref++) {
        for (unsigned i = 0; i < 2 && ir_op(f, ref) == IR_OR; i++) {
            IrNode low = ir_node(f, f->nodes[ref].in[i]), high = ir_node(f, f->nodes[ref].in[!i]);
            IrRef wide =
                low.op == IR_LSHR && ir_op(f, low.b) == IR_CONST ? whole_of(f, low.a, 0) : 0;
            uint64_t shift = wide ? f->nodes[low.b].imm : 0;
            if (!shift || shift >= 64 || high.op != IR_MUL || whole_of(f, high.a, WORD) != wide ||
                !ir_is_const(f, high.b, (uint64_t)1 << (64 - shift)))
                continue;
            f->site = f->sites[ref];
            ir_replace(f, ref, ir_extract(f, ir_binary(f, IR_LSHR, wide, low.b), 0, WORD));
        }
    }
    return f->count == count ? f : opt_copy(f);
}

static IrFunc *join_products(IrFunc *f) {
    uint32_t count = f->count;
    bool has_product = false;
    for (IrRef ref = 1; ref < count; ref++)
        has_product |= (ir_op(f, ref) == IR_UMULH || ir_op(f, ref) == IR_SMULH) &&
                       ir_op(f, f->nodes[ref].b) != IR_CONST;
    if (!has_product)
        return f;
    uint32_t *uses = ir_count_uses(f);
    IrRef *latest = ARENA_NEW(f->arena, IrRef, count);
    for (IrRef ref = 1; ref < count; ref++) {
        const IrNode *node = &f->nodes[ref];
        latest[ref] = latest_input(f, ref, latest, ref);
        // Only whole sums are looked at.
        for (unsigned i = 0; uses[ref] && node->op == IR_ADD && i < 2; i++)
            uses[node->in[i]]--;
    }
    VEC(Pair) pairs = {0};
    bool *taken = ARENA_NEW(f->arena, bool, count);
    for (IrRef ref = 1; ref < count && pairs.count < MOST_SUMS; ref++) {
        Pair pair;
        if (!uses[ref] || ir_op(f, ref) != IR_ADD || ir_size(f, ref) != WORD ||
            !find_pair(f, ref, &pair) || taken[pair.low])
            continue;
        taken[pair.low] = true;
        pair.input = latest_input(f, pair.value, latest, count);
        if (pair.input <= latest[pair.low])
            VEC_PUSH(f->arena, pairs, pair);
    }
    // Later sums go in first, so that an earlier one with the same input ends up before them.
    for (uint32_t i = pairs.count; i-- > 0;) {
        Pair *pair = &pairs.at[i];
        f->site = f->sites[pair->high];
        pair->value = pinned_after(f, pair->value, pair->input);
        pair->rest = ir_binary(f, IR_ADD, ir_extract(f, pair->value, WORD, WORD), pair->rest);
        pair->value = ir_extract(f, pair->value, 0, WORD);
    }
    VEC_EACH (pair, pairs) {
        ir_replace(f, pair->high, pair->rest);
        ir_replace(f, pair->low, pair->value);
    }
    return pairs.count ? join_shifts(opt_simplify(f, OPT_USE_UNDEFINED)) : f;
}

IrFunc *idioms_wide(IrFunc *f) {
    enum { MOST_ROUNDS = 4 };
    if (ir_narrow_extended(f))
        f = opt_simplify(f, OPT_USE_UNDEFINED);
    if (f->pointer_size == WORD)
        return join_products(f);
    for (unsigned round = 0; round < MOST_ROUNDS && ir_join_pairs(f); round++)
        f = opt_simplify(f, OPT_USE_UNDEFINED);
    return ir_widen_halves(f) ? opt_simplify(f, OPT_USE_UNDEFINED) : f;
}
