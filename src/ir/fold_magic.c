// Finds the divisions that compilers turn into multiplications and shifts.
//
// There is no list of instruction sequences. An expression is read as floor(x * factor / 2^shift),
// whatever operations spell that, and the factor is then proved to divide every possible x:
//
//     (zext(x) * 0xcccccccd) >> 35                  x / 10, unsigned
//     ((sext(x) * 0x66666667) >> 34) - (x >> 31)    x / 10, signed
#include "ir/fold.h"

enum { PRODUCT_DEPTH = 6, SIGN_DEPTH = 4 };

typedef struct {
    bool is_signed; // how both x and the whole are read
    IrRef x;
    Int128 factor;
    unsigned shift;
} Product;

// An upper bound on the unsigned value, tighter than known bits for remainders.
static uint64_t maximum(const IrFunc *f, IrRef ref) {
    IrRef x = 0, inner = fold_strip(f, fold_strip(f, ref, IR_ZEXT), IR_EXTRACT);
    uint64_t d = 0, most = ir_maybe_ones(f, ref);
    if (fold_match(f, inner, IR_UREM, &x, &d) && d)
        return MIN(most, d - 1);
    if (fold_match(f, inner, IR_UDIV, &x, &d) && d && ir_size(f, x) <= 8)
        return MIN(most, ir_maybe_ones(f, x) / d);
    return most;
}

static Uint128 magnitude(Int128 value) {
    return value < 0 ? -(Uint128)value : (Uint128)value;
}

static bool fits(const IrFunc *f, const Product *p, unsigned size) {
    Uint128 most = p->is_signed ? bits_sign(ir_size(f, p->x)) : maximum(f, p->x);
    return p->shift < 128 && !__builtin_mul_overflow(most, magnitude(p->factor), &most) &&
           most >> p->shift <= bits_mask(size) >> p->is_signed;
}

static IrOp extension_of(const Product *p) {
    return p->is_signed ? IR_SEXT : IR_ZEXT;
}

static bool read_product(IrFunc *f, IrNode node, unsigned depth, Product *p);

static bool read_operand(IrFunc *f, IrRef ref, unsigned depth, Product *p) {
    return depth && ir_size(f, ref) <= 8 && read_product(f, ir_node(f, ref), depth - 1, p);
}

static bool read_multiplication(const IrFunc *f, IrNode node, Product *p) {
    uint64_t c = 0;
    if (!fold_constant(f, node.b, &c))
        return false;
    p->x = fold_strip(f, node.a, extension_of(p));
    p->factor = p->is_signed ? (Int128)bits_signed(c, node.size) : (Int128)c;
    p->shift = node.op == IR_MUL ? 0 : node.size * 8;
    return c && fits(f, p, node.size);
}

// ((x - t) >> 1) + t = (x + t) >> 1, which gives the factor of t one more bit
static bool read_average(IrFunc *f, IrRef half, IrRef t, unsigned depth, Product *p) {
    IrRef difference = 0;
    uint64_t count = 0;
    if (!fold_match(f, fold_strip(f, half, IR_ZEXT), IR_LSHR, &difference, &count) || count != 1 ||
        !read_operand(f, t, depth, p) || p->shift > 64 || p->factor >> p->shift)
        return false;
    unsigned size = ir_size(f, difference);
    if (maximum(f, p->x) > bits_mask(size))
        return false;
    IrRef x = ir_resize(f, p->x, size);
    p->factor += (Int128)1 << p->shift++;
    return ir_binary(f, IR_SUB, x, ir_resize(f, t, size)) == difference;
}

// t ± x, which gives the factor of t one more bit
static bool read_corrected(IrFunc *f, IrRef ref, unsigned depth, Product *p) {
    Sum sum = sum_of(f, ref);
    for (unsigned i = 0; i < sum.count; i++) {
        IrRef t = sum.terms[i].ref;
        if (sum.terms[i].factor != 1 || !read_operand(f, t, depth, p) || !p->shift || p->shift > 64)
            continue;
        IrRef x = fold_resize(f, IR_SEXT, p->x, sum.size);
        bool add = p->factor < 0;
        p->factor += add ? (Int128)1 << p->shift : -((Int128)1 << p->shift);
        IrRef rest = ir_binary(f, IR_SUB, ref, t);
        if (rest == (add ? x : ir_unary(f, IR_NEG, x)))
            return fits(f, p, sum.size);
    }
    return false;
}

