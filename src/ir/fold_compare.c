// Rules for the ordering of integers, and for merging two comparisons into one.
#include "ir/fold.h"

enum { ANY_ORDER = IR_LESS | IR_EQUAL | IR_GREATER };

// `x <= limit`, or `x > limit` if `above`. The limit has its sign flipped if `is_signed`, so that
// either order is that of unsigned numbers.
typedef struct {
    IrRef x;
    uint64_t limit;
    bool is_signed, above;
} Bound;

static uint64_t flip(unsigned size, bool is_signed) {
    return is_signed ? bits_sign(size) : 0;
}

// Whether `x <= c` reads better than `x < c + 1`.
static bool is_natural_limit(int64_t c) {
    return c == 0 || c == 1 || c == '9' || c == 'Z' || c == 'z' || c % 10 == 0 ||
           (c > 8 && c != 64 && bits_is_power_of_two(c));
}

static IrRef spell_bound(IrFunc *f, Bound bound) {
    unsigned size = ir_size(f, bound.x);
    uint64_t c = bound.limit ^ flip(size, bound.is_signed);
    bool strict = !is_natural_limit(bits_signed(c, size));
    IrRef limit = ir_const(f, size, c + strict);
    IrOp op = (bound.is_signed ? IR_SLT : IR_ULT) + (strict == bound.above);
    IrRef a = bound.above ? limit : bound.x, b = bound.above ? bound.x : limit;
    return ir_make_raw(f, (IrNode){.op = op, .size = 1, .a = a, .b = b});
}

static IrRef fold_bound(IrFunc *f, Bound bound) {
    IrNode x = ir_node(f, bound.x);
    uint64_t sign = flip(x.size, bound.is_signed), c = bound.limit ^ sign;
    uint64_t least = 0, most = bits_mask(x.size);
    if (!bound.is_signed || fold_is_natural(f, bound.x)) {
        least = sign;
        most = ir_maybe_ones(f, bound.x) ^ sign;
    } else if (x.op == IR_SEXT) {
        least = sign - bits_sign(ir_size(f, x.a));
        most = sign + bits_sign(ir_size(f, x.a)) - 1;
    }
    if (bound.limit < least || bound.limit >= most)
        return ir_const(f, 1, (bound.limit < least) == bound.above);
    // Vector code flips the signs, for want of an unsigned comparison.
    if (bound.is_signed && x.op == IR_XOR && ir_is_const(f, x.b, sign))
        return fold_bound(f, (Bound){x.a, bound.limit, false, bound.above});
    if (x.op == IR_ZEXT)
        return fold_bound(f, (Bound){x.a, c, false, bound.above});
    unsigned from = x.op == IR_SEXT ? ir_size(f, x.a) : 0;
    if (from && (bound.is_signed || c < bits_sign(from))) {
        c = (c & bits_mask(from)) ^ flip(from, bound.is_signed);
        return fold_bound(f, (Bound){x.a, c, bound.is_signed, bound.above});
    }
    // Only one value lies on one side.
    if (bound.limit == 0)
        return ir_binary_const(f, bound.above ? IR_NE : IR_EQ, bound.x, c);
    if (bound.limit == bits_mask(x.size) - 1)
        return ir_binary_const(f, bound.above ? IR_EQ : IR_NE, bound.x, c + 1);
    // x >> n has the sign of x, and ~x has the other
    if (bound.is_signed && bound.limit == sign - 1 && (x.op == IR_ASHR || x.op == IR_NOT))
        return fold_bound(f, (Bound){x.a, bound.limit, true, bound.above != (x.op == IR_NOT)});
    // x << n has a lower bit of x for its sign
    IrRef y = 0;
    uint64_t scale = 0;
    if (bound.is_signed && bound.limit == sign - 1 && fold_match(f, bound.x, IR_MUL, &y, &scale) &&
        bits_is_power_of_two(scale))
        return ir_binary_const(f, bound.above ? IR_EQ : IR_NE,
                               ir_binary_const(f, IR_AND, y, sign / scale), 0);
    IrRef divisible = bound.is_signed ? 0 : fold_divisibility(f, bound.x, c);
    if (divisible)
        return bound.above ? ir_negate(f, divisible) : divisible;
    // x + c lies in a short run at the top exactly where x + c - limit - 1 lies in one at the
    // bottom
    uint64_t others = bits_mask(x.size) - c;
    if (!bound.is_signed && x.op == IR_ADD && ir_op(f, x.b) == IR_CONST && others < c >> 2)
        return fold_bound(f, (Bound){ir_binary_const(f, IR_ADD, bound.x, others), others - 1, false,
                                     !bound.above});
    return spell_bound(f, bound);
}

