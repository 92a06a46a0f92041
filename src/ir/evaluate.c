// The meaning of each pure operation. A flags value holds each single flag at the bit that its
// IrCondition numbers.
#include "ir/ir.h"

#include <float.h>
#include <math.h>

static Uint128 mask_of(unsigned size) {
    return size >= 16 ? ~(Uint128)0 : ((Uint128)1 << size * 8) - 1;
}

static Uint128 sign_of(unsigned size) {
    return mask_of(size) ^ mask_of(size) >> 1;
}

static Int128 as_signed(Uint128 value, unsigned size) {
    return (Int128)((value ^ sign_of(size)) - sign_of(size));
}

typedef union {
    Uint128 bits;
    float single;
    double twice;
    long double extended;
} Float;

// An x87 value needs a host whose long double is one.
static bool is_float_size(unsigned size) {
    return size == 4 || size == 8 || (size == 10 && LDBL_MANT_DIG == 64);
}

static long double float_value(Uint128 bits, unsigned size) {
    Float x = {bits};
    return size == 4 ? x.single : size == 8 ? x.twice : x.extended;
}

static Uint128 float_bits(long double value, unsigned size) {
    Float x = {0};
    if (size == 4)
        x.single = (float)value;
    else if (size == 8)
        x.twice = (double)value;
    else
        x.extended = value;
    return x.bits;
}

static unsigned float_relation(Uint128 a, Uint128 b, unsigned size) {
    long double x = float_value(a, size), y = float_value(b, size);
    return x < y ? IR_LESS : x == y ? IR_EQUAL : x > y ? IR_GREATER : IR_UNORDERED;
}

// Each width computes in its own type, since rounding twice can differ from rounding once.
#define ARITHMETIC(op, a, b, c, fused, root)                                                       \
    ((op) == IR_FADD   ? (a) + (b)                                                                 \
     : (op) == IR_FSUB ? (a) - (b)                                                                 \
     : (op) == IR_FMUL ? (a) * (b)                                                                 \
     : (op) == IR_FDIV ? (a) / (b)                                                                 \
     : (op) == IR_FMA  ? fused(a, b, c)                                                            \
                       : root(a))

static Uint128 float_arithmetic(IrOp op, unsigned size, const Uint128 in[3]) {
    Float a = {in[0]}, b = {in[1]}, c = {in[2]}, x = {0};
    if (size == 4)
        x.single = ARITHMETIC(op, a.single, b.single, c.single, fmaf, sqrtf);
    else if (size == 8)
        x.twice = ARITHMETIC(op, a.twice, b.twice, c.twice, fma, sqrt);
    else
        x.extended = ARITHMETIC(op, a.extended, b.extended, c.extended, fmal, sqrtl);
    return x.bits;
}

static long double rounded(long double x, IrRounding rounding) {
    switch (rounding) {
    case IR_NEAREST: return nearbyintl(x);
    case IR_DOWN: return floorl(x);
    case IR_UP: return ceill(x);
    default: return truncl(x);
    }
}

static bool float_to_integer(const IrNode *node, long double x, Uint128 *result) {
    long double whole = truncl(x), half = (long double)sign_of(node->size);
    if (node->op == IR_FTOS) {
        *result = whole >= -half && whole < half ? (Uint128)(Int128)whole : sign_of(node->size);
        return true;
    }
    if (!(whole >= 0 && whole < 2 * half))
        return false;
    *result = (Uint128)whole;
    return true;
}

static bool evaluate_float(const IrNode *node, unsigned from, const Uint128 in[3], Uint128 *out) {
    unsigned properties = ir_ops[node->op].properties, size = node->size;
    if ((properties & IR_FLOAT_IN && !is_float_size(from)) ||
        (properties & IR_FLOAT_OUT && !is_float_size(size)))
        return false;
    switch (node->op) {
    case IR_FCMP: *out = (float_relation(in[0], in[1], from) & node->aux) != 0; break;
    case IR_FNEG: *out = in[0] ^ sign_of(size); break;
    case IR_FABS: *out = in[0] & ~sign_of(size); break;
    case IR_FROUND: *out = float_bits(rounded(float_value(in[0], from), node->aux), size); break;
    case IR_FCONV: *out = float_bits(float_value(in[0], from), size); break;
    case IR_STOF: *out = float_bits((long double)as_signed(in[0], from), size); break;
    case IR_UTOF: *out = float_bits((long double)in[0], size); break;
    case IR_FTOS:
    case IR_FTOU: return float_to_integer(node, float_value(in[0], from), out);
    default: *out = float_arithmetic(node->op, size, in);
    }
    return true;
}

static unsigned integer_flags(Uint128 value, unsigned size, bool carry, Uint128 overflow) {
    value &= mask_of(size);
    return (value == 0) << IR_IF_ZERO | carry << IR_IF_CARRY |
           ((value & sign_of(size)) != 0) << IR_IF_SIGN |
           ((overflow & sign_of(size)) != 0) << IR_IF_OVERFLOW |
           !__builtin_parity((uint8_t)value) << IR_IF_PARITY;
}

static unsigned float_flags(unsigned relation) {
    return ((relation & (IR_EQUAL | IR_UNORDERED)) != 0) << IR_IF_ZERO |
           ((relation & (IR_LESS | IR_UNORDERED)) != 0) << IR_IF_CARRY |
           (relation == IR_UNORDERED) << IR_IF_PARITY;
}

