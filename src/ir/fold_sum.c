// Rules for addition, subtraction and multiplication.
//
// A sum keeps its fixed part outermost: a constant as in `x + c` and `c - x`, or a place (FRAME or
// ADDR) as in `place + x` and `place - x`. The other terms keep their order.
#include "ir/fold.h"

enum { NEAR_BIAS = 64 }; // an address this close to its base needs no record of it
enum { PAGE = 4096 };

// A value as `space + offset ± rest`.
typedef struct {
    IrOp space; // IR_FRAME, IR_ADDR or IR_NONE
    uint64_t offset;
    IrRef rest; // or 0
    bool negated;
    uint64_t base; // of an ADDR: the address before constants were added
} Parts;

static bool is_fixed(IrOp op) {
    return op == IR_CONST || fold_is_place(op);
}

static Parts with_fixed(const IrNode *fixed, IrRef rest, bool negated) {
    return (Parts){fixed->op == IR_CONST ? IR_NONE : fixed->op, fixed->imm, rest, negated,
                   fixed->op == IR_FRAME && !fixed->aux ? 0 : ir_base(fixed)};
}

static Parts parts_of(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    switch (node->op) {
    case IR_CONST:
    case IR_FRAME:
    case IR_ADDR: return with_fixed(node, 0, false);
    case IR_ADD:
    case IR_SUB:
        if (is_fixed(ir_op(f, node->a)))
            return with_fixed(&f->nodes[node->a], node->b, node->op == IR_SUB);
        if (node->op == IR_ADD && ir_op(f, node->b) == IR_CONST)
            return with_fixed(&f->nodes[node->b], node->a, false);
        break;
    case IR_NEG: return (Parts){IR_NONE, 0, node->a, true, 0};
    case IR_NOT: return (Parts){IR_NONE, UINT64_MAX, node->a, true, 0};
    default: break;
    }
    return (Parts){.rest = ref};
}

static IrRef raw(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    return ir_make_raw(f, (IrNode){.op = op, .size = ir_size(f, a), .a = a, .b = b});
}

// The boolean that `ref` is the extension of, or 0.
static IrRef boolean_in(const IrFunc *f, IrRef ref) {
    ref = fold_strip(f, ref, IR_ZEXT);
    return ir_ops[ir_op(f, ref)].properties & IR_BOOLEAN ? ref : 0;
}

// `offset ± rest`, where the rest is built on a boolean.
static IrRef join_boolean(IrFunc *f, Parts parts, unsigned size) {
    IrRef x = parts.rest;
    uint64_t step = 1, c = parts.offset;
    fold_match(f, x, IR_MUL, &x, &step);
    // c + k * b = b ? c + k : c
    IrRef b = boolean_in(f, x);
    if (b) {
        IrRef then = ir_const(f, size, parts.negated ? c - step : c + step);
        return ir_select(f, b, then, ir_const(f, size, c));
    }
    // x - b + 1 = x + !b, and x + b - 1 = x - !b
    IrNode rest = ir_node(f, parts.rest);
    if (parts.negated || !(rest.op == IR_SUB ? c == 1 : rest.op == IR_ADD && c == bits_mask(size)))
        return 0;
    b = boolean_in(f, rest.b);
    if (!b)
        return 0;
    IrRef opposite = ir_resize(f, ir_negate(f, b), size);
    return ir_binary(f, rest.op == IR_ADD ? IR_SUB : IR_ADD, rest.a, opposite);
}

