// Runs an operation over the lanes of vectors: see lanes.h.
#include "arch/aarch/lanes.h"

typedef struct {
    Aarch *c;
    IrFunc *f;
    unsigned size; // of the narrower lanes
    bool is_signed, rounds;
    IrOp sum;       // IR_ADD or IR_SUB
    unsigned index; // of the result's lane
} Lanes;

typedef IrRef LaneFunction(const Lanes *l, IrRef a, IrRef b);

// The immediate of a shift. Its highest one tells the bits in a lane.
static unsigned packed_shift(const Aarch *c) {
    return field(c, 'L') << 6 | field(c, 'i');
}

static unsigned left_count(const Lanes *l) {
    return has(l->c, 'i') ? packed_shift(l->c) - l->size * 8 : l->size * 8;
}

static unsigned right_count(const Lanes *l) {
    return has(l->c, 'i') ? l->size * 16 - packed_shift(l->c) : 0;
}

static IrRef old_lane(const Lanes *l, unsigned size) {
    return aarch_get_lane(l->c, aarch_first_half(l->c, 'v'), size, l->index);
}

static IrRef is_less(const Lanes *l, IrRef a, IrRef b) {
    return ir_binary(l->f, l->is_signed ? IR_SLT : IR_ULT, a, b);
}

static IrRef doubled_in_size(const Lanes *l, IrRef a) {
    return extended(l->f, a, l->size * 2, l->is_signed);
}

static IrRef add(const Lanes *l, IrOp op, IrRef a, IrRef b) {
    return option(l->c, SATURATES) ? aarch_saturated(l->f, op, a, b, l->is_signed)
                                   : ir_binary(l->f, op, a, b);
}

// The bits of a where `mask` has ones, and those of b elsewhere.
static IrRef blend(IrFunc *f, IrRef mask, IrRef a, IrRef b) {
    // With a mask of the signs, or of all else, that is how compilers do copysign.
    for (unsigned size = 4; size <= 8; size *= 2) {
        uint64_t signs = UINT64_MAX / bits_mask(size) * bits_sign(size);
        bool takes_signs = ir_is_const(f, mask, signs);
        if (!takes_signs && !ir_is_const(f, mask, ~signs))
            continue;
        IrRef lanes[2] = {0};
        for (unsigned i = 0; i < 8 / size; i++) {
            IrRef magnitude = ir_extract(f, takes_signs ? b : a, i * size, size);
            lanes[i] =
                aarch_copy_sign(f, magnitude, ir_extract(f, takes_signs ? a : b, i * size, size));
        }
        return aarch_join(f, lanes, 8 / size);
    }
    a = ir_binary(f, IR_AND, a, mask);
    return ir_binary(f, IR_OR, a, ir_binary(f, IR_AND, b, ir_unary(f, IR_NOT, mask)));
}

static Shift rightward(const Lanes *l) {
    return l->is_signed ? SHIFT_SIGNED : SHIFT_RIGHT;
}

// By a byte from 1 up.
static IrRef shift_right(const Lanes *l, IrRef a, IrRef count) {
    IrFunc *f = l->f;
    IrRef shifted = aarch_shift_far(f, rightward(l), a, count);
    if (!l->rounds)
        return shifted;
    IrRef nearly = aarch_shift_far(f, rightward(l), a, ir_binary_const(f, IR_SUB, count, 1));
    return ir_binary(f, IR_ADD, shifted, ir_binary_const(f, IR_AND, nearly, 1));
}

static IrRef shift_left(const Lanes *l, IrRef a, IrRef count) {
    IrFunc *f = l->f;
    IrRef shifted = aarch_shift_far(f, SHIFT_LEFT, a, count);
    if (!option(l->c, SATURATES))
        return shifted;
    bool is_signed = l->is_signed && !option(l->c, TO_UNSIGNED);
    uint64_t most = bits_mask(l->size) >> is_signed;
    IrRef back = aarch_shift_far(f, is_signed ? SHIFT_SIGNED : SHIFT_RIGHT, shifted, count);
    IrRef greatest = ir_const(f, l->size, most), least = ir_const(f, l->size, ~most);
    IrRef below = is_less(l, a, ir_const(f, l->size, 0));
    IrRef limit = ir_select(f, below, least, greatest);
    IrRef result = ir_select(f, ir_binary(f, IR_EQ, back, a), shifted, limit);
    return option(l->c, TO_UNSIGNED) ? ir_select(f, below, least, result) : result;
}

