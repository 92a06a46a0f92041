// Rules for the pieces of a value: extraction, insertion and extension.
//
// A value built from lanes is a chain of INSERTs with the lowest lane innermost. Once the lanes
// cover it, the chain starts from the ZEXT of the lowest.
#include "ir/fold.h"

enum { NARROWING_DEPTH = 3 };

// One bit for each byte in a range.
static unsigned byte_set(unsigned offset, unsigned size) {
    return ((1U << size) - 1) << offset;
}

static unsigned inserted_bytes(const IrFunc *f, const IrNode *insert) {
    return byte_set(insert->aux, ir_size(f, insert->b));
}

// A constant that repeats itself is a vector's.
static bool is_splat(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    return node->op == IR_CONST && node->imm >> 32 && node->imm >> 32 == (uint32_t)node->imm;
}

// Whether an EXTRACT of these bytes would vanish into the operands, or at least reach a piece.
static bool yields_piece(const IrFunc *f, IrRef ref, unsigned offset, unsigned size, int depth) {
    const IrNode *node = &f->nodes[ref];
    switch (node->op) {
    case IR_CONST:
    case IR_UNDEF:
    case IR_INSERT: return true;
    case IR_ZEXT:
    case IR_SEXT: return ir_size(f, node->a) <= MAX(size, offset);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_NEG:
        if (offset)
            return node->op == IR_MUL && ir_op(f, node->b) == IR_CONST &&
                   fold_low_bytes_are_zero(f, node->b, offset);
        if (fold_low_bytes_are_zero(f, ref, size))
            return true;
        break;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        if (is_splat(f, node->b))
            return true;
        break;
    case IR_NOT:
    case IR_SELECT: break;
    default: return false;
    }
    if (!depth)
        return false;
    // Part of a bitwise operation or a choice is worth having when one side is built from pieces.
    bool all = true, any = false;
    for (unsigned i = node->op == IR_SELECT; i < ir_ops[node->op].operands; i++) {
        bool yields = yields_piece(f, node->in[i], offset, size, depth - 1);
        all &= yields;
        any |= yields && ir_op(f, node->in[i]) != IR_CONST;
    }
    return all || (any && node->op >= IR_AND);
}

// (a op b).piece = a.piece op b.piece
static IrRef extract_operands(IrFunc *f, IrNode node, unsigned offset, unsigned size) {
    for (unsigned i = node.op == IR_SELECT; i < ir_ops[node.op].operands; i++)
        node.in[i] = ir_extract(f, node.in[i], offset, size);
    node.size = size;
    return ir_make(f, node);
}

static IrRef extract_insert(IrFunc *f, IrNode insert, unsigned offset, unsigned size) {
    unsigned wanted = byte_set(offset, size), piece = inserted_bytes(f, &insert);
    if (!(wanted & piece))
        return ir_extract(f, insert.a, offset, size);
    if (!(wanted & ~piece))
        return ir_extract(f, insert.b, offset - insert.aux, size);
    if (!(piece & ~wanted))
        return ir_insert(f, ir_extract(f, insert.a, offset, size), insert.b, insert.aux - offset);
    return 0;
}

static IrRef extract_extension(IrFunc *f, IrNode extension, unsigned offset, unsigned size) {
    unsigned from = ir_size(f, extension.a);
    if (offset + size <= from)
        return ir_extract(f, extension.a, offset, size);
    if (offset == 0)
        return ir_convert(f, extension.op, size, extension.a);
    if (offset < from) {
        if (!bits_is_power_of_two(from - offset))
            return 0;
        return ir_convert(f, extension.op, size, ir_extract(f, extension.a, offset, from - offset));
    }
    if (extension.op == IR_ZEXT)
        return ir_const(f, size, 0);
    // The bytes above a signed value are copies of its sign.
    return fold_resize(f, IR_SEXT, fold_shift_by(f, IR_ASHR, extension.a, from * 8 - 1), size);
}