// What was added to an ADDR, if the sum alone would not show which object is meant; else 0.
static uint16_t kept_bias(const IrFunc *f, Parts parts) {
    int64_t bias = (int64_t)(parts.offset - parts.base);
    // A FRAME has an aux only where it was given one, and then keeps one.
    if (parts.space == IR_FRAME && parts.base)
        return (uint16_t)CLAMP(bias, 1, INT16_MAX);
    if (parts.space != IR_ADDR || !bias || bias != (int16_t)bias)
        return 0;
    // The anchor is no object, but the rest may yet turn out to hold the offset of one.
    if (f->image && f->image->anchor && parts.base == f->image->anchor)
        return parts.rest ? (uint16_t)bias : 0;
    // Code reaches all of a file's thread-local data from either end.
    const ImageSection *section = f->image ? image_section(f->image, parts.base) : NULL;
    if (section ? section->kind == SECTION_THREAD && parts.base == section->address
                : f->image && parts.base - f->image->thread_pointer <= NEAR_BIAS)
        return 0;
    // An offset from a neighbour may overshoot the data, and be made good by the access.
    const ImageSection *reached = f->image ? image_section(f->image, parts.offset) : NULL;
    if (section && section->kind == SECTION_LOADER && reached && reached->kind == SECTION_DATA)
        return 0;
    // Neither the program counter nor a page's start is the object that an offset leads to.
    if ((section && section->kind == SECTION_CODE && f->image->mode_bit) ||
        (f->image && f->image->machine == MACHINE_ARM64 && parts.base % PAGE == 0))
        return 0;
    // A library finds its exports through the loader, so they have no neighbours.
    const ImageSymbol *symbol =
        f->image && f->image->kind == IMAGE_LIBRARY ? image_symbol_at(f->image, parts.base) : NULL;
    bool leaves = symbol && symbol->exported && symbol->kind == SYMBOL_OBJECT &&
                  (uint64_t)bias >= symbol->size;
    return leaves || (parts.rest && ABS(bias) > NEAR_BIAS) ? (uint16_t)bias : 0;
}

// What `ref` adds to the thread pointer, or 0 if it is no such sum.
static IrRef beside_thread(IrFunc *f, IrRef ref, unsigned depth) {
    IrNode node = ir_node(f, ref);
    if (node.op == IR_THREAD)
        return ir_const(f, node.size, 0);
    if ((node.op != IR_ADD && node.op != IR_SUB) || node.size != f->pointer_size || depth == 2)
        return 0;
    IrRef rest = beside_thread(f, node.a, depth + 1);
    if (rest)
        return ir_binary(f, node.op, rest, node.b);
    rest = node.op == IR_ADD ? beside_thread(f, node.b, depth + 1) : 0;
    return rest ? ir_binary(f, IR_ADD, node.a, rest) : 0;
}

static IrRef join(IrFunc *f, Parts parts, unsigned size) {
    IrNode rest = ir_node(f, parts.rest);
    // -(x - y) = y - x, and -(x * c) = x * -c
    if (parts.negated && rest.op == IR_SUB && !is_fixed(ir_op(f, rest.a)) &&
        !fold_is_place(ir_op(f, rest.b))) {
        parts.rest = raw(f, IR_SUB, rest.b, rest.a);
        parts.negated = false;
    }
    uint64_t factor = 0;
    IrRef x = 0;
    if (fold_match(f, parts.rest, IR_MUL, &x, &factor) && factor > bits_sign(size) &&
        (parts.negated || parts.space || parts.offset & bits_mask(size))) {
        parts.rest = ir_binary_const(f, IR_MUL, x, -factor);
        parts.negated = !parts.negated;
    }
    if (parts.space) {
        IrRef place = ir_make_raw(f, (IrNode){.op = parts.space,
                                              .size = f->pointer_size,
                                              .aux = kept_bias(f, parts),
                                              .imm = parts.offset});
        return parts.rest ? raw(f, parts.negated ? IR_SUB : IR_ADD, place, parts.rest) : place;
    }
    parts.offset &= bits_mask(size);
    if (!parts.rest)
        return ir_const(f, size, parts.offset);
    if (!parts.offset && !parts.negated)
        return parts.rest;
    IrRef index = parts.negated || !f->image ? 0 : beside_thread(f, parts.rest, 0);
    if (index) {
        uint64_t address = f->image->thread_pointer + bits_signed(parts.offset, size);
        return ir_binary(f, IR_ADD, ir_leaf(f, IR_ADDR, address), index);
    }
    IrRef choice = join_boolean(f, parts, size);
    if (choice)
        return choice;
    if (!parts.negated)
        return raw(f, IR_ADD, parts.rest, ir_const(f, size, parts.offset));
    if (parts.offset)
        return raw(f, IR_SUB, ir_const(f, size, parts.offset), parts.rest);
    if (fold_match(f, parts.rest, IR_MUL, &x, &factor))
        return ir_binary_const(f, IR_MUL, x, -factor);
    // -(x / d) = x / -d
    if (fold_match(f, parts.rest, IR_SDIV, &x, &factor) && factor > 1 && factor < bits_sign(size))
        return fold_divide_by(f, IR_SDIV, x, -factor);
    return raw(f, IR_NEG, parts.rest, 0);
}