static bool read_piece(IrFunc *f, IrNode node, unsigned depth, Product *p) {
    // The bits that a logical shift brings in do not matter if the piece is below them.
    IrRef whole = node.a;
    uint64_t count = 0;
    if (p->is_signed && fold_match(f, node.a, IR_LSHR, &whole, &count) &&
        count + (node.aux + node.size) * 8ULL > ir_size(f, whole) * 8ULL)
        return false;
    if (!read_operand(f, whole, depth, p))
        return false;
    p->shift += node.aux * 8 + count;
    return fits(f, p, node.size);
}

static bool read_product(IrFunc *f, IrNode node, unsigned depth, Product *p) {
    uint64_t count = 0;
    switch (node.op) {
    case IR_MUL: return read_multiplication(f, node, p);
    case IR_UMULH:
    case IR_SMULH: return p->is_signed == (node.op == IR_SMULH) && read_multiplication(f, node, p);
    case IR_ZEXT:
    case IR_SEXT: return node.op == extension_of(p) && read_operand(f, node.a, depth, p);
    case IR_LSHR:
    case IR_ASHR:
        if (p->is_signed != (node.op == IR_ASHR) || !fold_constant(f, node.b, &count) ||
            count > 63 || !read_operand(f, node.a, depth, p))
            return false;
        p->shift += count;
        return true;
    case IR_EXTRACT: return read_piece(f, node, depth, p);
    case IR_ADD:
    case IR_SUB:
        if (p->is_signed)
            return depth < PRODUCT_DEPTH && read_corrected(f, ir_make_raw(f, node), depth / 2, p);
        return node.op == IR_ADD && (read_average(f, node.a, node.b, depth, p) ||
                                     read_average(f, node.b, node.a, depth, p));
    default: return false;
    }
}

// The d for which x * |factor| / 2^shift is at least x / d and below the next integer, for every x
// up to `most`; or 0. With `may_touch`, it may also equal that integer.
static uint64_t proved_divisor(const Product *p, uint64_t most, bool may_touch) {
    Uint128 factor = magnitude(p->factor);
    if (p->shift > 127 || !factor)
        return 0;
    Uint128 one = (Uint128)1 << p->shift, d = (one - 1) / factor + 1, excess = factor * d - one;
    if (d > most || bits_is_power_of_two(d))
        return 0;
    // The error grows with x, and has least room at the last x before a multiple of d.
    Uint128 worst = ((Uint128)most + 1) / d * d - 1, error = 0;
    if (__builtin_mul_overflow(worst, excess, &error))
        return 0;
    return error < one + may_touch ? d : 0;
}

IrRef fold_unsigned_quotient(IrFunc *f, IrNode node) {
    Product p = {.is_signed = false};
    if (!read_product(f, node, PRODUCT_DEPTH, &p))
        return 0;
    uint64_t d = proved_divisor(&p, maximum(f, p.x), false);
    IrRef quotient = d ? fold_divide_by(f, IR_UDIV, p.x, d) : 0;
    return quotient ? ir_resize(f, quotient, node.size) : 0;
}

// The plainest value with the sign of `ref`.
static IrRef sign_source(const IrFunc *f, IrRef ref) {
    while (ir_op(f, ref) == IR_SEXT || ir_op(f, ref) == IR_ASHR)
        ref = f->nodes[ref].a;
    return ref;
}

// How many of the top bits of `ref` are copies of its sign.
static unsigned sign_bits(const IrFunc *f, IrRef ref) {
    IrRef x = fold_strip(f, ref, IR_SEXT);
    unsigned extension = (ir_size(f, ref) - ir_size(f, x)) * 8;
    uint64_t count = 0;
    fold_match(f, x, IR_ASHR, &x, &count);
    return 1 + extension + count;
}

// The k for which `ref` is `*source < 0 ? k : 0`, or 0 if there is none.
static uint64_t sign_fill(const IrFunc *f, IrRef ref, unsigned depth, IrRef *source) {
    const IrNode *node = &f->nodes[ref];
    uint64_t count = 0, mask = bits_mask(node->size);
    if (!depth || node->size > 8)
        return 0;
    switch (node->op) {
    case IR_SLT: *source = sign_source(f, node->a); return ir_is_const(f, node->b, 0);
    case IR_SELECT:
        if (!fold_constant(f, node->b, &count) || !ir_is_const(f, node->c, 0))
            return 0;
        return sign_fill(f, node->a, depth - 1, source) ? count : 0;
    case IR_ZEXT: return sign_fill(f, node->a, depth - 1, source);
    case IR_SEXT:
        return bits_signed(sign_fill(f, node->a, depth - 1, source), ir_size(f, node->a)) & mask;
    case IR_EXTRACT:
        return node->aux < 8 ? sign_fill(f, node->a, depth - 1, source) >> node->aux * 8 & mask : 0;
    case IR_ASHR:
    case IR_LSHR:
        if (!fold_constant(f, node->b, &count) || count > 63)
            return 0;
        if (count + sign_bits(f, node->a) < node->size * 8ULL)
            return node->op == IR_LSHR ? sign_fill(f, node->a, depth - 1, source) >> count : 0;
        *source = sign_source(f, node->a);
        return node->op == IR_LSHR ? mask >> count : mask;
    default: return 0;
    }
}

