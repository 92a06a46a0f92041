// Arm's instructions for cryptography. The rounds of SHA are plain arithmetic; those of AES, and
// products without carries, are small C functions that need no extension to build.
#include "arch/aarch/lanes.h"

IrRef aarch_carryless(IrFunc *f, IrRef a, IrRef b, bool high) {
    static const IrIntrinsic halves[] = {
        {HELPER(WORD64, "carryless_low", WORD64 " a, " WORD64 " b",
                "    " WORD64 " product = 0;\n"
                "    for (; b; a <<= 1, b >>= 1)\n"
                "        product ^= b & 1 ? a : 0;\n"
                "    return product;\n")},
        {HELPER(WORD64, "carryless_high", WORD64 " a, " WORD64 " b",
                "    " WORD64 " product = 0;\n"
                "    for (int i = 1; i < 64; i++)\n"
                "        product ^= b >> i & 1 ? a >> (64 - i) : 0;\n"
                "    return product;\n")}};
    return INTRINSIC(f, &halves[high], 8, a, b);
}

static void get_lanes(Aarch *c, char letter, unsigned size, IrRef *lanes) {
    for (unsigned i = 0; i < 16 / size; i++)
        lanes[i] = aarch_get_lane(c, aarch_first_half(c, letter), size, i);
}

static void set_lanes(Aarch *c, const IrRef *lanes) {
    aarch_set_lanes(c, aarch_first_half(c, 'v'), lanes, 16 / ir_size(c->f, lanes[0]));
}

static void multiply_carryless(Aarch *c) {
    IrRef a = aarch_get_half(c, aarch_first_half(c, 'n') + field(c, 'q'));
    IrRef b = aarch_get_half(c, aarch_first_half(c, 'm') + field(c, 'q'));
    IrRef low = aarch_carryless(c->f, a, b, false);
    set_lanes(c, (IrRef[]){low, aarch_carryless(c->f, a, b, true)});
}

// Powers of 3 and of its inverse run through the field, and so pair each byte with its own inverse.
static const IrIntrinsic aes_substitute = {
    HELPER(WORD64, "aes_shift_and_substitute",
           WORD64 " low, " WORD64 " high, unsigned half, unsigned undo",
           "    unsigned char box[256] = {0}, p = 1, q = 1;\n"
           "    box[undo ? 0x63 : 0] = undo ? 0 : 0x63;\n"
           "    do {\n"
           "        p ^= p << 1 ^ (p >> 7) * 0x1b;\n"
           "        q ^= q << 1, q ^= q << 2, q ^= q << 4, q ^= (q >> 7) * 9;\n"
           "        unsigned spread = q ^ q << 1 ^ q << 2 ^ q << 3 ^ q << 4;\n"
           "        unsigned char image = spread ^ spread >> 8 ^ 0x63;\n"
           "        box[undo ? image : p] = undo ? p : image;\n"
           "    } while (p != 1);\n"
           "    " WORD64 " result = 0;\n"
           "    for (unsigned i = 8; i--;) {\n"
           "        unsigned from = (half * 8 + i) * (undo ? 13 : 5) % 16;\n"
           "        result = result << 8 | box[(from < 8 ? low : high) >> from % 8 * 8 & 255];\n"
           "    }\n"
           "    return result;\n")};

static const IrIntrinsic aes_mix = {
    HELPER("unsigned", "aes_mix_column", "unsigned column, unsigned undo",
           "    unsigned result = 0, factors = undo ? 0x090d0b0e : 0x01010302;\n"
           "    for (; factors; factors >>= 8, column = column >> 8 | column << 24)\n"
           "        for (unsigned x = column, bit = 1; bit < 16; bit *= 2) {\n"
           "            result ^= factors & bit ? x : 0;\n"
           "            x = (x & 0x7f7f7f7f) << 1 ^ (x >> 7 & 0x01010101) * 0x1b;\n"
           "        }\n"
           "    return result;\n")};