static bool holds(IrCondition condition, unsigned flags) {
    bool zero = flags >> IR_IF_ZERO & 1;
    bool less = (flags >> IR_IF_SIGN ^ flags >> IR_IF_OVERFLOW) & 1;
    switch (condition) {
    case IR_IF_BELOW_OR_EQUAL: return zero || flags >> IR_IF_CARRY & 1;
    case IR_IF_LESS: return less;
    case IR_IF_LESS_OR_EQUAL: return less || zero;
    default: return flags >> condition & 1;
    }
}

static bool divide(IrOp op, unsigned size, Uint128 a, Uint128 b, Uint128 *out) {
    if (b == 0)
        return false;
    if (op == IR_UDIV || op == IR_UREM) {
        *out = op == IR_UDIV ? a / b : a % b;
        return true;
    }
    if (a == sign_of(size) && b == mask_of(size))
        return false;
    Int128 x = as_signed(a, size), y = as_signed(b, size);
    *out = op == IR_SDIV ? x / y : x % y;
    return true;
}

static Uint128 reversed_bytes(Uint128 a, unsigned size) {
    Uint128 all = (Uint128)__builtin_bswap64(a) << 64 | __builtin_bswap64(a >> 64);
    return all >> (16 - size) * 8;
}

static unsigned bit_length(Uint128 a) {
    return a >> 64 ? 128 - __builtin_clzll(a >> 64) : a ? 64 - __builtin_clzll(a) : 0;
}

static Uint128 rotated(Uint128 a, unsigned count, unsigned bits) {
    return count ? a << count | a >> (bits - count) : a;
}

// The result may have bits set past the node's size.
static bool evaluate(const IrFunc *f, const IrNode *node, const Uint128 in[3], Uint128 *out) {
    Uint128 a = in[0], b = in[1];
    unsigned size = node->size, bits = size * 8, from = ir_size(f, node->a);
    if (ir_ops[node->op].properties & IR_FLOATING)
        return evaluate_float(node, from, in, out);
    switch (node->op) {
    case IR_ADD: *out = a + b; break;
    case IR_SUB: *out = a - b; break;
    case IR_MUL: *out = a * b; break;
    case IR_UMULH: *out = a * b >> MIN(bits, 64); return size <= 8;
    case IR_SMULH:
        *out = (Uint128)as_signed(a, size) * as_signed(b, size) >> MIN(bits, 64);
        return size <= 8;
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return divide(node->op, size, a, b, out);
    case IR_AND: *out = a & b; break;
    case IR_OR: *out = a | b; break;
    case IR_XOR: *out = a ^ b; break;
    case IR_SHL: *out = b < bits ? a << b : 0; break;
    case IR_LSHR: *out = b < bits ? a >> b : 0; break;
    case IR_ASHR: *out = as_signed(a, size) >> MIN(b, bits - 1); break;
    case IR_ROTL: *out = rotated(a, b % bits, bits); break;
    case IR_NEG: *out = -a; break;
    case IR_NOT: *out = ~a; break;
    case IR_BSWAP: *out = reversed_bytes(a, size); break;
    case IR_POPCNT: *out = __builtin_popcountll(a) + __builtin_popcountll(a >> 64); break;
    case IR_CLZ: *out = bits - bit_length(a); break;
    case IR_CTZ: *out = a ? bit_length(a & -a) - 1 : bits; break;
    case IR_ZEXT: *out = a; break;
    case IR_SEXT: *out = as_signed(a, from); break;
    case IR_EXTRACT: *out = a >> node->aux * 8; break;
    case IR_INSERT:
        *out = (a & ~(mask_of(ir_size(f, node->b)) << node->aux * 8)) | b << node->aux * 8;
        break;
    case IR_SELECT: *out = a ? b : in[2]; break;
    case IR_EQ: *out = a == b; break;
    case IR_NE: *out = a != b; break;
    case IR_ULT: *out = a < b; break;
    case IR_ULE: *out = a <= b; break;
    case IR_SLT: *out = as_signed(a, from) < as_signed(b, from); break;
    case IR_SLE: *out = as_signed(a, from) <= as_signed(b, from); break;
    case IR_FLAGS_SUB: *out = integer_flags(a - b, from, a < b, (a ^ b) & (a ^ (a - b))); break;
    case IR_FLAGS_ADD:
        *out = integer_flags(a + b, from, ((a + b) & mask_of(from)) < a, ~(a ^ b) & (a ^ (a + b)));
        break;
    case IR_FLAGS_VALUE: *out = integer_flags(a, from, false, 0); break;
    case IR_FLAGS_FLOAT: *out = float_flags(float_relation(a, b, from)); return is_float_size(from);
    case IR_FLAGS_WITH: *out = (a & ~(1U << node->aux)) | (b & 1) << node->aux; break;
    case IR_TEST: *out = holds(node->aux, a); break;
    default: return false;
    }
    return true;
}

bool ir_evaluate(const IrFunc *f, const IrNode *node, const Uint128 in[3], Uint128 *result) {
    Uint128 operands[3] = {0}, value = 0;
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
        operands[i] = in[i] & mask_of(ir_size(f, node->in[i]));
    if (!evaluate(f, node, operands, &value))
        return false;
    *result = value & mask_of(node->size);
    return true;
}