// A term that is `amount` where `source` is negative, and otherwise 0.
typedef struct {
    Term term;
    IrRef source;
    uint64_t amount;
} Correction;

// Whether `source` is negative exactly where the product is.
static bool has_sign_of(IrFunc *f, IrRef source, const Product *p) {
    if (source == sign_source(f, p->x))
        return p->factor > 0;
    Product other = {.is_signed = true};
    return read_operand(f, source, PRODUCT_DEPTH, &other) && other.x == p->x &&
           other.factor == p->factor;
}

// What the low bytes `ref` are cut from, with any shift made signed; or else `ref`.
static IrRef uncut(IrFunc *f, IrRef ref) {
    IrRef whole = fold_strip(f, ref, IR_EXTRACT), x = 0;
    uint64_t count = 0;
    bool is_below = whole != ref && fold_match(f, whole, IR_LSHR, &x, &count) &&
                    count + ir_size(f, ref) * 8ULL <= ir_size(f, whole) * 8ULL;
    return is_below ? fold_shift_by(f, IR_ASHR, x, count) : whole;
}

// A product rounds down, so adding 1 to a negative one rounds it toward zero.
static IrRef rounded_product(IrFunc *f, Term term, const Correction *c) {
    Product p = {.is_signed = true};
    if (c->amount != term.factor ||
        !(read_operand(f, term.ref, PRODUCT_DEPTH, &p) ||
          read_operand(f, uncut(f, term.ref), PRODUCT_DEPTH, &p)) ||
        !has_sign_of(f, c->source, &p))
        return 0;
    uint64_t least = bits_sign(ir_size(f, p.x));
    bool positive = p.factor > 0;
    uint64_t d = proved_divisor(&p, least - positive, false);
    if (!d || d != proved_divisor(&p, least - !positive, true))
        return 0;
    IrRef quotient = fold_divide_by(f, IR_SDIV, p.x, positive ? d : -d);
    return quotient ? fold_resize(f, IR_SEXT, quotient, ir_size(f, term.ref)) : 0;
}

// high(zext(x) * k) - (x < 0 ? k : 0) = high(sext(x) * k), as vector code computes it
static IrRef signed_high_half(IrFunc *f, Term term, const Correction *c) {
    IrNode high = ir_node(f, term.ref);
    IrRef wide = 0;
    uint64_t k = 0;
    if (high.op != IR_EXTRACT || high.aux != high.size ||
        !fold_match(f, high.a, IR_MUL, &wide, &k) ||
        ir_maybe_ones(f, wide) > bits_mask(high.size) ||
        (c->amount + k * term.factor) & bits_mask(high.size))
        return 0;
    IrRef x = ir_extract(f, wide, 0, high.size);
    if (sign_source(f, x) != c->source)
        return 0;
    wide = ir_convert(f, IR_SEXT, ir_size(f, wide), x);
    return ir_extract(f, ir_binary_const(f, IR_MUL, wide, k), high.aux, high.size);
}

// ((x + bias) & m) - bias = x % (m + 1), where bias is `x < 0 ? m : 0`
static IrRef unbiased_remainder(IrFunc *f, Term term, const Correction *c) {
    unsigned size = ir_size(f, term.ref);
    IrRef biased = fold_strip(f, term.ref, IR_ZEXT), source = 0;
    uint64_t m = bits_mask(ir_size(f, biased));
    fold_match(f, biased, IR_AND, &biased, &m);
    biased = fold_strip(f, biased, IR_EXTRACT);
    if (m >= bits_mask(size) >> 1 || !bits_is_power_of_two(m + 1) || ir_size(f, biased) > size ||
        (c->term.factor + term.factor) & bits_mask(size) ||
        sign_fill(f, c->term.ref, SIGN_DEPTH, &source) != m)
        return 0;
    IrRef x = ir_binary(f, IR_SUB, biased, ir_resize(f, c->term.ref, ir_size(f, biased)));
    if (sign_source(f, x) != source) {
        // Only the low bits were added.
        if (ir_size(f, source) > size || ir_size(f, source) <= ir_size(f, x) ||
            ir_resize(f, source, ir_size(f, x)) != x)
            return 0;
        x = source;
    }
    return fold_divide_by(f, IR_SREM, ir_convert(f, IR_SEXT, size, x), m + 1);
}

