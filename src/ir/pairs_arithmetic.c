// The operations that give both halves of a pair. Each rule reads its operands from one half, and
// checks them by making the other half again.
#include "ir/pairing.h"
#include "ir/pairs.h"

enum { LOWER_DEPTH = 6, MOST_TERMS = 8 };

// The lower half of a whole, as the code that knew only halves computed it.
static IrRef lower_half(IrFunc *f, IrRef whole, unsigned depth) {
    IrNode node = ir_node(f, whole);
    bool distributes = node.op == IR_ADD || node.op == IR_SUB || node.op == IR_MUL ||
                       node.op == IR_NEG || node.op == IR_NOT || node.op == IR_SHL;
    if (!depth || !distributes || (node.op == IR_SHL && ir_maybe_ones(f, node.b) >= HALF_BITS))
        return ir_extract(f, whole, 0, HALF);
    node.size = HALF;
    for (unsigned i = 0; i < (node.op == IR_SHL ? 1 : ir_ops[node.op].operands); i++)
        node.in[i] = lower_half(f, node.in[i], depth - 1);
    return ir_make(f, node);
}

static bool are_equal(IrFunc *f, IrRef a, IrRef b) {
    return a == b || ir_is_const(f, ir_binary(f, IR_SUB, a, b), 0);
}

bool pair_lies_below(IrFunc *f, IrRef low, IrRef whole, uint64_t *shortfall) {
    static const unsigned depths[] = {0, 1, LOWER_DEPTH};
    for (unsigned i = 0; i < G_N_ELEMENTS(depths); i++)
        if (fold_constant(f, ir_binary(f, IR_SUB, lower_half(f, whole, depths[i]), low), shortfall))
            return true;
    return false;
}

static bool is_lower_half(IrFunc *f, IrRef low, IrRef whole) {
    uint64_t shortfall = 0;
    return pair_lies_below(f, low, whole, &shortfall) && !shortfall;
}

// The upper half names its whole, but folding may have computed the lower one on its own.
static IrRef completed(Pairing *p, IrRef high, IrRef low) {
    IrRef whole = pair_above(p->f, high);
    return whole && is_lower_half(p->f, low, whole) ? whole : 0;
}

// The lower half of a shift by a variable has both halves in it, and so tells the whole.
static IrRef shifted_down(Pairing *p, IrRef high, IrRef low) {
    IrFunc *f = p->f;
    IrNode upper = ir_node(f, high), piece = ir_node(f, low), shift = ir_node(f, piece.a);
    if ((upper.op != IR_LSHR && upper.op != IR_ASHR) || piece.op != IR_EXTRACT || piece.aux ||
        shift.op != IR_LSHR || shift.size != WHOLE || shift.b != upper.b ||
        ir_maybe_ones(f, shift.b) >= HALF_BITS || ir_extract(f, shift.a, HALF, HALF) != upper.a)
        return 0;
    return ir_binary(f, upper.op, shift.a, shift.b);
}

IrRef pair_shifted_alone(IrFunc *f, IrOp op, IrRef half, IrRef count) {
    IrRef whole = ir_convert(f, op == IR_ASHR ? IR_SEXT : IR_ZEXT, WHOLE, half);
    return ir_extract(f, ir_binary(f, op, whole, count), 0, HALF);
}

// One half is of a shift by up to 63, and the other is what its own half alone gives.
static IrRef shifted_far(Pairing *p, IrRef high, IrRef low) {
    IrFunc *f = p->f;
    for (unsigned own = 0; own <= HALF; own += HALF) {
        IrNode piece = ir_node(f, own ? low : high), shift = ir_node(f, piece.a);
        if (piece.op == IR_EXTRACT && piece.aux == HALF - own && shift.size == WHOLE &&
            (own ? shift.op == IR_LSHR || shift.op == IR_ASHR : shift.op == IR_SHL) &&
            (own ? high : low) ==
                pair_shifted_alone(f, shift.op, ir_extract(f, shift.a, own, HALF), shift.b))
            return piece.a;
    }
    return 0;
}

