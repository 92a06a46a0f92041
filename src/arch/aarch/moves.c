// Vector instructions that only move lanes about, or make them from an immediate.
#include "arch/aarch/lift.h"

static unsigned vector_bytes(const Aarch *c) {
    return 8 << field(c, 'q');
}

static IrRef lane_of(Aarch *c, char letter, unsigned size, unsigned index) {
    return aarch_get_lane(c, aarch_first_half(c, letter), size, index);
}

static void fill(Aarch *c, IrRef lane, unsigned count) {
    IrRef lanes[MAX_LANES] = {0};
    for (unsigned i = 0; i < count; i++)
        lanes[i] = lane;
    aarch_set_lanes(c, aarch_first_half(c, 'v'), lanes, count);
}

// The field k tells how the 8 bits of i spread over a half.
static uint64_t expanded(const Aarch *c) {
    uint64_t byte = field(c, 'i'), bytes = 0, words = 0x100000001;
    unsigned kind = field(c, 'k');
    if (kind < 8)
        return (byte << kind / 2 * 8) * words;
    if (kind < 12)
        return (byte << (kind & 2) * 4) * 0x10001 * words;
    if (kind < 14)
        return (((byte + 1) << (kind - 11) * 8) - 1) * words;
    if (kind == 15)
        return field(c, 'o') ? aarch_float_immediate(byte, 8)
                             : aarch_float_immediate(byte, 4) * words;
    for (unsigned i = 0; i < 8; i++)
        bytes |= (field(c, 'o') ? (byte >> i & 1) * 0xff : byte) << i * 8;
    return bytes;
}

static void move_immediate(Aarch *c) {
    unsigned kind = field(c, 'k'), count = vector_bytes(c) / 8;
    uint64_t value = field(c, 'o') && kind < 14 ? ~expanded(c) : expanded(c);
    IrRef halves[2];
    for (unsigned i = 0; i < count; i++)
        halves[i] = kind < 12 && kind % 2 ? ir_binary_const(c->f, field(c, 'o') ? IR_AND : IR_OR,
                                                            lane_of(c, 'v', 8, i), value)
                                          : ir_const(c->f, 8, value);
    aarch_set_lanes(c, aarch_first_half(c, 'v'), halves, count);
}

// The lowest one of the field k is the size of a lane, and above it is the lane's index.
static unsigned lane_size(Aarch *c) {
    unsigned size = field(c, 'k') & -field(c, 'k');
    c->failed |= !size || size > 8;
    return CLAMP(size, 1, 8);
}

static unsigned lane_index(Aarch *c) {
    return field(c, 'k') / lane_size(c) / 2;
}

static void repeat_lane(Aarch *c) {
    unsigned size = lane_size(c);
    fill(c, lane_of(c, 'n', size, lane_index(c)), field(c, 'l') ? 1 : vector_bytes(c) / size);
}

static void repeat_general(Aarch *c) {
    unsigned size = has(c, 'k') ? lane_size(c) : 4U >> field(c, 'z');
    if (!(c->failed |= !size))
        fill(c, aarch_get(c, 'g', size), vector_bytes(c) / size);
}

static void insert_lane(Aarch *c) {
    unsigned size = lane_size(c);
    IrRef lane =
        has(c, 'g') ? aarch_get(c, 'g', size) : lane_of(c, 'n', size, field(c, 'j') / size);
    aarch_set_lane(c, aarch_first_half(c, 'v'), lane_index(c), lane);
}

static void take_lane(Aarch *c) {
    unsigned size = lane_size(c), to = MAX(size, 4U << field(c, 'x'));
    aarch_set(c, 'd', extended(c->f, lane_of(c, 'n', size, lane_index(c)), to, !field(c, 'u')));
}

