// The values that a term may have on the path: forward from its operands, and backward from what
// the path has assumed of it. Both directions are sound, so an empty range ends a path for certain.
#include "scan/engine/explorer.h"

static const Range NO_VALUES = {1, 0, 1, 0};

Range range_full(unsigned size) {
    return (Range){bits_signed(bits_sign(size), MIN(size, 8)), (int64_t)(bits_sign(size) - 1), 0,
                   bits_mask(size)};
}

Range range_wrapped(Int128 low, Int128 high, unsigned size) {
    Range range = range_full(size);
    if (low > high)
        return NO_VALUES;
    if (size > 8 || (Uint128)high - (Uint128)low >= bits_mask(size))
        return range;
    uint64_t least = (uint64_t)low & bits_mask(size), most = (uint64_t)high & bits_mask(size);
    if (least <= most) {
        range.least = least;
        range.most = most;
    }
    if (bits_signed(least, size) <= bits_signed(most, size)) {
        range.low = bits_signed(least, size);
        range.high = bits_signed(most, size);
    }
    return range;
}

// Each half of the numbers is one interval in both readings.
Range range_meet(Range a, Range b, unsigned size) {
    Range both = {MAX(a.low, b.low), MIN(a.high, b.high), MAX(a.least, b.least),
                  MIN(a.most, b.most)};
    if (range_is_empty(both) || size > 8)
        return both;
    uint64_t sign = bits_sign(size), mask = bits_mask(size);
    uint64_t up_from = MAX(both.least, (uint64_t)MAX(both.low, 0));
    uint64_t up_to = MIN(both.most, (uint64_t)both.high);
    uint64_t down_from = MAX(MAX(both.least, sign), (uint64_t)both.low & mask);
    uint64_t down_to = MIN(both.most, (uint64_t)MIN(both.high, -1) & mask);
    bool has_up = both.high >= 0 && up_from <= up_to,
         has_down = both.low < 0 && down_from <= down_to;
    if (!has_up && !has_down)
        return NO_VALUES;
    return (Range){bits_signed(has_down ? down_from : up_from, size),
                   bits_signed(has_up ? up_to : down_to, size), has_up ? up_from : down_from,
                   has_down ? down_to : up_to};
}

// What is so in both readings: as signed numbers, and as unsigned ones.
static Range in_both(Int128 low, Int128 high, Int128 least, Int128 most, unsigned size) {
    return range_meet(range_wrapped(low, high, size), range_wrapped(least, most, size), size);
}

static Range truth(bool always, bool never) {
    return (Range){always, !never, always, !never};
}

static Range product(Range a, Range b, unsigned size) {
    Int128 corners[] = {(Int128)a.low * b.low, (Int128)a.low * b.high, (Int128)a.high * b.low,
                        (Int128)a.high * b.high};
    Int128 low = MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3]));
    Int128 high = MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3]));
    if (size == 8)
        return range_wrapped(low, high, size);
    return in_both(low, high, (Int128)a.least * b.least, (Int128)a.most * b.most, size);
}

static Range compared(IrOp op, Range a, Range b, unsigned size) {
    bool same = a.least == a.most && b.least == b.most && a.least == b.least;
    switch (op) {
    case IR_EQ: return truth(same, range_is_empty(range_meet(a, b, size)));
    case IR_NE: return truth(range_is_empty(range_meet(a, b, size)), same);
    case IR_ULT: return truth(a.most < b.least, a.least >= b.most);
    case IR_ULE: return truth(a.most <= b.least, a.least > b.most);
    case IR_SLT: return truth(a.high < b.low, a.low >= b.high);
    case IR_SLE: return truth(a.high <= b.low, a.low > b.high);
    default: return truth(false, false);
    }
}

static Range divided(IrOp op, Range a, Range b, unsigned size) {
    Int128 largest = MAX(-(Int128)b.low, (Int128)b.high) - 1;
    switch (op) {
    case IR_UDIV: return range_wrapped(a.least / MAX(b.most, 1), a.most / MAX(b.least, 1), size);
    case IR_UREM: return range_wrapped(0, MIN(a.most, b.most - 1), size);
    case IR_SREM:
        largest = MAX(largest, 0);
        return range_wrapped(MAX(MIN(a.low, 0), -largest), MIN(MAX(a.high, 0), largest), size);
    default:
        if (b.low <= 0)
            return range_full(size);
        return range_wrapped(a.low / (a.low < 0 ? b.low : b.high),
                             a.high / (a.high < 0 ? b.high : b.low), size);
    }
}