// Of `n & 31`, the `n & 63` whose other bit is `condition`; or 0.
static IrRef long_count(IrFunc *f, IrRef count, IrRef condition) {
    IrRef n = 0;
    uint64_t mask = 0;
    if (!fold_match(f, count, IR_AND, &n, &mask) || mask != HALF_BITS - 1)
        return 0;
    // The test may be of the number that the count's byte was cut from.
    IrRef sources[] = {n, fold_strip(f, n, IR_EXTRACT)};
    for (unsigned i = 0; i < 2; i++)
        if (condition ==
            ir_binary_const(f, IR_NE, ir_binary_const(f, IR_AND, sources[i], HALF_BITS), 0))
            return ir_binary_const(f, IR_AND, n, 2 * HALF_BITS - 1);
    return 0;
}

// n & 32 ? (x << (n & 31)) << 32 : x << (n & 31), and likewise to the right
IrRef fold_long_shift(IrFunc *f, IrRef condition, IrRef then, IrRef otherwise) {
    if (f->pointer_size != HALF || ir_size(f, then) != WHOLE)
        return 0;
    bool is_far = ir_op(f, condition) == IR_NE;
    IrRef far = is_far ? then : otherwise, near = is_far ? otherwise : then;
    IrNode shift = ir_node(f, near);
    if (shift.op < IR_SHL || shift.op > IR_ASHR)
        return 0;
    IrRef count = long_count(f, shift.b, is_far ? condition : ir_negate(f, condition));
    bool moves_on = false;
    if (shift.op == IR_SHL) {
        moves_on = ir_is_const(f, ir_extract(f, far, 0, HALF), 0) &&
                   is_lower_half(f, ir_extract(f, far, HALF, HALF), near);
    } else {
        IrRef upper = ir_binary(f, shift.op, ir_extract(f, shift.a, HALF, HALF), shift.b);
        IrRef sign = fold_shift_by(f, IR_ASHR, ir_extract(f, shift.a, HALF, HALF), HALF_BITS - 1);
        moves_on = far == ir_convert(f, shift.op == IR_LSHR ? IR_ZEXT : IR_SEXT, WHOLE, upper) ||
                   (shift.op == IR_ASHR && far == ir_concat(f, sign, upper));
    }
    return count && moves_on ? ir_binary(f, shift.op, shift.a, count) : 0;
}

// concat((n & 32 != 0) << (n & 31), (n & 32 == 0) << (n & 31)) = 1 << (n & 63)
static IrRef single_bit(Pairing *p, IrRef high, IrRef low) {
    IrFunc *f = p->f;
    IrNode upper = ir_node(f, high);
    IrRef is_far = upper.op == IR_SHL ? fold_strip(f, upper.a, IR_ZEXT) : 0;
    IrRef count = ir_op(f, is_far) == IR_NE ? long_count(f, upper.b, is_far) : 0;
    if (!count || low != ir_binary(f, IR_SHL, ir_resize(f, ir_negate(f, is_far), HALF), upper.b))
        return 0;
    return ir_binary(f, IR_SHL, ir_const(f, WHOLE, 1), count);
}

// -concat(h, l) = concat(-h - (l != 0), -l)
static IrRef negation(Pairing *p, IrRef high, IrRef low) {
    IrFunc *f = p->f;
    if (ir_op(f, high) != IR_NEG && ir_op(f, high) != IR_SUB)
        return 0;
    IrRef lower = ir_unary(f, IR_NEG, low);
    IrRef borrow = ir_resize(f, ir_binary_const(f, IR_NE, lower, 0), HALF);
    IrRef upper = ir_binary(f, IR_SUB, ir_unary(f, IR_NEG, high), borrow);
    return upper < high || ir_op(f, upper) == IR_CONST
               ? ir_unary(f, IR_NEG, pair_join(p, upper, lower))
               : 0;
}