static IrRef compare_values(IrFunc *f, IrNode node) {
    IrNode a = ir_node(f, node.a), b = ir_node(f, node.b);
    bool strict = node.op == IR_ULT || node.op == IR_SLT;
    uint64_t distance = 0;
    if (node.a == node.b || (node.op <= IR_ULE && fold_distance(f, node.a, node.b, &distance)))
        return ir_const(f, 1, (int64_t)distance < !strict);
    if (node.op >= IR_SLT && a.op == IR_XOR && b.op == IR_XOR && a.b == b.b &&
        ir_is_const(f, a.b, bits_sign(a.size)))
        return ir_binary(f, strict ? IR_ULT : IR_ULE, a.a, b.a);
    if (!fold_is_extension(a.op) || a.op != b.op)
        return 0;
    // SEXT keeps both orders, and ZEXT makes either the unsigned one.
    unsigned size = MAX(ir_size(f, a.a), ir_size(f, b.a));
    IrOp op = a.op == IR_SEXT ? node.op : strict ? IR_ULT : IR_ULE;
    IrRef x = ir_extract(f, node.a, 0, size);
    return ir_binary(f, op, x, ir_extract(f, node.b, 0, size));
}

IrRef fold_compare(IrFunc *f, IrNode node) {
    uint64_t c = 0;
    bool above = fold_constant(f, node.a, &c);
    if (!above && !fold_constant(f, node.b, &c))
        return compare_values(f, node);
    Bound bound = {above ? node.b : node.a, c, node.op >= IR_SLT, above};
    bound.limit ^= flip(ir_size(f, bound.x), bound.is_signed);
    // x < c is x <= c - 1, and c <= x is x > c - 1
    if ((node.op == IR_ULT || node.op == IR_SLT) != above && bound.limit-- == 0)
        return ir_const(f, 1, above);
    return fold_bound(f, bound);
}

static unsigned relations_of(const IrNode *node) {
    switch (node->op) {
    case IR_EQ: return IR_EQUAL;
    case IR_NE: return IR_LESS | IR_GREATER;
    case IR_ULT:
    case IR_SLT: return IR_LESS;
    case IR_ULE:
    case IR_SLE: return IR_LESS | IR_EQUAL;
    default: return node->aux;
    }
}

static IrRef with_relations(IrFunc *f, unsigned relations, bool is_signed, IrRef a, IrRef b) {
    IrOp less = is_signed ? IR_SLT : IR_ULT, at_most = is_signed ? IR_SLE : IR_ULE;
    switch (relations) {
    case IR_EQUAL: return ir_binary(f, IR_EQ, a, b);
    case IR_LESS | IR_GREATER: return ir_binary(f, IR_NE, a, b);
    case IR_LESS: return ir_binary(f, less, a, b);
    case IR_LESS | IR_EQUAL: return ir_binary(f, at_most, a, b);
    case IR_GREATER: return ir_binary(f, less, b, a);
    case IR_GREATER | IR_EQUAL: return ir_binary(f, at_most, b, a);
    default: return ir_const(f, 1, relations == ANY_ORDER);
    }
}

// The values of x from `first` up to `last`, wrapping around. It is neither empty nor everything.
typedef struct {
    IrRef x;
    uint64_t first, last;
} Range;