static IrRef extract_shift(IrFunc *f, IrNode shift, unsigned offset, unsigned size) {
    uint64_t count = 0;
    if (!fold_constant(f, shift.b, &count))
        return 0;
    // (x >> 8n).piece = x.piece, n bytes up
    uint64_t from = offset + count / 8;
    if (count % 8 == 0 && from % size == 0 && from + size <= shift.size)
        return ir_extract(f, shift.a, from, size);
    // (sext(x) >> n).low = x >> n
    IrNode x = ir_node(f, shift.a);
    if (offset == 0 && x.op == IR_SEXT && ir_size(f, x.a) == size &&
        (shift.op == IR_ASHR || count + size * 8 <= shift.size * 8U))
        return fold_shift_by(f, IR_ASHR, x.a, MIN(count, size * 8 - 1));
    return 0;
}

static IrRef extract_product(IrFunc *f, IrNode product, unsigned offset, unsigned size) {
    // (x * (c << 8n)).piece = x.low * c, for the piece n bytes up
    if (ir_op(f, product.b) == IR_CONST && fold_low_bytes_are_zero(f, product.b, offset)) {
        IrRef factor = ir_extract(f, product.b, offset, size);
        return ir_binary(f, IR_MUL, ir_extract(f, product.a, 0, size), factor);
    }
    // (x << 8n).piece = x.piece, n bytes down
    uint64_t c = 0;
    if (fold_constant(f, product.b, &c) && bits_is_power_of_two(c) &&
        __builtin_ctzll(c) % (size * 8) == 0 && offset % size == 0)
        return ir_extract(f, product.a, offset - __builtin_ctzll(c) / 8, size);
    // The high half of a 16-byte product of extensions is a MULH.
    IrNode a = ir_node(f, product.a), b = ir_node(f, product.b);
    if (offset != 8 || size != 8 || !fold_is_extension(a.op) || a.op != b.op ||
        ir_size(f, a.a) != 8 || ir_size(f, b.a) != 8)
        return 0;
    return ir_binary(f, a.op == IR_ZEXT ? IR_UMULH : IR_SMULH, a.a, b.a);
}

static IrRef extract_by_operand(IrFunc *f, IrNode node) {
    IrNode a = ir_node(f, node.a);
    unsigned offset = node.aux, size = node.size;
    switch (a.op) {
    case IR_UNDEF: return ir_undef(f, size);
    case IR_EXTRACT: return ir_extract(f, a.a, a.aux + offset, size);
    case IR_INSERT: return extract_insert(f, a, offset, size);
    case IR_ZEXT:
    case IR_SEXT: return extract_extension(f, a, offset, size);
    case IR_LSHR:
    case IR_ASHR: return extract_shift(f, a, offset, size);
    case IR_MUL:
        if (offset)
            return extract_product(f, a, offset, size);
        break;
    case IR_ADD:
        if (!offset)
            break;
        // No carry comes from below when one side has nothing there.
        if (fold_low_bytes_are_zero(f, a.a, offset) || fold_low_bytes_are_zero(f, a.b, offset))
            return extract_operands(f, a, offset, size);
        return 0;
    default: break;
    }
    if (yields_piece(f, node.a, offset, size, NARROWING_DEPTH) && a.op != IR_CONST)
        return extract_operands(f, a, offset, size);
    return 0;
}

IrRef fold_extract(IrFunc *f, IrNode node) {
    IrRef simpler = extract_by_operand(f, node);
    if (simpler || ir_size(f, node.a) > 8)
        return simpler;
    if (!(ir_maybe_ones(f, node.a) >> node.aux * 8 & bits_mask(node.size)))
        return ir_const(f, node.size, 0);
    return node.aux ? fold_unsigned_quotient(f, node) : 0;
}