IrRef pair_negated(Pairing *p, IrRef ref) {
    IrFunc *f = p->f;
    IrNode sum = ir_node(f, ir_op(f, ref) == IR_NEG ? f->nodes[ref].a : 0);
    for (unsigned i = 0; i < 2 && sum.op == IR_ADD && sum.size == HALF; i++) {
        IrNode borrow = ir_node(f, fold_strip(f, sum.in[i], IR_ZEXT));
        bool borrows =
            borrow.op == IR_NE && ir_is_const(f, borrow.b, 0) && ir_size(f, borrow.a) == HALF;
        IrRef whole = borrows ? pair_evident(p, sum.in[!i], borrow.a) : 0;
        if (whole)
            return ir_extract(f, ir_unary(f, IR_NEG, whole), HALF, HALF);
    }
    return 0;
}

// What multiplies `factor` in a term of a product's upper half, or 0.
static IrRef cofactor(Pairing *p, Term term, IrRef factor) {
    IrFunc *f = p->f;
    IrNode node = ir_node(f, term.ref);
    uint64_t scale = 1;
    if (ir_op(f, factor) == IR_CONST)
        return ir_is_const(f, factor, term.factor) ? term.ref : 0;
    fold_match(f, factor, IR_MUL, &factor, &scale);
    if (term.factor % scale)
        return 0;
    IrRef times = ir_const(f, HALF, term.factor / scale);
    if (pair_same(p, term.ref, factor))
        return times;
    for (unsigned i = 0; i < 2 && node.op == IR_MUL; i++)
        if (pair_same(p, node.in[i], factor))
            return ir_binary(f, IR_MUL, node.in[!i], times);
    return 0;
}

// Takes the terms that belong to it from the upper half.
static IrRef unsigned_product(Pairing *p, Sum *rest, IrNode top) {
    IrFunc *f = p->f;
    IrRef uppers[2] = {ir_const(f, HALF, 0), ir_const(f, HALF, 0)};
    for (unsigned i = 0; i < rest->count; i++) {
        // A square has the same term twice.
        bool is_shared = top.a == top.b && rest->terms[i].factor % 2 == 0;
        Term term = {rest->terms[i].ref, rest->terms[i].factor >> is_shared};
        for (unsigned side = 0; side < 2 && rest->terms[i].factor; side++) {
            IrRef upper = cofactor(p, term, top.in[side]);
            if (upper) {
                uppers[!side] = ir_binary(f, IR_ADD, uppers[!side], upper);
                rest->terms[i].factor -= term.factor;
            }
        }
    }
    IrRef a = pair_join(p, uppers[0], top.a);
    return ir_binary(f, IR_MUL, a, pair_join(p, uppers[1], top.b));
}

// The product whose lower half is `low`, or 0. What else is in the upper half goes in `*rest`.
static IrRef find_product(Pairing *p, IrRef high, IrRef low, IrRef *rest) {
    IrFunc *f = p->f;
    Sum sum = sum_of(f, high);
    for (unsigned i = 0; i < sum.count; i++) {
        IrNode top = ir_node(f, sum.terms[i].ref);
        if ((top.op != IR_UMULH && top.op != IR_SMULH) || sum.terms[i].factor != 1 ||
            !are_equal(f, low, ir_binary(f, IR_MUL, top.a, top.b)))
            continue;
        sum.terms[i].factor = 0;
        IrRef whole = top.op == IR_UMULH ? unsigned_product(p, &sum, top)
                                         : ir_convert(f, IR_SEXT, WHOLE, top.a);
        *rest = sum_build(f, &sum);
        return top.op == IR_UMULH
                   ? whole
                   : ir_binary(f, IR_MUL, whole, ir_convert(f, IR_SEXT, WHOLE, top.b));
    }
    return 0;
}

static IrRef product(Pairing *p, IrRef high, IrRef low) {
    IrFunc *f = p->f;
    IrRef rest = 0, whole = find_product(p, high, low, &rest);
    return whole ? ir_binary(f, IR_ADD, whole, ir_concat(f, rest, ir_const(f, HALF, 0))) : 0;
}