static bool places_are_related(const IrFunc *f, IrOp space, uint64_t a, uint64_t b) {
    if (space == IR_FRAME || a == b)
        return true;
    const ImageSection *section = f->image ? image_section(f->image, MIN(a, b)) : NULL;
    return section && section->kind != SECTION_IMPORTS && section->kind != SECTION_STUBS &&
           MAX(a, b) - section->address <= section->size;
}

bool fold_distance(const IrFunc *f, IrRef a, IrRef b, uint64_t *distance) {
    const IrNode *x = &f->nodes[a], *y = &f->nodes[b];
    *distance = x->imm - y->imm;
    return fold_is_place(x->op) && x->op == y->op && places_are_related(f, x->op, x->imm, y->imm);
}

// Whether a person would write `ref` after `other`: a longer sum comes first, with no brackets, and
// what is read first is written first.
static bool goes_second(const IrFunc *f, IrRef ref, IrRef other) {
    IrOp own = ir_op(f, ref), theirs = ir_op(f, other);
    if (own == IR_LOAD && theirs == IR_LOAD)
        return ref > other;
    if (own == IR_PARAM && theirs == IR_PARAM)
        return f->nodes[ref].imm > f->nodes[other].imm;
    return own != IR_ADD && own != IR_SUB && own != IR_PHI && !fold_is_place(own) &&
           (theirs == IR_ADD || theirs == IR_SUB) && ir_size(f, ref) < f->pointer_size;
}

// A plain sum or difference of two values without fixed parts.
static IrRef fold_terms(IrFunc *f, IrNode node) {
    IrRef x = 0;
    uint64_t c = 0;
    // x + y * -c = x - y * c
    if (fold_match(f, node.b, IR_MUL, &x, &c) && c > bits_sign(node.size))
        return ir_binary(f, node.op == IR_ADD ? IR_SUB : IR_ADD, node.a,
                         ir_binary_const(f, IR_MUL, x, -c));
    if (node.op == IR_ADD && fold_match(f, node.a, IR_MUL, &x, &c) && c > bits_sign(node.size))
        return ir_binary(f, IR_SUB, node.b, ir_binary_const(f, IR_MUL, x, -c));
    Sum sum = {.size = node.size};
    sum_add(f, &sum, node.a, 1);
    sum_add(f, &sum, node.b, node.op == IR_ADD ? 1 : UINT64_MAX);
    for (unsigned i = 0; i < 2 * SUM_TERMS && !sum.merged && sum_open(f, &sum);)
        i++;
    if (sum.merged)
        return sum_build(f, &sum);
    IrRef simpler = fold_signed_quotient(f, &sum);
    if (!simpler)
        simpler = fold_remainder(f, &sum);
    if (!simpler)
        simpler = fold_blend(f, node);
    return simpler || node.op != IR_ADD || !goes_second(f, node.a, node.b)
               ? simpler
               : ir_binary(f, IR_ADD, node.b, node.a);
}

// The sum of the two rests, which may itself turn out to have a fixed part.
static Parts add_rests(IrFunc *f, Parts a, Parts b) {
    if (!a.rest || !b.rest)
        return a.rest ? (Parts){.rest = a.rest, .negated = a.negated}
                      : (Parts){.rest = b.rest, .negated = b.negated};
    IrRef total = a.negated == b.negated ? ir_binary(f, IR_ADD, a.rest, b.rest)
                  : b.negated            ? ir_binary(f, IR_SUB, a.rest, b.rest)
                                         : ir_binary(f, IR_SUB, b.rest, a.rest);
    Parts parts = parts_of(f, total);
    if (parts.space)
        parts = (Parts){.rest = total};
    if (a.negated && b.negated) {
        parts.offset = -parts.offset;
        parts.negated = !parts.negated;
    }
    return parts;
}

static uint64_t signed_offset(Parts parts, unsigned size) {
    return parts.space ? parts.offset : (uint64_t)bits_signed(parts.offset, size);
}