static Range shifted(IrOp op, Range a, Range b, unsigned size) {
    if (b.most >= MIN(size * 8, 63))
        return op == IR_LSHR ? range_wrapped(0, a.most, size) : range_full(size);
    if (op == IR_SHL)
        return product(a, (Range){1LL << b.least, 1LL << b.most, 1ULL << b.least, 1ULL << b.most},
                       size);
    if (op == IR_LSHR)
        return range_wrapped(a.least >> b.most, a.most >> b.least, size);
    return range_wrapped(a.low >> (a.low < 0 ? b.least : b.most),
                         a.high >> (a.high < 0 ? b.most : b.least), size);
}

static Range forward(Explorer *x, const IrNode *node) {
    unsigned size = node->size, operands = ir_ops[node->op].operands;
    if (!operands || ir_ops[node->op].properties & IR_FLOATING || term_size(x, node->a) > 8)
        return range_full(size);
    Range a = range_of(x, node->a), b = operands > 1 ? range_of(x, node->b) : a;
    if (ir_ops[node->op].properties & IR_BOOLEAN)
        return compared(node->op, a, b, term_size(x, node->a));
    Uint128 value = 0;
    if (operands < 3 && a.least == a.most && b.least == b.most && node->op < IR_FCMP &&
        ir_evaluate(x->terms, node, (Uint128[3]){a.least, b.least}, &value))
        return range_wrapped((uint64_t)value, (uint64_t)value, size);
    switch (node->op) {
    case IR_ADD:
        return in_both((Int128)a.low + b.low, (Int128)a.high + b.high, (Int128)a.least + b.least,
                       (Int128)a.most + b.most, size);
    case IR_SUB:
        return in_both((Int128)a.low - b.high, (Int128)a.high - b.low, (Int128)a.least - b.most,
                       (Int128)a.most - b.least, size);
    case IR_NEG:
        return in_both(-(Int128)a.high, -(Int128)a.low, -(Int128)a.most, -(Int128)a.least, size);
    case IR_NOT: return range_wrapped(~a.high, ~a.low, size);
    case IR_MUL: return product(a, b, size);
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return divided(node->op, a, b, size);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shifted(node->op, a, b, size);
    case IR_AND: return range_wrapped(0, MIN(a.most, b.most), size);
    case IR_OR:
    case IR_XOR:
        return range_wrapped(node->op == IR_OR ? MAX(a.least, b.least) : 0,
                             MIN((Int128)a.most + b.most, (Int128)bits_mask(size)), size);
    case IR_ZEXT: return range_wrapped(a.least, a.most, size);
    case IR_SEXT:
        return range_meet(range_wrapped(a.low, a.high, size),
                          range_wrapped(a.least != 0, bits_mask(size), size), size);
    case IR_EXTRACT:
        return in_both(a.low >> node->aux * 8, a.high >> node->aux * 8, a.least >> node->aux * 8,
                       a.most >> node->aux * 8, size);
    case IR_SELECT: {
        Range c = range_of(x, node->c);
        return !a.most   ? c
               : a.least ? b
                         : (Range){MIN(b.low, c.low), MAX(b.high, c.high), MIN(b.least, c.least),
                                   MAX(b.most, c.most)};
    }
    default: return range_full(size);
    }
}

Range range_of(Explorer *x, Term a) {
    TermInfo *info = term_info(x, a);
    const IrNode *node = &x->terms->nodes[a];
    if (node->op == IR_CONST) {
        int64_t value = bits_signed(node->imm, node->size);
        return (Range){value, value, node->imm, node->imm};
    }
    if (info->symbol)
        return info->fact ? *info->fact : info->symbol->limits;
    if (node->size > 8)
        return range_full(8);
    if (info->epoch != x->epoch) {
        Range range = range_meet(
            forward(x, node), range_wrapped(0, ir_maybe_ones(x->terms, a), node->size), node->size);
        range = info->fact ? range_meet(range, *info->fact, node->size) : range;
        // The path is impossible, which the solver will find if it matters.
        info->range = !range_is_empty(range) ? range
                      : info->fact           ? *info->fact
                                             : range_full(node->size);
        info->epoch = x->epoch;
    }
    return info->range;
}

bool range_known(Explorer *x, Term a, int64_t *value) {
    Range range = range_of(x, a);
    *value = range.low;
    return range.low == range.high;
}

static Int128 floor_of(Int128 a, int64_t b) {
    return a / b - (a % b < 0);
}