static IrRef shift(const Lanes *l, LaneOp op, IrRef a, IrRef b) {
    IrFunc *f = l->f;
    if (op == LANE_LEFT)
        return shift_left(l, a, ir_const(f, 1, left_count(l)));
    if (op == LANE_RIGHT)
        return shift_right(l, a, ir_const(f, 1, right_count(l)));
    if (op == LANE_SHIFT) {
        IrRef count = ir_extract(f, b, 0, 1);
        IrRef right = shift_right(l, a, ir_unary(f, IR_NEG, count));
        return ir_select(f, is_negative(f, count), right, shift_left(l, a, count));
    }
    Shift way = op == LANE_INSERT_LEFT ? SHIFT_LEFT : SHIFT_RIGHT;
    unsigned count = way == SHIFT_LEFT ? left_count(l) : right_count(l);
    IrRef kept = ir_unary(f, IR_NOT, aarch_shift(f, way, ir_const(f, l->size, UINT64_MAX), count));
    kept = ir_binary(f, IR_AND, old_lane(l, l->size), kept);
    return ir_binary(f, IR_OR, kept, aarch_shift(f, way, a, count));
}

static IrRef multiply(const Lanes *l, LaneOp op, IrRef a, IrRef b) {
    IrFunc *f = l->f;
    unsigned size = ir_size(f, a), bits = size * 8;
    if (op == LANE_POLYNOMIAL)
        return ir_extract(f, aarch_carryless(f, ir_resize(f, a, 8), ir_resize(f, b, 8), false), 0,
                          size);
    if (op == LANE_DOT) {
        IrRef sum = ir_const(f, 4, 0);
        for (unsigned i = 0; i < 4; i++) {
            IrRef left = extended(f, ir_extract(f, a, i, 1), 4, l->is_signed);
            IrRef right = extended(f, ir_extract(f, b, i, 1), 4, l->is_signed);
            sum = ir_binary(f, IR_ADD, sum, ir_binary(f, IR_MUL, left, right));
        }
        return sum;
    }
    if (op != LANE_DOUBLED_HIGH) {
        IrRef product = ir_binary(f, IR_MUL, a, b);
        return op == LANE_DOUBLED ? add(l, IR_ADD, product, product) : product;
    }
    a = doubled_in_size(l, a);
    IrRef product = ir_binary(f, IR_MUL, a, doubled_in_size(l, b));
    product =
        aarch_shift(f, SHIFT_SIGNED, plus(f, product, (uint64_t)l->rounds << (bits - 2)), bits - 1);
    return ir_extract(f, aarch_clamp(f, product, bits, true), 0, size);
}

static IrRef halve(const Lanes *l, IrRef a, IrRef b) {
    IrFunc *f = l->f;
    a = doubled_in_size(l, a);
    IrRef sum = plus(f, ir_binary(f, l->sum, a, doubled_in_size(l, b)), l->rounds);
    return ir_extract(f, aarch_shift(f, rightward(l), sum, 1), 0, l->size);
}