// A phi that is still being lifted may turn out to be the start of a page, which must not be parted
// from the offset that makes it an object's address.
static bool may_become_page(const IrFunc *f, IrRef ref) {
    const IrNode *phi = &f->nodes[ref];
    if (phi->op != IR_PHI || phi->size != 8 || !f->image || f->image->machine != MACHINE_ARM64)
        return false;
    return !phi->c || !ir_list(f, ref)[phi->c - 1];
}

IrRef fold_sum(IrFunc *f, IrNode node) {
    if (ir_is_const(f, node.b, 0))
        return node.a;
    if (node.op == IR_SUB && node.a == node.b)
        return ir_const(f, node.size, 0);
    Parts a = parts_of(f, node.a), b = parts_of(f, node.b);
    bool subtract = node.op == IR_SUB;
    if (subtract && b.space && a.space == b.space &&
        places_are_related(f, a.space, a.offset, b.offset))
        a.space = b.space = IR_NONE;
    // A sum has one place at most, and that is added. Any other is a term like the rest.
    if (b.space && (subtract || a.space))
        b = (Parts){.rest = node.b};
    if (subtract && may_become_page(f, b.rest) && b.offset < PAGE)
        return raw(f, IR_SUB, node.a, node.b);
    if (a.rest == node.a && b.rest == node.b)
        return fold_terms(f, node);
    if (subtract) {
        b.offset = -b.offset;
        b.negated = !b.negated;
    }
    Parts total = add_rests(f, a, b);
    total.offset =
        signed_offset(total, node.size) + signed_offset(a, node.size) + signed_offset(b, node.size);
    total.space = a.space ? a.space : b.space;
    total.base = a.space ? a.base : b.base;
    return join(f, total, node.size);
}

IrRef fold_neg(IrFunc *f, IrNode node) {
    Parts parts = parts_of(f, node.a);
    if (parts.space)
        return 0;
    parts.offset = -parts.offset;
    parts.negated = !parts.negated;
    return join(f, parts, node.size);
}

IrRef fold_mul(IrFunc *f, IrNode node) {
    uint64_t k = 0, c = 0;
    IrRef x = 0;
    if (!fold_constant(f, node.b, &k)) {
        // (x * c) * y = (x * y) * c
        if (fold_match(f, node.a, IR_MUL, &x, &c))
            return ir_binary_const(f, IR_MUL, ir_binary(f, IR_MUL, x, node.b), c);
        if (fold_match(f, node.b, IR_MUL, &x, &c))
            return ir_binary_const(f, IR_MUL, ir_binary(f, IR_MUL, node.a, x), c);
        return 0;
    }
    if (k <= 1)
        return k ? node.a : node.b;
    if (k == bits_mask(node.size))
        return ir_unary(f, IR_NEG, node.a);
    if (fold_match(f, node.a, IR_MUL, &x, &c))
        return ir_binary_const(f, IR_MUL, x, c * k);
    IrRef moved = bits_is_power_of_two(k) ? fold_moved_lanes(f, node.a, __builtin_ctzll(k)) : 0;
    if (moved)
        return moved;
    // A power of two may be the scale of an index.
    if (boolean_in(f, node.a) && !bits_is_power_of_two(k))
        return ir_select(f, boolean_in(f, node.a), node.b, ir_const(f, node.size, 0));
    // (frame >> n) << n = frame & -(1 << n)
    if (fold_match(f, node.a, IR_LSHR, &x, &c) && k == 1ULL << c % 64 &&
        (ir_op(f, x) == IR_FRAME || fold_is_in_allocation(f, x)))
        return ir_binary_const(f, IR_AND, x, -k);
    IrNode a = ir_node(f, node.a);
    if (a.op == IR_ADD && !(k & 1) && (x = fold_scaled_quotient(f, a, k)))
        return x;
    Parts parts = parts_of(f, node.a);
    // (x - y) * -c = (y - x) * c
    if (parts.rest == node.a && a.op == IR_SUB && k > bits_sign(node.size))
        return ir_binary_const(f, IR_MUL, ir_binary(f, IR_SUB, a.b, a.a), -k);
    if (parts.space || parts.rest == node.a)
        return 0;
    // (c ± x) * k = x * ±k + c * k
    IrRef product = ir_binary_const(f, IR_MUL, parts.rest, parts.negated ? -k : k);
    return ir_binary_const(f, IR_ADD, product, parts.offset * k);
}