// The value with `low` below `high`, if both are constants or the halves of one value.
static IrRef joined(IrFunc *f, IrRef low, IrRef high) {
    IrNode a = ir_node(f, low), b = ir_node(f, high);
    unsigned size = a.size + b.size;
    // Vector code extends a sign by comparing with zero.
    if (b.op == IR_SELECT && a.size == b.size && size <= 8 && ir_is_const(f, b.c, 0) &&
        ir_is_const(f, b.b, bits_mask(b.size)) && b.a == ir_binary_const(f, IR_SLT, low, 0))
        return ir_convert(f, IR_SEXT, size, low);
    // It has one instruction for each half of a product of shorts.
    if ((b.op == IR_UMULH || b.op == IR_SMULH) && a.size == 2 && b.size == 2 &&
        (ir_binary(f, IR_MUL, b.a, b.b) == low || ir_binary(f, IR_MUL, b.b, b.a) == low)) {
        IrOp extension = b.op == IR_UMULH ? IR_ZEXT : IR_SEXT;
        IrRef first = ir_convert(f, extension, size, b.a);
        return ir_binary(f, IR_MUL, first, ir_convert(f, extension, size, b.b));
    }
    if (a.op != b.op || (a.size != b.size && size != 10))
        return 0;
    if (a.op == IR_CONST && size <= 8)
        return ir_const(f, size, b.imm << a.size * 8 | a.imm);
    if (a.op == IR_EXTRACT && a.a == b.a && a.aux + a.size == b.aux &&
        (a.aux % size == 0 || size == 10))
        return ir_extract(f, a.a, a.aux, size);
    return 0;
}

// The chain of INSERTs at `ref` on a base of zeros, if its pieces fill all of `needed`; else 0.
static IrRef without_base(IrFunc *f, IrRef ref, unsigned needed) {
    IrNode node = ir_node(f, ref);
    if (!needed)
        return ir_is_const(f, ref, 0) || node.op == IR_ZEXT ? 0 : ir_const(f, node.size, 0);
    if (node.op != IR_INSERT)
        return 0;
    IrRef base = without_base(f, node.a, needed & ~inserted_bytes(f, &node));
    return base ? ir_insert(f, base, node.b, node.aux) : 0;
}

static IrRef insert_into_insert(IrFunc *f, IrNode node, IrNode inner) {
    unsigned bytes = inserted_bytes(f, &node), earlier = inserted_bytes(f, &inner);
    // An overwritten piece is dead.
    if (!(earlier & ~bytes))
        return ir_insert(f, inner.a, node.b, node.aux);
    // A piece of a piece goes inside it.
    if (!(bytes & ~earlier))
        return ir_insert(f, inner.a, ir_insert(f, inner.b, node.b, node.aux - inner.aux),
                         inner.aux);
    if (bytes & earlier)
        return 0;
    if (inner.aux > node.aux)
        return ir_insert(f, ir_insert(f, inner.a, node.b, node.aux), inner.b, inner.aux);
    unsigned size = ir_size(f, inner.b);
    IrRef both = inner.aux + size == node.aux && inner.aux % (2 * size) == 0
                     ? joined(f, inner.b, node.b)
                     : 0;
    if (both)
        return ir_insert(f, inner.a, both, inner.aux);
    IrRef base = without_base(f, node.a, byte_set(0, node.size) & ~bytes);
    return base ? ir_insert(f, base, node.b, node.aux) : 0;
}

static IrRef insert_into_extension(IrFunc *f, IrNode node, IrRef low) {
    unsigned size = ir_size(f, low);
    if (node.aux == 0 && size <= ir_size(f, node.b))
        return ir_convert(f, IR_ZEXT, node.size, node.b);
    if (node.aux != size)
        return 0;
    // One chain for all the lanes, so that each can be found.
    IrNode lanes = ir_node(f, low);
    if (lanes.op == IR_INSERT && ir_size(f, lanes.b) == ir_size(f, node.b) && node.size <= 8)
        return ir_insert(f, ir_insert(f, ir_resize(f, lanes.a, node.size), lanes.b, lanes.aux),
                         node.b, node.aux);
    IrRef both = joined(f, low, node.b);
    if (both)
        return ir_convert(f, IR_ZEXT, node.size, both);
    return 0;
}