// Narrows `a`, given the range of `a op k`.
static bool backward_by(Explorer *x, IrOp op, Term a, Range range, uint64_t bits) {
    unsigned size = term_size(x, a);
    int64_t k = bits_signed(bits, size);
    Range before = range_of(x, a), full = range_full(size);
    switch (op) {
    case IR_ADD:
        return range_narrow(x, a,
                            in_both((Int128)range.low - k, (Int128)range.high - k,
                                    (Int128)range.least - k, (Int128)range.most - k, size));
    case IR_MUL:
        if (k <= 0 || (Int128)before.low * k < full.low || (Int128)before.high * k > full.high)
            return true;
        return range_narrow(
            x, a, range_wrapped(-floor_of(-(Int128)range.low, k), floor_of(range.high, k), size));
    case IR_SHL: return bits >= 62 || backward_by(x, IR_MUL, a, range, 1ULL << bits);
    case IR_LSHR: return bits >= 62 || backward_by(x, IR_UDIV, a, range, 1ULL << bits);
    case IR_UDIV:
        return k <= 0 ||
               range_narrow(x, a,
                            range_wrapped((Int128)range.least * k,
                                          MIN((Int128)range.most * k + k - 1, (Int128)full.most),
                                          size));
    case IR_ASHR:
    case IR_SDIV:
        k = op == IR_SDIV ? k : bits < 62 ? 1LL << bits : 0;
        return k <= 0 ||
               range_narrow(x, a,
                            range_wrapped(MAX((Int128)range.low * k - (k - 1), full.low),
                                          MIN((Int128)range.high * k + k - 1, full.high), size));
    default: return true;
    }
}

static bool backward(Explorer *x, IrNode node, Range range) {
    if (!ir_ops[node.op].operands || term_size(x, node.a) > 8)
        return true;
    unsigned size = term_size(x, node.a);
    Range a = range_of(x, node.a), full = range_full(size);
    int64_t k;
    switch (node.op) {
    case IR_ZEXT: return range_narrow(x, node.a, range_wrapped(range.least, range.most, size));
    case IR_SEXT:
        return range_narrow(x, node.a,
                            range_meet(range_wrapped(range.low, range.high, size),
                                       range_wrapped(range.least != 0, full.most, size), size));
    case IR_EXTRACT:
        if (!node.aux && a.most <= bits_mask(node.size))
            return range_narrow(x, node.a, range_wrapped(range.least, range.most, size));
        return node.aux || a.low < range_full(node.size).low ||
               a.high > range_full(node.size).high ||
               range_narrow(x, node.a, range_wrapped(range.low, range.high, size));
    case IR_NEG:
        return range_narrow(x, node.a,
                            range_wrapped(-(Int128)range.high, -(Int128)range.low, size));
    case IR_SELECT:
        for (unsigned i = 1; i < 3; i++)
            if (range_is_empty(range_meet(range, range_of(x, node.in[i]), node.size)))
                return path_narrow(x, node.a, i == 2) && range_narrow(x, node.in[3 - i], range);
        return true;
    case IR_SUB:
        return !range_known(x, node.a, &k) ||
               range_narrow(x, node.b,
                            in_both((Int128)k - range.high, (Int128)k - range.low,
                                    (Int128)k - range.most, (Int128)k - range.least, size));
    case IR_OR:
        return range_narrow(x, node.a, range_wrapped(0, range.most, size)) &&
               range_narrow(x, node.b, range_wrapped(0, range.most, size));
    default:
        if (ir_ops[node.op].operands != 2 || node.op > IR_ASHR)
            return true;
        if (range_known(x, node.b, &k))
            return backward_by(x, node.op, node.a, range,
                               (uint64_t)k & bits_mask(term_size(x, node.b)));
        return !(ir_ops[node.op].properties & IR_COMMUTES) || !range_known(x, node.a, &k) ||
               backward_by(x, node.op, node.b, range, (uint64_t)k);
    }
}

bool range_narrow(Explorer *x, Term a, Range range) {
    IrNode node = term_node(x, a);
    if (node.size > 8)
        return true;
    Range before = range_of(x, a);
    range = range_meet(before, range, node.size);
    if (range_is_empty(range))
        return false;
    if (memcmp(&before, &range, sizeof range) == 0)
        return true;
    x->steps++;
    x->epoch++;
    PATH_SET(x, term_info(x, a)->fact, arena_copy(x->arena, &range, sizeof range));
    if (ir_ops[node.op].properties & IR_BOOLEAN ||
        (node.op == IR_AND && ir_maybe_ones(x->terms, a) == 1))
        return path_narrow(x, a, range.least);
    return backward(x, node, range);
}