static IrRef operate(const Lanes *l, LaneOp op, IrRef a, IrRef b) {
    IrFunc *f = l->f;
    unsigned size = ir_size(f, a);
    switch (op) {
    case LANE_MOVE: return a;
    case LANE_NOT: return ir_unary(f, IR_NOT, a);
    case LANE_NEGATE: return add(l, IR_SUB, b, a);
    case LANE_ABSOLUTE: return ir_select(f, is_negative(f, a), add(l, IR_SUB, b, a), a);
    case LANE_LEADING_SIGNS: return aarch_leading_signs(f, a);
    case LANE_LEADING_ZEROS: return ir_unary(f, IR_CLZ, a);
    case LANE_COUNT: return ir_unary(f, IR_POPCNT, a);
    case LANE_REVERSE: return aarch_reverse_bits(f, a);
    case LANE_AND: return ir_binary(f, IR_AND, a, b);
    case LANE_CLEAR: return ir_binary(f, IR_AND, a, ir_unary(f, IR_NOT, b));
    case LANE_OR: return a == b ? a : ir_binary(f, IR_OR, a, b);
    case LANE_OR_NOT: return ir_binary(f, IR_OR, a, ir_unary(f, IR_NOT, b));
    case LANE_XOR: return ir_binary(f, IR_XOR, a, b);
    case LANE_SELECT: return blend(f, old_lane(l, size), a, b);
    case LANE_IF_SET: return blend(f, b, a, old_lane(l, size));
    case LANE_IF_CLEAR: return blend(f, b, old_lane(l, size), a);
    case LANE_ADD: return add(l, option(l->c, ACCUMULATES) ? IR_ADD : l->sum, a, b);
    case LANE_HALVE: return halve(l, a, b);
    case LANE_HIGH_HALF:
        a = plus(f, ir_binary(f, l->sum, a, b), (uint64_t)l->rounds << (size * 4 - 1));
        return aarch_shift(f, SHIFT_RIGHT, a, size * 4);
    case LANE_MAX: return ir_select(f, is_less(l, a, b), b, a);
    case LANE_MIN: return ir_select(f, is_less(l, a, b), a, b);
    case LANE_DISTANCE: {
        IrRef upward = ir_binary(f, IR_SUB, b, a);
        return ir_select(f, is_less(l, a, b), upward, ir_binary(f, IR_SUB, a, b));
    }
    case LANE_MULTIPLY ... LANE_DOT: return multiply(l, op, a, b);
    case LANE_EQUAL: return ir_mask_if(f, ir_binary(f, IR_EQ, a, b), size);
    case LANE_TEST:
        return ir_mask_if(f, ir_binary_const(f, IR_NE, ir_binary(f, IR_AND, a, b), 0), size);
    case LANE_GREATER: return ir_mask_if(f, is_less(l, b, a), size);
    case LANE_NOT_LESS: return ir_mask_if(f, ir_negate(f, is_less(l, a, b)), size);
    default: return shift(l, op, a, b);
    }
}

static IrRef narrowed(const Lanes *l, IrRef a) {
    IrFunc *f = l->f;
    if (option(l->c, SATURATES) && l->is_signed) {
        a = aarch_clamp(f, a, l->size * 8, !option(l->c, TO_UNSIGNED));
    } else if (option(l->c, SATURATES)) {
        IrRef most = ir_const(f, l->size * 2, bits_mask(l->size));
        a = ir_select(f, ir_binary(f, IR_ULT, most, a), most, a);
    }
    return ir_extract(f, a, 0, l->size);
}

static IrRef integer_lane(const Lanes *l, IrRef a, IrRef b) {
    if (option(l->c, WIDENS)) {
        bool is_signed = l->is_signed && row_op(l->c) != LANE_POLYNOMIAL;
        a = extended(l->f, a, l->size * 2, is_signed);
        b = extended(l->f, b, l->size * 2, is_signed);
    }
    IrRef result = operate(l, row_op(l->c), a, b);
    if (option(l->c, NARROWS))
        return narrowed(l, result);
    return option(l->c, ACCUMULATES) ? add(l, l->sum, old_lane(l, ir_size(l->f, result)), result)
                                     : result;
}