static Range complement(Range range, uint64_t mask) {
    return (Range){range.x, (range.last + 1) & mask, (range.first - 1) & mask};
}

// Where a comparison with a constant holds.
static bool range_of(const IrFunc *f, const IrNode *node, Range *range) {
    uint64_t c = 0, mask = bits_mask(ir_size(f, node->a));
    uint64_t least = flip(ir_size(f, node->a), node->op >= IR_SLT), most = (least - 1) & mask;
    bool strict = relations_of(node) == IR_LESS;
    if (node->op <= IR_NE) {
        bool constant = fold_constant(f, node->b, &c);
        *range = (Range){node->a, c, c};
        if (node->op == IR_NE)
            *range = complement(*range, mask);
        return constant;
    }
    if (fold_constant(f, node->b, &c))
        *range = (Range){node->a, least, (c - strict) & mask};
    else if (fold_constant(f, node->a, &c))
        *range = (Range){node->b, (c + strict) & mask, most};
    else
        return false;
    return ((range->last + 1) & mask) != range->first;
}

// One comparison that holds just in `range`, or 0.
static IrRef in_range(IrFunc *f, Range range, bool is_signed) {
    unsigned size = ir_size(f, range.x);
    Range outside = complement(range, bits_mask(size));
    if (range.first == range.last)
        return ir_binary_const(f, IR_EQ, range.x, range.first);
    if (outside.first == outside.last)
        return ir_binary_const(f, IR_NE, range.x, outside.first);
    uint64_t least = flip(size, is_signed);
    if (range.first == least)
        return fold_bound(f, (Bound){range.x, range.last ^ least, is_signed, false});
    if (outside.first == least)
        return fold_bound(f, (Bound){range.x, outside.last ^ least, is_signed, true});
    return 0;
}

// a | b is taken as the complement of the intersection of complements.
static IrRef merge_ranges(IrFunc *f, bool either, Range a, Range b, bool is_signed) {
    uint64_t mask = bits_mask(ir_size(f, a.x));
    if (either) {
        a = complement(a, mask);
        b = complement(b, mask);
    }
    // Counted from the start of a.
    uint64_t end = (a.last - a.first) & mask;
    uint64_t first = (b.first - a.first) & mask, last = (b.last - a.first) & mask;
    if (first <= last && first > end)
        return ir_const(f, 1, either);
    if (first > last && first <= end)
        return 0;
    Range both = {a.x, first > last ? a.first : b.first, last < end ? b.last : a.last};
    return in_range(f, either ? complement(both, mask) : both, is_signed);
}

IrRef fold_merge_comparisons(IrFunc *f, IrNode node) {
    IrNode a = ir_node(f, node.a), b = ir_node(f, node.b);
    if ((a.op == IR_FCMP) != (b.op == IR_FCMP) || (a.op != IR_FCMP && ir_size(f, a.a) > 8))
        return 0;
    bool is_signed = a.op >= IR_SLT || b.op >= IR_SLT;
    Range first, second;
    if (a.op != IR_FCMP && node.op != IR_XOR && range_of(f, &a, &first) &&
        range_of(f, &b, &second) && first.x == second.x)
        return merge_ranges(f, node.op == IR_OR, first, second, is_signed);
    bool same = a.a == b.a && a.b == b.b;
    if ((!same && (a.a != b.b || a.b != b.a)) ||
        (a.op > IR_NE && b.op > IR_NE && (a.op >= IR_SLT) != (b.op >= IR_SLT)))
        return 0;
    unsigned x = relations_of(&a), y = same ? relations_of(&b) : fold_mirrored(relations_of(&b));
    unsigned relations = node.op == IR_AND ? x & y : node.op == IR_OR ? x | y : x ^ y;
    return a.op == IR_FCMP ? ir_fcmp(f, relations, a.a, a.b)
                           : with_relations(f, relations, is_signed, a.a, a.b);
}