// Between one of Arm's general registers and lane j. The op is its size.
static void exchange_lane(Aarch *c) {
    unsigned size = row_op(c), index = field(c, 'j');
    if (has(c, 'g'))
        aarch_set_lane(c, aarch_first_half(c, 'v'), index, aarch_get(c, 'g', size));
    else
        aarch_set(c, 'd', extended(c->f, lane_of(c, 'n', size, index), 4, !field(c, 'u')));
}

// Lanes are numbered on from the first operand into the second.
typedef enum { UNZIP, TRANSPOSE, ZIP, SWAP } Order;

static unsigned source_lane(Order order, unsigned part, unsigned index, unsigned count) {
    switch (order) {
    case UNZIP: return index * 2 + part;
    case TRANSPOSE: return index % 2 * count + index / 2 * 2 + part;
    case ZIP: return index % 2 * count + index / 2 + part * count / 2;
    default: return !part * count + index;
    }
}

// AArch64 gives one of the two results, and Arm both, in place.
static void permute(Aarch *c) {
    unsigned size = 1 << field_or(c, 'z', 3), count = vector_bytes(c) / size;
    unsigned results = 1 + option(c, SWAPS);
    const char *sources = option(c, SWAPS) ? "vm" : "nm";
    IrRef lanes[2][MAX_LANES] = {0};
    c->failed |= option(c, SWAPS) && aarch_first_half(c, 'v') == aarch_first_half(c, 'm');
    for (unsigned part = 0; part < results; part++)
        for (unsigned i = 0; i < count; i++) {
            unsigned from = source_lane(row_op(c), part + field(c, 'p'), i, count) % (2 * count);
            lanes[part][i] = lane_of(c, sources[from / count], size, from % count);
        }
    for (unsigned part = 0; part < results; part++)
        aarch_set_lanes(c, aarch_first_half(c, "vm"[part]), lanes[part], count);
}

static void extract(Aarch *c) {
    unsigned start = field(c, 'i'), size = (start | 8) & -(start | 8),
             count = vector_bytes(c) / size;
    IrRef lanes[MAX_LANES] = {0};
    if ((c->failed |= start >= vector_bytes(c)))
        return;
    for (unsigned i = 0, from = start / size; i < count; i++, from++)
        lanes[i] = lane_of(c, "nm"[from / count], size, from % count);
    aarch_set_lanes(c, aarch_first_half(c, 'v'), lanes, count);
}

// Within each part of as many bytes as the op says.
static void reverse(Aarch *c) {
    unsigned size = 1 << field(c, 'z'), part = row_op(c);
    unsigned unit = size == 1 ? part : size, count = vector_bytes(c) / unit;
    IrRef lanes[MAX_LANES] = {0};
    if ((c->failed |= size >= part))
        return;
    for (unsigned i = 0; i < count; i++) {
        lanes[i] = lane_of(c, 'n', unit, i ^ (part / unit - 1));
        lanes[i] = size == 1 ? ir_unary(c->f, IR_BSWAP, lanes[i]) : lanes[i];
    }
    aarch_set_lanes(c, aarch_first_half(c, 'v'), lanes, count);
}

static IrRef fold_looked_up(IrFunc *f, const IrRef *operands) {
    IrNode indices = ir_node(f, operands[1]);
    IrRef bytes = indices.op == IR_CONST ? operands[0] : 0;
    for (unsigned i = 0; bytes && i < 8; i++) {
        uint64_t index = (indices.imm >> i * 8 & 0xff) - f->nodes[operands[3]].imm;
        if (index < 8)
            bytes = ir_insert(f, bytes, ir_extract(f, operands[2], index, 1), i);
    }
    return bytes;
}

