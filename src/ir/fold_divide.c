// Rules for divisions that are already such: narrowing them, and finding remainders.
#include "ir/fold.h"

static bool is_signed(IrOp op) {
    return op == IR_SDIV || op == IR_SREM;
}

IrRef fold_divide_by(IrFunc *f, IrOp op, IrRef x, uint64_t divisor) {
    uint64_t mask = bits_mask(ir_size(f, x));
    return divisor & mask && ~divisor & mask ? ir_binary_const(f, op, x, divisor) : 0;
}

// Whether the upper half of `ref` was made by spreading the sign of the lower, as for a processor's
// own double-width division.
static bool has_spread_sign(IrFunc *f, IrRef ref) {
    IrNode node = ir_node(f, ref);
    unsigned half = node.size / 2;
    return node.op == IR_INSERT && node.aux == half &&
           node.b == fold_shift_by(f, IR_ASHR, ir_extract(f, node.a, 0, half), half * 8 - 1);
}

// Whether `ref` is its lower half, extended.
static bool fits_half(const IrFunc *f, IrRef ref, bool as_signed) {
    const IrNode *node = &f->nodes[ref];
    unsigned half = node->size / 2;
    Uint128 value = 0;
    if (ir_constant_value(f, ref, &value)) {
        Uint128 sign = as_signed ? bits_sign(half) : 0;
        return ((value + sign) >> half * 8 & bits_mask(half)) == 0;
    }
    if (node->op == IR_SEXT)
        return as_signed && ir_size(f, node->a) <= half;
    return (node->size <= 8 || (node->op == IR_ZEXT && ir_size(f, node->a) <= 8)) &&
           ir_maybe_ones(f, ref) <= bits_mask(half) >> as_signed;
}

// ext(x) / ext(y) = ext(x / y)
static IrRef narrowed(IrFunc *f, IrNode node) {
    // C promotes small unsigned operands to int.
    if (is_signed(node.op) && ir_op(f, node.a) == IR_ZEXT && node.size <= 4 &&
        fits_half(f, node.a, false) && fits_half(f, node.b, false))
        node.op = node.op == IR_SDIV ? IR_UDIV : IR_UREM;
    bool as_signed = is_signed(node.op), spread = as_signed && has_spread_sign(f, node.a);
    if (!(spread || fits_half(f, node.a, as_signed)) || !fits_half(f, node.b, as_signed))
        return 0;
    if (!spread && !fold_is_extension(ir_op(f, node.a)) && !fold_is_extension(ir_op(f, node.b)) &&
        node.size <= 8)
        return 0;
    unsigned half = node.size / 2;
    IrRef a = ir_extract(f, node.a, 0, half), b = ir_extract(f, node.b, 0, half);
    if (!(ir_properties(f, &node) & IR_PINNED) && ir_is_const(f, b, bits_mask(half)))
        return 0;
    // The least integer over -1 traps in the narrow form, so the machine must have trapped too.
    bool may_be_least = !fold_is_natural(f, a) && ir_op(f, a) != IR_SEXT &&
                        (ir_op(f, a) != IR_CONST || ir_is_const(f, a, bits_sign(half)));
    if (as_signed && !spread && node.size <= 8 && may_be_least &&
        ir_maybe_ones(f, b) == bits_mask(half))
        return 0;
    return ir_convert(f, as_signed ? IR_SEXT : IR_ZEXT, node.size, ir_binary(f, node.op, a, b));
}

IrRef fold_division(IrFunc *f, IrNode node) {
    uint64_t d = 0, count = 0;
    IrRef x = 0;
    if (fold_constant(f, node.b, &d)) {
        if (d == 1)
            return node.op == IR_UDIV || node.op == IR_SDIV ? node.a : ir_const(f, node.size, 0);
        // x % -d = x % d
        if (node.op == IR_SREM && d > bits_sign(node.size) && d != bits_mask(node.size))
            return fold_divide_by(f, IR_SREM, node.a, -d);
        // (x >> n) / d = x / (d << n)
        if (node.op == IR_UDIV && d && fold_match(f, node.a, IR_LSHR, &x, &count) && count &&
            count < 64 && d <= bits_mask(node.size) >> count)
            return fold_divide_by(f, IR_UDIV, x, d << count);
    }
    return node.size > 1 && node.size != 10 ? narrowed(f, node) : 0;
}

// A term that is a division by a constant, perhaps extended or truncated.
typedef struct {
    IrOp op;
    IrRef x;
    uint64_t divisor;
} Quotient;

static bool quotient_of(const IrFunc *f, IrRef ref, Quotient *q) {
    IrOp outer = ir_op(f, ref);
    if (fold_is_extension(outer) || outer == IR_EXTRACT)
        ref = fold_strip(f, ref, outer);
    q->op = ir_op(f, ref);
    if ((q->op != IR_UDIV && q->op != IR_SDIV) || !fold_match(f, ref, q->op, &q->x, &q->divisor))
        return false;
    if (q->op == IR_UDIV)
        return outer != IR_SEXT && q->divisor;
    q->divisor = bits_signed(q->divisor, ir_size(f, ref));
    return (outer != IR_ZEXT || fold_is_natural(f, ref)) && q->divisor;
}