static IrRef float_lane(const Lanes *l, IrRef a, IrRef b) {
    IrFunc *f = l->f;
    if (option(l->c, IS_FUSED)) {
        a = l->sum == IR_SUB ? ir_unary(f, IR_FNEG, a) : a;
        return ir_make(f,
                       (IrNode){.op = IR_FMA, .size = l->size, .in = {a, b, old_lane(l, l->size)}});
    }
    IrRef result = aarch_float_operation(l->c, row_op(l->c), a, b);
    if (!option(l->c, ACCUMULATES))
        return result;
    return ir_binary(f, l->sum == IR_SUB ? IR_FSUB : IR_FADD, old_lane(l, l->size), result);
}

static IrRef compare_lane(const Lanes *l, IrRef a, IrRef b) {
    if (option(l->c, ON_MAGNITUDES)) {
        a = ir_unary(l->f, IR_FABS, a);
        b = ir_unary(l->f, IR_FABS, b);
    }
    return ir_mask_if(l->f, ir_fcmp(l->f, row_op(l->c), a, b), l->size);
}

static IrRef round_lane(const Lanes *l, IrRef a, G_GNUC_UNUSED IrRef b) {
    return aarch_round(l->f, row_op(l->c), a);
}

static IrRef to_integer_lane(const Lanes *l, IrRef a, G_GNUC_UNUSED IrRef b) {
    return aarch_to_integer(l->f, a, l->size, l->is_signed, row_op(l->c), right_count(l));
}

static IrRef to_float_lane(const Lanes *l, IrRef a, G_GNUC_UNUSED IrRef b) {
    return aarch_to_float(l->f, a, l->size, l->is_signed, right_count(l));
}

static IrRef resize_lane(const Lanes *l, IrRef a, G_GNUC_UNUSED IrRef b) {
    return aarch_resize_float(l->f, a, option(l->c, WIDENS) ? l->size * 2 : l->size);
}

// The one lane of m that meets all others. The smaller it is, the more of m goes to its index.
static IrRef element(const Lanes *l) {
    Aarch *c = l->c;
    unsigned m = field(c, 'm'), half = m, index = field(c, 'M');
    if (c->set == SET_A64) {
        index = field(c, 'K') << 1 | field(c, 'k');
        index = l->size == 2 ? index << 1 | m >> 4 : index >> (l->size == 8);
        half = (l->size == 2 ? m % 16 : m) * 2;
    } else if (l->size == 2) {
        index = index << 1 | m >> 3;
        half = m % 8;
    }
    return aarch_get_lane(c, half, l->size, index);
}

// With no m, the second operand is zero.
static IrRef operand(const Lanes *l, char letter, unsigned index) {
    Aarch *c = l->c;
    bool is_wide = option(c, NARROWS) || (letter == 'n' && option(c, FIRST_IS_WIDE));
    unsigned size = l->size << is_wide;
    if (!has(c, letter))
        return ir_const(l->f, size, 0);
    if (letter == 'm' && option(c, BY_ELEMENT))
        return element(l);
    bool upper = option(c, WIDENS) && !option(c, PAIRS | ACROSS) && !is_wide && !field(c, 'l') &&
                 field(c, 'q');
    return aarch_get_lane(c, aarch_first_half(c, letter) + upper, size, index);
}

// Compilers count a register's ones by counting those of each byte, and adding the lanes.
static IrRef total_of_counts(const Lanes *l, unsigned count) {
    IrFunc *f = l->f;
    IrRef bytes[8] = {0};
    if (l->size != 1 || count != 8 || row_op(l->c) != LANE_ADD)
        return 0;
    for (unsigned i = 0; i < count; i++) {
        IrRef lane = operand(l, 'n', i);
        if (ir_op(f, lane) != IR_POPCNT && !ir_is_const(f, lane, 0))
            return 0;
        bytes[i] = ir_op(f, lane) == IR_POPCNT ? f->nodes[lane].a : lane;
    }
    IrRef whole = aarch_join(f, bytes, count);
    whole = ir_op(f, whole) == IR_ZEXT ? f->nodes[whole].a : whole;
    return ir_resize(f, ir_unary(f, IR_POPCNT, whole), 1);
}