// The upper half of a value that is built from halves or is a product of two, or 0.
static IrRef plain_upper(IrFunc *f, IrRef whole) {
    IrNode node = ir_node(f, whole);
    if (node.op == IR_INSERT)
        return ir_extract(f, whole, HALF, HALF);
    if (node.op != IR_MUL || (ir_maybe_ones(f, node.a) | ir_maybe_ones(f, node.b)) >> HALF_BITS)
        return 0;
    IrRef a = ir_extract(f, node.a, 0, HALF);
    return ir_binary(f, IR_UMULH, a, ir_extract(f, node.b, 0, HALF));
}

static IrRef multiply_add(Pairing *p, IrNode sum) {
    IrFunc *f = p->f;
    for (unsigned i = 0; i < 2; i++) {
        IrRef own = ir_op(f, sum.in[!i]) == IR_INSERT ? plain_upper(f, sum.in[i]) : 0, rest = 0;
        if (!own)
            continue;
        IrRef other = plain_upper(f, sum.in[!i]);
        IrRef whole =
            find_product(p, ir_binary(f, IR_ADD, own, other), lower_half(f, sum.in[i], 1), &rest);
        if (whole && !are_equal(f, rest, other))
            return ir_binary(f, IR_ADD, whole,
                             pair_join(p, rest, ir_extract(f, sum.in[!i], 0, HALF)));
    }
    return 0;
}

// `low >> count | high << (32 - count)`: the 4 bytes from bit `count` of a pair.
typedef struct {
    IrRef high, low;
    unsigned count;
} Funnel;

static Funnel funnel_of(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    bool combines = (node->op == IR_OR || node->op == IR_ADD) && node->size == HALF;
    for (unsigned i = 0; i < 2 && combines; i++) {
        IrRef high = 0, low = 0;
        uint64_t count = 0, factor = 0;
        if (fold_match(f, node->in[i], IR_LSHR, &low, &count) &&
            fold_match(f, node->in[!i], IR_MUL, &high, &factor) &&
            factor == 1ULL << (HALF_BITS - count))
            return (Funnel){high, low, count};
    }
    return (Funnel){0};
}

IrRef pair_shifted(Pairing *p, IrRef ref) {
    Funnel funnel = funnel_of(p->f, ref);
    IrRef whole = funnel.count ? pair_evident(p, funnel.high, funnel.low) : 0;
    return whole ? ir_extract(p->f, fold_shift_by(p->f, IR_LSHR, whole, funnel.count), 0, HALF) : 0;
}

static IrRef shifted_up(Pairing *p, IrRef high, IrRef low) {
    IrFunc *f = p->f;
    Funnel funnel = funnel_of(f, high);
    uint64_t count = 0;
    // The upper half of an extended number needs only one shift.
    if (fold_match(f, high, IR_LSHR, &funnel.low, &count))
        funnel.high = ir_const(f, HALF, 0);
    else if (fold_match(f, high, IR_ASHR, &funnel.low, &count))
        funnel.high = fold_shift_by(f, IR_ASHR, funnel.low, HALF_BITS - 1);
    count = HALF_BITS - (count ? count : funnel.count);
    if (!funnel.high || !are_equal(f, low, fold_shift_by(f, IR_SHL, funnel.low, count)))
        return 0;
    return fold_shift_by(f, IR_SHL, pair_join(p, funnel.high, funnel.low), count);
}

static IrRef shift(Pairing *p, IrRef high, IrRef low) {
    IrFunc *f = p->f;
    Funnel lower = funnel_of(f, low), upper = funnel_of(f, high);
    if (!lower.count)
        return shifted_up(p, high, low);
    if (upper.count == lower.count && upper.high == lower.low && upper.low == lower.high) {
        // Either half may be the upper one.
        IrNode a = ir_node(f, upper.high), b = ir_node(f, upper.low);
        IrRef whole = pair_join(p, upper.high, upper.low);
        if (a.op == IR_PARAM && b.op == IR_PARAM ? a.imm > b.imm : ir_op(f, whole) != IR_INSERT)
            return fold_shift_by(f, IR_ROTL, whole, HALF_BITS - lower.count);
        whole = pair_join(p, lower.high, lower.low);
        return fold_shift_by(f, IR_ROTL, whole, 2 * HALF_BITS - lower.count);
    }
    for (IrOp op = IR_LSHR; op <= IR_ASHR; op++)
        if (high == fold_shift_by(f, op, lower.high, lower.count))
            return fold_shift_by(f, op, pair_join(p, lower.high, lower.low), lower.count);
    return 0;
}