static void aes_round(Aarch *c) {
    IrFunc *f = c->f;
    IrRef state[2], key[2], result[2], undo = ir_const(f, 4, field(c, 'o'));
    get_lanes(c, 'v', 8, state);
    get_lanes(c, 'n', 8, key);
    for (unsigned i = 0; i < 2; i++)
        state[i] = ir_binary(f, IR_XOR, state[i], key[i]);
    for (unsigned i = 0; i < 2; i++)
        result[i] = INTRINSIC(f, &aes_substitute, 8, state[0], state[1], ir_const(f, 4, i), undo);
    set_lanes(c, result);
}

static void aes_mix_columns(Aarch *c) {
    IrRef columns[4];
    get_lanes(c, 'n', 4, columns);
    for (unsigned i = 0; i < 4; i++)
        columns[i] = INTRINSIC(c->f, &aes_mix, 4, columns[i], ir_const(c->f, 4, field(c, 'o')));
    set_lanes(c, columns);
}

static IrRef xor_of(IrFunc *f, IrRef a, IrRef b, IrRef c) {
    return ir_binary(f, IR_XOR, ir_binary(f, IR_XOR, a, b), c);
}

static IrRef sum_of(IrFunc *f, IrRef a, IrRef b, IrRef c) {
    return ir_binary(f, IR_ADD, ir_binary(f, IR_ADD, a, b), c);
}

static IrRef turned(IrFunc *f, IrRef a, unsigned count) {
    return aarch_shift(f, SHIFT_ROTATE, a, count);
}

// Two rotations to the right, and a third or a shift.
static IrRef sigma(IrFunc *f, IrRef a, unsigned first, unsigned second, Shift last,
                   unsigned third) {
    IrRef one = turned(f, a, first);
    IrRef two = turned(f, a, second);
    return xor_of(f, one, two, aarch_shift(f, last, a, third));
}

enum { CHOICE, PARITY, MAJORITY };

static IrRef mixed(IrFunc *f, unsigned how, const IrRef x[3]) {
    IrRef differing = ir_binary(f, IR_XOR, x[1], x[2]);
    if (how == PARITY)
        return ir_binary(f, IR_XOR, x[0], differing);
    IrRef rest = how == CHOICE ? x[2] : ir_binary(f, IR_AND, x[1], x[2]);
    return ir_binary(f, IR_XOR, ir_binary(f, IR_AND, x[0], differing), rest);
}

static void sha1_rounds(Aarch *c) {
    IrFunc *f = c->f;
    IrRef x[5], words[4];
    get_lanes(c, 'v', 4, x);
    get_lanes(c, 'm', 4, words);
    x[4] = aarch_get_lane(c, aarch_first_half(c, 'n'), 4, 0);
    for (unsigned i = 0; i < 4; i++) {
        IrRef mix = mixed(f, field(c, 'o'), x + 1);
        IrRef next = ir_binary(f, IR_ADD, sum_of(f, x[4], turned(f, x[0], 27), mix), words[i]);
        x[1] = turned(f, x[1], 2);
        memmove(x + 1, x, 4 * sizeof *x);
        x[0] = next;
    }
    set_lanes(c, x);
}

static void sha1_rotate(Aarch *c) {
    IrRef zero = ir_const(c->f, 4, 0);
    IrRef word = turned(c->f, aarch_get_lane(c, aarch_first_half(c, 'n'), 4, 0), 2);
    set_lanes(c, (IrRef[]){word, zero, zero, zero});
}

static void sha1_start_schedule(Aarch *c) {
    IrRef x[4], later[2], result[2];
    get_lanes(c, 'v', 8, x);
    get_lanes(c, 'n', 8, x + 2);
    get_lanes(c, 'm', 8, later);
    for (unsigned i = 0; i < 2; i++)
        result[i] = xor_of(c->f, x[i], x[i + 1], later[i]);
    set_lanes(c, result);
}

static void sha1_finish_schedule(Aarch *c) {
    IrRef x[4], last[4];
    get_lanes(c, 'v', 4, x);
    get_lanes(c, 'n', 4, last);
    for (unsigned i = 0; i < 4; i++)
        x[i] = turned(c->f, ir_binary(c->f, IR_XOR, x[i], i < 3 ? last[i + 1] : x[0]), 31);
    set_lanes(c, x);
}

