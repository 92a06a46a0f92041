// AArch64's loads, stores and atomic operations.
//
// Stores take the general registers g and a, or the vectors b and h; loads fill d and e, or v and
// f. An offset is i or the signed k, in units of the size, or the signed j in bytes, or a register.
#include "arch/arm64/lift.h"

enum { PLAIN, SIGNED, ORDERED };

unsigned arm64_access_size(const Aarch *c) {
    if (has(c, 'Z') || !has(c, 'z'))
        return 4 << field(c, 'Z');
    return 1 << (field(c, 'z') + 4 * field(c, 'Q'));
}

// Gives the address, and in `*moved` the base with its offset.
static IrRef locate(Aarch *c, unsigned size, IrRef *moved) {
    IrFunc *f = c->f;
    IrRef base = get_or_sp(c, 'n', 8);
    if (has(c, 'm')) {
        IrRef index = arm64_extended(c, 8);
        c->failed |= !(field(c, 'E') & 2);
        index = field(c, 'S') ? ir_binary_const(f, IR_MUL, index, size) : index;
        return *moved = ir_binary(f, IR_ADD, base, index);
    }
    *moved = plus(f, base, (field(c, 'i') + signed_field(c, 'k')) * size + signed_field(c, 'j'));
    return field(c, 'w') && !field_or(c, 'p', true) ? base : *moved;
}

static void set_loaded(Aarch *c, char letter, IrRef value) {
    unsigned size = row_op(c) != SIGNED ? ir_size(c->f, value) : field(c, 'W') ? 4 : 8;
    c->failed |= size < ir_size(c->f, value);
    if (!c->failed)
        aarch_set(c, letter, extended(c->f, value, size, true));
}

static void move_register(Aarch *c, char letter, IrRef address, unsigned size) {
    IrFunc *f = c->f;
    IrRef halves[2];
    unsigned count = size == 16 ? 2 : 1, each = MIN(size, 8);
    switch (letter) {
    case 'd':
    case 'e':
        set_loaded(c, letter,
                   row_op(c) == ORDERED ? aarch_acquire(f, size, address)
                                        : ir_load(f, size, address));
        break;
    case 'g':
    case 'a':
        if (row_op(c) == ORDERED)
            aarch_release(f, address, aarch_get(c, letter, size));
        else
            ir_store(f, address, aarch_get(c, letter, size));
        break;
    case 'v':
    case 'f':
        for (unsigned i = 0; i < count; i++)
            halves[i] = ir_load(f, each, plus(f, address, i * 8));
        aarch_set_lanes(c, aarch_first_half(c, letter), halves, count);
        break;
    default:
        for (unsigned i = 0; i < count; i++)
            ir_store(f, plus(f, address, i * 8),
                     aarch_get_lane(c, aarch_first_half(c, letter), each, i));
    }
}

static void transfer(Aarch *c) {
    unsigned size = arm64_access_size(c), offset = 0;
    if ((c->failed |= size > (has(c, 'v') || has(c, 'b') ? 16 : 8)))
        return;
    IrRef moved = 0, address = locate(c, size, &moved);
    for (const char *letter = "degavfbh"; *letter; letter++)
        if (has(c, *letter))
            move_register(c, *letter, plus(c->f, address, offset++ * size), size);
    // What a register gets from two writes is not defined.
    c->failed |= (has(c, 'e') && field(c, 'd') == field(c, 'e')) ||
                 (field(c, 'w') && c->lifter->written & register_bit(field(c, 'n')));
    if (field(c, 'w'))
        set_or_sp(c, 'n', moved);
}

static void load_literal(Aarch *c) {
    unsigned size = arm64_access_size(c);
    if (has(c, 'd'))
        set_loaded(c, 'd', aarch_literal(c, arm64_relative(c), size));
    else if (!(c->failed |= size > 16))
        move_register(c, 'v', ir_leaf(c->f, IR_ADDR, arm64_relative(c)), size);
}