// One half of a result, from a table of `halves`.
static IrRef look_up_half(Aarch *c, IrRef result, IrRef indices, unsigned halves) {
    static const IrIntrinsic look_up = {
        HELPER(WORD64, "look_up_bytes",
               WORD64 " bytes, " WORD64 " indices, " WORD64 " table, unsigned first",
               "    for (int i = 0; i < 64; i += 8) {\n"
               "        unsigned index = (indices >> i & 255) - first;\n"
               "        if (index < 8)\n"
               "            bytes ^= ((bytes >> i ^ table >> index * 8) & 255) << i;\n"
               "    }\n"
               "    return bytes;\n"),
        .fold = fold_looked_up};
    for (unsigned i = 0; i < halves; i++)
        result = INTRINSIC(c->f, &look_up, 8, result, indices, lane_of(c, 'n', 8, i),
                           ir_const(c->f, 4, i * 8));
    return result;
}

static void look_up(Aarch *c) {
    unsigned count = vector_bytes(c) / 8, table = (field(c, 'j') + 1) * (c->set == SET_A64 ? 2 : 1);
    IrRef halves[2];
    for (unsigned i = 0; i < count; i++) {
        IrRef otherwise = field(c, 'o') ? lane_of(c, 'v', 8, i) : ir_const(c->f, 8, 0);
        halves[i] = look_up_half(c, otherwise, lane_of(c, 'm', 8, i), table);
    }
    aarch_set_lanes(c, aarch_first_half(c, 'v'), halves, count);
}

// clang-format off
#define PERMUTE(a64, a32, order) \
    A64("0q001110 zz0 mmmmm 0p" a64 "10 nnnnn vvvvv", permute, order), \
    A32("1111 0011 1V11 zz10 vvvv 000" a32 "qM0 mmmm", permute, order, SWAPS)
#define REVERSE(u, a64, a32, part) \
    A64("0q" u "01110 zz 10000 0000" a64 "10 nnnnn vvvvv", reverse, part), \
    A32("1111 0011 1V11 zz00 vvvv 000" a32 "qN0 nnnn", reverse, part)
#define EXCHANGE(high, low, size) \
    A32("cccc 1110 0" high "0 vvvv gggg 1011 V" low "1 0000", exchange_lane, size, TO_DOUBLE), \
    A32("cccc 1110 u" high "1 nnnn dddd 1011 N" low "1 0000", exchange_lane, size)

const Encoding aarch_moves[] = {
    A64("0qo01111 00000 iii kkkk 01 iiiii vvvvv", move_immediate),
    A64("0q0l1110 000 kkkkk 000001 nnnnn vvvvv", repeat_lane),
    A64("0q001110 000 kkkkk 000011 ggggg vvvvv", repeat_general),
    A64("01001110 000 kkkkk 000111 ggggg vvvvv", insert_lane),
    A64("01101110 000 kkkkk 0jjjj1 nnnnn vvvvv", insert_lane),
    A64("0x001110 000 kkkkk 001u11 nnnnn ddddd", take_lane),
    A64("0q101110 000 mmmmm 0iiii0 nnnnn vvvvv", extract),
    A64("0q001110 000 mmmmm 0jjo00 nnnnn vvvvv", look_up),

    A32("1111 001i 1V00 0iii vvvv kkkk 0qo1 iiii", move_immediate),
    A32("1111 0011 1V11 kkkk vvvv 1100 0qN0 nnnn", repeat_lane),
    A32("cccc 1110 1zq0 vvvv gggg 1011 V0z1 0000", repeat_general),
    A32("1111 0010 1V11 nnnn vvvv iiii NqM0 mmmm", extract),
    A32("1111 0011 1V11 nnnn vvvv 10jj NoM0 mmmm", look_up),
    A32("1111 0011 1V11 0010 vvvv 0000 0qM0 mmmm", permute, SWAP, SWAPS),
    EXCHANGE("1j", "jj", 1),
    EXCHANGE("0j", "j1", 2),
    EXCHANGE("0j", "00", 4),

    PERMUTE("01", "10", UNZIP),
    PERMUTE("10", "01", TRANSPOSE),
    PERMUTE("11", "11", ZIP),
    REVERSE("0", "0", "00", 8),
    REVERSE("1", "0", "01", 4),
    REVERSE("0", "1", "10", 2),
    {0},
};
// clang-format on
