// The sequences by which compilers convert and round where the processor has no instruction.
//
// Those that give an FTOU are the only rules that lose results: the ones for a float out of range,
// which the source's own conversion left undefined.
#include "ir/fold.h"

IrRef fold_float_of(IrFunc *f, unsigned size, uint64_t integer) {
    return ir_convert(f, IR_UTOF, size, ir_const(f, 8, integer));
}

// low | (low < 0 ? ftos(x - 2^63) : 0) = ftou(x), for low = ftos(x).
IrRef fold_float_to_unsigned(IrFunc *f, IrRef low, IrRef high) {
    IrNode choice = ir_node(f, high), convert = ir_node(f, low);
    if (choice.op != IR_SELECT || convert.size != 8 || !ir_is_const(f, choice.c, 0) ||
        choice.a != ir_binary_const(f, IR_SLT, low, 0))
        return 0;
    IrRef half = fold_float_of(f, ir_size(f, convert.a), bits_sign(8));
    IrRef rest = ir_convert(f, IR_FTOS, 8, ir_binary(f, IR_FSUB, convert.a, half));
    return choice.b == rest ? ir_convert(f, IR_FTOU, 8, convert.a) : 0;
}

// The 32 bits that `ref` makes exactly into a double, times 2^scale, by putting them under the
// exponent of 2^(52 + scale) and taking that power away; or 0.
static IrRef floated_word(IrFunc *f, IrRef ref, unsigned scale) {
    uint64_t power = (1023ULL + 52 + scale) << 52, c = 0;
    IrRef x = 0;
    if (!fold_match(f, ref, IR_FSUB, &x, &c) || c != power ||
        !ir_is_const(f, ir_extract(f, x, 4, 4), power >> 32))
        return 0;
    return ir_extract(f, x, 0, 4);
}

IrRef fold_unsigned_to_float(IrFunc *f, IrRef a, IrRef b) {
    IrRef high = floated_word(f, a, 32), low = floated_word(f, high ? b : a, 0);
    if (low && !high)
        high = floated_word(f, b, 32);
    return low && high ? ir_convert(f, IR_UTOF, 8, ir_concat(f, high, low)) : 0;
}

// The other operand, if `ref` is `op` of `known` and something; else 0.
static IrRef partner(const IrFunc *f, IrRef ref, IrOp op, IrRef known) {
    const IrNode *node = &f->nodes[ref];
    return node->op != op ? 0 : node->a == known ? node->b : node->b == known ? node->a : 0;
}

// x < 0 ? stof(x >> 1 | x & 1) * 2 : stof(x), or on the x87 x < 0 ? stof(x) + 2^64 : stof(x)
static IrRef halved_conversion(IrFunc *f, IrRef x, IrRef if_negative, IrRef otherwise) {
    IrNode plain = ir_node(f, otherwise);
    if (plain.op != IR_STOF || plain.a != x || ir_size(f, x) != 8)
        return 0;
    if (plain.size > 8) {
        IrRef wrap = ir_wide_const(f, plain.size, (Uint128)0x807f << 63);
        return partner(f, if_negative, IR_FADD, otherwise) == wrap
                   ? ir_convert(f, IR_UTOF, plain.size, x)
                   : 0;
    }
    IrRef half = partner(f, if_negative, IR_FMUL, fold_float_of(f, plain.size, 2));
    if (ir_op(f, half) != IR_STOF && ir_op(f, half) != IR_UTOF)
        return 0;
    IrRef halved = f->nodes[half].a,
          odd = partner(f, halved, IR_OR, fold_shift_by(f, IR_LSHR, x, 1));
    IrRef bit = fold_strip(f, odd, IR_ZEXT);
    if (!odd || bit != ir_binary_const(f, IR_AND, ir_resize(f, x, ir_size(f, bit)), 1))
        return 0;
    return ir_convert(f, IR_UTOF, plain.size, x);
}

// x < 2^63 ? ftos(x) : ftos(x - 2^63) ^ 2^63
static IrRef shifted_conversion(IrFunc *f, IrNode test, IrRef if_less, IrRef otherwise) {
    IrNode plain = ir_node(f, if_less);
    if (plain.op != IR_FTOS || plain.size != 8 || plain.a != test.a ||
        test.b != fold_float_of(f, ir_size(f, test.a), bits_sign(8)))
        return 0;
    IrRef rest = ir_convert(f, IR_FTOS, 8, ir_binary(f, IR_FSUB, test.a, test.b));
    return otherwise == ir_binary_const(f, IR_XOR, rest, bits_sign(8))
               ? ir_convert(f, IR_FTOU, 8, test.a)
               : 0;
}

// What gives the rounding of x, but for the sign of a zero, where x is small enough for a fraction.
static IrRef rounded_small(IrFunc *f, IrRounding rounding, IrRef x, IrRef limit) {
    unsigned size = ir_size(f, x);
    if (rounding == IR_NEAREST)
        return ir_binary(f, IR_FSUB, ir_binary(f, IR_FADD, ir_unary(f, IR_FABS, x), limit), limit);
    IrRef whole = ir_convert(f, IR_STOF, size, ir_convert(f, IR_FTOS, size, x));
    if (rounding == IR_TOWARD_ZERO)
        return whole;
    bool down = rounding == IR_DOWN;
    IrRef stays = ir_fcmp(f, IR_LESS | IR_EQUAL, down ? whole : x, down ? x : whole);
    IrRef zero = ir_const(f, size, 0), step = ir_select(f, stays, zero, fold_float_of(f, size, 1));
    return ir_binary(f, down ? IR_FSUB : IR_FADD, whole, step);
}

// fabs(x) < 2^52 ? rounded_small(x) | x & sign : x
static IrRef inline_rounding(IrFunc *f, IrNode test, IrRef if_less, IrRef x) {
    unsigned size = ir_size(f, x);
    if (ir_op(f, test.a) != IR_FABS || size > 8 || ir_size(f, test.a) != size ||
        test.a != ir_unary(f, IR_FABS, x) ||
        test.b != fold_float_of(f, size, 1ULL << (size == 4 ? 23 : 52)))
        return 0;
    IrRef small = partner(f, if_less, IR_OR, ir_binary_const(f, IR_AND, x, bits_sign(size)));
    for (IrRounding rounding = IR_NEAREST; small && rounding <= IR_TOWARD_ZERO; rounding++)
        if (small == rounded_small(f, rounding, x, test.b))
            return ir_make(f, (IrNode){.op = IR_FROUND, .size = size, .aux = rounding, .a = x});
    return 0;
}

IrRef fold_float_choice(IrFunc *f, IrRef condition, IrRef then, IrRef otherwise) {
    IrNode test = ir_node(f, condition);
    if (test.op == IR_SLT && ir_is_const(f, test.b, 0))
        return halved_conversion(f, test.a, then, otherwise);
    if (test.op == IR_SLE && ir_is_const(f, test.a, 0))
        return halved_conversion(f, test.b, otherwise, then);
    if (test.op != IR_FCMP)
        return 0;
    bool less = test.aux & IR_LESS;
    unsigned relations = less ? test.aux : ~test.aux & 15;
    IrRef if_less = less ? then : otherwise, if_not = less ? otherwise : then;
    IrRef one = relations == IR_LESS ? inline_rounding(f, test, if_less, if_not) : 0;
    return one || (relations & ~IR_UNORDERED) != IR_LESS
               ? one
               : shifted_conversion(f, test, if_less, if_not);
}