typedef struct {
    unsigned count;
    IrRef at[MOST_TERMS];
} Operands;

static Operands operands_of(const IrFunc *f, IrOp op, IrRef ref) {
    Operands all = {1, {ref}};
    for (unsigned i = 0; i < all.count; i++)
        while (ir_op(f, all.at[i]) == op && all.count < MOST_TERMS &&
               !funnel_of(f, all.at[i]).count) {
            all.at[all.count++] = f->nodes[all.at[i]].b;
            all.at[i] = f->nodes[all.at[i]].a;
        }
    return all;
}

static IrRef combined(IrFunc *f, IrOp op, const Operands *operands) {
    IrRef ref = ir_const(f, HALF, op == IR_AND ? UINT32_MAX : 0);
    for (unsigned i = 0; i < operands->count; i++)
        ref = operands->at[i] ? ir_binary(f, op, ref, operands->at[i]) : ref;
    return ref;
}

// The operands' wholes, each used once, grouped as the lower half groups them so that they share
// what it shares. Gives 0 if there are none under `ref`.
static IrRef regrouped(IrFunc *f, IrOp op, IrRef ref, Operands *halves, const IrRef *wholes) {
    for (unsigned i = 0; i < halves->count; i++) {
        if (halves->at[i] == ref) {
            halves->at[i] = 0;
            return wholes[i];
        }
    }
    IrNode node = ir_node(f, ref);
    IrRef a = regrouped(f, op, node.a, halves, wholes),
          b = regrouped(f, op, node.b, halves, wholes);
    return a && b ? ir_binary(f, op, a, b) : a ? a : b;
}

// Compilers order the operands of each half as they like, so they are matched by evidence, and what
// is left over is one more pair.
static IrRef bitwise(Pairing *p, IrOp op, IrRef high, IrRef low, bool forced) {
    IrFunc *f = p->f;
    Operands upper = operands_of(f, op, high), lower = operands_of(f, op, low), halves = lower;
    IrRef wholes[MOST_TERMS] = {0};
    for (unsigned i = 0; i < upper.count; i++) {
        for (unsigned j = 0; j < lower.count && upper.at[i]; j++) {
            if (!lower.at[j])
                continue;
            bool loads = ir_op(f, upper.at[i]) == IR_LOAD && ir_op(f, lower.at[j]) == IR_LOAD;
            IrRef operand = forced && loads ? pair_join(p, upper.at[i], lower.at[j])
                                            : pair_evident(p, upper.at[i], lower.at[j]);
            if (!operand || ir_op(f, operand) == IR_INSERT)
                continue;
            wholes[j] = operand;
            upper.at[i] = lower.at[j] = 0;
        }
    }
    IrRef whole = regrouped(f, op, low, &halves, wholes);
    if (whole)
        return ir_binary(f, op, whole,
                         pair_join(p, combined(f, op, &upper), combined(f, op, &lower)));
    if (!forced || upper.count != 2 || lower.count != 2)
        return 0;
    whole = pair_join(p, upper.at[0], lower.at[0]);
    return ir_binary(f, op, whole, pair_join(p, upper.at[1], lower.at[1]));
}

// (x + sign) ^ sign, whose lower half has been folded to a choice.
static IrRef flipped(Pairing *p, IrRef high, IrRef low) {
    IrFunc *f = p->f;
    IrNode node = ir_node(f, high);
    for (unsigned i = 0; i < 2 && node.op == IR_XOR && ir_op(f, low) == IR_SELECT; i++) {
        IrRef whole = pair_above(f, node.in[i]), mask = node.in[!i];
        if (whole && low == ir_binary(f, IR_XOR, lower_half(f, whole, 1), mask))
            return ir_binary(f, IR_XOR, whole, pair_join(p, mask, mask));
    }
    return 0;
}