static void load_exclusive(Aarch *c) {
    IrFunc *f = c->f;
    unsigned size = arm64_access_size(c);
    IrRef address = get_or_sp(c, 'n', 8);
    for (unsigned i = 0; i <= has(c, 'e'); i++) {
        IrRef at = plus(f, address, i * size);
        IrRef value = field(c, 'o') ? aarch_acquire(f, size, at) : ir_load(f, size, at);
        aarch_set(c, i ? 'e' : 'd', value);
        lifter_set(c->lifter, ARM64_EXCLUSIVE + i, ir_resize(f, value, 8));
    }
}

static IrRef get_two(Aarch *c, unsigned low, unsigned high, unsigned size) {
    IrRef first = aarch_get_register(c, low, size);
    return ir_concat(c->f, aarch_get_register(c, high, size), first);
}

static void store_exclusive(Aarch *c) {
    IrFunc *f = c->f;
    unsigned size = arm64_access_size(c);
    IrRef seen = ir_extract(f, lifter_get(c->lifter, ARM64_EXCLUSIVE), 0, size);
    if (has(c, 'a'))
        seen =
            ir_concat(f, ir_extract(f, lifter_get(c->lifter, ARM64_EXCLUSIVE + 1), 0, size), seen);
    IrRef value =
        has(c, 'a') ? get_two(c, field(c, 'g'), field(c, 'a'), size) : aarch_get(c, 'g', size);
    aarch_set(c, 'd', aarch_store_exclusive(f, get_or_sp(c, 'n', 8), seen, value));
}

static void compare_and_swap(Aarch *c) {
    unsigned size = arm64_access_size(c), d = field(c, 'd'), g = field(c, 'g');
    bool pair = option(c, TWO_IN_ROW);
    if ((c->failed |= pair && (d | g) & 1))
        return;
    IrNode node = {.op = IR_CAS, .size = size << pair, .a = get_or_sp(c, 'n', 8)};
    node.b = pair ? get_two(c, d, d + 1, size) : aarch_get(c, 'd', size);
    node.c = pair ? get_two(c, g, g + 1, size) : aarch_get(c, 'g', size);
    IrRef old = ir_make_raw(c->f, node);
    for (unsigned i = 0; i <= pair; i++)
        aarch_set_register(c, d + i, ir_extract(c->f, old, i * size, size));
}

static void update(Aarch *c) {
    IrNode node = {.op = IR_ATOMIC, .size = arm64_access_size(c), .aux = row_op(c)};
    node.a = get_or_sp(c, 'n', 8);
    node.b = aarch_get(c, 'g', node.size);
    node.b = node.aux == IR_AND ? ir_unary(c->f, IR_NOT, node.b) : node.b;
    aarch_set(c, 'd', ir_make_raw(c->f, node));
}

static void update_extreme(Aarch *c) {
    unsigned size = arm64_access_size(c);
    const char *type = aarch_type(size);
    bool is_unsigned = field(c, 'u'), least = field(c, 'o');
    char name[32];
    g_snprintf(name, sizeof name, "atomic_%c%s%u", is_unsigned ? 'u' : 's', least ? "min" : "max",
               size * 8);
    const IrIntrinsic *intrinsic = aarch_intrinsic(
        (IrIntrinsic){.properties = IR_READS | IR_WRITES, .pointers = 1}, name,
        "%s @(void *p, %s value) {\n"
        "    %s *at = p, old = 0, sign = %#llxu;\n"
        "    while (!__atomic_compare_exchange_n(at, &old, (old ^ sign) %c (value ^ sign) ? old : "
        "value,\n"
        "                                        0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))\n"
        "        continue;\n"
        "    return old;\n"
        "}\n",
        type, type, type, is_unsigned ? 0ULL : bits_sign(size), least ? '<' : '>');
    IrRef address = get_or_sp(c, 'n', 8);
    aarch_set(c, 'd', INTRINSIC(c->f, intrinsic, size, address, aarch_get(c, 'g', size)));
}