// The field o tells which half of the state is in v, and is the result.
static void sha256_rounds(Aarch *c) {
    IrFunc *f = c->f;
    IrRef x[8], words[4];
    get_lanes(c, "vn"[field(c, 'o')], 4, x);
    get_lanes(c, "nv"[field(c, 'o')], 4, x + 4);
    get_lanes(c, 'm', 4, words);
    for (unsigned i = 0; i < 4; i++) {
        IrRef mix = mixed(f, CHOICE, x + 4);
        IrRef sum = sum_of(f, x[7], sigma(f, x[4], 6, 11, SHIFT_ROTATE, 25), mix);
        sum = ir_binary(f, IR_ADD, sum, words[i]);
        x[3] = ir_binary(f, IR_ADD, x[3], sum);
        mix = mixed(f, MAJORITY, x);
        memmove(x + 1, x, 7 * sizeof *x);
        x[0] = sum_of(f, sum, sigma(f, x[0], 2, 13, SHIFT_ROTATE, 22), mix);
    }
    set_lanes(c, x + 4 * field(c, 'o'));
}

static void sha256_start_schedule(Aarch *c) {
    IrRef x[8];
    get_lanes(c, 'v', 4, x);
    get_lanes(c, 'n', 4, x + 4);
    for (unsigned i = 0; i < 4; i++)
        x[i] = ir_binary(c->f, IR_ADD, x[i], sigma(c->f, x[i + 1], 7, 18, SHIFT_RIGHT, 3));
    set_lanes(c, x);
}

static void sha256_finish_schedule(Aarch *c) {
    IrRef x[12];
    get_lanes(c, 'n', 4, x);
    get_lanes(c, 'm', 4, x + 4);
    get_lanes(c, 'v', 4, x + 8);
    for (unsigned i = 8; i < 12; i++)
        x[i] = sum_of(c->f, x[i], x[i - 7], sigma(c->f, x[i - 2], 17, 19, SHIFT_RIGHT, 10));
    set_lanes(c, x + 8);
}

// n ^ m ^ a, or with o, n ^ (m & ~a). They came for SHA-3, but compilers use them anywhere.
static void xor_three(Aarch *c) {
    IrFunc *f = c->f;
    IrRef n[2], m[2], a[2];
    get_lanes(c, 'n', 8, n);
    get_lanes(c, 'm', 8, m);
    get_lanes(c, 'a', 8, a);
    for (unsigned i = 0; i < 2; i++)
        n[i] = field(c, 'o') ? ir_binary(f, IR_XOR, n[i],
                                         ir_binary(f, IR_AND, m[i], ir_unary(f, IR_NOT, a[i])))
                             : xor_of(f, n[i], m[i], a[i]);
    set_lanes(c, n);
}

// clang-format off
#define TWO(a64, high, low, lift) \
    A64("010" a64 "10 nnnnn vvvvv", lift), \
    A32("1111 0011 1V11" high "vvvv 001" low "N0 nnnn", lift, 0, TO_QUAD)
#define THREE(u, opcode, lift) \
    A64("01011110 000 mmmmm 0" u opcode "00 nnnnn vvvvv", lift), \
    A32("1111 001" u "0V" opcode "nnnn vvvv 1100 N1M0 mmmm", lift, 0, TO_QUAD)

const Encoding aarch_crypto[] = {
    A64("0q001110 111 mmmmm 111000 nnnnn vvvvv", multiply_carryless),
    A32("1111 0010 1V10 nnnn vvvv 1110 N0M0 mmmm", multiply_carryless, 0, TO_QUAD),
    TWO("01110 00 10100 0010o", "0000", "10o", aes_round),
    TWO("01110 00 10100 0011o", "0000", "11o", aes_mix_columns),
    TWO("11110 00 10100 00000", "1001", "011", sha1_rotate),
    TWO("11110 00 10100 00001", "1010", "110", sha1_finish_schedule),
    TWO("11110 00 10100 00010", "1010", "111", sha256_start_schedule),
    THREE("0", "11", sha1_start_schedule),
    THREE("0", "oo", sha1_rounds),
    THREE("1", "0o", sha256_rounds),
    THREE("1", "10", sha256_finish_schedule),
    A64("11001110 00o mmmmm 0 aaaaa nnnnn vvvvv", xor_three),
    {0},
};
// clang-format on