static unsigned open_all(const IrFunc *f, Sum *sum) {
    for (unsigned i = 0; i < 2 * SUM_TERMS && sum_open(f, sum);)
        i++;
    return sum->count;
}

// m * x - m * (x / d) * d = m * (x % d), where `term` is the second of those
static IrRef with_remainder(IrFunc *f, const Sum *sum, Term term, Quotient q, uint64_t m) {
    IrOp extension = q.op == IR_UDIV ? IR_ZEXT : IR_SEXT;
    Sum rest = *sum;
    if (!sum_add(f, &rest, term.ref, -term.factor))
        return 0;
    unsigned before = rest.count;
    sum_add(f, &rest, fold_resize(f, extension, q.x, sum->size), -m);
    if (open_all(f, &rest) >= before)
        return 0;
    IrRef remainder = fold_divide_by(f, q.op == IR_UDIV ? IR_UREM : IR_SREM, q.x, q.divisor);
    if (!remainder)
        return 0;
    sum_add(f, &rest, fold_resize(f, extension, remainder, sum->size), m);
    return sum_build(f, &rest);
}

static IrRef remainder_at(IrFunc *f, const Sum *sum, Term term) {
    Quotient q;
    if (!quotient_of(f, term.ref, &q))
        return 0;
    int64_t k = bits_signed(-term.factor, sum->size), d = (int64_t)q.divisor;
    if (!((term.factor + q.divisor) & bits_mask(sum->size)))
        return with_remainder(f, sum, term, q, 1);
    if (d > 1 && k % d == 0)
        return with_remainder(f, sum, term, q, k / d);
    if (d <= 1 || k <= 1 || d % k)
        return 0;
    // x / (j * k) = x / j / k
    uint64_t j = d / k;
    q.x = q.op == IR_UDIV && bits_is_power_of_two(j)
              ? fold_shift_by(f, IR_LSHR, q.x, __builtin_ctzll(j))
              : fold_divide_by(f, q.op, q.x, j);
    q.divisor = k;
    return q.x ? with_remainder(f, sum, term, q, 1) : 0;
}

IrRef fold_remainder(IrFunc *f, const Sum *sum) {
    IrRef simpler = 0;
    for (unsigned i = 0; i < sum->count && !simpler; i++)
        if (sum->terms[i].factor != 1)
            simpler = remainder_at(f, sum, sum->terms[i]);
    return simpler;
}

// Newton's iteration doubles the number of right bits each time, from three.
static uint64_t inverse(uint64_t odd) {
    uint64_t x = odd;
    for (unsigned i = 0; i < 5; i++)
        x *= 2 - odd * x;
    return x;
}

static IrRef remainder_is(IrFunc *f, IrOp op, IrRef x, uint64_t divisor, uint64_t remainder) {
    IrRef left = fold_divide_by(f, op, x, divisor);
    return left ? ir_binary_const(f, IR_EQ, left, remainder) : 0;
}

// For d = odd << n, multiplying by the inverse of `odd` and rotating right by n permutes the
// integers and takes j * d to j. So the multiples of d, and only they, land in a run near zero.
IrRef fold_divisibility(IrFunc *f, IrRef value, uint64_t limit) {
    unsigned size = ir_size(f, value);
    uint64_t mask = bits_mask(size), turn = 0, offset = 0, factor = 0;
    fold_match(f, value, IR_ROTL, &value, &turn);
    fold_match(f, value, IR_ADD, &value, &offset);
    bool negated = ir_op(f, value) == IR_SUB && fold_constant(f, f->nodes[value].a, &offset);
    IrRef x = 0;
    if (!fold_match(f, negated ? f->nodes[value].b : value, IR_MUL, &x, &factor) || !(factor & 1))
        return 0;
    factor = (negated ? -factor : factor) & mask;
    unsigned n = -turn % (size * 8ULL);
    uint64_t odd = inverse(factor) & mask, d = odd << n;
    if (odd > factor || odd > mask >> 1 >> n)
        return 0;
    // The offset holds any constant that was added to x, times the factor.
    uint64_t most = (mask >> 1) / d, small = mask >> size * 4;
    uint64_t added = (offset - (most << n)) * odd;
    if (limit == 2 * most && ((added + small / 2) & mask) <= small)
        return remainder_is(f, IR_SREM, ir_binary_const(f, IR_ADD, x, added), d, 0);
    added = offset * odd;
    uint64_t remainder = -added & mask;
    if (remainder < d && limit == (mask - remainder) / d)
        return remainder_is(f, IR_UREM, x, d, remainder);
    if (limit == mask / d && ((added + small / 2) & mask) <= small)
        return remainder_is(f, IR_UREM, ir_binary_const(f, IR_ADD, x, added), d, 0);
    return 0;
}