// clang-format off
#define ADDRESSED(high, opcode, low, lift, op, options) \
    A64(high " 01 " opcode " iiiiiiiiiiii nnnnn " low, lift, op, options | ADDS_LOW), \
    A64(high " 00 " opcode " 0 jjjjjjjjj pw nnnnn " low, lift, op, options), \
    A64(high " 00 " opcode " 1 mmmmm EEE S 10 nnnnn " low, lift, op, options)
#define ATOMIC(opcode) "zz 111000 .. 1 ggggg " opcode " 00 nnnnn ddddd"

const Encoding arm64_memory[] = {
    ADDRESSED("11 1110", "10", ".....", aarch_nothing, 0, IS_LOAD), // prefetches
    ADDRESSED("zz 1110", "00", "ggggg", transfer, PLAIN, 0),
    ADDRESSED("zz 1110", "01", "ddddd", transfer, PLAIN, IS_LOAD),
    ADDRESSED("zz 1110", "1W", "ddddd", transfer, SIGNED, IS_LOAD),
    ADDRESSED("zz 1111", "Q0", "bbbbb", transfer, PLAIN, 0),
    ADDRESSED("zz 1111", "Q1", "vvvvv", transfer, PLAIN, IS_LOAD),
    A64("Z0 10100 pw 0 kkkkkkk aaaaa nnnnn ggggg", transfer),
    A64("Z0 10100 pw 1 kkkkkkk eeeee nnnnn ddddd", transfer),
    A64("01 10100 pw 1 kkkkkkk eeeee nnnnn ddddd", transfer, SIGNED),
    A64("ZZ 10110 pw 0 kkkkkkk hhhhh nnnnn bbbbb", transfer),
    A64("ZZ 10110 pw 1 kkkkkkk fffff nnnnn vvvvv", transfer),
    A64("0Z 011000 lllllllllllllllllll ddddd", load_literal, PLAIN, IS_LOAD),
    A64("10 011000 lllllllllllllllllll ddddd", load_literal, SIGNED, IS_LOAD),
    A64("ZZ 011100 lllllllllllllllllll vvvvv", load_literal, PLAIN, IS_LOAD),
    A64("11 011000 ................... .....", aarch_nothing),
    A64("zz 111000 .k 1 kkkkkkkkk w1 nnnnn ddddd", transfer), // it authenticates the base

    A64("zz 001000 010 ..... o ..... nnnnn ddddd", load_exclusive, 0, RESERVES),
    A64("1Z 001000 011 ..... o eeeee nnnnn ddddd", load_exclusive, 0, RESERVES),
    A64("zz 001000 000 ddddd . ..... nnnnn ggggg", store_exclusive),
    A64("1Z 001000 001 ddddd . aaaaa nnnnn ggggg", store_exclusive),
    A64("zz 001000 110 ..... . ..... nnnnn ddddd", transfer, ORDERED),
    A64("zz 001000 100 ..... . ..... nnnnn ggggg", transfer, ORDERED),
    A64("zz 111000 101 11111 110000 nnnnn ddddd", transfer, ORDERED),
    A64("zz 011001 010 jjjjjjjjj 00 nnnnn ddddd", transfer, ORDERED),
    A64("zz 011001 000 jjjjjjjjj 00 nnnnn ggggg", transfer, ORDERED),
    A64("zz 011001 1W0 jjjjjjjjj 00 nnnnn ddddd", transfer, SIGNED),
    A64("zz 001000 1.1 ddddd . 11111 nnnnn ggggg", compare_and_swap),
    A64("0Z 001000 0.1 ddddd . 11111 nnnnn ggggg", compare_and_swap, 0, TWO_IN_ROW),
    A64(ATOMIC("0000"), update, IR_ADD),
    A64(ATOMIC("0001"), update, IR_AND),
    A64(ATOMIC("0010"), update, IR_XOR),
    A64(ATOMIC("0011"), update, IR_OR),
    A64(ATOMIC("01uo"), update_extreme),
    A64(ATOMIC("1000"), update, IR_NONE),
    {0},
};
// clang-format on