static IrRef choice(Pairing *p, IrNode high, IrNode low, bool forced) {
    if (high.a != low.a ||
        (!forced && !pair_evident(p, high.b, low.b) && !pair_evident(p, high.c, low.c)))
        return 0;
    IrRef then = pair_join(p, high.b, low.b);
    return ir_select(p->f, high.a, then, pair_join(p, high.c, low.c));
}

static bool is_bitwise(IrOp op) {
    return op >= IR_AND && op <= IR_XOR;
}

static IrRef sign_extension(IrFunc *f, IrRef high, IrRef low) {
    IrNode sign = ir_node(f, high);
    if (sign.op == IR_CONST || high != fold_shift_by(f, IR_ASHR, low, HALF_BITS - 1))
        return 0;
    IrRef above = high == low ? pair_above(f, sign.a) : 0;
    return above ? fold_shift_by(f, IR_ASHR, above, 2 * HALF_BITS - 1)
                 : ir_convert(f, IR_SEXT, WHOLE, low);
}

// Whether the halves are those of an extension, a sum or a product.
static bool is_plain(IrFunc *f, IrRef high, IrRef low) {
    IrNode top = ir_node(f, high);
    if (top.op == IR_UMULH || top.op == IR_SMULH)
        return low == ir_binary(f, IR_MUL, top.a, top.b);
    return pair_above(f, high) ? is_lower_half(f, low, top.a) : sign_extension(f, high, low);
}

bool pair_is_crossed(IrFunc *f, IrRef a_high, IrRef a_low, IrRef b_high, IrRef b_low) {
    return is_plain(f, a_high, b_low) + is_plain(f, b_high, a_low) >
           is_plain(f, a_high, a_low) + is_plain(f, b_high, b_low);
}

IrRef pair_sum(Pairing *p, IrNode sum) {
    IrFunc *f = p->f;
    IrRef highs[2], lows[2], whole = multiply_add(p, sum);
    for (unsigned i = 0; i < 2; i++) {
        if (whole || (ir_op(f, sum.in[i]) != IR_INSERT && ir_op(f, sum.in[i]) != IR_ZEXT))
            return whole;
        highs[i] = ir_extract(f, sum.in[i], HALF, HALF);
        lows[i] = ir_extract(f, sum.in[i], 0, HALF);
    }
    if (!pair_is_crossed(f, highs[0], lows[0], highs[1], lows[1]))
        return 0;
    whole = pair_join(p, highs[1], lows[0]);
    return ir_binary(f, IR_ADD, whole, pair_join(p, highs[0], lows[1]));
}

IrRef pair_operation(Pairing *p, IrRef high, IrRef low, bool forced) {
    static IrRef (*const rules[])(Pairing *, IrRef, IrRef) = {
        completed, flipped, shifted_down, shifted_far, single_bit, shift, product, negation};
    IrFunc *f = p->f;
    IrNode upper = ir_node(f, high), lower = ir_node(f, low);
    if (upper.op == IR_CONST)
        return 0;
    IrRef whole = sign_extension(f, high, low);
    for (unsigned i = 0; i < G_N_ELEMENTS(rules) && !whole; i++)
        whole = rules[i](p, high, low);
    if (whole)
        return whole;
    if (upper.op == IR_SELECT && lower.op == IR_SELECT)
        return choice(p, upper, lower, forced);
    if (upper.op == IR_NOT && lower.op == IR_NOT) {
        whole = forced ? pair_join(p, upper.a, lower.a) : pair_evident(p, upper.a, lower.a);
        return whole ? ir_unary(f, IR_NOT, whole) : 0;
    }
    if (upper.op == IR_BSWAP && lower.op == IR_BSWAP) {
        whole = forced ? pair_join(p, lower.a, upper.a) : pair_evident(p, lower.a, upper.a);
        return whole ? ir_unary(f, IR_BSWAP, whole) : 0;
    }
    if (is_bitwise(upper.op))
        whole = bitwise(p, upper.op, high, low, forced);
    if (!whole && is_bitwise(lower.op) && lower.op != upper.op)
        whole = bitwise(p, lower.op, high, low, forced);
    return whole;
}