static IrRef reduce(const Lanes *l, LaneFunction *function, unsigned count) {
    IrRef total = total_of_counts(l, count);
    if (total)
        return total;
    total = operand(l, 'n', 0);
    for (unsigned i = 1; i < count; i++)
        total = function(l, total, operand(l, 'n', i));
    return total;
}

static IrRef compute_lane(const Lanes *l, LaneFunction *function, unsigned count) {
    const Aarch *c = l->c;
    bool reversed = option(c, REVERSED) ||
                    (c->set != SET_A64 && function == integer_lane && row_op(c) == LANE_SHIFT);
    if (!option(c, PAIRS)) {
        IrRef a = operand(l, "nm"[reversed], l -> index);
        return function(l, a, operand(l, "nm"[!reversed], l -> index));
    }
    char letter = "nm"[2 * l->index / count];
    IrRef a = operand(l, letter, 2 * l->index % count);
    return function(l, a, operand(l, letter, 2 * l->index % count + 1));
}

static bool is_valid(const Lanes *l, LaneFunction *function) {
    const Aarch *c = l->c;
    LaneOp op = function == integer_lane ? row_op(c) : LANE_MOVE;
    bool doubles = option(c, WIDENS | NARROWS) || op == LANE_HALVE || op == LANE_DOUBLED_HIGH;
    unsigned least = function == integer_lane  ? 1 + option(c, BY_ELEMENT)
                     : function == resize_lane ? 2
                                               : 4;
    return l->size >= least && l->size <= (doubles ? 4 : 8) && (field(c, 'q') || !field(c, 'l')) &&
           (field(c, 'q') || l->size < 8 || !option(c, PAIRS | ACROSS));
}

static void run(Aarch *c, LaneFunction *function, unsigned size) {
    Lanes l = {c, c->f, size, !field(c, 'u'), field(c, 'r'), field(c, 'o') ? IR_SUB : IR_ADD, 0};
    if (has(c, 'i'))
        l.size = 1U << g_bit_storage(packed_shift(c)) >> 4;
    if ((c->failed |= !is_valid(&l, function)))
        return;
    bool resizes = option(c, WIDENS | NARROWS) && !option(c, PAIRS | ACROSS);
    unsigned count =
        field(c, 'l') ? 1U + option(c, ACROSS) : (resizes ? 8 : 8 << field(c, 'q')) / l.size;
    unsigned results = option(c, ACROSS) ? 1 : option(c, PAIRS) && !has(c, 'm') ? count / 2 : count;
    IrRef lanes[MAX_LANES] = {0};
    if ((c->failed |= !results))
        return;
    for (; l.index < results; l.index++)
        lanes[l.index] =
            option(c, ACROSS) ? reduce(&l, function, count) : compute_lane(&l, function, count);
    unsigned half = aarch_first_half(c, 'v');
    if (option(c, NARROWS) && field(c, 'q') && !field(c, 'l'))
        aarch_set_half(c, half + 1, aarch_join(c->f, lanes, results));
    else
        aarch_set_lanes(c, half, lanes, results);
}

void lanes_integers(Aarch *c) {
    LaneOp op = row_op(c);
    bool on_bytes = op == LANE_COUNT || op == LANE_REVERSE || op == LANE_POLYNOMIAL;
    run(c, integer_lane, on_bytes ? 1 : op == LANE_DOT ? 4 : 1 << field_or(c, 'z', 3));
}

void lanes_floats(Aarch *c) {
    run(c, float_lane, 4 << field(c, 'y'));
}

void lanes_compare(Aarch *c) {
    run(c, compare_lane, 4 << field(c, 'y'));
}

void lanes_round(Aarch *c) {
    run(c, round_lane, 4 << field(c, 'y'));
}

void lanes_to_integers(Aarch *c) {
    run(c, to_integer_lane, 4 << field(c, 'y'));
}

void lanes_to_floats(Aarch *c) {
    run(c, to_float_lane, 4 << field(c, 'y'));
}

void lanes_resize_floats(Aarch *c) {
    run(c, resize_lane, 2 << field(c, 'y'));
}