// insert(x, x.byte op c) = x op c', which is how gcc shortens an operation with a small constant
static IrRef insert_changed_byte(IrFunc *f, IrNode node, IrNode piece) {
    uint64_t c = 0;
    if (piece.size != 1 || node.size > 8 || !fold_constant(f, piece.b, &c) ||
        ir_extract(f, node.a, node.aux, 1) != piece.a)
        return 0;
    IrNode whole = ir_node(f, node.a);
    IrRef x = whole.op == IR_ZEXT && ir_size(f, whole.a) > node.aux ? whole.a : node.a;
    uint64_t mask = piece.op == IR_AND ? ~((c ^ 0xff) << node.aux * 8) : c << node.aux * 8;
    return ir_convert(f, IR_ZEXT, node.size, ir_binary_const(f, piece.op, x, mask));
}

IrRef fold_insert(IrFunc *f, IrNode node) {
    IrNode a = ir_node(f, node.a), b = ir_node(f, node.b);
    // The piece is there already, or may as well be.
    if (b.op == IR_UNDEF || (b.op == IR_EXTRACT && b.a == node.a && b.aux == node.aux))
        return node.a;
    if (a.op == IR_UNDEF)
        return ir_insert(f, ir_const(f, node.size, 0), node.b, node.aux);
    if (a.op == IR_ZEXT && ir_is_const(f, node.b, 0) && node.aux >= ir_size(f, a.a))
        return node.a;
    if (node.size <= 8) {
        uint64_t covered = bits_mask(b.size) << node.aux * 8, ones = ir_maybe_ones(f, node.a);
        if (node.aux == 0 && !(ones & ~covered))
            return ir_convert(f, IR_ZEXT, node.size, node.b);
        if (!(ones & covered) && ir_is_const(f, node.b, 0))
            return node.a;
        if (a.op == IR_CONST && a.imm & covered)
            return ir_insert(f, ir_const(f, node.size, a.imm & ~covered), node.b, node.aux);
    }
    IrRef simpler = a.op == IR_INSERT ? insert_into_insert(f, node, a)
                    : a.op == IR_ZEXT ? insert_into_extension(f, node, a.a)
                                      : 0;
    if (!simpler && b.op >= IR_AND && b.op <= IR_XOR)
        return insert_changed_byte(f, node, b);
    return simpler;
}

IrRef fold_moved_lanes(IrFunc *f, IrRef ref, int bits) {
    IrNode node = ir_node(f, ref);
    int size = node.size, distance = bits / 8;
    if (node.op != IR_INSERT || !node.aux || bits % 8 || ir_size(f, node.b) >= f->pointer_size)
        return 0;
    IrRef pieces[8] = {0};
    for (; node.op == IR_INSERT && !pieces[node.aux]; node = ir_node(f, node.a))
        pieces[node.aux] = node.b;
    if (node.op == IR_ZEXT && !pieces[0])
        pieces[0] = node.a;
    else if (node.op != IR_CONST || node.imm)
        return 0;
    IrRef moved = ir_const(f, size, 0);
    for (int at = 0, end = 0; at < size; at++) {
        int lane = pieces[at] ? (int)ir_size(f, pieces[at]) : 0;
        if (lane && (at < end || at % lane || distance % lane))
            return 0;
        end = MAX(end, at + lane);
        if (lane && at + distance >= 0 && at + distance < size)
            moved = ir_insert(f, moved, pieces[at], at + distance);
    }
    return moved;
}

IrRef fold_extension(IrFunc *f, IrNode node) {
    IrNode a = ir_node(f, node.a);
    if (a.op == IR_UNDEF)
        return ir_undef(f, node.size);
    if (a.op == IR_ZEXT || a.op == node.op)
        return ir_convert(f, a.op, node.size, a.a);
    if (node.op == IR_SEXT)
        return fold_is_natural(f, node.a) ? ir_convert(f, IR_ZEXT, node.size, node.a) : 0;
    // zext(x.low) = x, where the rest of x is zero
    if (a.op == IR_EXTRACT && a.aux == 0 && ir_size(f, a.a) <= MIN(node.size, 8) &&
        ir_maybe_ones(f, a.a) <= bits_mask(a.size))
        return ir_convert(f, IR_ZEXT, node.size, a.a);
    return 0;
}