static IrRef with_correction(IrFunc *f, const Sum *sum, const Correction *c) {
    for (unsigned i = 0; i < sum->count; i++) {
        Term term = sum->terms[i];
        if (term.ref == c->term.ref)
            continue;
        IrRef both = rounded_product(f, term, c);
        if (!both)
            both = signed_high_half(f, term, c);
        if (!both)
            both = unbiased_remainder(f, term, c);
        Sum rest = *sum;
        if (!both || !sum_add(f, &rest, c->term.ref, -c->term.factor))
            continue;
        sum_add(f, &rest, term.ref, -term.factor);
        sum_add(f, &rest, both, term.factor);
        return sum_build(f, &rest);
    }
    return 0;
}

IrRef fold_signed_quotient(IrFunc *f, const Sum *sum) {
    IrRef simpler = 0;
    for (unsigned i = 0; i < sum->count && !simpler; i++) {
        Correction c = {.term = sum->terms[i]};
        c.amount = sign_fill(f, c.term.ref, SIGN_DEPTH, &c.source) * c.term.factor;
        c.amount &= bits_mask(sum->size);
        if (c.amount)
            simpler = with_correction(f, sum, &c);
    }
    return simpler;
}

IrRef fold_scaled_quotient(IrFunc *f, IrNode sum, uint64_t factor) {
    unsigned kept = sum.size * 8 - __builtin_ctzll(factor);
    for (unsigned i = 0; i < 2; i++) {
        IrRef product = 0, source = 0;
        uint64_t count = 0;
        if (!fold_match(f, fold_strip(f, sum.in[i], IR_EXTRACT), IR_LSHR, &product, &count) ||
            kept + count > ir_size(f, product) * 8ULL ||
            sign_fill(f, sum.in[!i], SIGN_DEPTH, &source) != 1)
            continue;
        IrRef shifted = ir_resize(f, fold_shift_by(f, IR_ASHR, product, count), sum.size);
        IrRef quotient = ir_binary(f, IR_ADD, shifted, sum.in[!i]);
        if (fold_is_quotient(f, quotient))
            return ir_binary_const(f, IR_MUL, quotient, factor);
    }
    return 0;
}

// The x for which `biased` is `x < 0 ? x + bias : x`, or 0.
static IrRef without_bias(IrFunc *f, IrRef biased, uint64_t bias) {
    IrNode node = ir_node(f, biased);
    IrRef source = 0;
    if (node.op == IR_SELECT) {
        IrNode test = ir_node(f, node.a);
        bool negative = test.op == IR_SLT && ir_is_const(f, test.b, 0);
        if (!negative && !(test.op == IR_SLE && ir_is_const(f, test.a, 0)))
            return 0;
        IrRef x = negative ? node.c : node.b;
        bool matches = sign_source(f, x) == sign_source(f, negative ? test.a : test.b) &&
                       ir_binary_const(f, IR_ADD, x, bias) == (negative ? node.b : node.c);
        return matches ? x : 0;
    }
    if (node.op != IR_ADD && node.op != IR_SUB)
        return 0;
    Sum sum = sum_of(f, biased);
    for (unsigned i = 0; i < sum.count; i++) {
        Term term = sum.terms[i];
        if ((sign_fill(f, term.ref, SIGN_DEPTH, &source) * term.factor & bits_mask(sum.size)) !=
            bias)
            continue;
        IrRef x = ir_binary(f, IR_SUB, biased, ir_binary_const(f, IR_MUL, term.ref, term.factor));
        if (sign_source(f, x) == source)
            return x;
    }
    return 0;
}

IrRef fold_biased_quotient(IrFunc *f, IrRef biased, unsigned count) {
    if (!count || count >= ir_size(f, biased) * 8 - 1)
        return 0;
    IrRef x = without_bias(f, biased, (1ULL << count) - 1);
    return x ? fold_divide_by(f, IR_SDIV, x, 1ULL << count) : 0;
}
